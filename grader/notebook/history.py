"""A submission made of the cells that a kernel has run, and the files in its folder."""

import contextlib
from itertools import islice
from pathlib import Path

from grader.course import Course
from grader.errors import Unreadable
from grader.sandbox.program import Chunk, Source
from grader.submissions.archives import Member
from grader.submissions.files import MAX_BYTES, is_clutter
from grader.submissions.linking import link
from grader.submissions.python import importable, python_of, without_kit_lines
from grader.submissions.reader import Submission
from grader.submissions.sources import SourceFile

# The notebook may lie in a home folder, so only the nearest files are looked at.
_PATTERNS = ("*", "*/*")
_MOST_FILES = 1_000


def as_submission(cells: list[str], course: Course) -> Submission:
    labels = (f"cell [{number}]" for number in range(len(cells)))
    chunks = tuple(
        Chunk(label, without_kit_lines(python_of(label, cell, [])))
        for label, cell in zip(labels, cells, strict=True)
    )
    code = "\n".join(chunk.text for chunk in chunks)
    helpers, others = _files_beside(code, course)
    program, notes = link([], helpers, others, course, Source("notebook.ipynb", chunks, "history"))
    return Submission("this notebook", program, {}, notes)


def _files_beside(code: str, course: Course) -> tuple[list[SourceFile], list[Member]]:
    """The Python files that the code names, or that those name in turn; and the other files."""
    scripts, others = [], []
    for pattern in _PATTERNS:
        for path in islice(Path().glob(pattern), _MOST_FILES):
            with contextlib.suppress(OSError):
                if any(map(is_clutter, path.parts)) or not path.is_file():
                    continue
                if path.suffix == ".py" or (path.suffix == ".ipynb" and "%run" in code):
                    scripts.append(path)
                else:
                    others.append(
                        Member(path.as_posix(), path.stat().st_size, False, path.read_bytes)
                    )
    helpers = []
    while named := [
        p
        for p in scripts
        if (p.parent.name if p.stem == "__init__" else p.stem) in code or importable(p.stem) in code
    ]:
        for path in named:
            scripts.remove(path)
            with contextlib.suppress(OSError, Unreadable):
                if path.stat().st_size <= MAX_BYTES:
                    file = SourceFile(path.as_posix(), path.read_bytes(), course)
                    code += file.code
                    helpers.append(file)
    return helpers, others
