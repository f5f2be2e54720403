"""`grade hint`, `grade explain`, `grade plot` and `grade lab`."""

import sys
from pathlib import Path

import click

from grader.cli import common
from grader.errors import KitError
from grader.storage import write_whole
from grader.study import HINT_LEVELS
from grader.text import printable


@click.command()
@click.argument("name", metavar="ID")
@click.option(
    "--level",
    type=click.IntRange(1, HINT_LEVELS),
    default=1,
    metavar="N",
    help="How far to go, from a nudge (1) to the method (3).",
)
@common.course_option
def hint(name: str, level: int) -> None:
    """Show hints for an exercise or a section."""
    from grader.study.hints import render

    click.echo(render(name, level, common.course()))


@click.command()
@click.argument("name", metavar="ID")
@common.course_option
def explain(name: str) -> None:
    """Show the mathematics behind an exercise, step by step."""
    from grader.study.explain import render

    click.echo(render(name, common.course()))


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
    _require_suffix(output, ".png", ".svg", ".pdf", ".jpg", ".jpeg")
    from grader.study.charts import figure
    from grader.study.drawing import image

    _save(image(figure(ids, common.course()), output.suffix[1:].lower()), output)


@click.command()
@click.argument("path", type=common.PATH)
@click.option(
    "--output",
    type=common.PATH,
    default="lab.html",
    metavar="FILE",
    help="The page to write. By default lab.html.",
)
@common.course_option
def lab(path: Path, output: Path) -> None:
    """Run experiments with your own functions, and write a page."""
    from grader.sandbox.launcher import Launcher

    _require_suffix(output, ".html", ".htm")
    with Launcher() as launcher:
        from grader.submissions.reader import read_path

        course = common.course()
        submission = read_path(path, course)

        from grader.grading.engine import Grader
        from grader.study.lab import page, runner

        running = runner.run(Grader(course, launcher), submission)
        with click.progressbar(
            running, len(runner.EXPERIMENTS), "Running experiments", show_eta=False, file=sys.stderr
        ) as bar:
            outcomes = [outcome for outcome in bar if outcome]
    click.echo(page.summary(outcomes), err=True)
    _save(page.render(outcomes, course, submission.name), output)


def _require_suffix(output: Path, *suffixes: str) -> None:
    if output.suffix.lower() not in suffixes:
        wanted = f"{', '.join(suffixes[:-1])} or {suffixes[-1]}"
        raise KitError(f"--output must end in {wanted}, and '{printable(str(output))}' does not.")


def _save(content: str | bytes, output: Path) -> None:
    output.parent.mkdir(parents=True, exist_ok=True)
    write_whole(output.resolve(), content)
    click.echo(f"Wrote {printable(str(output.resolve()))}", err=True)


COMMANDS = (hint, explain, plot, lab)
