"""`grade release` and `grade audit`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import common
from grader.course.paths import IS_WHOLE_KIT
from grader.errors import GraderFault, KitError

if TYPE_CHECKING:
    from grader.authoring.audit import Audit

_MOST_FAULTS = 20


@click.command(hidden=not IS_WHOLE_KIT)
@click.argument("directory", metavar="DIR", type=common.PATH)
@common.course_option
def release(directory: Path) -> None:
    """Write the assignment for students, nbgrader and Gradescope."""
    common.require_instructor_kit()
    from grader.authoring.audit import BEFORE_A_RELEASE
    from grader.authoring.publish import publish
    from grader.authoring.release import release_files

    if not _passes(BEFORE_A_RELEASE):
        click.echo("Nothing was released.")
        raise click.exceptions.Exit(1)
    for name in publish(directory, release_files(common.course())):
        click.echo(f"Kept {directory / name}, which has been edited. Delete it to get a fresh one.")
    click.echo(f"For students:   {directory / 'student.zip'}, or {directory / 'student'}")
    click.echo(f"For nbgrader:   {directory / 'nbgrader'} (holds the solutions)")
    click.echo(
        f"                then, there: nbgrader generate_assignment {common.course().name} --force"
    )
    click.echo(f"For Gradescope: {directory / 'gradescope.zip'} (holds the keys)")


@click.command(hidden=not IS_WHOLE_KIT)
@common.course_option
def audit() -> None:
    """Prove the kit sound, for an instructor's CI."""
    common.require_instructor_kit()
    from grader.authoring.audit import AUDITS

    raise click.exceptions.Exit(0 if _passes(AUDITS) else 1)


def _passes(audits: "tuple[Audit, ...]") -> bool:
    from grader.grading.engine import Grader
    from grader.reports.terminal import wrap
    from grader.sandbox.launcher import Launcher

    is_sound = True
    with Launcher() as launcher:
        grader = Grader(common.course(), launcher)
        for each in audits:
            try:
                faults = list(each(grader))
            except GraderFault:
                raise
            except KitError as error:
                faults = [str(error)]
            verdict = (
                click.style("FAILED", fg="red") if faults else click.style("ok    ", fg="green")
            )
            click.echo(f"{verdict} {each.__name__.replace('_', ' ').capitalize()}")
            for fault in faults[:_MOST_FAULTS]:
                click.echo("\n".join(wrap(fault, "       - ", "         ")))
            is_sound &= not faults
    return is_sound


COMMANDS = (release, audit)
