"""From what was handed in to a program for the sandbox."""

import contextlib
import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from grader.course.exercises import EXERCISES, MODULES
from grader.errors import Unreadable
from grader.sandbox.program import Chunk, Program
from grader.submissions.choice import choose
from grader.submissions.files import Upload, gather
from grader.submissions.sources import SourceFile
from grader.text import printable, suggestion


class Submission(NamedTuple):
    name: str
    program: Program
    # The file that was taken for each module that has one.
    files: dict[str, SourceFile]
    notes: list[str]

    @property
    def digest(self) -> str:
        """The same for two submissions only if grading them would give the same report."""
        return hashlib.sha256(ascii((self.name, self.program, self.notes)).encode()).hexdigest()


def read_path(path: Path) -> Submission:
    name = printable(str(path))
    if not path.exists():
        siblings = [entry.name for entry in path.parent.glob("*")]
        raise Unreadable(f"{name} does not exist.{printable(suggestion(path.name, siblings))}")
    try:
        return read_uploads(name, [Upload("" if path.is_dir() else path.name, path.resolve())])
    except Unreadable as error:
        raise Unreadable(f"{name} was not graded. {error}") from error


def read_uploads(name: str, uploads: Iterable[Upload]) -> Submission:
    gathered = gather(uploads)
    if not gathered.contents:
        raise Unreadable(" ".join(["It has no .py or .ipynb file.", *gathered.notes[:1]]))
    files = [SourceFile(*entry) for entry in gathered.contents.items()]
    chosen, notes = choose(files)
    # A file that serves several modules runs once, under the name of the first.
    first_module = {file: module for module, file in reversed(chosen.items())}
    aliases = {module: first_module[file] for module, file in chosen.items()}
    modules = helper_modules(files, first_module)
    modules |= {module: file.chunks for file, module in first_module.items()}
    aliases = {file.path.stem: module for file, module in first_module.items()} | aliases
    notes += [note for file in reversed(first_module) for note in file.notes]
    return Submission(name, link(modules, aliases), chosen, gathered.notes + notes)


def link(modules: dict[str, tuple[Chunk, ...]], aliases: dict[str, str]) -> Program:
    """Say where each exercise is found. A module that was not handed in is an empty one."""
    homes = {e.id: aliases.get(e.section.module, e.section.module) for e in EXERCISES.values()}
    absent: dict[str, tuple[Chunk, ...]] = {m: () for m in MODULES if m not in aliases}
    return Program(modules | absent, aliases, homes)


def helper_modules(
    files: list[SourceFile], main_files: Iterable[SourceFile]
) -> dict[str, tuple[Chunk, ...]]:
    """The other .py files beside or below the main ones. They run only if they are imported."""
    main_files = list(main_files)
    helpers = {}
    for folder in dict.fromkeys(file.path.parent for file in main_files):
        for file in files:
            if file.is_notebook or file in main_files or not file.path.is_relative_to(folder):
                continue
            name = ".".join(file.path.relative_to(folder).with_suffix("").parts)
            with contextlib.suppress(Unreadable):
                helpers[name.removesuffix(".__init__")] = file.chunks
    return helpers
