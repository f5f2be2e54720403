"""The `grade` command. Each subcommand imports what it needs when it is called."""

import gc
import os
import sys

import click

from grader.cli import authoring, autograde, classroom, practice, run, study, submit
from grader.cli.common import Grade, course_option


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
    try:
        grade()
    finally:
        gc.freeze()  # Saves a last collection of everything at exit.
