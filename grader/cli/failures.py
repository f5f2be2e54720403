"""Turning every failure into one line and the exit status that the manual gives for it."""

import os
from typing import Any

import click

from grader.errors import GraderFault, KitError
from grader.text import printable

_INTERRUPTED = 130
_BAD_PATH = (
    FileNotFoundError,
    FileExistsError,
    IsADirectoryError,
    NotADirectoryError,
    PermissionError,
)


class Grade(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        if os.environ.get("NO_COLOR"):
            ctx.color = False
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            click.echo("\nStopped.", err=True)
            ctx.exit(_INTERRUPTED)
        except Exception as error:
            if os.environ.get("GRADE_TRACEBACK"):
                raise
            failure = as_kit_error(error)
            click.echo(f"Error: {failure}", err=True)
            ctx.exit(failure.exit_status)


def as_kit_error(error: Exception) -> KitError:
    if isinstance(error, KitError):
        return error
    if isinstance(error, OSError) and error.strerror:
        where = f"{printable(str(error.filename))}: " if error.filename else ""
        kind = KitError if isinstance(error, _BAD_PATH) else GraderFault
        return kind(f"{where}{error.strerror}.")
    cause = printable(f"{type(error).__name__}: {error}")
    return GraderFault(f"The grader failed ({cause}). Set GRADE_TRACEBACK=1 to see where.")
