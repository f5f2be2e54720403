"""`grade practice`."""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from grader.cli import common
from grader.course import Course
from grader.text import printable

if TYPE_CHECKING:
    from grader.probes.quiz import Item
    from grader.study.quiz import Verdict

_TO_STOP = ("q", "quit", "exit", "stop")
_TO_PASS = ("", "?", "skip", "pass")
_INDENT = "  "


@click.command()
@click.argument("name", metavar="[ID]", required=False)
@click.option("--count", type=click.IntRange(min=1), metavar="N", help="Questions. By default 5.")
@common.course_option
def practice(name: str | None, count: int | None) -> None:
    """Take a short quiz, with each answer explained at once.

    An ID is an exercise or a section. With none, the questions are mixed. Nothing is recorded.
    """
    from grader.cli.advice import own_name
    from grader.study import quiz

    course = common.course()
    items = quiz.drawn(course, name, count or quiz.LENGTH)
    sys.stdin.reconfigure(errors="replace")  # type: ignore[union-attr]
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401 - It makes the arrow keys work at a prompt.
    _say("Nothing here counts towards your mark. Enter shows the answer, and q stops.")
    verdicts: list[Verdict | None] = []
    try:
        for number, item in enumerate(items, start=1):
            click.secho(f"\n{number} of {len(items)} ({item.subject})", bold=True)
            _say(item.text, _INDENT)
            verdicts.append(verdict := _answered(course, item))
            _tell(item, verdict)
    except (EOFError, KeyboardInterrupt):
        click.echo()
    right = [verdict.is_right for verdict in verdicts if verdict]
    score = f"{sum(right)} right, of the {len(right)} that you answered.\n" if right else ""
    click.echo(f"\n{score}For another draw: {own_name()} practice {name or ''}".rstrip())


def _answered(course: Course, item: "Item") -> "Verdict | None":
    """None if the student only wants to see the answer."""
    from grader.study import quiz

    while True:
        typed = input(f"{_INDENT}{item.wanted.capitalize()}: ").strip()
        if not sys.stdin.isatty():
            click.echo()
        if typed.lower() in _TO_STOP:
            raise EOFError
        if typed.lower() in _TO_PASS:
            return None
        try:
            return quiz.marked(course, item, typed)
        except quiz.NotUnderstood as advice:
            _say(str(advice), _INDENT)


def _tell(item: "Item", verdict: "Verdict | None") -> None:
    if verdict and verdict.is_right:
        click.secho(f"{_INDENT}Right.", fg="green")
    elif verdict:
        word, colour = ("Nearly.", "yellow") if verdict.is_near else ("Not right.", "red")
        click.secho(f"{_INDENT}{word}", fg=colour)
        _say(verdict.advice, _INDENT)
    _say(item.solution, _INDENT)


def _say(text: str, indent: str = "") -> None:
    from grader.reports.terminal import wrap

    for line in wrap(printable(text, len(text)), indent):
        click.echo(line)


COMMANDS = (practice,)
