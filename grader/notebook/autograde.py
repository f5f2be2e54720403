"""Check cells under plain `nbgrader autograde`, which runs them in the student's kernel."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from grader.course import Course, load_course
from grader.course.paths import IS_WHOLE_KIT
from grader.errors import KitError
from grader.notebook import views
from grader.notebook.grading import graded
from grader.results import Report
from grader.submissions.notebook import read_notebook
from grader.submissions.reader import read_path


def mark(folder: Path, name: str, points: float, limits: dict[str, Any]) -> float:
    """Marks are given on the saved notebook as a whole, exactly as by `grade run`."""
    if not IS_WHOLE_KIT:
        raise KitError("The kernel has only the student's grader. Install the whole kit in it.")
    course = replace(_course_of(folder), **limits)
    if name not in course.catalogue:
        raise KitError(f"The notebook has an exercise, {name}, that the course lacks.")
    if name not in course.points:
        course = replace(course, points=course.points | {name: 1})
    report = _report(folder, course)
    result = replace(next(e for e in report.exercises if e.id == name), max_score=float(points))
    views.tell(replace(report, sections=[replace(report.sections[0], exercises=[result])]))
    return result.score


@cache
def _report(folder: Path, course: Course) -> Report:
    return graded(read_path(folder, course), course)


@cache
def _course_of(folder: Path) -> Course:
    """`folder` is one student's, and has the assignment's name."""
    assignment = folder.name
    roots = (p for p in folder.parents if (p / "gradebook.db").exists() or (p / "source").is_dir())
    root = next(roots, folder)
    # A student can edit what their copy says of itself, so it is believed only for want of another.
    about = _about(root / "release" / assignment, root / "source" / assignment, folder)
    is_own = about.get("own_course") or about.get("variant")
    places = [root / "mended" / assignment, root / "courses" / assignment]
    places += [root / "course"] if is_own else []
    path = next((path for path in places if root != folder and path.is_dir()), None)
    course = load_course(path)
    is_anothers = about.get("course", course.name) != course.name
    if (is_own and not path) or is_anothers or about.get("variant", "") != course.variant:
        raise KitError(
            "The course that this notebook was released with was not found. Copy the release's"
            f" nbgrader/course/ to courses/{assignment}/ in nbgrader's folder."
        )
    return course


def _about(*folders: Path) -> dict[str, Any]:
    for path in (path for folder in folders for path in sorted(folder.glob("*.ipynb"))):
        if b"grader.notebook" in (content := path.read_bytes()):
            return dict(read_notebook(path.name, content)["metadata"].get("activation_kit", {}))
    return {}
