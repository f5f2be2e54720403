"""`grade class`."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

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
@click.option("--column", metavar="NAME", help="The assignment's title or id in a Canvas export.")
@click.option("--seed", type=int, metavar="N", help="By default fresh, then kept in DIR.")
@common.jobs_option
@common.unconfined_option
@common.course_option
def grade_class(
    submissions: Path,
    output: Path,
    gradebook: Path | None,
    column: str | None,
    seed: int | None,
    jobs: int | None,
    unconfined: bool,
) -> None:
    """Grade every submission in a folder or an LMS download.

    Stop it at any time. Run again, it grades only what is new or has changed.
    """
    common.require_instructor_kit()
    from grader.classroom import pool, summary
    from grader.classroom.lms.gradebook import Mark, open_gradebook
    from grader.classroom.lms.intake import find_students
    from grader.classroom.marking import Marking
    from grader.classroom.store import Store, grade_student, rules_digest

    course, store = common.course(), Store(output)
    if output.resolve() == submissions.resolve():
        raise KitError("--output must be another folder than the submissions.")
    if gradebook and gradebook.resolve() == (output / "gradebook.csv").resolve():
        raise KitError(f"{gradebook} is where the filled copy goes. Move your own elsewhere.")
    students, notes = find_students(submissions, course, output)
    sheet = open_gradebook(gradebook, column, course) if gradebook else None
    marking = Marking(course, store.open(seed), unconfined)
    task = partial(grade_student, store, marking, rules_digest(marking))
    try:
        with (
            offering_unconfined(),
            pool.workers(min(jobs or pool.cores(), len(students)), unconfined) as workers,
        ):
            finished = {o.student: o for o in progress(workers.each(task, students), len(students))}
        outcomes = [finished[student] for student in students]
        store.write("grades.csv", summary.grades_csv(outcomes, course))
        if sheet:
            shares = [o.score if o.score is None else o.score / course.max_score for o in outcomes]
            filled = sheet.fill(list(map(Mark, students, shares)))
            store.write("gradebook.csv", filled.content)
            notes = [*notes, *filled.problems]
        store.write("index.html", summary.index_html(outcomes, course, notes))
    finally:
        store.close()
    ungraded = {
        _label(o.student.id, o.student.name): o.notes[0] for o in outcomes if o.score is None
    }
    for note in notes:
        click.echo(f"Note: {note}")
    kept = sum(outcome.was_kept for outcome in outcomes)
    sum_up([o.score for o in outcomes if o.score is not None], ungraded, kept)
    if sheet:
        click.echo(f"{filled.filled} marks under '{filled.column}' in {output / 'gradebook.csv'}")
    click.echo(f"Marks: {output / 'grades.csv'}\nOverview: {output / 'index.html'}")
    raise click.exceptions.Exit(bool(ungraded))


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


def _label(identifier: str, name: str) -> str:
    """Names are not unique."""
    return name if name == printable(identifier) else f"{name} ({printable(identifier)})"


def sum_up(scores: list[float], ungraded: dict[str, str], kept: int = 0) -> None:
    for student, cause in sorted(ungraded.items()):
        click.echo(f"Not graded: {student}: {cause}")
    unchanged = f" ({kept} unchanged)" if kept else ""
    mean = f" Mean score {points(sum(scores) / len(scores))}." if scores else ""
    click.echo(f"Graded {len(scores)} of {len(scores) + len(ungraded)}{unchanged}.{mean}")


COMMANDS = (grade_class,)
