"""The files of `grade autograde`: each student's folder is staged whole, then moved into place."""

import fnmatch
import json
import os
import shutil
import stat
import tempfile
from pathlib import Path
from typing import NamedTuple

from grader.classroom.marking import Marking
from grader.errors import Unreadable
from grader.submissions.files import MAX_BYTES, Upload, is_clutter, is_environment
from grader.submissions.notebook import grade_id
from grader.submissions.reader import read_uploads


class Layout(NamedTuple):
    """What workers need to know of the course, so that they need not import nbgrader."""

    release: Path
    staging: Path
    # The instructor's files, which replace a student's of the same name.
    source_files: dict[Path, Path]
    ignored: list[str]
    # By grade id, with the mark schemes that are cut from the release.
    task_texts: dict[str, str]
    mode: int
    is_group_shared: bool


class Marked(NamedTuple):
    student: str
    staged: Path
    scores: dict[str, float | None]
    unanswered: set[str]


class NotGraded(NamedTuple):
    student: str
    cause: str


def stage(layout: Layout, marking: Marking, job: tuple[str, Path]) -> Marked | NotGraded:
    """In a worker: grade one submitted folder, and write what belongs in autograded/."""
    from grader.classroom.nbgrader.graded_notebook import released

    student, folder = job
    try:
        submission = read_uploads(student, [Upload("", folder)], marking.course)
        graded = released(layout.release).with_work(submission, marking.grade(submission))
    except Unreadable as error:
        return NotGraded(student, str(error))
    for cell in graded.notebook["cells"]:
        cell["source"] = layout.task_texts.get(grade_id(cell), cell["source"])
    staged = Path(tempfile.mkdtemp(dir=layout.staging), "assignment")
    staged.mkdir()
    reserved = [*layout.source_files, Path(layout.release.name)]
    files = {
        name: path
        for name, path in _other_files(folder, layout.ignored).items()
        # The instructor's files win, also where one is a file and the other a folder.
        if not any(name.is_relative_to(other) or other.is_relative_to(name) for other in reserved)
    }
    for name, original in (files | layout.source_files).items():
        (staged / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, staged / name)
    (staged / layout.release.name).write_text(json.dumps(graded.notebook), encoding="utf-8")
    for path in (staged, *staged.rglob("*")):
        if path.is_file():
            path.chmod(layout.mode)
        elif layout.is_group_shared:
            path.chmod(0o2775)
    return Marked(student, staged, graded.scores, graded.unanswered)


def _other_files(folder: Path, ignored: list[str]) -> dict[Path, Path]:
    """The timestamp, the secret that fetch_feedback needs, and so on. Never a link's target."""

    def is_wanted(name: str) -> bool:
        return not is_clutter(name) and not any(fnmatch.fnmatch(name, each) for each in ignored)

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


def publish(marked: Marked, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    if destination.exists():
        destination.rename(marked.staged.with_name("replaced"))
    marked.staged.rename(destination)


def clear(staging: Path) -> None:
    if os.name == "nt":
        for path in staging.rglob("*"):
            path.chmod(stat.S_IWRITE)  # Windows will not delete a read-only file.
    shutil.rmtree(staging, ignore_errors=True)
