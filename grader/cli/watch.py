"""`grade run --watch`."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import watchfiles

from grader.cli import common
from grader.course import Course, Exercise
from grader.course.exercises import FormulaExercise
from grader.course.tables import table
from grader.errors import Unreadable
from grader.grading.engine import Grader
from grader.reports import render, terminal
from grader.results import Report
from grader.submissions.reader import read_path

# An editor's save is several events. They are taken as one once this long has passed without any.
_QUIET_MILLISECONDS = 20
_IDLE_MILLISECONDS = 100


def watch_path(
    path: Path, grader: Grader, exercises: Sequence[Exercise], format_name: str, output: Path | None
) -> None:
    earlier: Report | None = None
    seen = ""
    for _ in _saves(path, grader.course, exercises):
        try:
            submission = read_path(path, grader.course)
        except Unreadable as error:
            if seen != str(error):
                click.echo(f"\n{error} Waiting for the next save.", err=True)
            seen = str(error)
            continue
        if submission.digest == seen:
            continue
        report, seen = grader.grade(submission, exercises), submission.digest
        if output or format_name != "text":
            common.deliver(render(report, format_name), output)
        if output or format_name == "text":
            click.clear()
            click.echo(terminal.render_change(earlier, report))
        click.echo("Watching for changes. Ctrl-C stops.\n", err=True)
        earlier = report


def _saves(path: Path, course: Course, exercises: Sequence[Exercise]) -> Iterator[None]:
    """Yields at the start and after each save. Idle time goes into preparing diagnoses."""
    yield
    unprepared = [
        exercise.id for exercise in reversed(exercises) if isinstance(exercise, FormulaExercise)
    ]
    # Editors replace a file rather than write to it, so it is the folder that is watched.
    is_folder = path.is_dir()
    folder = path if is_folder else path.parent
    while True:
        for has_changed in _ticks(folder, recursive=is_folder):
            if has_changed:
                yield
            elif unprepared:
                table(course, "mutants", unprepared.pop())
        yield
        time.sleep(_IDLE_MILLISECONDS / 1000)


def _ticks(folder: Path, recursive: bool) -> Iterator[bool]:
    """Whether anything changed, at least every idle period. Ends if the watch is lost."""
    # The watcher raises RuntimeError for a file name that is not UTF-8.
    with contextlib.suppress(OSError, RuntimeError):
        identity = folder.stat().st_ino
        events = watchfiles.watch(
            folder,
            watch_filter=None,
            recursive=recursive,
            step=_QUIET_MILLISECONDS,
            rust_timeout=_IDLE_MILLISECONDS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        for count, changes in enumerate(events):
            # The first tick catches a save that came before the watching began.
            yield bool(changes) or count == 0
            is_gone = any(Path(name) == folder.absolute() for _, name in changes)
            if is_gone or folder.stat().st_ino != identity:
                return
