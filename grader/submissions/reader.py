"""From what was handed in to a program, with the notes and flags on its files."""

import contextlib
import json
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from grader.course import Course
from grader.errors import Unreadable
from grader.sandbox.program import Program
from grader.storage import checksum
from grader.submissions import choice, packed
from grader.submissions.archives import in_memory
from grader.submissions.files import Files, Upload, gather
from grader.submissions.linking import link
from grader.submissions.notebook import written_files
from grader.submissions.others import unread_work
from grader.submissions.sources import SourceFile
from grader.submissions.variants import check_variant
from grader.submissions.written import written_answers
from grader.text import printable, suggestion

_MOST_NOTES = 50


class Submission(NamedTuple):
    name: str
    program: Program
    # The main file of each module that has one.
    files: dict[str, SourceFile]
    notes: list[str]
    # Those of the notes that the instructor has to see.
    flags: tuple[str, ...] = ()
    # The text of each written answer that a notebook holds, by exercise.
    written: Mapping[str, str] = {}

    @property
    def digest(self) -> str:
        """The same for two submissions only if grading them would give the same report."""
        program = self.program._replace(chosen={})
        facts = (self.name, program, self.notes, self.flags, self.written)
        return checksum(json.dumps(facts, default=bytes.hex).encode())


def read_path(path: Path, course: Course) -> Submission:
    name = printable(str(path))
    if not os.path.exists(path):  # noqa: PTH110 - unlike Path.exists, it never raises
        hint = ""
        with contextlib.suppress(OSError):
            hint = printable(suggestion(path.name, [entry.name for entry in path.parent.iterdir()]))
        raise Unreadable(f"{name} does not exist.{hint}")
    try:
        return read_uploads(name, [Upload.whole(path)], course)
    except Unreadable as error:
        raise Unreadable(f"{name} was not graded. {error}") from error


def read_uploads(name: str, uploads: Iterable[Upload], course: Course) -> Submission:
    gathered = gather(uploads)
    with gathered.opened:
        return read_gathered(name, gathered, course)


def from_source(name: str, files: dict[str, str], course: Course) -> Submission:
    """A submission of files that are held in memory, by name."""
    gathered = Files()
    for file, text in files.items():
        gathered.add_member(in_memory(file, text.encode()), 0)
    return read_gathered(name, gathered, course)


def read_gathered(name: str, gathered: Files, course: Course) -> Submission:
    packed.drop_outdated(gathered, course)
    files = choice.without_solutions(source_files(gathered, course))
    files, ignored = choice.readable(files, gathered.damaged, course)
    in_order = choice.ranked(files, course)
    main = choice.main_files(in_order, course)
    attempted = {name for file in in_order for name in file.attempted}
    unread = gathered.notes + unread_work(gathered.others, course, attempted)
    if not gathered.contents and not gathered.damaged:
        raise Unreadable(" ".join(["It has no .py or .ipynb file.", *unread[:3]]))
    if not in_order:
        raise Unreadable(" ".join(["No file in it defines any of the exercises.", *unread[:3]]))
    unnamed = list(check_variant(dict.fromkeys(main.values()), course))
    helpers = [file for file in files if file not in in_order]
    program, missing_data = link(in_order, helpers, gathered.others, course)
    written, moved = _written(in_order, course)
    flags = [*unnamed, *ignored, *unread, *missing_data, *moved]
    flags += [flag for file in files for flag in file.flags]
    if len(flags) > _MOST_NOTES:
        flags[_MOST_NOTES:] = [f"And {len(flags) - _MOST_NOTES} more files were not read."]
    notes = choice.notes_on_names(main, course)
    notes += [note for file in dict.fromkeys(main.values()) for note in file.notes]
    return Submission(name, program, main, flags + notes[:_MOST_NOTES], tuple(flags), written)


def source_files(gathered: Files, course: Course) -> list[SourceFile]:
    """Also what `%%writefile` cells would save, ahead of the files that they would replace."""
    files = [SourceFile(name, text, course) for name, text in gathered.contents.items()]
    for notebook in [file for file in files if file.is_notebook]:
        with contextlib.suppress(Unreadable):
            for written, content in written_files(notebook.cells).items():
                name = str(notebook.path.parent / written)
                if not name.endswith(".py"):
                    gathered.others.append(in_memory(name, content))
                elif content.split() != gathered.contents.get(name, b"").split():
                    files.insert(0, SourceFile(name, content, course))
                    if name in gathered.contents:
                        files[0].label += f" in {notebook.label}"
    labels = Counter(file.label for file in files)
    for file in files:
        if labels[file.label] > 1:
            file.label = printable(file.name)
    return files


def _written(files: list[SourceFile], course: Course) -> tuple[dict[str, str], list[str]]:
    written: dict[str, str] = {}
    flags = []
    for file in (each for each in files if each.is_notebook):
        for name, text, is_in_place in written_answers(file.cells, course):
            if name not in written and not is_in_place:
                flags.append(
                    f"The answer to {name} was taken from below its question in {file.label}."
                )
            written.setdefault(name, text)
    return written, flags
