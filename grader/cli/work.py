"""Finding a student's work from where they stand. No folder is searched in depth."""

import os
import tempfile
from contextlib import suppress
from itertools import islice
from pathlib import Path

from grader.course import Course
from grader.errors import KitError, Unreadable
from grader.sandbox.program import PACKAGE
from grader.submissions.files import CODE_SUFFIX, MAX_BYTES
from grader.submissions.reader import Submission, read_path
from grader.submissions.sources import SourceFile
from grader.text import listing, printable

_MOST_OPENED = 50
_CATCH_ALLS = ("desktop", "documents", "downloads", "onedrive", "mydrive")


def find(course: Course) -> Path:
    here = Path()
    if Path.cwd().name == PACKAGE and _is_release(above := Path(os.pardir), course):
        return above
    exercises = [here / PACKAGE] * _holds_modules(here / PACKAGE, course)
    # A checkout of the kit has solutions and tests, which are nobody's answers.
    if exercises and (here / "grader/compiler").is_dir():
        return exercises[0]
    if _holds_everything(here):
        found = exercises + _answer_files(here, course)
        if len(found) == 1:
            return found[0]
        if found:
            raise KitError(
                f"This folder holds much besides {listing(printable(str(p)) for p in found[:5])}."
                " Name the one to grade, or move your work into a folder of its own."
            )
    elif exercises or _holds_modules(here, course) or _answer_files(here, course):
        return here
    below = f", perhaps {course.name}" * (here / course.name).is_dir()
    raise KitError(
        f"There are no exercises in {printable(str(Path.cwd()))}. Go to the folder that has"
        f" {PACKAGE}/ or {course.name}.ipynb{below}, or name a file or folder after the command."
    )


def read(path: Path, course: Course) -> Submission:
    submission = read_path(path, course)
    notes = [*pointers(submission, path, course), *submission.notes]
    return submission._replace(name=shown(path), notes=notes)


def shown(path: Path) -> str:
    return printable(str(path.resolve() if path.name in ("", os.pardir) else path))


def pointers(submission: Submission, path: Path, course: Course) -> list[str]:
    """A note, if this is the folder of exercises and a notebook beside it has more done."""
    if not (path.is_dir() and path.resolve().name == PACKAGE):
        return []
    done = {name for file in submission.files.values() for name in file.attempted}
    notebooks = (_opened(each, course) for each in _notebooks(path.resolve().parent, course))
    return [
        f"{file.label} has answers to {count} of the exercises that are not started in {PACKAGE}/."
        f" It was not read. To count it, leave {PACKAGE}/ off the command, or name the notebook."
        for file in notebooks
        if file and (count := len(file.attempted - done))
    ]


def _is_release(folder: Path, course: Course) -> bool:
    is_ours = (folder / "grader/data/released").is_dir() or _notebooks(folder, course)
    return bool(is_ours) and not (
        _holds_everything(folder) or (folder / "grader/compiler").is_dir()
    )


def _holds_everything(folder: Path) -> bool:
    """A home folder and its like, where most of what lies around is not this assignment."""
    folder, home = folder.resolve(), Path(os.path.expanduser("~")).resolve()  # noqa: PTH111
    return (
        home.is_relative_to(folder)
        or folder in (folder.parent, Path(tempfile.gettempdir()).resolve())
        or folder.name.lower() in _CATCH_ALLS
    )


def _holds_modules(folder: Path, course: Course) -> bool:
    return any(SourceFile(path.name, b"", course).module for path in folder.glob("*.py"))


def _notebooks(folder: Path, course: Course) -> list[Path]:
    return sorted(folder.glob(f"*{course.name}*.ipynb"))[:_MOST_OPENED]


def _answer_files(folder: Path, course: Course) -> list[Path]:
    if notebooks := _notebooks(folder, course):
        return notebooks
    code = islice(filter(CODE_SUFFIX.search, sorted(os.listdir(folder))), _MOST_OPENED)  # noqa: PTH208
    files = (_opened(folder / name, course) for name in code)
    return [folder / file.name for file in files if file and file.modules]


def _opened(path: Path, course: Course) -> SourceFile | None:
    with suppress(OSError, Unreadable):
        if path.is_file() and path.stat().st_size <= MAX_BYTES:
            file = SourceFile(path.name, path.read_bytes(), course)
            return file if file.may_define else None
    return None
