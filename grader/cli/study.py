"""`grade hint`, `grade explain`, `grade plot` and `grade lab`."""

import sys
from pathlib import Path

import click

from grader.cli import common
from grader.course import Course
from grader.errors import KitError
from grader.text import printable


@click.command()
@click.argument("name", metavar="[ID]", required=False)
@click.argument("number", metavar="[N]", type=click.IntRange(min=1), required=False)
@click.option("--level", type=click.IntRange(min=1), metavar="N", help="The same as N.")
@common.course_option
def hint(name: str | None, number: int | None, level: int | None) -> None:
    """Show hints for an exercise or a section.

    Without an ID, for the exercise that is next in the work in this folder. N says how many hints
    to show, from a nudge to the method; by default one.
    """
    from grader.cli.advice import spelled_out
    from grader.study.hints import render

    if name and name.isdecimal() and number is None:
        number, name = max(int(name), 1), None
    course = common.course()
    if name := name or _next_exercise(course):
        click.echo(render(name, number or level or 1, course, spelled_out))
    else:
        click.echo("Nothing that can be checked here is left to do.")
        click.echo(spelled_out("For hints: grade hint ID"))


def _next_exercise(course: Course) -> str | None:
    from grader.sandbox.launcher import Launcher

    with Launcher() as launcher:
        from grader.cli import work
        from grader.grading.engine import Grader
        from grader.submissions.reader import read_path

        report = Grader(course, launcher).grade(read_path(work.find(course), course), explain=False)
    return report.next_exercise.id if report.next_exercise else None


@click.command()
@click.argument("name", metavar="ID")
@common.course_option
def explain(name: str) -> None:
    """Show the mathematics behind an exercise, step by step."""
    from grader.cli.advice import spelled_out
    from grader.study.explain import render

    click.echo(render(name, common.course(), spelled_out))


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option(
    "--output",
    type=common.PATH,
    default="charts.png",
    metavar="FILE",
    help="A .png, .svg, .pdf or .jpg file. By default charts.png.",
)
@common.course_option
def plot(ids: tuple[str, ...], output: Path) -> None:
    """Draw functions beside their derivatives.

    An ID is an exercise, a section or "comparison". With none, everything is drawn.
    """
    common.require_suffix(output, ".png", ".svg", ".pdf", ".jpg", ".jpeg")
    from grader.study.charts import figure
    from grader.study.drawing import image

    _save(image(figure(ids, common.course()), output.suffix[1:].lower()), output)


@click.command()
@click.argument("path", type=common.PATH, required=False)
@click.option(
    "--output",
    type=common.PATH,
    default="lab.html",
    metavar="FILE",
    help="The page to write. By default lab.html.",
)
@common.course_option
def lab(path: Path | None, output: Path) -> None:
    """Run experiments with your own functions, and write a page.

    Without a PATH, it uses the work in this folder.
    """
    from grader.sandbox.launcher import Launcher

    common.require_suffix(output, ".html", ".htm")
    with Launcher() as launcher:
        from grader.cli import work
        from grader.grading.engine import Grader
        from grader.study.lab import page, runner

        course = common.course()
        if not (experiments := runner.experiments_of(course)):
            raise KitError("This course has no lab.")
        submission = work.read(path or work.find(course), course)
        running = runner.run(Grader(course, launcher), submission, experiments)
        with click.progressbar(
            running, len(experiments), "Running experiments", show_eta=False, file=sys.stderr
        ) as bar:
            results = [page.drawn(result) for result in bar if result]
    if not results:
        raise KitError("This course has no lab: each experiment needs an exercise that is not set.")
    click.echo(page.summary(results), err=True)
    _save(page.render(results, course, submission.name), output)


def _save(content: str | bytes, output: Path) -> None:
    common.save(content, output)
    click.echo(f"Wrote {printable(str(output.resolve()))}", err=True)


COMMANDS = (hint, explain, plot, lab)
