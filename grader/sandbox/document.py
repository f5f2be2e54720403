"""A file, notebook or kernel history as statements, with the names and answers that they bind."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property

from grader.sandbox.definitions import Definition, kind_of
from grader.sandbox.program import Source
from grader.sandbox.statements import Statement, statements
from grader.sandbox.usage import Import


class Document:
    def __init__(
        self,
        number: int,
        source: Source,
        exercises: Mapping[str, str],
        find: "Callable[[Document, str, int], list[Document] | None]",
    ) -> None:
        """`exercises` and `find` are those of `Modules`."""
        self.number, self.source = number, source
        self.exercises, self._find = exercises, find
        self.has_cells = source.kind in ("notebook", "history")
        self.is_main = self.has_cells or source.is_run
        self.statements = list(statements(source.chunks, self.is_main))
        self.binders: dict[str, list[Statement]] = defaultdict(list)
        for index, statement in enumerate(self.statements):
            statement.index = index
            # An experiment that repeats an import in its loop or `try` is not needed for that.
            for each in () if statement.is_import else statement.imports:
                if any(s.imports == (each,) for s in self.binders.get(each.name, [])[-1:]):
                    statement.binds -= {each.name}
            for name in statement.binds:
                self.binders[name].append(statement)
        # Those that may bind any name.
        self.open_ended = [each for each in self.statements if each.star or each.binds_anything]

    def exercise_named(self, name: str) -> str:
        return self.exercises.get(name) or self.exercises.get(name.lower(), "")

    def is_own(self, imported: Import) -> bool:
        return self._find(self, imported.module, imported.level) is not None

    def file_of(self, imported: Import) -> "Document | None":
        """The likeliest of the student's files that it may mean."""
        return next(iter(self._find(self, imported.module, imported.level) or ()), None)

    def position_of(self, chunk: int, line: int) -> int:
        return bisect_left(self.statements, (chunk, line), key=lambda s: (s.chunk, s.block.line))

    @property
    def has_library_star(self) -> bool:
        return any(each.star and not self.is_own(each.star) for each in self.open_ended)

    def provides(self, name: str, asked: "tuple[Document, ...]" = ()) -> bool:
        """Whether it binds the name, itself or by a star import of one of the student's files."""
        return bool(self.binders.get(name)) or (
            self not in asked and any(self.star_gives(s, name, asked) for s in self.open_ended)
        )

    def may_provide(self, name: str) -> bool:
        return self.provides(name) or (bool(self.open_ended) and not name.startswith("_"))

    def star_gives(self, star: Statement, name: str, asked: "tuple[Document, ...]" = ()) -> bool:
        if not star.star or (name.startswith("_") and "%run" not in star.text):
            return False
        files = self._find(self, star.star.module, star.star.level) or ()
        return any(file.provides(name, (*asked, self)) for file in files)

    @cached_property
    def definitions(self) -> dict[str, list[Definition]]:
        """For each exercise, the statements that set out to define its function, in order."""
        found = defaultdict(list)
        for statement in self.statements:
            for exercise, definition in self._definitions_in(statement):
                found[exercise].append(definition)
        return dict(found)

    def _definitions_in(self, statement: Statement) -> Iterator[tuple[str, Definition]]:
        names: Iterable[str] = statement.binds
        if isinstance(statement.code, SyntaxError):
            names = [statement.block.defines]
        elif statement.star:
            names = [n for n in self.exercises.values() if self.star_gives(statement, n)]
        elif statement.binds_anything:
            for name in self.exercises.keys() & re.findall(r"[\"'](\w+)", statement.text):
                yield name, Definition(statement, name, "value")
        is_imported = statement.is_import and self.is_own(statement.imports[0])
        for name in names:
            exercise = self.exercise_named(name)
            # In another letter case, only a function is taken for it.
            if name == exercise or (
                exercise and statement.is_definition and not statement.text.startswith("class")
            ):
                kind = "written" if is_imported else kind_of(statement, name, self.binders)
                if kind:
                    yield exercise, Definition(statement, name, kind)

    def answers_in(self, statement: Statement) -> Iterator[tuple[str, str]]:
        """The names that it binds to an exercise's function, each with that exercise."""
        for name in statement.binds:
            exercise = self.exercise_named(name)
            for each in self.definitions.get(exercise, ()):
                if each.statement is statement and each.kind != "value":
                    yield name, exercise

    def is_passed_over(self, name: str, writer: Statement, user: Statement | None) -> bool:
        """A stub, a variable or an import to compare with does not displace an answer."""
        definitions = self.definitions.get(name)
        if not definitions or not (name in writer.binds or writer.star):
            return False
        kinds = {each.statement: each.kind for each in definitions if each.name == name}
        if kinds.get(writer) == "stub":
            return "written" in kinds.values() and self.source.kind != "history"
        if kinds.get(writer, "value") != "value" or set(kinds.values()) <= {"value"}:
            return False
        if writer.star or user is None or writer.index > user.index:
            return True
        return not writer.is_import and bool(re.search(rf"\b{name}\(", user.text))
