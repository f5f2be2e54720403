"""What the commands share: options, the course and output."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from grader.course import Course, load_course
from grader.course.paths import IS_WHOLE_KIT, OWN_COURSE
from grader.errors import KitError
from grader.storage import write_whole
from grader.text import printable

if TYPE_CHECKING:
    from grader.reports.terminal import Advice
    from grader.results import Report

F = TypeVar("F", bound=Callable[..., Any])
PATH = click.Path(path_type=Path, readable=False)
_COURSE_HERE = Path("course.toml")


def course_option(command: F) -> F:
    def remember(ctx: click.Context, option: click.Parameter, path: Path | None) -> None:
        if path:
            ctx.meta["course"] = path

    return click.option(
        "--course",
        type=PATH,
        metavar="PATH",
        callback=remember,
        expose_value=False,
        help="An instructor's course: its folder, or its TOML file.",
    )(command)


def course(may_be_here: bool = False) -> Course:
    """The course named by --course, before or after the subcommand.

    A course is code that runs unconfined, and the working folder may be a student's. So only the
    commands for writing a course, which take no submission, may find theirs there.
    """
    path = click.get_current_context().meta.get("course")
    if path is None and may_be_here and _COURSE_HERE.is_file():
        click.echo(f"Using {_COURSE_HERE} in this folder.", err=True)
        path = _COURSE_HERE
    elif path is None:
        note_unused_course()
    return load_course(path)


def note_unused_course() -> None:
    if IS_WHOLE_KIT and not OWN_COURSE.is_dir() and os.path.isfile(_COURSE_HERE):  # noqa: PTH113 - never raises
        click.echo(
            f"Note: this is the built-in course, not the {_COURSE_HERE} in this folder."
            " If you wrote that one, add: --course .",
            err=True,
        )


seed_option = click.option(
    "--seed", type=int, metavar="N", help="Seed for the hidden inputs. By default a fresh one."
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Workers. By default one a core."
)
unconfined_option = click.option(
    "--unconfined", is_flag=True, help="Grade even where student code cannot be confined."
)


def require_instructor_kit() -> None:
    if not IS_WHOLE_KIT:
        raise KitError("This command is for instructors, and is not part of a student release.")


def deliver_report(
    report: "Report", format_name: str, output: Path | None, advice: "Advice"
) -> None:
    from grader.reports import render, terminal

    if format_name == "text":
        deliver(terminal.render(report, advice), output, is_for_screen=True)
    else:
        deliver(render(report, format_name), output)


def deliver(text: str, output: Path | None, is_for_screen: bool = False) -> None:
    """What a program or a browser will read is UTF-8, whatever the console's encoding."""
    if output is None:
        click.echo(text if is_for_screen else text.encode(errors="backslashreplace"), nl=False)
    elif output.exists() and not output.is_file():
        # /dev/stdout or a pipe is written to, never replaced.
        output.write_text(click.unstyle(text), encoding="utf-8")
    else:
        save(click.unstyle(text), output)


def save(content: str | bytes, output: Path) -> None:
    output.parent.mkdir(parents=True, exist_ok=True)
    write_whole(output.resolve(), content)


def require_suffix(output: Path, *suffixes: str) -> None:
    if output.suffix.lower() not in suffixes:
        wanted = " or ".join(filter(None, (", ".join(suffixes[:-1]), suffixes[-1])))
        raise KitError(f"--output must end in {wanted}, and '{printable(str(output))}' does not.")
