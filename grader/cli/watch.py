"""`grade run --watch`."""

import contextlib
import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from grader.cli import common, work
from grader.course import Course, Exercise
from grader.course.exercises import FormulaExercise
from grader.course.tables import table
from grader.errors import Unreadable
from grader.grading.engine import Grader
from grader.reports import terminal
from grader.results import Report
from grader.submissions.files import is_clutter, is_environment

_PAUSE_SECONDS = 0.02
# A large folder is looked at less often.
_SECONDS_A_FILE = 0.0002


def watch_path(
    path: Path,
    grader: Grader,
    exercises: Sequence[Exercise],
    format_name: str,
    output: Path | None,
    advice: terminal.Advice,
) -> None:
    earlier: Report | None = None
    seen = ""
    for _ in _saves(path, grader.course, exercises):
        try:
            submission = work.read(path, grader.course)
        except Unreadable as error:
            if seen != str(error):
                click.echo(f"\n{error} Waiting for the next save.", err=True)
            seen = str(error)
            continue
        if submission.digest == seen:
            continue
        report, seen = grader.grade(submission, exercises), submission.digest
        if output or format_name != "text":
            common.deliver_report(report, format_name, output, advice)
        if output or format_name == "text":
            click.clear()
            click.echo(terminal.render_change(earlier, report, advice))
        click.echo("Watching for changes. Ctrl-C stops.\n", err=True)
        earlier = report


def _saves(path: Path, course: Course, exercises: Sequence[Exercise]) -> Iterator[None]:
    """Yields at the start and after each save. Idle time goes into preparing diagnoses."""
    seen = _stamps(path)
    yield
    unprepared = [
        exercise.id for exercise in reversed(exercises) if isinstance(exercise, FormulaExercise)
    ]
    while True:
        if _stamps(path) != seen:
            time.sleep(_PAUSE_SECONDS)  # An editor's save is several writes.
            seen = _stamps(path)
            yield
        elif unprepared:
            table(course, "mutants", unprepared.pop())
        else:
            time.sleep(_PAUSE_SECONDS + _SECONDS_A_FILE * len(seen))


def _stamps(path: Path) -> dict[str, tuple[int, int, int]]:
    """Of each file that may be read. Unlike a system's events, this works on shared drives too."""
    names, stamps = [str(path)] * os.path.isfile(path), {}  # noqa: PTH113 - it never raises
    for folder, inner, files in os.walk(path):
        with contextlib.suppress(OSError):
            inner[:] = [n for n in inner if not is_clutter(n)]
            inner[:] = [n for n in inner if not is_environment(Path(folder, n))]
        names += (f"{folder}/{name}" for name in files if not is_clutter(name))
    for name in names:
        with contextlib.suppress(OSError):
            about = os.stat(name)  # noqa: PTH116 - much the quicker
            stamps[name] = about.st_mtime_ns, about.st_size, about.st_ino
    return stamps
