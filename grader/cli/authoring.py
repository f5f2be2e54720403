"""`grade new`, `grade audit` and `grade release`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import common
from grader.course.paths import IS_WHOLE_KIT

if TYPE_CHECKING:
    from grader.authoring.audit import Audit

_MOST_FAULTS = 20


@click.command(hidden=not IS_WHOLE_KIT)
@click.argument("directory", metavar="DIR", type=common.PATH)
def new(directory: Path) -> None:
    """Start a course of your own in DIR. No file is replaced."""
    common.require_instructor_kit()
    from grader.authoring.new_course import start_course

    for name, outcome in start_course(directory).items():
        click.echo(f"{directory / name}: {outcome}")
    click.echo(f"Next: edit course.toml, then: grade audit --course {shlex.quote(str(directory))}")


@click.command(hidden=not IS_WHOLE_KIT)
@common.course_option
def audit() -> None:
    """Prove a course sound. By default the course.toml in this folder, or else the built-in one."""
    if not (passed := _audited(is_whole=True)):
        raise click.exceptions.Exit(1)
    for note in passed.notes():
        click.echo(f"Note: {note}")


@click.command(hidden=not IS_WHOLE_KIT)
@click.argument("directory", metavar="DIR", type=common.PATH)
@common.course_option
def release(directory: Path) -> None:
    """Write the assignment for students, nbgrader and Gradescope.

    By default the course is the course.toml in this folder, or else the built-in one.
    """
    if not (passed := _audited(is_whole=False)):
        click.echo("Nothing was released.")
        raise click.exceptions.Exit(1)
    from grader.authoring.publish import publish
    from grader.authoring.release import release_files

    course = passed.course
    for name in publish(directory, release_files(course, passed.student_files)):
        click.echo(f"Kept {directory / name}, which has been edited. Delete it to get a fresh one.")
    click.echo(f"For students:   {directory / 'student.zip'}, or {directory / 'student'}")
    click.echo(f"For nbgrader:   {directory / 'nbgrader'} (holds the solutions)")
    click.echo(f"                then, there: nbgrader generate_assignment {course.name} --force")
    click.echo(f"For Gradescope: {directory / 'gradescope.zip'} (holds the keys)")


def _audited(is_whole: bool) -> "Audit | None":
    """Print each verdict. Give None unless all are good."""
    common.require_instructor_kit()
    from grader.sandbox.launcher import Launcher

    is_sound = True
    with Launcher() as launcher:
        course = common.course(may_be_here=True)
        from grader.authoring.audit import Audit
        from grader.grading.engine import Grader
        from grader.reports.terminal import wrap

        found = Audit(Grader(course, launcher))
        for claim, faults in found.verdicts(is_whole):
            verdict = click.style(*(("FAILED", "red") if faults else ("ok    ", "green")))
            click.echo(f"{verdict} {claim}")
            if (more := len(faults) - _MOST_FAULTS) > 0:
                faults = [*faults[:_MOST_FAULTS], f"And {more} more."]
            for fault in faults:
                click.echo("\n".join(wrap(fault, "       - ", "         ")))
            is_sound &= not faults
    return found if is_sound else None


COMMANDS = (new, audit, release)
