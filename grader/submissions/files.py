"""Collecting a submission's files from folders and archives. Limits count only what is read."""

import io
import os
import re
import stat
import zipfile
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from grader.errors import Unreadable
from grader.submissions import archives
from grader.submissions.archives import ZIP_ERRORS, Member, TooLarge
from grader.text import printable

MEGABYTE = 2**20
MAX_BYTES = 100 * MEGABYTE
MAX_UNPACKED_BYTES = 300 * MEGABYTE
MAX_FILES = 5_000
MAX_NAMES = 200_000
MAX_FOLDER_DEPTH = 20
MAX_ZIP_DEPTH = 3

# Editors, browsers and mail programs add the second suffix.
CODE_SUFFIX = re.compile(r"\.(py|ipynb)(?:\.txt|\.json)?$", re.IGNORECASE)
# Left behind by tools, or the grader itself from a student release.
_CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "venv", "grader"}
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_IN_ENVIRONMENT = re.compile(r"(.*/|)(?:pyvenv\.cfg$|conda-meta/)")
# An environment may have been made in the very folder that holds the work.
_ENVIRONMENT_FOLDERS = re.compile(
    r"bin|lib(?:64|exec|s|rary)?|scripts|include|share|etc|dlls|tools|pkgs|envs|conda.*|.*-conda.*",
    re.IGNORECASE,
)


class Upload(NamedTuple):
    """One thing handed in: a file or folder at `path`, or `member` of the zip at `path`."""

    # What the student called it, with "/" between folders. Empty for a folder that is the whole.
    name: str
    path: Path
    member: str | None = None

    @staticmethod
    def whole(path: Path) -> "Upload":
        return Upload("" if path.is_dir() else path.name, path.resolve())


def is_clutter(name: str) -> bool:
    return name in _CLUTTER or name.startswith(".")


def is_environment(folder: Path) -> bool:
    return any((folder / mark).exists() for mark in _ENVIRONMENT_MARKS)


