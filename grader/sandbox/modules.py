"""The student's files as documents, and which of them an import means."""

import importlib.util
import posixpath
import re
import sys
from collections.abc import Iterator

from grader.sandbox.document import Document
from grader.sandbox.needs import Needs
from grader.sandbox.program import LIBRARIES, PACKAGE, Program


class Modules:
    """A helper is not parsed until something imports it."""

    def __init__(self, program: Program) -> None:
        self._program = program
        # Each exercise's id, also by its lower case.
        self.exercises = {n.lower(): n for n in program.homes} | {n: n for n in program.homes}
        self._documents: dict[int, Document] = {}
        self._found: dict[tuple[Document, str, int], list[Document] | None] = {}

    def document(self, number: int) -> Document:
        if number not in self._documents:
            source = self._program.sources[number]
            self._documents[number] = Document(number, source, self.exercises, self.find)
        return self._documents[number]

    def find(self, importer: Document, name: str, level: int) -> list[Document] | None:
        """The student's files that an import may mean, the likeliest first. None for a library."""
        top = name.partition(".")[0]
        if not level and (top == "numpy" or top in sys.stdlib_module_names):
            return None
        if (importer, name, level) not in self._found:
            self._found[importer, name, level] = self._search(importer, name, level)
        return self._found[importer, name, level]

    def _search(self, importer: Document, name: str, level: int) -> list[Document] | None:
        top, folder = name.partition(".")[0], posixpath.dirname(importer.source.path)
        path = posixpath.normpath(posixpath.join(folder, *[".."] * (level - 1), *name.split(".")))
        beside = [
            number
            for number, source in enumerate(self._program.sources)
            if source.path.rpartition(".")[0].removesuffix("/__init__") == path
        ]
        elsewhere = self._program.imports.get(
            name.removeprefix(PACKAGE).lstrip(".") if top == PACKAGE else name
        )
        # A file in some other folder does not hide a library.
        if not beside and (elsewhere is None or (not level and _is_library(top))):
            return None
        return [*map(self.document, dict.fromkeys([*beside[:1], *(elsewhere or ())]))]

    def holder(self, importer: Document, module: str, level: int, name: str) -> Document | None:
        """The file that an attribute of one of the student's modules comes from."""
        documents = self.find(importer, module, level) or []
        found = next((each for each in documents if each.provides(name)), None)
        return found or next((each for each in documents if each.may_provide(name)), None)

    def links(self, document: Document, needs: Needs) -> Iterator[tuple[Document, str]]:
        """What these statements take from the student's other files."""
        for statement in needs.statements:
            for alias, module, level, attribute in statement.imports + statement.inner_imports:
                if self.find(document, module, level) is None:
                    continue
                if attribute == "*":
                    wanted = [(module, name) for name in needs.starred.get(statement, ())]
                else:
                    inner = f"{module}.{attribute}".strip(".")
                    pattern = re.compile(rf"\b(?:{re.escape(inner)}|{alias})\.(\w+)")
                    used = {name for s in needs.statements for name in pattern.findall(s.text)}
                    wanted = [(module, attribute), *((inner, name) for name in sorted(used))]
                for where, name in wanted:
                    if name and (holder := self.holder(document, where, level, name)):
                        yield holder, name


def _is_library(name: str) -> bool:
    return name in LIBRARIES or (
        name not in ("", PACKAGE) and importlib.util.find_spec(name) is not None
    )
