"""Joining a submission's files into one program for the sandbox."""

import re

from grader.course import Course
from grader.sandbox.program import Program, Source
from grader.submissions.archives import Member, in_memory
from grader.submissions.others import data_files
from grader.submissions.python import RUNS, importable
from grader.submissions.sources import SourceFile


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
