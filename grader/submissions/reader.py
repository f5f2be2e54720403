"""From what was handed in to a program for the sandbox."""

import contextlib
import hashlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from grader.course import Course
from grader.errors import Unreadable
from grader.sandbox.program import Chunk, Program
from grader.submissions.choice import choose
from grader.submissions.files import Files, Upload, gather
from grader.submissions.notebook import written_modules
from grader.submissions.sources import SourceFile
from grader.text import printable, suggestion

_MOST_NOTES = 50


class Submission(NamedTuple):
    name: str
    program: Program
    # The file that was taken for each module that has one.
    files: dict[str, SourceFile]
    notes: list[str]
    # Those of the notes that the instructor has to see.
    flags: tuple[str, ...] = ()
    # The text of each written answer that a notebook holds, by exercise.
    written: Mapping[str, str] = {}

    @property
    def digest(self) -> str:
        """The same for two submissions only if grading them would give the same report."""
        return hashlib.sha256(ascii((self.name, self.program, self.notes)).encode()).hexdigest()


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
    return _read(name, gather(uploads), course)


def _read(name: str, gathered: Files, course: Course) -> Submission:
    if not gathered.contents and not gathered.damaged:
        raise Unreadable(" ".join(["It has no .py or .ipynb file.", *gathered.notes[:1]]))
    files = [SourceFile(*entry, course) for entry in gathered.contents.items()]
    files += _written_by_notebooks(files, course)
    chosen, notes = choose(files, gathered.damaged, course)
    # A file that serves several modules runs once, under the name of the first.
    first_module = {file: module for module, file in reversed(chosen.items())}
    aliases = {module: first_module[file] for module, file in chosen.items()}
    modules = helper_modules(files, first_module)
    modules |= {module: file.chunks for file, module in first_module.items()}
    aliases = {file.path.stem: module for file, module in first_module.items()} | aliases
    notes += [note for file in reversed(first_module) for note in file.notes]
    return Submission(
        name, link(modules, aliases, course), chosen, (notes + gathered.notes)[:_MOST_NOTES]
    )


def from_source(name: str, files: dict[str, str], course: Course) -> Submission:
    """A submission of files that are held in memory, by name."""
    return _read(name, Files({file: text.encode() for file, text in files.items()}), course)


def _written_by_notebooks(files: list[SourceFile], course: Course) -> list[SourceFile]:
    """What `%%writefile` cells would have saved, where that file was not handed in as well."""
    written = {}
    for notebook in (file for file in files if file.is_notebook):
        with contextlib.suppress(Unreadable):
            for name, content in written_modules(notebook.cells).items():
                written[str(notebook.path.with_name(name))] = content
    handed_in = {file.name for file in files}
    return [
        SourceFile(name, text, course) for name, text in written.items() if name not in handed_in
    ]


def link(modules: dict[str, tuple[Chunk, ...]], aliases: dict[str, str], course: Course) -> Program:
    """Say where each exercise is found. A module that was not handed in is an empty one."""
    homes = {
        e.id: aliases.get(e.section.module, e.section.module) for e in course.catalogue.values()
    }
    absent: dict[str, tuple[Chunk, ...]] = {m: () for m in course.modules if m not in aliases}
    return Program(modules | absent, aliases, homes)


def helper_modules(
    files: list[SourceFile], main_files: Iterable[SourceFile]
) -> dict[str, tuple[Chunk, ...]]:
    """The other .py files, which run only if they are imported."""
    main_files = list(main_files)
    others = [file for file in files if not file.is_notebook and file not in main_files]
    # By its bare name from anywhere, since students change sys.path and LMSs number their copies.
    names = {file.original: file for file in sorted(others, key=lambda file: file.copy)}
    names |= {file.path.stem: file for file in others}
    # Above all by its path from the answers, or from the folder that they were started in.
    folders = [file.path.parent for file in main_files]
    for folder in dict.fromkeys([*(folder.parent for folder in folders), *folders]):
        for file in others:
            if file.path.is_relative_to(folder):
                parts = file.path.relative_to(folder).with_suffix("").parts
                names[".".join(parts).removesuffix(".__init__")] = file
    helpers = {}
    for name, file in names.items():
        with contextlib.suppress(Unreadable):
            helpers[name] = file.chunks
    return helpers
