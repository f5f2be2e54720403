"""`grade autograde`."""

import importlib.util
from pathlib import Path

import click

from grader.cli import common
from grader.cli.classroom import offering_unconfined, progress, sum_up
from grader.course.paths import IS_WHOLE_KIT
from grader.errors import KitError
from grader.text import printable


@click.command(hidden=not IS_WHOLE_KIT)
@click.argument("root", metavar="COURSE", type=common.PATH)
@click.option("--assignment", metavar="NAME", help="Needed if the course sets the kit twice.")
@click.option("--student", "chosen", multiple=True, metavar="ID", help="Only these. Repeatable.")
@common.seed_option
@common.jobs_option
@common.unconfined_option
@common.course_option
def autograde(
    root: Path,
    assignment: str | None,
    chosen: tuple[str, ...],
    seed: int | None,
    jobs: int | None,
    unconfined: bool,
) -> None:
    """Do the job of `nbgrader autograde` for this assignment, confined and in parallel."""
    common.require_instructor_kit()
    if importlib.util.find_spec("nbgrader") is None:
        raise KitError(
            "This needs nbgrader. Install the extra activation-kit[nbgrader]:"
            ' in the kit\'s folder, run pip install ".[nbgrader]"'
        )
    if not root.is_dir():
        raise KitError(f"{printable(str(root))} is not a folder.")
    from grader.classroom import pool
    from grader.classroom.marking import Marking
    from grader.course import fresh_seed

    root, given = root.resolve(), common.course()
    scores, ungraded = [], {}
    with offering_unconfined(), pool.workers(jobs, unconfined) as workers:
        from grader.classroom.nbgrader import autograde as steps
        from grader.classroom.nbgrader.course import open_course
        from grader.classroom.nbgrader.staging import Marked

        with open_course(root, assignment) as nbgrader:
            students = steps.students_to_grade(nbgrader, chosen)
            course = steps.course_to_apply(nbgrader, given)
            marking = Marking(course, fresh_seed() if seed is None else seed, unconfined)
            for each in progress(
                steps.autograde(nbgrader, students, marking, workers), len(students)
            ):
                if isinstance(each, Marked):
                    scores.append(sum(score or 0.0 for score in each.scores.values()))
                else:
                    ungraded[printable(each.student)] = each.cause
    sum_up(scores, ungraded)
    click.echo(f"Next, in {root}: nbgrader generate_feedback {nbgrader.name}")
    raise click.exceptions.Exit(bool(ungraded))


COMMANDS = (autograde,)
