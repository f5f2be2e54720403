"""Looking through a class download in the same way whether it is a folder or a zip."""

import os
import stat
import zipfile
from collections import defaultdict
from pathlib import Path
from typing import Literal, NamedTuple

from grader.errors import KitError
from grader.submissions.files import ZIP_ERRORS, Upload
from grader.text import printable

Kind = Literal["file", "folder", "link"]
_Member = tuple[str, zipfile.ZipInfo]


class Entry(NamedTuple):
    name: str
    kind: Kind
    path: Path
    # Only in a zip: the members at or below this entry, each with its path from here.
    members: list[_Member] | None = None

    def children(self) -> list["Entry"]:
        """What a folder holds, less hidden files. A link is never looked into."""
        if self.kind != "folder":
            return []
        found = self._on_disk() if self.members is None else self._in_zip(self.members)
        shown = (e for e in found if not e.name.startswith(".") and e.name != "__MACOSX")
        return sorted(shown, key=lambda entry: entry.name)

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
        return [Entry(name, kind, self.path, inside) for (name, kind), inside in below.items()]


def _kind(entry: os.DirEntry[str]) -> Kind:
    return "link" if entry.is_symlink() else "folder" if entry.is_dir() else "file"


def open_download(path: Path) -> Entry:
    shown = printable(str(path))
    try:
        if stat.S_ISDIR(path.stat().st_mode):
            os.scandir(path).close()
            return Entry(path.resolve().name, "folder", path.resolve())
        if path.suffix.lower() != ".zip" and not (path.is_file() and zipfile.is_zipfile(path)):
            raise KitError(f"{shown} is not a folder or a zip. For one file, use `grade run`.")
        with zipfile.ZipFile(path) as archive:
            members = [
                (member.filename.replace("\\", "/").removeprefix("./").lstrip("/"), member)
                for member in archive.infolist()
            ]
    except OSError as error:
        raise KitError(f"Cannot read {shown}: {error.strerror}.") from error
    except ZIP_ERRORS as error:
        raise KitError(f"{shown} is not a readable zip file. Download it again.") from error
    return Entry(path.stem, "folder", path.resolve(), members)
