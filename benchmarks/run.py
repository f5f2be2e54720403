"""Time the kit and its peers side by side, and print the figures as Markdown tables."""

import os
import platform
import sys
import tempfile
import time
import traceback
from importlib.metadata import version
from pathlib import Path

import classes
import click
import single
from kits import Kits

_PARTS = ("one", "class", "looping", "large", "student", "commands", "course", "nbgrader")
_LIBRARIES = ("numpy", "pytest", "nbgrader", "otter-grader")


@click.command(context_settings={"show_default": True})
@click.argument("parts", nargs=-1, type=click.Choice(_PARTS))
@click.option("--students", default=200, help="`large` has ten times as many.")
@click.option("--formulas", default=100, help="In `course`.")
@click.option("--first", default=1, help="The first student's number, and seed.")
@click.option("--rounds", default=15, help="Of `one` and `student`.")
@click.option("--class-rounds", default=3, help="Of `class`, and of our side of `nbgrader`.")
def main(
    parts: tuple[str, ...], students: int, formulas: int, first: int, rounds: int, class_rounds: int
) -> None:
    """Time these parts of the benchmark; by default, all."""
    machine = f"{platform.system()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    print(machine, *(f"{name} {version(name)}" for name in _LIBRARIES), sep=", ", flush=True)
    failed = []
    with tempfile.TemporaryDirectory() as folder:
        kits, numbers = Kits(Path(folder)), range(first, first + students)
        runs = {
            "one": lambda: single.one_submission(kits, first, rounds),
            "class": lambda: classes.usual(kits, numbers, class_rounds),
            "looping": lambda: classes.looping(kits, numbers),
            "large": lambda: classes.large(kits, numbers),
            "student": lambda: single.a_student(kits, first, rounds),
            "commands": lambda: single.other_commands(kits, first),
            "course": lambda: single.large_course(kits, formulas),
            "nbgrader": lambda: classes.against_nbgrader(kits, numbers, class_rounds),
        }
        for part in parts or _PARTS:
            started = time.monotonic()
            try:
                runs[part]()
            except Exception:  # The other parts are still worth having.
                traceback.print_exc()
                failed.append(part)
            print(f"\n({part} took {time.monotonic() - started:.0f} s)", file=sys.stderr)
    if failed:
        sys.exit(f"These parts failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
