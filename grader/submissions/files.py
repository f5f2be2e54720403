"""Collecting a submission's code files from folders and zips, within stated limits."""

import io
import os
import stat
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from grader.errors import Unreadable
from grader.text import printable

MEGABYTE = 2**20
MAX_BYTES = 100 * MEGABYTE
MAX_FILES = 5_000
MAX_FOLDER_DEPTH = 20
MAX_ZIP_DEPTH = 3

_SUFFIXES = (".py", ".ipynb", ".zip")
# Left behind by tools, or the grader itself from a student release.
_CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "venv", "grader"}
_ENVIRONMENT_MARK = "pyvenv.cfg"
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)


class Upload(NamedTuple):
    """One thing handed in: a file or folder at `path`, or `member` of the zip at `path`."""

    # What the student called it, with "/" between folders. Empty for a folder that is the whole.
    name: str
    path: Path
    member: str | None = None


def is_clutter(name: str) -> bool:
    return name in _CLUTTER or name.startswith(".")


def is_environment(folder: Path) -> bool:
    return (folder / _ENVIRONMENT_MARK).exists()


@dataclass
class Files:
    """The code files of one submission by relative name. Nothing is ever extracted to disk."""

    contents: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # Zips that could not be opened. They matter only if the answers are nowhere else.
    damaged: list[str] = field(default_factory=list)
    _bytes: int = 0
    _entries: int = 0

    def add_path(self, name: str, path: Path, root: Path) -> None:
        self._count(name)
        if path.is_symlink() and not (path.is_file() and path.resolve().is_relative_to(root)):
            self.notes.append(f"{printable(name or path.name)} is a link, and was not followed.")
        elif path.is_dir():
            if name and is_environment(path):
                return
            for child in sorted(path.iterdir()):
                if not is_clutter(child.name):
                    self.add_path(f"{name}/{child.name}".lstrip("/"), child, root)
        elif name.lower().endswith(_SUFFIXES) and path.is_file():
            with path.open("rb") as stream:
                self._add_stream(name, stream, os.fstat(stream.fileno()).st_size, 0)

    def add_member(
        self, name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo, depth: int
    ) -> None:
        parts = PurePosixPath(name).parts
        if ".." in parts or name.startswith("/"):
            self.notes.append(f"{printable(name)} points outside its zip, and was ignored.")
            return
        if any(map(is_clutter, parts)) or member.is_dir():
            return
        self._count(name)
        if stat.S_ISLNK(member.external_attr >> 16):
            self.notes.append(f"{printable(name)} is a link, and was not followed.")
        elif name.lower().endswith(_SUFFIXES):
            if member.flag_bits & 1:
                raise Unreadable(f"{printable(name)} is in a zip with a password.")
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                # zipfile cannot bound how far the other methods expand in one read.
                raise Unreadable(f"{printable(name)} is zipped by an unusual method. Use Deflate.")
            with archive.open(member) as stream:
                self._add_stream("/".join(parts), stream, member.file_size, depth)

    def _add_stream(self, name: str, stream: IO[bytes], size: int, depth: int) -> None:
        self._bytes += size
        if self._bytes > MAX_BYTES:
            limit = MAX_BYTES // MEGABYTE
            raise Unreadable(f"{printable(name)} takes the submission past {limit} MB.")
        content = stream.read(size)
        if not name.lower().endswith(".zip"):
            if self.contents.get(name, content) != content:
                self.notes.append(f"{printable(name)} is there twice. The later one was taken.")
            self.contents[name] = content
            return
        if depth == MAX_ZIP_DEPTH:
            raise Unreadable(f"{printable(name)} is nested more than {MAX_ZIP_DEPTH} zips deep.")
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                names = {
                    member: member.filename.replace("\\", "/") for member in archive.infolist()
                }
                environments = tuple(
                    inner.removesuffix(_ENVIRONMENT_MARK)
                    for inner in names.values()
                    if inner.endswith(f"/{_ENVIRONMENT_MARK}")
                )
                for member, inner in names.items():
                    if not inner.startswith(environments):
                        inner = inner if inner.startswith("/") else f"{name}/{inner}"
                        self.add_member(inner, archive, member, depth + 1)
        except ZIP_ERRORS:
            # Part of a zip is not the submission.
            self.contents = {n: c for n, c in self.contents.items() if not n.startswith(f"{name}/")}
            self.damaged.append(f"{printable(name)} is not a readable zip file.")

    def _count(self, name: str) -> None:
        self._entries += 1
        if self._entries > MAX_FILES:
            raise Unreadable(f"The submission has more than {MAX_FILES:,} files.")
        if name.count("/") > MAX_FOLDER_DEPTH:
            raise Unreadable(f"{printable(name)} is more than {MAX_FOLDER_DEPTH} folders deep.")


def gather(uploads: Iterable[Upload]) -> Files:
    files = Files()
    for name, path, member in uploads:
        try:
            if member is None:
                files.add_path(name, path, path.parent.resolve() / path.name)
            else:
                archive = _download(path, path.stat().st_mtime_ns, os.getpid())
                files.add_member(name, archive, archive.getinfo(member), 0)
        except OSError as error:
            culprit = printable(Path(error.filename or path).name)
            raise Unreadable(f"Cannot read {culprit}: {error.strerror}.") from error
        except ZIP_ERRORS as error:
            raise Unreadable(f"{printable(name)} is damaged in {printable(path.name)}.") from error
    return files


@lru_cache(maxsize=1)
def _download(path: Path, modified: int, process: int) -> zipfile.ZipFile:
    """A class's zip, indexed once per process: forked workers must not share its file offset."""
    return zipfile.ZipFile(path)
