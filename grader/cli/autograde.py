"""`grade autograde`."""

import gc
import importlib.util
import shlex
import sys
from pathlib import Path

import click

from grader.cli import common
from grader.cli.classroom import offering_unconfined, progress, sum_up
from grader.course.paths import IS_WHOLE_KIT
from grader.errors import KitError
from grader.text import printable


@click.command(hidden=not IS_WHOLE_KIT)
@click.argument("root", metavar="COURSE", type=common.PATH)
@click.option(
    "--assignment", "name", metavar="NAME", help="Needed if the course sets the kit twice."
)
@click.option("--student", "chosen", multiple=True, metavar="ID", help="Only these. Repeatable.")
@click.option("--seed", type=int, metavar="N", help="By default fresh, then kept in the gradebook.")
@common.jobs_option
@common.unconfined_option
@common.course_option
def autograde(
    root: Path,
    name: str | None,
    chosen: tuple[str, ...],
    seed: int | None,
    jobs: int | None,
    unconfined: bool,
) -> None:
    """Do the job of `nbgrader autograde` for this assignment, confined and in parallel.

    With --course it regrades by a mended course, and keeps that for later runs.
    """
    common.require_instructor_kit()
    if importlib.util.find_spec("nbgrader") is None:
        raise KitError(
            "This needs nbgrader. Install the extra activation-kit[nbgrader]:"
            ' in the kit\'s folder, run pip install ".[nbgrader]"'
        )
    if not root.is_dir():
        raise KitError(f"{printable(str(root))} is not a folder.")
    from grader.classroom import pool

    root = root.resolve()
    given = common.course() if "course" in click.get_current_context().meta else None
    with offering_unconfined(), pool.workers(jobs, unconfined) as workers:
        _import_nbgrader()
        from grader.classroom.nbgrader.autograde import Run
        from grader.classroom.nbgrader.opening import open_assignment
        from grader.classroom.nbgrader.terms import settle

        with open_assignment(root, name) as assignment:
            students, before = assignment.students(chosen), assignment.gradebook.totals()
            terms = settle(assignment, given, seed)
            if not (given or any(terms.course.own_files.values())):
                common.note_unused_course()
            for note in terms.notes:
                click.echo(f"Note: {note}")
            run = Run(assignment, terms, before)
            for _ in progress(run.grade(students, workers, unconfined), len(students)):
                pass
            lines, finals = run.summary()
    for line in lines:
        click.echo(line)
    sum_up(finals, {printable(student): cause for student, cause in run.ungraded.items()})
    click.echo(
        f"Next, in {root}: nbgrader generate_feedback {shlex.quote(assignment.name)} --force"
    )
    raise click.exceptions.Exit(bool(run.ungraded))


def _import_nbgrader() -> None:
    # jsonschema would spend a second on this optional parser of IRIs, which no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    gc.disable()
    import nbgrader  # noqa: F401

    gc.freeze()
    gc.enable()


COMMANDS = (autograde,)
