"""The files of one course folder, read into memory."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from grader.course.entry import Entry
from grader.errors import KitError
from grader.storage import checksum
from grader.text import printable

COURSE_FILE = "course.toml"
BEGIN_SOLUTION = "### BEGIN SOLUTION"
# An allow-list of the folders that students get.
PUBLIC = ("checks/practice", "lab")
# What editors, Python and file managers leave behind.
_LITTER = re.compile(r"/(\.|#|__pycache__/)|(~|\.bak|\.orig)$")


class Folder(NamedTuple):
    # None for a course that was given as text.
    path: Path | None
    # What to call the course file in messages.
    shown: str
    # By path from the folder. The course file is `COURSE_FILE`, whatever its own name is.
    files: dict[str, bytes]

    def name_of(self, file: str) -> str:
        return self.shown if file == COURSE_FILE else str(Path(self.shown).parent / file)

    def text(self, file: str) -> str:
        try:
            return self.files[file].decode("utf-8-sig").replace("\r\n", "\n")
        except UnicodeDecodeError as error:
            raise KitError(f"{self.name_of(file)} is not UTF-8 text. Save it as UTF-8.") from error

    def toml(self, file: str) -> Entry:
        import tomllib

        try:
            return Entry(tomllib.loads(self.text(file)), self.name_of(file))
        except tomllib.TOMLDecodeError as error:
            # Quoted, since the cause may be a character that an editor does not show.
            number = re.search(r"at line (\d+)", str(error))
            line = self.text(file).split("\n")[int(number[1]) - 1] if number else ""
            quoted = f" It reads: {printable(line.strip(), 120)}" if line.strip() else ""
            raise KitError(f"{self.name_of(file)}: {error}.{quoted}") from error

    @property
    def digest(self) -> str:
        sizes = {name: len(content) for name, content in self.files.items()}
        whole = b"".join([ascii((self.path, self.shown, sizes)).encode(), *self.files.values()])
        return checksum(whole)[:32]

    @property
    def solutions(self) -> list[str]:
        return [name for name in self.files if name.startswith("solutions/")]


def read_folder(path: Path, solutions: Path | None = None) -> Folder:
    """`path` is the folder, or its course file."""
    file = path / COURSE_FILE if path.is_dir() else path
    root = file.parent
    try:
        files = {COURSE_FILE: file.read_bytes()}
        for each in sorted(root.glob("*.toml")):
            # Only these can be the ones that it includes.
            if each.name != COURSE_FILE and each.name.encode() in files[COURSE_FILE]:
                files[each.name] = each.read_bytes()
        found = sorted((solutions or root / "solutions").glob("[!.]*.py"))
        code = {f"solutions/{each.name}": each.read_bytes() for each in found}
        # A course file may lie beside a solutions/ that has nothing to do with it.
        if any(BEGIN_SOLUTION.encode() in content for content in code.values()):
            files |= code
        files |= files_within(root, ("checks", "lab"))
    except OSError as error:
        name = printable(str(error.filename))
        raise KitError(f"Cannot read the course file {name}: {error.strerror}.") from error
    return Folder(root.resolve(), printable(str(file)), files)


def files_within(root: Path, folders: Iterable[str]) -> dict[str, bytes]:
    """By path from `root`. Checks may keep data beside them, but a lab is only its Python."""
    patterns = (f"{folder}/**/*{'.py' * (folder == 'lab')}" for folder in folders)
    found = sorted(each.relative_to(root) for pattern in patterns for each in root.glob(pattern))
    return {
        path.as_posix(): (root / path).read_bytes()
        for path in found
        if not _LITTER.search(path.as_posix()) and (root / path).is_file()
    }