@dataclass
class Files:
    """The files of one submission, by relative name."""

    contents: dict[str, bytes] = field(default_factory=dict)
    # Those that are not code. They can be read until `opened` is closed.
    others: list[Member] = field(default_factory=list)
    opened: ExitStack = field(default_factory=ExitStack)
    # On files that were left unread.
    notes: list[str] = field(default_factory=list)
    # Archives that could not be opened. They stop the grading if the answers are nowhere else.
    damaged: list[str] = field(default_factory=list)
    _bytes: int = 0
    _unpacked: int = 0
    _files: int = 0
    _names: int = 0

    def add_path(self, name: str, path: Path, root: Path) -> None:
        self._count_name()
        _require_shallow(name)
        try:
            status = path.lstat()
        except FileNotFoundError:  # An editor's temporary file.
            return
        if stat.S_ISLNK(status.st_mode):
            if not (path.is_file() and path.resolve().is_relative_to(root)):
                self._note_link(name or path.name)
                return
            status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            with os.scandir(path) as entries:
                children = sorted(entry.name for entry in islice(entries, MAX_NAMES + 1))
            has_environment = any(mark in children for mark in _ENVIRONMENT_MARKS)
            for child in children:
                if not (
                    is_clutter(child) or (has_environment and _ENVIRONMENT_FOLDERS.fullmatch(child))
                ):
                    self.add_path(f"{name}/{child}".lstrip("/"), path / child, root)
        elif stat.S_ISREG(status.st_mode) and name.lower().endswith(archives.SUFFIXES):
            self._add_archive(name, self.opened.enter_context(path.open("rb", buffering=0)), 0)
        elif stat.S_ISREG(status.st_mode):
            self._add_file(Member(name, status.st_size, False, path.read_bytes), 0)

    def drop(self, archive: str) -> None:
        inside = f"{archive}/"
        self.contents = {n: c for n, c in self.contents.items() if not n.startswith(inside)}
        self.others = [file for file in self.others if not file.name.startswith(inside)]

    def _note_link(self, name: str) -> None:
        self.notes.append(f"{printable(name)} is a link, and was not followed.")

    def add_member(self, member: Member, depth: int) -> None:
        name, parts = member.name, PurePosixPath(member.name).parts
        if ".." in parts or name.startswith("/"):
            self.notes.append(f"{printable(name)} points outside its zip, and was ignored.")
        elif not any(map(is_clutter, parts)):
            _require_shallow(name)
            if member.is_link:
                self._note_link(name)
            else:
                self._add_file(member._replace(name="/".join(parts)), depth)

    def _add_file(self, file: Member, depth: int) -> None:
        name = file.name
        if name.lower().endswith(archives.SUFFIXES):
            if self._unpacked + file.size > MAX_UNPACKED_BYTES:
                self.damaged.append(_too_large(name))
                return
            self._unpacked += file.size
            self._add_archive(name, io.BytesIO(file.read()), depth)
        elif CODE_SUFFIX.search(name):
            self._count_file()
            self._bytes += file.size
            if self._bytes > MAX_BYTES:
                limit = MAX_BYTES // MEGABYTE
                raise Unreadable(f"{printable(name)} takes the submission past {limit} MB.")
            content = file.read()
            if self.contents.get(name, content) != content:
                self.notes.append(f"{printable(name)} is there twice. The later one was taken.")
            self.contents[name] = content
        else:
            self.others.append(file)

    def _add_archive(self, name: str, stream: IO[bytes], depth: int) -> None:
        self._count_file()
        if depth == MAX_ZIP_DEPTH:
            raise Unreadable(f"{printable(name)} is nested more than {MAX_ZIP_DEPTH} zips deep.")
        try:
            members = []
            for member in archives.members(name, stream, self._unpack):
                self._count_name()
                members.append(member)
            marks = (_IN_ENVIRONMENT.match(member.name) for member in members)
            environments = {mark[1] for mark in marks if mark}
            for member in members:
                if not (environments and _is_in_environment(member.name, environments)):
                    inner = member.name if member.name.startswith("/") else f"{name}/{member.name}"
                    self.add_member(member._replace(name=inner), depth + 1)
        except TooLarge:
            self.damaged.append(_too_large(name))
        except archives.ERRORS:
            self.drop(name)  # Part of an archive is not the submission.
            kind = "zip file" if name.lower().endswith(".zip") else "archive"
            self.damaged.append(f"{printable(name)} is not a readable {kind}.")

    def _unpack(self, stream: IO[bytes]) -> bytes:
        content = io.BytesIO()
        while self._unpacked <= MAX_UNPACKED_BYTES:
            if not (piece := stream.read(MEGABYTE)):
                return content.getvalue()
            self._unpacked += content.write(piece)
        raise TooLarge

    def _count_file(self) -> None:
        self._files += 1
        if self._files > MAX_FILES:
            raise Unreadable(f"The submission has more than {MAX_FILES:,} files of code.")

    def _count_name(self) -> None:
        self._names += 1
        if self._names > MAX_NAMES:
            raise Unreadable(f"The submission has more than {MAX_NAMES:,} files.")


def _require_shallow(name: str) -> None:
    if name.count("/") > MAX_FOLDER_DEPTH:
        raise Unreadable(f"{printable(name)} is more than {MAX_FOLDER_DEPTH} folders deep.")


def _too_large(name: str) -> str:
    limits = f"{MAX_UNPACKED_BYTES // MEGABYTE} MB or {MAX_NAMES:,} files"
    return f"{printable(name)} is too large to open: archives may unpack to {limits}."


def _is_in_environment(name: str, environments: set[str]) -> bool:
    folders, above = name.split("/", MAX_FOLDER_DEPTH)[:-1], ""
    for folder in folders:
        if above in environments and _ENVIRONMENT_FOLDERS.fullmatch(folder):
            return True
        above += f"{folder}/"
    return False


def gather(uploads: Iterable[Upload]) -> Files:
    files = Files()
    with ExitStack() as on_failure:
        on_failure.enter_context(files.opened)
        for name, path, member in uploads:
            try:
                if member is None:
                    files.add_path(name, path, path.parent.resolve() / path.name)
                    continue
                download = _download(path, path.stat().st_mtime_ns, os.getpid())
                if not (entry := download.getinfo(member)).is_dir():
                    files.add_member(archives.zipped(download, entry)._replace(name=name), 0)
            except OSError as error:
                culprit = printable(Path(error.filename or path).name)
                raise Unreadable(f"Cannot read {culprit}: {error.strerror}.") from error
            except ZIP_ERRORS as error:
                raise Unreadable(
                    f"{printable(name)} is damaged in {printable(path.name)}."
                ) from error
        on_failure.pop_all()
    return files


@lru_cache(maxsize=1)
def _download(path: Path, modified: int, process: int) -> zipfile.ZipFile:
    """A class's zip, indexed once per process: forked workers must not share its file offset."""
    return zipfile.ZipFile(path)
