"""The parts that grade a class."""

import shutil
from functools import partial
from pathlib import Path

import cohort
import marks
import peers
from cohort import Work
from kits import RELEASED, Kit, Kits, remove, restore
from measure import Command, WrongResult, in_turns, side_by_side, table

_WORKSHEET = "Identifier,Full name,Status,Grade,Maximum Grade,Feedback comments\n"


def usual(kits: Kits, numbers: range, rounds: int) -> None:
    works, commands = _students(numbers), {}
    rows = {
        "`grade class`, folders": (_folders, "1.6×"),
        "`grade class`, notebooks": (_notebooks, "1.6×"),
        "`grade class`, Moodle zip and `--gradebook`": (_moodle, "1.6×"),
        "`grade autograde`": (_autograde, "1.5×"),
    }
    for row, (make, _) in rows.items():
        commands |= {row + suffix: make(kit, works) for suffix, kit in kits.both.items()}
    targets = [(row, target, f"{row}, {RELEASED}") for row, (_, target) in rows.items()]
    table(f"A class of {len(works)}", side_by_side(commands, rounds), targets)


def looping(kits: Kits, numbers: range) -> None:
    works = _students(numbers)
    works |= {number: works[number].looping() for number in numbers[::10]}
    row = "`grade class`"
    commands = {row + suffix: _folders(kit, works) for suffix, kit in kits.both.items()}
    title = f"A class of {len(works)}, of whom a tenth loop forever"
    table(title, in_turns(commands), [(row, "2×", f"{row}, {RELEASED}")])


def large(kits: Kits, numbers: range) -> None:
    kit, figures = kits.ours, {}
    for size in (len(numbers), 10 * len(numbers)):
        whole = _notebooks(kit, _students(range(numbers.start, numbers.start + size)))
        row = f"`grade class`, {size:,}"
        regrade = _adjusted(whole, kit.folder / "results", numbers.start)
        figures |= in_turns({row: whole, f"{size:,} again, after one adjustment": regrade})
    table("Notebooks, with the search for alike pairs", figures, [(row, "Linear; under 500 MB")])
    remove(kit.folder / "notebooks")


def against_nbgrader(kits: Kits, numbers: range, rounds: int) -> None:
    works, course = _students(numbers), kits.folder / "nbgrader-class"
    peers.write_nbgrader_course(course, kits.ours)
    _submit(course / "submitted", works, cohort.handed_out(course))
    ours, autograde, theirs = "`grade class`", "`grade autograde`", "`nbgrader autograde`"
    verify = partial(marks.verify_asserts, course, works)
    commands = {
        ours: _notebooks(kits.ours, works),
        autograde: _autograde(kits.ours, works),
    }
    peer = peers.tool("nbgrader", "autograde", cohort.NAME, cwd=course, verify=verify)
    figures = side_by_side(commands, rounds) | in_turns({theirs: peer})
    targets = [(ours, "100×, as a goal", theirs), (autograde, "", theirs)]
    table(f"{len(works)} notebooks", figures, targets)


def _students(numbers: range) -> dict[int, Work]:
    return {number: cohort.student(number) for number in numbers}


def _grade_class(kit: Kit, works: dict[int, Work], *words: object) -> Command:
    results = kit.folder / "results"
    verify = partial(marks.verify_class, results, works)
    reset = partial(remove, results)
    return kit.grade("class", *words, "--output", results, reset=reset, verify=verify)


def _submit(folder: Path, works: dict[int, Work], notebook: str) -> None:
    remove(folder)
    for number, work in works.items():
        cohort.write_notebook(folder / f"s{number}" / cohort.NAME, work, notebook)


def _folders(kit: Kit, works: dict[int, Work]) -> Command:
    remove(kit.folder / "folders")
    for number, work in works.items():
        cohort.write_folder(kit.folder / "folders" / f"s{number}", work, kit.stubs)
    return _grade_class(kit, works, "folders")


def _notebooks(kit: Kit, works: dict[int, Work]) -> Command:
    _submit(kit.folder / "notebooks" / "submitted", works, kit.notebook)
    return _grade_class(kit, works, "notebooks/submitted")


def _moodle(kit: Kit, works: dict[int, Work]) -> Command:
    download, notebook = kit.folder / "moodle", kit.notebook
    for number, work in works.items():
        folder = download / f"Student No{number}_{number}_assignsubmission_file"
        cohort.write_notebook(folder, work, notebook)
    rows = (f"Participant {n},Student No{n},Submitted for grading,,100.00,\n" for n in works)
    (kit.folder / "worksheet.csv").write_text("".join([_WORKSHEET, *rows]))
    archive = shutil.make_archive(str(download), "zip", download)
    return _grade_class(kit, works, archive, "--gradebook", "worksheet.csv")


def _autograde(kit: Kit, works: dict[int, Work]) -> Command:
    collected, course = kit.folder / "collected", kit.folder / "autograded"
    restore(kit.nbgrader, collected)
    _submit(collected / "submitted", works, kit.notebook)
    verify = partial(marks.verify_gradebook, course, works)
    return kit.grade("autograde", course, reset=partial(restore, collected, course), verify=verify)


def _adjusted(graded: Command, results: Path, number: int) -> Command:
    def adjust() -> None:
        with (results / "adjustments.csv").open("a", encoding="utf-8") as adjustments:
            adjustments.write(f"s{number},total,42,\n")

    def verify() -> None:
        if f"s{number},graded,42" not in (results / "grades.csv").read_text(encoding="utf-8"):
            raise WrongResult("The adjustment was not applied")

    return graded._replace(reset=adjust, verify=verify)
