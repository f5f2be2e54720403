"""`grade run --watch`."""

import contextlib
import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import watchfiles

from grader.cli import common, work
from grader.course import Course, Exercise
from grader.course.exercises import FormulaExercise
from grader.course.tables import table
from grader.errors import Unreadable
from grader.grading.engine import Grader
from grader.reports import terminal
from grader.results import Report
from grader.submissions.files import is_clutter, is_environment

# An editor's save is several events. They are taken as one once this long has passed without any.
_QUIET_MILLISECONDS = 20
_IDLE_MILLISECONDS = 100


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
    """Whether anything changed, at least every idle period. Ends when the folders change."""
    # The watcher raises RuntimeError for a file name that is not UTF-8.
    with contextlib.suppress(OSError, RuntimeError):
        identity = folder.stat().st_ino
        folders = _own_folders(folder) if recursive else [folder.resolve()]
        events = watchfiles.watch(
            *folders,
            watch_filter=None,
            recursive=False,
            step=_QUIET_MILLISECONDS,
            rust_timeout=_IDLE_MILLISECONDS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        for count, changes in enumerate(events):
            # The first tick catches a save that came before the watching began.
            yield bool(changes) or count == 0
            came_or_went = (Path(name) for kind, name in changes if kind != kind.modified)
            if folder.stat().st_ino != identity or any(
                path in folders or (recursive and path.is_dir() and not is_clutter(path.name))
                for path in came_or_went
            ):
                return


def _own_folders(root: Path) -> list[Path]:
    """An environment has thousands of folders, and Linux allows only so many watches."""
    found = []
    for folder, inner, _ in os.walk(root.resolve()):
        found.append(Path(folder))
        inner[:] = [n for n in inner if not (is_clutter(n) or is_environment(Path(folder, n)))]
    return found
