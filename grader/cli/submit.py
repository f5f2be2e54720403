"""`grade submit`."""

from pathlib import Path

import click

from grader.cli import common
from grader.errors import KitError
from grader.text import printable


@click.command()
@click.argument("path", type=common.PATH, required=False)
@click.option(
    "--output", type=common.PATH, metavar="FILE", help="The zip to write, in place of the usual."
)
@common.course_option
def submit(path: Path | None, output: Path | None) -> None:
    """Write the one file to hand in, and grade that file.

    It takes your answers from this folder or from PATH, with the helpers and data that they need.
    Nothing is sent anywhere.
    """
    from grader.sandbox.launcher import Launcher

    with Launcher() as launcher:
        from grader.cli import advice, hand_in, work
        from grader.grading.engine import Grader
        from grader.submissions.packed import is_as_packed

        course = common.course()
        source = path or work.find(course)
        beside = source if source.is_dir() and source.name in ("", "..") else Path()
        output = output or beside / f"{course.name}-submission.zip"
        name = printable(str(output))
        common.require_suffix(output, ".zip")
        if output.resolve() == source.resolve():
            raise KitError(f"{name} is ready to hand in. To see its score, use `grade run` on it.")
        if output.is_symlink() or (output.exists() and not is_as_packed(output)):
            raise KitError(
                f"{name} exists, and is not as `grade submit` left it, so it was kept."
                " Move it, or name another file with --output."
            )
        parcel = hand_in.prepare(source, output.name, Grader(course, launcher))
    common.save(parcel.content, output)
    click.echo(hand_in.describe(parcel, output, advice.own_name()), nl=False)


COMMANDS = (submit,)
