"""Looking through a class download in the same way whether it is a folder or a zip."""

import io
import os
import stat
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from grader.errors import KitError
from grader.submissions.archives import ZIP_ERRORS
from grader.submissions.files import MAX_BYTES, Upload
from grader.text import printable

Kind = Literal["file", "folder", "link"]
_Member = tuple[str, zipfile.ZipInfo]


@dataclass(eq=False)
class Entry:
    name: str
    kind: Kind
    path: Path
    # Only in a zip: the members at or below this entry, each with its path from here.
    members: list[_Member] | None = None
    archive: zipfile.ZipFile | None = None

    @cached_property
    def children(self) -> list["Entry"]:
        """What a folder holds, less hidden files. A link is never looked into."""
        if self.kind != "folder":
            return []
        found = self._on_disk() if self.members is None else self._in_zip(self.members)
        shown = (e for e in found if not e.name.startswith(".") and e.name != "__MACOSX")
        return sorted(shown, key=lambda entry: entry.name)

    def child(self, name: str, kind: Kind) -> "Entry | None":
        return next((e for e in self.children if (e.name, e.kind) == (name, kind)), None)

    def parent(self) -> "Entry | None":
        is_on_disk = self.members is None
        return Entry(self.path.parent.name, "folder", self.path.parent) if is_on_disk else None

    def read(self, limit: int = MAX_BYTES) -> bytes:
        """The start of a file."""
        if self.members is None:
            # Opening a pipe would wait for ever.
            with self.path.open("rb") if self.path.is_file() else io.BytesIO() as stream:
                return stream.read(limit)
        assert self.archive
        try:
            with self.archive.open(self.members[0][1]) as member:
                return member.read(limit)
        except (*ZIP_ERRORS, RuntimeError) as error:
            raise OSError(f"it is damaged in {printable(self.path.name)}") from error

    def uploads(self, name: str) -> list[Upload]:
        """This entry as `gather` takes it, under `name`. An empty name makes a folder the whole."""
        if self.members is None:
            return [Upload(name, self.path)]
        return sorted(
            Upload("/".join(filter(None, (name, rest))) or self.name, self.path, member.filename)
            for rest, member in self.members
            if not member.is_dir()
        )

    def _on_disk(self) -> list["Entry"]:
        try:
            with os.scandir(self.path) as found:
                return [Entry(e.name, _kind(e), self.path / e.name) for e in found]
        except OSError:
            # One closed folder must not stop the class: `gather` reports it for its student.
            return []

    def _in_zip(self, members: list[_Member]) -> list["Entry"]:
        below: defaultdict[tuple[str, Kind], list[_Member]] = defaultdict(list)
        for path, member in members:
            name, slash, rest = path.partition("/")
            is_link = stat.S_ISLNK(member.external_attr >> 16)
            if name:
                kind: Kind = "folder" if slash else "link" if is_link else "file"
                below[name, kind].append((rest, member))
        return [Entry(*key, self.path, inside, self.archive) for key, inside in below.items()]


def _kind(entry: os.DirEntry[str]) -> Kind:
    return "link" if entry.is_symlink() else "folder" if entry.is_dir() else "file"


@contextmanager
def open_download(path: Path) -> Iterator[Entry]:
    with ExitStack() as stack:
        yield _root(path, stack)


def _root(path: Path, stack: ExitStack) -> Entry:
    shown = printable(str(path))
    try:
        if stat.S_ISDIR(path.stat().st_mode):
            os.scandir(path).close()
            return Entry(path.resolve().name, "folder", path.resolve())
        if path.suffix.lower() != ".zip" and not (path.is_file() and zipfile.is_zipfile(path)):
            raise KitError(f"{shown} is not a folder or a zip. For one file, use `grade run`.")
        archive = stack.enter_context(zipfile.ZipFile(path))
    except OSError as error:
        raise KitError(f"Cannot read {shown}: {error.strerror}.") from error
    except ZIP_ERRORS as error:
        raise KitError(f"{shown} is not a readable zip file. Download it again.") from error
    members = [
        (member.filename.replace("\\", "/").removeprefix("./").lstrip("/"), member)
        for member in archive.infolist()
    ]
    return Entry(path.stem, "folder", path.resolve(), members, archive)
