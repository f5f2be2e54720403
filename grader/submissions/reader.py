"""From what was handed in to a program for the sandbox."""

import contextlib
import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from grader.course import Course
from grader.errors import Unreadable
from grader.sandbox.program import Program, Source
from grader.submissions import choice, packed
from grader.submissions.archives import Member
from grader.submissions.files import Files, Upload, gather
from grader.submissions.notebook import written_answers, written_files
from grader.submissions.others import data_files, unread_work
from grader.submissions.python import RUNS, importable
from grader.submissions.sources import SourceFile
from grader.text import printable, suggestion

_MOST_NOTES = 50
# In a stub, as a notebook has its variant in its metadata.
VARIANT_LINE = "# Keep this line: these are the questions of the variant '{}'"
_VARIANT_LINE = re.compile(VARIANT_LINE.format("(.{1,400})").encode())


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
        return hashlib.sha256(json.dumps(facts, default=bytes.hex).encode()).hexdigest()


def read_path(path: Path, course: Course) -> Submission:
    name = printable(str(path))
    if not os.path.exists(path):  # noqa: PTH110 - unlike Path.exists, it never raises
        hint = ""
        with contextlib.suppress(OSError):
            hint = printable(suggestion(path.name, [entry.name for entry in path.parent.iterdir()]))
        raise Unreadable(f"{name} does not exist.{hint}")
    try:
        return read_uploads(
            name, [Upload("" if path.is_dir() else path.name, path.resolve())], course
        )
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


def in_memory(name: str, content: bytes) -> Member:
    return Member(name, len(content), False, partial(bytes, content))


def read_gathered(name: str, gathered: Files, course: Course) -> Submission:
    packed.drop_outdated(gathered, course)
    unread = gathered.notes + unread_work(gathered.others, course)
    if not gathered.contents and not gathered.damaged:
        raise Unreadable(" ".join(["It has no .py or .ipynb file.", *unread[:3]]))
    files = choice.without_solutions(source_files(gathered, course))
    files, ignored = choice.readable(files, gathered.damaged, course)
    in_order = choice.ranked(files, course)
    main = choice.main_files(in_order, course)
    if not in_order:
        raise Unreadable(" ".join(["No file in it defines any of the exercises.", *unread[:3]]))
    unnamed = list(_checked_variant(dict.fromkeys(main.values()), course))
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
                    files[0].label += f" in {notebook.label}" * (name in gathered.contents)
    labels = Counter(file.label for file in files)
    for file in files:
        if labels[file.label] > 1:
            file.label = printable(file.name)
    return files


def _checked_variant(files: Iterable[SourceFile], course: Course) -> Iterator[str]:
    """Refuse work that names another variant, and flag answers that name none."""
    for file in files:
        about = file.notebook["metadata"].get("activation_kit") if file.is_notebook else None
        ours = theirs = printable(course.variant)
        if isinstance(about, dict) and "variant" in about:
            theirs = printable(str(about["variant"] or ""))
        elif not file.is_notebook and (line := _VARIANT_LINE.search(file.content)):
            theirs = line[1].decode(errors="replace")
        elif ours and any(course.catalogue[name].is_keyed for name in file.attempted):
            yield (
                f"{file.label} names no variant, and was marked by the questions of '{ours}'."
                " Check that those are the ones it answers."
            )
        if theirs != ours:
            raise Unreadable(
                f"{file.label} has the questions of the variant '{printable(theirs)}', and this"
                f" course those of '{ours}'. Grade it with the course that it was released with."
            )


def _written(files: list[SourceFile], course: Course) -> tuple[dict[str, str], list[str]]:
    written: dict[str, str] = {}
    flags = []
    for file in files:
        for name, text, is_in_place in (
            written_answers(file.cells, course) if file.is_notebook else ()
        ):
            if name not in written and not is_in_place:
                flags.append(
                    f"The answer to {name} was taken from below its question in {file.label}."
                )
            written.setdefault(name, text)
    return written, flags


def link(
    in_order: list[SourceFile],
    helpers: list[SourceFile],
    others: list[Member],
    course: Course,
    history: Source | None = None,
) -> tuple[Program, list[str]]:
    """The program, and notes on data that it cannot have. A kernel's history comes last."""
    files = in_order + helpers
    texts = [file.code for file in files] + [c.text for c in (history.chunks if history else ())]
    code = "\n".join(texts)
    run = set(RUNS.findall(code))
    sources = [file.source(file in in_order, importable(file.stem) in run) for file in files]
    sources += [history] if history else []
    # By any tail of its path, since students change sys.path and start Python in any folder.
    imports: dict[str, list[int]] = {"": []}
    for number, file in enumerate(files):
        parts = [*file.path.parts[:-1], file.stem][: -1 if file.stem == "__init__" else None]
        for start in range(len(parts)):
            imports.setdefault(".".join(parts[start:]), []).append(number)
            for end in range(start + 1, len(parts)):
                imports.setdefault(".".join(parts[start:end]), [])
    # Then by the name that it had before it was copied, or by the module that it stands for.
    for number, file in enumerate(files):
        modules = sorted(file.modules) if file in in_order else ()
        for name in (file.original, *({importable(file.stem)} & run), *modules):
            imports.setdefault(name, []).append(number)
    for module in course.modules:
        imports.setdefault(module, []).extend([len(files)] if history else [])
    # A script may also be opened as a file.
    named = set(re.findall(r"""([\w-]{1,99}\.py)["']""", code)) if ".py" in code else ()
    scripts = [in_memory(file.name, file.content) for file in files if file.path.name in named]
    data, notes = data_files(others + scripts, code)
    program = Program(
        tuple(sources),
        {name: tuple(numbers) for name, numbers in imports.items()},
        {name: exercise.section.module for name, exercise in course.catalogue.items()},
        tuple(name for name, exercise in course.catalogue.items() if exercise.is_keyed),
        data,
        tuple(course.forbid),
        is_marked=course.has_keys and not history,
        chosen={},
    )
    return program, notes
