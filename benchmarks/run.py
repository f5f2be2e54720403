"""Time the kit and its peers side by side, and print the figures as Markdown tables."""

import os
import platform
import shutil
import tempfile
from functools import partial
from pathlib import Path

import click
import cohort
import interactive
import peers
from measure import Command, Figure, once, side_by_side

from grader.course import load_course

COURSE = load_course()

remove = partial(shutil.rmtree, ignore_errors=True)


def table(title: str, figures: dict[str, Figure], baseline: str = "") -> None:
    ratio = f" Times as fast as {baseline} |" if baseline else ""
    print(f"\n| {title} | Seconds | Peak MB |{ratio}\n|---|--:|--:|{'--:|' if baseline else ''}")
    for name, (seconds, megabytes) in figures.items():
        ratio = f" {figures[baseline].seconds / seconds:.1f} |" if baseline else ""
        memory = f"{megabytes:.0f}" if megabytes else ""
        print(f"| {name} | {seconds:.2f} | {memory} |{ratio}", flush=True)


def nbgrader_course(root: Path, students: range, ours: bool) -> Path:
    if ours:
        Command(["grade", "release", root], root.parent).run()
        root /= "nbgrader"
    else:
        peers.write_nbgrader_course(root)
    Command(["nbgrader", "generate_assignment", COURSE.name], root).run()
    released = (root / "release" / COURSE.name / f"{COURSE.name}.ipynb").read_text(encoding="utf-8")
    for number in students:
        folder = root / "submitted" / f"s{number}" / COURSE.name
        cohort.write_notebook(folder, cohort.answers(number), released)
    return root


def one_submission(work: Path, first: int, rounds: int) -> None:
    sources = cohort.answers(first)
    folder, notebook = (
        cohort.write_folder(work / "one", sources),
        cohort.write_notebook(work, sources),
    )
    course = nbgrader_course(work / "validate", range(first, first + 1), ours=False)
    (submitted,) = course.glob("submitted/*/*/*.ipynb")
    peers.write_pytest_file(cohort.write_folder(work / "pytest", sources))
    peers.write_otter_tests(work / "otter" / "tests")
    shutil.copy(submitted, work / "otter")
    empty_cache = work / "cold"
    commands = {
        "`grade run`, folder": Command(["grade", "run", folder], work),
        "`grade run`, notebook": Command(["grade", "run", notebook], work),
        "`grade run`, first after an install": Command(
            ["grade", "run", folder],
            work,
            reset=partial(remove, empty_cache),
            environment=(("XDG_CACHE_HOME", str(empty_cache)),),
        ),
        "`grade run`, first mistakes in these functions": Command(
            ["grade", "run", folder],
            work,
            reset=lambda: [path.unlink() for path in (work / "own").glob("*/*/mutant_table-*")],
            environment=(("XDG_CACHE_HOME", str(work / "own")),),
        ),
        "plain `pytest`": Command(
            ["pytest", "-q"], work / "pytest", partial(remove, work / "pytest/__pycache__"), (0, 1)
        ),
        "plain `pytest`, run again with plugins off": Command(
            ["pytest", "-q"],
            work / "pytest",
            statuses=(0, 1),
            environment=(("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1"),),
        ),
        "`otter check`": Command(["otter", "check", submitted.name], work / "otter"),
        "`nbgrader validate`": Command(["nbgrader", "validate", submitted], course),
    }
    table("One submission", side_by_side(commands, rounds), "`nbgrader validate`")


def grade_class(work: Path, name: str, submissions: list[dict[str, str]]) -> Figure:
    for number, sources in enumerate(submissions):
        cohort.write_folder(work / name / f"s{number}", sources)
    return once(Command(["grade", "class", name, "--output", f"{name}-results"], work))


def a_class(work: Path, students: range) -> None:
    ours, theirs = (
        nbgrader_course(work / n, students, ours=n == "ours") for n in ("ours", "theirs")
    )
    figures = {
        "`grade class`, folders": grade_class(work, "class", [*map(cohort.answers, students)]),
        "`grade class`, notebooks": once(Command(["grade", "class", ours, "--output", "nb"], work)),
        "`grade autograde`": once(Command(["grade", "autograde", ours], work)),
        "`nbgrader autograde`": once(Command(["nbgrader", "autograde", COURSE.name], theirs)),
    }
    table(f"A class of {len(students)}", figures, "`nbgrader autograde`")


def other_classes(work: Path, students: range) -> None:
    many = range(students.start, students.start + 10 * len(students))
    looping = [cohort.answers(n) | ({} if n % 10 else {"relu": cohort.ENDLESS}) for n in students]
    course, size = nbgrader_course(work / "large", many, ours=True), len(students)
    figures = {
        f"`grade class`, {len(many):,}": grade_class(work, "many", [*map(cohort.answers, many)]),
        "The same again, nothing changed": once(
            Command(["grade", "class", "many", "--output", "many-results"], work)
        ),
        f"`grade autograde`, {len(many):,}": once(Command(["grade", "autograde", course], work)),
        f"`grade class`, {size}, every formula faulty": grade_class(
            work, "wrong", [cohort.answers(number, mistakes=24) for number in students]
        ),
        f"`grade class`, {size}, a tenth loop forever": grade_class(work, "looping", looping),
    }
    table("Other classes", figures)


def other_commands(work: Path, first: int, rounds: int) -> None:
    sources = cohort.answers(first)
    cohort.write_folder(work / "mistakes", sources)
    cohort.write_folder(work / "solved", cohort.answers(first, mistakes=0))
    cohort.write_notebook(work / "20MB-of-plots", sources, plots=20 * 2**20)
    formats = ("json", "junit", "markdown", "html", "gradescope")
    lines = ["--help", "hint sigmoid", "explain sigmoid", "init new", "plot", "run 20MB-of-plots"]
    lines += [*(f"run mistakes --format {name}" for name in formats), "lab solved"]
    reset = partial(remove, work / "new")
    commands = {
        f"`grade {line}`": Command(["grade", *line.split()], work, reset)
        for line in (*lines, "release new", "audit")
    }
    figures = side_by_side(commands, min(rounds, 3))
    figures["`--watch`, save to report"] = Figure(interactive.save_to_report(work / "watch", 9), 0)
    figures["A check cell in a warm kernel"] = Figure(interactive.check_cell(work / "kernel"), 0)
    table("Other commands", figures)


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(["one", "class", "large", "commands"]))
@click.option("--students", default=200, show_default=True, help="`large` has ten times as many.")
@click.option("--first", default=1, show_default=True, help="The first student's number, and seed.")
@click.option("--rounds", default=9, show_default=True)
def main(parts: tuple[str, ...], students: int, first: int, rounds: int) -> None:
    """Time these parts of the benchmark; by default, all."""
    print(f"{platform.system()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as folder:
        work, numbers = Path(folder), range(first, first + students)
        runs = {
            "one": partial(one_submission, work, first, rounds),
            "class": partial(a_class, work, numbers),
            "large": partial(other_classes, work, numbers),
            "commands": partial(other_commands, work, first, rounds),
        }
        for part in parts or runs:
            runs[part]()


if __name__ == "__main__":
    main()
