"""`grade class`."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import click

from grader.cli import common
from grader.course.paths import IS_WHOLE_KIT
from grader.errors import KitError, Unconfined
from grader.text import points, printable

T = TypeVar("T")


@click.command("class", hidden=not IS_WHOLE_KIT)
@click.argument("submissions", type=common.PATH)
@click.option("--output", type=common.PATH, metavar="DIR", required=True, help="For the results.")
@click.option(
    "--gradebook",
    type=common.PATH,
    metavar="FILE",
    help="A Canvas export or Moodle worksheet. A filled copy is written to DIR/gradebook.csv.",
)
@click.option(
    "--column", metavar="NAME", help="The assignment's title or id in a Canvas export. Kept in DIR."
)
@click.option(
    "--layout",
    type=click.Choice(["plain", "nbgrader", "canvas", "moodle"]),
    help="By default the file names tell. Kept in DIR.",
)
@click.option("--seed", type=int, metavar="N", help="By default fresh, then kept in DIR.")
@common.jobs_option
@common.unconfined_option
@common.course_option
@click.pass_context
def grade_class(ctx: click.Context, /, **options: Any) -> None:
    """Grade every submission in a folder or an LMS download.

    Stop it at any time. Run again, it grades only what is new or has changed, with the same course,
    and applies your decisions from DIR/adjustments.csv.
    """
    common.require_instructor_kit()
    from grader.classroom import class_run
    from grader.classroom.attention import NOT_GRADED

    request = class_run.Request(course=ctx.meta.get("course"), **options)
    with offering_unconfined():
        findings, home, uploads = class_run.grade_class(request, progress)
    results, output = findings.results, request.output
    click.echo(f"Course: {printable(str(home)) if home else 'the built-in one'}")
    if not home:
        common.note_unused_course()
    _list("Marks that changed since the last run", findings.changes)
    for note in findings.notes:
        click.echo(f"Note: {note}")
    for title, remedy, cases, is_urgent in findings.concerns:
        if is_urgent:
            _list(title, [": ".join(filter(None, (s.label, why))) for s, why in cases], remedy)
        elif title != NOT_GRADED:
            click.echo(f"{title}: {len(cases)}, named in the overview.")
    for name, count in findings.waiting.items():
        click.echo(
            f"Answers to {name} that wait for a mark: {count}, in {output / 'written' / name}.html"
        )
    if findings.pairs:
        click.echo(f"Alike pairs: {len(findings.pairs)}, side by side in {output / 'alike.html'}")
    ungraded = {r.student.label: r.notes[0] for r in results if r.mark.so_far is None}
    scores = [r.mark.so_far for r in results if r.mark.so_far is not None]
    sum_up(scores, ungraded, sum(r.was_kept for r in results))
    if pending := sum(r.mark.status == "pending" for r in results):
        click.echo(f"{pending} of these have no final mark until their written answers are marked.")
    for line in (*uploads, f"Marks: {output / 'grades.csv'}", f"Overview: {output / 'index.html'}"):
        click.echo(line)
    ctx.exit(bool(ungraded))


def _list(title: str, lines: list[str], remedy: str = "") -> None:
    if lines:
        click.echo("\n  ".join([f"{title} ({len(lines)}). {remedy}".rstrip(), *lines]))


@contextmanager
def offering_unconfined() -> Iterator[None]:
    try:
        yield
    except Unconfined as error:
        raise KitError(f"{error} To trust the submissions instead, add --unconfined.") from error


def progress(results: Iterable[T], count: int) -> Iterator[T]:
    is_hidden = not sys.stderr.isatty()
    with click.progressbar(
        results, count, "Grading", hidden=is_hidden, show_pos=True, file=sys.stderr
    ) as bar:
        yield from bar


def sum_up(scores: list[float], ungraded: dict[str, str], kept: int = 0) -> None:
    for student, cause in sorted(ungraded.items()):
        click.echo(f"Not graded: {student}: {cause}")
    unchanged = f" ({kept} unchanged)" if kept else ""
    mean = f" Mean score {points(sum(scores) / len(scores))}." if scores else ""
    click.echo(f"Graded {len(scores)} of {len(scores) + len(ungraded)}{unchanged}.{mean}")


COMMANDS = (grade_class,)
