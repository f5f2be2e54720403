"""What the assignment notebook calls: `check`, `hint` and `chart`.

nbgrader takes a cell's last value as its score, and anything on stderr as a failure.
"""

import atexit
import io
import os
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from grader.course import load_course
from grader.course.paths import IS_WHOLE_KIT
from grader.errors import GraderFault, KitError
from grader.grading.engine import Grader
from grader.notebook.history import as_submission
from grader.reports import terminal
from grader.results import Report
from grader.sandbox.launcher import Launcher
from grader.submissions.reader import read_path
from grader.text import suggestion

__all__ = ["chart", "check", "hint"]


def check(name: str, points: float | None = None, **limits: Any) -> float | None:
    """Grade one exercise as `grade run` would, print the feedback, and return the points."""
    name = _exercise_id(name)
    grader = replace(_grader(), course=replace(_grader().course, **limits))
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        report = _whole_notebook()
    else:
        report = grader.grade(
            as_submission(_cells_run(), name, grader.course), [grader.course.catalogue[name]]
        )
    result = next(exercise for exercise in report.exercises if exercise.id == name)
    result = replace(result, max_score=float(result.max_score if points is None else points))
    if result.status == "not_started" and not result.location:
        result = replace(result, message=f"Run the cell that defines {name} first.")
    notes = terminal.notes(report) if result.needs_work else []
    # `nbgrader validate` shows only what a failed cell wrote to stderr.
    is_rejected = os.environ.get("NBGRADER_EXECUTION") == "validate" and result.status not in (
        "passed",
        "pending",
    )
    print("\n".join([*terminal.details(result), *notes]), file=sys.stderr if is_rejected else None)
    return None if result.status == "pending" else result.score


def hint(name: str, level: int = 1) -> None:
    """Print the hints for an exercise, up to `level`."""
    from grader.study.hints import hints_for

    name = _exercise_id(name)
    hints = hints_for(load_course().catalogue[name])
    for number, text in enumerate(hints[:level], start=1):
        print("\n".join(terminal.wrap(text, f"{number}. ", "   ")))
    if level < len(hints):
        print(f'For more: hint("{name}", {level + 1})')


def chart(*ids: str) -> None:
    """Show the lecture's chart of each id. Nobody looks while nbgrader runs the notebook."""
    if "NBGRADER_EXECUTION" in os.environ:
        return
    from IPython.display import Image, display

    from grader.study.charts import figure

    picture = io.BytesIO()
    figure(ids, load_course()).savefig(picture, format="png")
    display(Image(picture.getvalue(), alt=f"Chart: {', '.join(ids)}"))


def _exercise_id(given: object) -> str:
    """Students leave out the quotes, and so pass the function itself."""
    name = str(getattr(given, "__name__", given))
    if name not in load_course().catalogue:
        raise KitError(
            f"No exercise is called {name!r}.{suggestion(name, load_course().catalogue)}"
        )
    return name


@cache
def _grader() -> Grader:
    launcher = Launcher()
    atexit.register(launcher.close)
    return Grader(load_course(), launcher)


def _cells_run() -> list[str]:
    from IPython import get_ipython

    if (shell := get_ipython()) is None:
        raise KitError("check() works in a notebook. In a terminal, use: grade run exercises/")
    return list(shell.history_manager.input_hist_raw)


@cache
def _whole_notebook() -> Report:
    """Marks are given on the saved notebook as a whole, exactly as by `grade run`."""
    if not IS_WHOLE_KIT:
        raise GraderFault("This is the student release. Install the whole kit to autograde.")
    return _grader().grade(read_path(Path.cwd(), _grader().course))
