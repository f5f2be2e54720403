"""One handed-in file as source text, and which exercises it has work on."""

import io
import re
import tokenize
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from grader.course import Course
from grader.errors import Unreadable
from grader.sandbox.program import Chunk
from grader.submissions.notebook import STUB_BODY, code_chunks, read_cells
from grader.text import printable

MAX_CODE_CHARACTERS = 1_000_000
# What browsers, file managers and Canvas add to the name of a second copy.
_COPY_MARK = re.compile(r"(?:[ _-]{0,3}copy ?(\d{0,9})| ?\((\d{1,9})\)|[ -](\d{1,9}))$")
# `tanh = np.tanh` is an answer, but `step = 0.1` and `mse = np.mean(errors)` are scratch work.
_DEFINITION = re.compile(
    r"^(?:def[ \t]+(\w+)|(\w+)[ \t]*=[ \t]*(?:lambda\b|\w+\.vectorize|[A-Za-z_][\w.]*[ \t]*$))",
    re.MULTILINE,
)


class SourceFile:
    def __init__(self, name: str, content: bytes, course: Course) -> None:
        self.name, self.content, self._catalogue = name, content, course.catalogue
        self.path = PurePosixPath(name)
        self.is_notebook = self.path.suffix.lower() == ".ipynb"
        self.notes: list[str] = []
        stem = self.path.stem.lower().removesuffix(".py")
        mark = _COPY_MARK.search(stem)
        # The name before it was copied, and which copy this is: 0 for the original.
        self.original = stem[: mark.start()] if mark else stem
        self.copy = int(mark[1] or mark[2] or mark[3] or 1) if mark else 0

    @cached_property
    def cells(self) -> list[dict[str, Any]]:
        return read_cells(self.name, self.content)

    @cached_property
    def chunks(self) -> tuple[Chunk, ...]:
        if not self.is_notebook:
            return (Chunk(printable(self.path.name), self._limited(self._decode())),)
        self._limited("".join(cell["source"] for cell in self.cells if cell["cell_type"] == "code"))
        chunks, self.notes = code_chunks(self.path.name, self.cells, self._catalogue)
        self._limited("".join(chunk.text for chunk in chunks))
        return tuple(chunks)

    def _limited(self, code: str) -> str:
        if len(code) > MAX_CODE_CHARACTERS:
            limit = f"{MAX_CODE_CHARACTERS:,}"
            raise Unreadable(f"{printable(self.name)} has more than {limit} characters of code.")
        return code

    @cached_property
    def defined(self) -> dict[str, bool]:
        """The exercises that it defines, and whether each is more than a stub."""
        defined: dict[str, bool] = {}
        for _, text in self.chunks:
            definitions = list(_DEFINITION.finditer(text))
            ends = [*(definition.start() for definition in definitions[1:]), len(text)]
            for definition, end in zip(definitions, ends, strict=False):
                if (name := definition[1] or definition[2]) in self._catalogue:
                    is_stub = STUB_BODY.search(text, definition.start(), end)
                    defined[name] = defined.get(name, False) or not is_stub
        return defined

    @cached_property
    def attempted(self) -> set[str]:
        return {name for name, is_attempted in self.defined.items() if is_attempted}

    @cached_property
    def work(self) -> dict[str, bool]:
        """For each module that it defines exercises of: whether any is attempted."""
        modules = {self._catalogue[name].section.module: False for name in self.defined}
        return modules | {self._catalogue[name].section.module: True for name in self.attempted}

    def _decode(self) -> str:
        """By BOM or coding line, as Python does. Like an import, it minds no byte in a comment."""
        try:
            head = io.BytesIO(self.content[:1000].decode(errors="replace").encode())
            encoding, _ = tokenize.detect_encoding(head.readline)
            text = io.TextIOWrapper(io.BytesIO(self.content), encoding, errors="replace").read()
        except (SyntaxError, LookupError, ValueError) as error:
            raise Unreadable(f"{printable(self.name)}: {printable(str(error))}.") from error
        if "\0" in text[:4]:
            raise Unreadable(f"{printable(self.name)} is not UTF-8 text. Save it as UTF-8.")
        return text
