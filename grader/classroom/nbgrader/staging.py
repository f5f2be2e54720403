"""The files of `grade autograde`: each student's folder is staged whole, then moved into place."""

import fnmatch
import json
import os
import re
import shutil
import stat
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from grader.classroom.nbgrader.graded_notebook import Marks, graded_notebook
from grader.classroom.nbgrader.released import Released
from grader.classroom.worker_grader import WorkerGrader
from grader.errors import Unreadable
from grader.storage import make_folder
from grader.submissions.files import MAX_BYTES, Upload, is_clutter, is_environment
from grader.submissions.reader import read_uploads


class Settings(NamedTuple):
    """What workers need to know of the course, so that they need not import nbgrader."""

    released: Released
    staging: Path
    # The instructor's files, which replace a student's of the same name.
    source_files: dict[Path, Path]
    ignored: list[str]
    file_mode: int
    folder_mode: int


class Staged(NamedTuple):
    student: str
    # Or why there are none.
    marks: Marks | str
    folder: Path | None = None


def grade_folder(
    released: Released, grader: WorkerGrader, student: str, folder: Path
) -> tuple[dict[str, Any], Marks]:
    submission = read_uploads(student, [Upload("", folder)], grader.course)
    return graded_notebook(released, grader.course, submission, grader.grade(submission))


def stage(settings: Settings, grader: WorkerGrader, job: tuple[str, Path]) -> Staged:
    """In a worker: grade one submitted folder, and write what belongs in autograded/."""
    student, folder = job
    try:
        notebook, marks = grade_folder(settings.released, grader, student, folder)
    except Unreadable as error:
        return Staged(student, str(error))
    staged, name = Path(tempfile.mkdtemp(dir=settings.staging)), Path(settings.released.name)
    reserved = [*settings.source_files, name, name.with_suffix(".html")]
    files = settings.source_files | {
        own: path
        for own, path in _other_files(folder, settings.ignored).items()
        # The instructor's files win, also where one is a file and the other a folder.
        if not any(own.is_relative_to(other) or other.is_relative_to(own) for other in reserved)
    }
    for inner in sorted({parent for own in (name, *files) for parent in own.parents}):
        make_folder(staged / inner, settings.folder_mode)
    for own, original in files.items():
        shutil.copyfile(original, staged / own)
    (staged / name).write_bytes(json.dumps(notebook).encode())
    for own in (name, *files):
        (staged / own).chmod(settings.file_mode)
    return Staged(student, marks, staged)


def _other_files(folder: Path, ignored: list[str]) -> dict[Path, Path]:
    """The timestamp, the secret that fetch_feedback needs, and so on. Never a link's target."""
    is_ignored = re.compile("|".join(map(fnmatch.translate, ignored))).match

    def is_wanted(name: str) -> bool:
        return not is_clutter(name) and not is_ignored(name)

    files = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [n for n in folders if is_wanted(n) and not is_environment(Path(parent, n))]
        for path in (Path(parent, name) for name in filter(is_wanted, names)):
            about = path.lstat()
            if (
                stat.S_ISREG(about.st_mode)
                and about.st_size <= MAX_BYTES
                and os.access(path, os.R_OK)
            ):
                files[path.relative_to(folder)] = path
    return files


def publish(staged: Path, destination: Path, mode: int) -> None:
    if destination.exists():
        destination.rename(staged.with_name(f"{staged.name}.replaced"))
    elif not destination.parent.is_dir():
        make_folder(destination.parent, mode)
    staged.rename(destination)


def clear(folder: Path) -> None:
    if os.name == "nt":
        for path in folder.rglob("*"):
            path.chmod(stat.S_IWRITE)  # Windows will not delete a read-only file.
    shutil.rmtree(folder, ignore_errors=True)
