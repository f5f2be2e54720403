"""One handed-in file as source text, and what its name and its text suggest about it."""

import io
import re
import tokenize
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from grader.course import Course
from grader.errors import Unreadable
from grader.sandbox.program import Check, Chunk, Source
from grader.submissions.files import CODE_SUFFIX
from grader.submissions.notebook import STUB_BODY, code_cells, read_notebook
from grader.submissions.python import (
    checks_in,
    from_export,
    from_marimo,
    with_plain_spaces,
    without_kit_lines,
)
from grader.text import printable

MAX_CODE_CHARACTERS = 1_000_000
# What browsers, Canvas and people add to the name of a later version, and to that of a spare.
_LATER = re.compile(
    r"(?: ?\((\d{1,9})\)|[ _-]v?(\d{1,9})|(?:^|[ _-])(?:final|fixed|new|corrected))$"
)
_BACKUP = re.compile(r"^copy of |(?:^|[ _-]{1,3})(?:copy|old|backup|bak|draft)[ _]?\(?\d{0,9}\)?$")
_NOTEBOOK_NAME = re.compile(r"\.ipynb(?:\.txt|\.json)?$", re.IGNORECASE)
_NOTEBOOK_START = re.compile(rb'\s{0,9}{\s{0,9}"(?:cells|nbformat|metadata)"')
# `f = np.exp` may be an answer, but `f = 0.1` and `f = np.mean(errors)` are scratch work.
_DEFINITION = re.compile(
    r"\n(?:def[ \t]+(\w+)|(\w+)[ \t]*=[ \t]*(?:lambda\b|\w+\.vectorize|[A-Za-z_][\w.]*[ \t]*$))",
    re.MULTILINE,
)
_ANY_BINDING = re.compile(r"\bdef[ \t]+(\w+)|^(\w+)[ \t]*=|\bas[ \t]+(\w+)", re.MULTILINE)


class SourceFile:
    def __init__(self, name: str, content: bytes, course: Course) -> None:
        self.name, self.content, self._course = name, content, course
        self.path = PurePosixPath(name)
        # Browsers and students change a notebook's suffix.
        self.is_notebook = bool(_NOTEBOOK_NAME.search(name) or _NOTEBOOK_START.match(content))
        self.stem = CODE_SUFFIX.sub("", self.path.name).removesuffix(".py")
        # What reports call it.
        self.label = printable(self.path.name)
        self.notes: list[str] = []
        self.flags: list[str] = []
        self.checks: list[Check] = []
        stem = self.stem.lower()
        parts = [stem, *(folder.lower() for folder in self.path.parts[:-1])]
        plain = [_BACKUP.sub("", part) for part in parts]
        self.is_backup = plain != parts
        self.version = max(
            int(m[1] or m[2] or 10**9) if m else 0 for m in map(_LATER.search, plain)
        )
        # Its name before it was copied, and the course's module of that name.
        self.original = stem if stem in course.modules else _LATER.sub("", plain[0])
        self.module = self.original if self.original in course.modules else ""

    @cached_property
    def notebook(self) -> dict[str, Any]:
        return read_notebook(self.name, self.content)

    @cached_property
    def cells(self) -> list[dict[str, Any]]:
        return list(self.notebook["cells"])

    @cached_property
    def chunks(self) -> tuple[Chunk, ...]:
        if self.is_notebook:
            self._limited(
                "".join(cell["source"] for cell in self.cells if cell["cell_type"] == "code")
            )
            chunks = code_cells(
                self.label, self.cells, self._course.catalogue, self.notes, self.flags
            )
            self._limited("".join(chunk.text for chunk in chunks))
        else:
            text = with_plain_spaces(self._limited(self._decode()))
            chunks = [Chunk(self.label, from_marimo(from_export(text)))]
        # A script that was exported from the notebook has the kit's lines too.
        if self.is_notebook or "grader.notebook" in chunks[0].text:
            self.checks = checks_in(chunks)
            chunks = [Chunk(label, without_kit_lines(text)) for label, text in chunks]
        return tuple(chunks)

    def source(self, holds_answers: bool, is_run: bool) -> Source:
        path = str(self.path.with_name(f"{self.stem}.py"))
        if not holds_answers:
            return Source(path, self.chunks, "helper", is_run=is_run)
        checks = tuple(self.checks)
        return Source(
            path, self.chunks, "notebook" if self.is_notebook else "file", checks, self.module
        )

    def _limited(self, code: str) -> str:
        if len(code) > MAX_CODE_CHARACTERS:
            limit = f"{MAX_CODE_CHARACTERS:,}"
            raise Unreadable(f"{printable(self.name)} has more than {limit} characters of code.")
        return code

    @cached_property
    def code(self) -> str:
        return "".join(f"\n{chunk.text}" for chunk in self.chunks)

    @cached_property
    def _defined(self) -> dict[str, bool]:
        """The exercises that it seems to define, and whether each is more than a stub."""
        defined: dict[str, bool] = {}
        definitions, catalogue = list(_DEFINITION.finditer(self.code)), self._course.catalogue
        ends = [*(definition.start() for definition in definitions[1:]), len(self.code)]
        for definition, end in zip(definitions, ends, strict=False):
            if (name := definition[1] or definition[2]) in catalogue:
                text = self.code[definition.start() : end]
                is_stub = "NotImplementedError" in text and STUB_BODY.search(text)
                defined[name] = defined.get(name, False) or not is_stub
        return defined

    @cached_property
    def may_define(self) -> bool:
        if self.module or self._defined or self.original == self._course.name.lower():
            return True
        bound = {"".join(names).lower() for names in _ANY_BINDING.findall(self.code)}
        return any(name.lower() in bound for name in self._course.catalogue)

    @cached_property
    def attempted(self) -> set[str]:
        return {name for name, is_attempted in self._defined.items() if is_attempted}

    @cached_property
    def modules(self) -> set[str]:
        return {self._course.catalogue[name].section.module for name in self._defined}

    @cached_property
    def worked_on(self) -> set[str]:
        return {self._course.catalogue[name].section.module for name in self.attempted}

    def _decode(self) -> str:
        """By BOM or coding line, as Python does. Like an import, it minds no byte in a comment."""
        try:
            head = io.BytesIO(self.content[:1000].decode(errors="replace").encode())
            encoding, _ = tokenize.detect_encoding(head.readline)
            text = io.TextIOWrapper(io.BytesIO(self.content), encoding, errors="replace").read()
        except (SyntaxError, LookupError, ValueError) as error:
            raise Unreadable(f"{printable(self.name)}: {printable(str(error))}.") from error
        if text.startswith("{\\rtf"):
            raise Unreadable(f"{printable(self.name)} is rich text. Save it as plain text.")
        if "\0" in text[:4]:
            raise Unreadable(f"{printable(self.name)} is not UTF-8 text. Save it as UTF-8.")
        return text
