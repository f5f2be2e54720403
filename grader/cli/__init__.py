"""The `grade` command. Each subcommand imports what it needs when it is called."""

import atexit
import contextlib
import gc
import os
import sys

import click

from grader.cli import authoring, autograde, classroom, practice, run, study, submit
from grader.cli.common import course_option
from grader.cli.failures import Grade


@click.group(cls=Grade, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="activation-kit")
@course_option
def grade() -> None:
    """Exercises on activation and loss functions, graded as you go.

    Start with `grade run`, in the folder that holds your work.
    """


for module in (run, submit, study, practice, classroom, autograde, authoring):
    for command in module.COMMANDS:
        grade.add_command(command)


def main() -> None:
    # The grader's arrays are tiny, and a pool of BLAS threads takes longer to start than they do.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Start-up makes many objects and no garbage.
    gc.set_threshold(100_000)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    ending: list[SystemExit] = []
    # Registered first, so it runs after everything else has cleared up.
    atexit.register(_skip_teardown, ending)
    try:
        grade()
    except SystemExit as exit:
        ending.append(exit)
        raise


def _skip_teardown(ending: list[SystemExit]) -> None:
    """Unloading NumPy and pytest object by object would take a twentieth of `grade run`."""
    if ending and isinstance(status := ending[0].code, int):
        with contextlib.suppress(OSError, ValueError):
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status)
