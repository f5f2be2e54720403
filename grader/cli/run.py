"""`grade run` and `grade init`."""

from pathlib import Path

import click

from grader.cli import common
from grader.cli.failures import as_kit_error
from grader.errors import KitError
from grader.reports import FORMATS


@click.command()
@click.argument("path", type=common.PATH, required=False)
@click.option("--only", multiple=True, metavar="ID", help="An exercise or section. Repeatable.")
@click.option("--format", "format_name", type=click.Choice(list(FORMATS)), default="text")
@click.option("--output", type=common.PATH, metavar="FILE", help="Write the report to a file.")
@click.option("--fail-under", type=float, metavar="N", help="Exit with 1 below this many points.")
@click.option("--watch", is_flag=True, help="Grade again at every save, until Ctrl-C.")
@click.option("--confined", is_flag=True, help="Refuse to grade if the code cannot be confined.")
@common.seed_option
@common.course_option
def run(
    path: Path | None,
    only: tuple[str, ...],
    format_name: str,
    output: Path | None,
    fail_under: float | None,
    watch: bool,
    confined: bool,
    seed: int | None,
) -> None:
    """Grade your work: this folder, or the folder, .py file, notebook or zip at PATH."""
    from grader.sandbox import limits
    from grader.sandbox.launcher import Launcher

    if output and output.suffix.lower() in (".py", ".ipynb", ".zip"):
        raise KitError("--output would write a report over code. Name another kind of file.")
    try:
        # First of all, so that the child's NumPy loads while this process loads its own.
        with Launcher(limits.can_keep_secrets if confined else limits.is_separate) as launcher:
            from grader.cli import work
            from grader.cli.advice import advice_for

            course = common.course()
            exercises = course.select(only)
            advice = advice_for(path, is_whole=len(exercises) == len(course.exercises))
            path = path or work.find(course)
            submission = None if watch and path.exists() else work.read(path, course)

            from grader.course import fresh_seed
            from grader.grading.engine import Grader

            grader = Grader(course, launcher, fresh_seed() if seed is None else seed)
            if submission is None:
                from grader.cli.watch import watch_path

                watch_path(path, grader, exercises, format_name, output, advice)
                return
            report = grader.grade(submission, exercises)
    except Exception as error:
        if format_name == "gradescope":
            from grader.reports.gradescope import render_failure

            common.deliver(render_failure(str(as_kit_error(error))), output)
        raise
    from grader.reports.wording import out_of

    common.deliver_report(report, format_name, output, advice)
    if output:
        click.echo(f"{out_of(report)}, in {output}", err=True)
    if fail_under is not None and not report.score >= fail_under:
        raise click.exceptions.Exit(1)


@click.command()
@click.argument("directory", metavar="DIR", type=common.PATH)
@common.course_option
def init(directory: Path) -> None:
    """Write a fresh DIR/exercises/, keeping any file that you have edited."""
    from grader.authoring.stubs import write_stubs
    from grader.cli.advice import command_line

    folder = directory / "exercises"
    for name, outcome in write_stubs(folder, common.course()).items():
        click.echo(f"{folder / name}: {outcome}")
    course = click.get_current_context().meta.get("course")
    click.echo(f"Next: {command_line('run', folder, *(['--course', course] if course else []))}")


COMMANDS = (run, init)
