"""`grade run --watch`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import watchfiles

from grader.cli import common
from grader.course.exercises import Exercise
from grader.errors import Unreadable
from grader.grading.engine import Grader
from grader.grading.matching import mutant_table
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
    for _ in _saves(path, exercises):
        try:
            submission = read_path(path)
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


def _saves(path: Path, exercises: Sequence[Exercise]) -> Iterator[None]:
    """Yields at the start and after each save. Idle time goes into preparing diagnoses."""
    yield
    unprepared = [exercise.id for exercise in reversed(exercises) if exercise.formula]
    # Editors replace a file rather than write to it, so it is the folder that is watched.
    events = watchfiles.watch(
        path if path.is_dir() else path.parent,
        recursive=path.is_dir(),
        step=_QUIET_MILLISECONDS,
        rust_timeout=_IDLE_MILLISECONDS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    for count, changes in enumerate(events):
        # The first tick catches a save that came before the watching began.
        if changes or count == 0:
            yield
        elif unprepared:
            mutant_table(unprepared.pop())
