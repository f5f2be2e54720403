"""The `grade` command. Each subcommand imports what it needs when it is called."""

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
