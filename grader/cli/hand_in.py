"""Packing the zip to hand in. It is graded, and must earn what its folder earns."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from grader.cli import work
from grader.cli.needed_files import NeededFiles
from grader.errors import KitError, Unreadable
from grader.grading.engine import Grader
from grader.reports import terminal, wording
from grader.results import ExerciseResult, Report
from grader.submissions import packed
from grader.submissions.files import Upload, gather, is_environment
from grader.submissions.reader import read_gathered, read_path
from grader.text import listing, printable

_MOST_NAMED = 8


class Parcel(NamedTuple):
    content: bytes
    # Of the zip itself.
    report: Report
    # By file, what it is there for.
    taken: dict[str, str]
    # By reason, the files.
    left_out: dict[str, list[str]]


def prepare(path: Path, zip_name: str, grader: Grader) -> Parcel:
    course = grader.course
    if not os.path.exists(path):  # noqa: PTH110 - unlike Path.exists, it never raises
        read_path(path, course)  # It says so, with the name that may have been meant.
    gathered = gather([Upload.whole(path)])
    with gathered.opened, tempfile.TemporaryDirectory() as trial_folder:
        earlier = packed.packed_zips(gathered) if path.is_dir() else []
        for archive in earlier:
            gathered.drop(archive)
        try:
            whole = read_gathered(work.shown(path), gathered, course)
        except Unreadable as error:
            raise Unreadable(f"{work.shown(path)} cannot be handed in. {error}") from error
        pointers = work.pointers(whole, path, course)
        if pointers and not any(file.attempted for file in whole.files.values()):
            raise KitError(f"Nothing was written. {pointers[0]}")
        due = grader.grade(whole)
        contents = gathered.contents | whole.program.data
        files = NeededFiles(gathered, whole, course)
        # A zip's own name is no part of the names in it.
        outer, trial = f"{path.name}/" * path.is_file(), Path(trial_folder, zip_name)
        for taken in files.selections(due):
            trial.write_bytes(packed.packed({n.removeprefix(outer): contents[n] for n in taken}))
            report = grader.grade(read_path(trial, course))
            if not (differing := _differing(due, report)):
                break
        # What was not read in the folder is what the student most needs to hear of.
        notes = [*pointers, *whole.flags, *report.flags]
        if differing:
            notes.append(
                f"The result of {listing(differing)} was not the same in the zip as outside it, so"
                " every file went in. Look for random numbers, or an answer that is slow."
            )
        left_out = files.left_out(taken)
        left_out |= {"From an earlier submit": earlier, "Not your work": _passed_over(path)}
        report = replace(report, submission=zip_name, notes=list(dict.fromkeys(notes)))
        return Parcel(trial.read_bytes(), report, taken, left_out)


def _differing(due: Report, got: Report) -> list[str]:
    def outcome(result: ExerciseResult) -> object:
        # Only its text shows that an answer which cannot be marked here is the same one.
        is_unmarked = (result.is_keyed or result.is_written) and result.status != "not_started"
        return result.share, result.status == "pending", is_unmarked and result.answer

    pairs = zip(due.exercises, got.exercises, strict=True)
    return [before.id for before, after in pairs if outcome(before) != outcome(after)]


def _passed_over(path: Path) -> list[str]:
    inside = sorted(path.iterdir()) if path.is_dir() else []
    return [
        f"{p.name}/" for p in inside if p.is_dir() and (p.name == "grader" or is_environment(p))
    ]


def describe(parcel: Parcel, output: Path, command: str) -> str:
    name, report = printable(str(output.resolve())), parcel.report
    lines = terminal.wrap(
        f"Wrote {printable(output.name)} ({-(-len(parcel.content) // 1000):,} kB), with:"
    )
    for file, why in parcel.taken.items():
        lines += terminal.wrap(f"{printable(file)}: {why}", "  ", "    ")
    left_out = [
        f"{why}: {listing(map(printable, files), _MOST_NAMED)}"
        for why, files in parcel.left_out.items()
        if files
    ]
    lines += ["Left out:"] * bool(left_out)
    lines += [line for text in left_out for line in terminal.wrap(text, "  ", "    ")]
    if left := wording.what_is_left(report):
        left += f" `{command} run` says more. After any change, run `{command} submit` again."
    return terminal.paragraphs(
        lines,
        terminal.notes(report),
        [
            *terminal.wrap("That file, read as your instructor's grader will read it:"),
            *terminal.table(report),
        ],
        terminal.wrap(left or wording.next_step(report)),
        [*terminal.wrap("Nothing has been sent. Upload this one file:"), name],
    )
