"""Choosing the files to hand in. The zip is graded, and must earn what its folder earns."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from grader.cli import work
from grader.course import Course
from grader.errors import KitError, Unreadable
from grader.grading.engine import Grader
from grader.reports import terminal
from grader.results import ExerciseResult, Report
from grader.submissions import choice, packed
from grader.submissions.files import Files, Upload, gather, is_environment
from grader.submissions.notebook import written_answers, written_files
from grader.submissions.others import data_files
from grader.submissions.reader import Submission, read_gathered, read_path, source_files
from grader.submissions.sources import SourceFile
from grader.text import listing, printable

_MOST_NAMED = 8
# An import, or a quoted name, which may be imported or opened by a call.
_MENTION = re.compile(r"""\b(?:from|import)\b(?:\\\n|[^\n(#])*(?:\([^)]*)?|["'][\w./\\-]+["']""")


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
    gathered = gather([Upload("" if path.is_dir() else path.name, path.resolve())])
    with gathered.opened, tempfile.TemporaryDirectory() as trial_folder:
        earlier = packed.packed_zips(gathered) if path.is_dir() else []
        for archive in earlier:
            packed.drop(gathered, archive)
        try:
            whole = read_gathered(work.shown(path), gathered, course)
        except Unreadable as error:
            raise Unreadable(f"{work.shown(path)} cannot be handed in. {error}") from error
        pointers = work.pointers(whole, path, course)
        if pointers and not any(file.attempted for file in whole.files.values()):
            raise KitError(f"Nothing was written. {pointers[0]}")
        due = grader.grade(whole)
        contents = gathered.contents | whole.program.data
        files = _Files(gathered, whole, course)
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


class _Files:
    def __init__(self, gathered: Files, whole: Submission, course: Course) -> None:
        self._gathered, self._whole, self._course = gathered, whole, course
        found = choice.without_solutions(source_files(gathered, course))
        self._code, _ = choice.readable(found, gathered.damaged, course)
        self._with_answers = choice.ranked(self._code, course)

    def selections(self, due: Report) -> Iterator[dict[str, str]]:
        """From the fewest files that should do, to all that the grader reads."""
        counted = self._counted(due)
        yield self._with_needs(counted, is_generous=False)
        yield self._with_needs(counted, is_generous=True)
        everything = dict.fromkeys(self._code, "kept, since the score may depend on it") | counted
        yield self._with_needs(everything, is_generous=True)

    def _counted(self, due: Report) -> dict[SourceFile, str]:
        ids: dict[SourceFile, list[str]] = {}
        for result in due.exercises:
            if result.status != "not_started" and (file := self._holder(result)):
                ids.setdefault(file, []).append(result.id)
        counted = {
            file: f"the answer to {of[0]}" if len(of) == 1 else f"{len(of)} answers"
            for file, of in ids.items()
        }
        for result in due.exercises:
            for file in self._undecided(result, due):
                counted.setdefault(file, f"another {result.id}, which cannot be checked yet")
        # Without its stubs, a module that is not started would be reported as missing.
        for module, main in self._whole.files.items():
            if not any(module in file.modules or module == file.module for file in counted):
                counted[next(f for f in self._code if f.name == main.name)] = "no answer yet"
        return counted

    def _undecided(self, result: ExerciseResult, due: Report) -> list[SourceFile]:
        """Other versions that may earn marks once the instructor's grader mends what they call."""
        needs = self._course.catalogue[result.id].needs
        if self._course.has_keys or not (
            result.needs_work and any(e.needs_work and e.id in needs for e in due.exercises)
        ):
            return []
        definition = re.compile(rf"(?m)^def {result.id}\(.*(?:\n(?:[ \t)].*)?$)*")
        return [
            file
            for file in self._with_answers
            if result.id in file.attempted
            and any(text.strip() not in result.answer for text in definition.findall(file.code))
        ]

    def _holder(self, result: ExerciseResult) -> SourceFile | None:
        for file in self._with_answers if result.is_written else ():
            written = written_answers(file.cells, self._course) if file.is_notebook else ()
            if any(name == result.id for name, _, _ in written):
                return file
        labelled = (
            f for f in self._code if result.location.startswith((f"{f.label}:", f"{f.label}, "))
        )
        return next(labelled, None)

    def _with_needs(self, counted: dict[SourceFile, str], is_generous: bool) -> dict[str, str]:
        """By name, with what they import and open. Generously, with all that they may mean."""
        taken, to_follow = dict(counted), list(counted)
        for user in to_follow:
            for file in self._used_by(user):
                is_copy = file in self._with_answers and any(
                    file.original == other.original for other in counted
                )
                if file not in taken and (is_generous or not is_copy):
                    taken[file] = f"used by {printable(user.path.name)}"
                    to_follow.append(file)
        code = "\n".join(file.code for file in taken)
        named = {
            name: "data"
            for name in data_files(self._gathered.others, code)[0]
            if name in self._whole.program.data and (is_generous or Path(name).suffix in code)
        }
        named |= {file.name: why for file, why in taken.items()}
        # What a notebook's cell writes comes with the notebook.
        for notebook in (file for file in self._code if file.is_notebook):
            for written in (str(notebook.path.parent / n) for n in written_files(notebook.cells)):
                if written not in self._gathered.contents and named.pop(written, ""):
                    named.setdefault(notebook.name, f"writes {printable(written)}")
        return dict(sorted(named.items()))

    def _used_by(self, user: SourceFile) -> Iterator[SourceFile]:
        words = {*re.findall(r"\w+", " ".join(_MENTION.findall(user.code)))}
        meant: dict[str, list[SourceFile]] = {}
        for file in self._code:
            name = file.path.parent.name if file.stem == "__init__" else file.stem
            for word in words.intersection([name, file.original]):
                meant.setdefault(word, []).append(file)
        for word, files in meant.items():
            exact = [file for file in files if word in (file.stem, file.path.parent.name)]
            beside = [file for file in exact if file.path.parent == user.path.parent]
            in_named = [file for file in exact if file.path.parent.name in words]
            yield from beside + in_named or exact or files

    def left_out(self, taken: dict[str, str]) -> dict[str, list[str]]:
        spare = [file for file in self._with_answers if file.name not in taken]
        names = [*self._gathered.contents, *(file.name for file in self._gathered.others)]
        return {
            "Other versions, with no answer that counts": [f.name for f in spare if f.attempted],
            "Not started": [file.name for file in spare if not file.attempted],
            "Not used by your answers": sorted({*names} - {*taken, *(f.name for f in spare)}),
        }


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
    left_out = [f"{why}: {_some(files)}" for why, files in parcel.left_out.items() if files]
    lines += ["Left out:"] * bool(left_out)
    lines += [line for text in left_out for line in terminal.wrap(text, "  ", "    ")]
    if left := terminal.what_is_left(report):
        left += f" `{command} run` says more. After any change, run `{command} submit` again."
    blocks = [
        lines,
        terminal.notes(report),
        [
            *terminal.wrap("That file, read as your instructor's grader will read it:"),
            *terminal.table(report),
        ],
        terminal.wrap(left or terminal.next_step(report)),
        [*terminal.wrap("Nothing has been sent. Upload this one file:"), name],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _some(names: Iterable[str]) -> str:
    shown = [printable(name) for name in names]
    if len(shown) > _MOST_NAMED:
        shown[_MOST_NAMED - 1 :] = [f"{len(shown) - _MOST_NAMED + 1:,} more"]
    return ", ".join(shown)
