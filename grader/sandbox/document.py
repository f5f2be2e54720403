"""A file, notebook or kernel history as statements, and which of them write each name."""

import builtins
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property

from grader.sandbox.alterations import Flow, changes_its_module
from grader.sandbox.definitions import Definition, kind_of
from grader.sandbox.effects import Study
from grader.sandbox.program import Source
from grader.sandbox.statements import POSITION, Statement, statements
from grader.sandbox.usage import Import

# The built-in names that a library's star import is known to replace.
SHADOWED = {"abs", "all", "any", "divmod", "max", "min", "pow", "round", "sum"}
_BUILTINS = vars(builtins).keys() - SHADOWED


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
        self._exercises, self._find = exercises, find
        # What other files' analyses call its global data, for which they have no name.
        self._data = f"<data of file {number}>"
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
        self._open_ended = [each for each in self.statements if each.star or each.binds_anything]
        self._active = [each for each in self.statements if each.reads and not each.is_definition]
        self._writers: dict[str, list[Statement]] = {}

    def exercise_named(self, name: str) -> str:
        return self._exercises.get(name) or self._exercises.get(name.lower(), "")

    def is_own(self, imported: Import) -> bool:
        return self._find(self, imported.module, imported.level) is not None

    def files_of(self, imported: Import) -> "list[Document]":
        """The student's files that it may mean, the likeliest first."""
        return self._find(self, imported.module, imported.level) or []

    def position_of(self, chunk: int, line: int) -> int:
        return bisect_left(self.statements, (chunk, line), key=lambda s: (s.chunk, s.block.line))

    @property
    def has_library_star(self) -> bool:
        return any(each.star and not self.is_own(each.star) for each in self._open_ended)

    def provides(self, name: str, asked: "tuple[Document, ...]" = ()) -> bool:
        """Whether it binds the name, itself or by a star import of one of the student's files."""
        return bool(self.binders.get(name)) or (
            self not in asked and any(self.star_gives(s, name, asked) for s in self._open_ended)
        )

    def may_provide(self, name: str) -> bool:
        return self.provides(name) or (bool(self._open_ended) and not name.startswith("_"))

    def star_gives(self, star: Statement, name: str, asked: "tuple[Document, ...]" = ()) -> bool:
        if not star.star or (name.startswith("_") and "%run" not in star.text):
            return False
        return any(module.provides(name, (*asked, self)) for module in self.files_of(star.star))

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
            names = [n for n in self._exercises.values() if self.star_gives(statement, n)]
        elif statement.binds_anything:
            for name in self._exercises.keys() & re.findall(r"[\"'](\w+)", statement.text):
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

    @cached_property
    def _helper_imports(self) -> "dict[Statement, list[Document]]":
        """What is imported from the student's files, other than exercises, may alter anything."""
        return {
            each: self.files_of(each.imports[0])[:1]
            for each in self.statements
            if each.is_import
            and each.binds.isdisjoint(self._exercises)
            and self.is_own(each.imports[0])
        }

    @cached_property
    def flow(self) -> Flow:
        functions: dict[str, list[tuple[Statement, set[str]]]] = defaultdict(list)
        for each, modules in self._helper_imports.items() if self._active else ():
            alias, _, _, attribute = each.imports[0]
            for module in modules:
                for name in module.binders if each.star or not attribute else [attribute]:
                    functions[alias if name == attribute else name] += module._results(name)
        return Flow(self._active, self.binders, self._helper_imports, functions)

    @cached_property
    def _alterers(self) -> dict[str, dict[Statement, bool]]:
        """By name, the statements that may alter it, and whether they do whatever it holds."""
        found: dict[str, dict[Statement, bool]] = defaultdict(dict)
        for statement in self.statements:
            if statement.reads:
                for name, is_sure in self.flow.altered_by(statement):
                    found[name][statement] = is_sure
        imported: dict[Document, set[str]] = defaultdict(set)
        for each, modules in self._helper_imports.items() if self._active else ():
            for module in modules:
                imported[module].update(module._own_names() if each.star else each.binds)
        # `helper.set_up()`, or a change to its data, may change whatever is imported from a file.
        for module, names in imported.items():
            for statement in self._active:
                words = set(re.findall(r"(\w+)\(", statement.text)) - self._exercises.keys()
                if statement in found.get(module._data, ()) or (
                    names & statement.reads
                    and any(changes_its_module(w, module.binders) for w in words)
                ):
                    for name in names - self._exercises.keys():
                        found[name][statement] = True
        return found

    def _own_names(self) -> Iterator[str]:
        """Not the libraries that it imports, which a change to its state leaves as they are."""
        for name, binders in self.binders.items():
            if any(not each.is_import or self.is_own(each.imports[0]) for each in binders):
                yield name

    def _results(self, name: str) -> Iterator[tuple[Statement, set[str]]]:
        """Each function of that name, with the parameters and the data that it may hand back."""
        for function in (each for each in self.binders.get(name, ()) if each.is_definition):
            returned = Study(self.binders)(function).returned
            parameters = returned.intersection(function.parameters.split(","))
            binders = (each for n in returned - parameters for each in self.binders.get(n, ()))
            shares_data = any(each.gives_data for each in binders)
            yield function, parameters | {self._data} if shares_data else parameters

    def writers_of(self, name: str) -> list[Statement]:
        """The statements that may bind the name or alter its object, in order."""
        if name in self._writers:
            return self._writers[name]
        binders, alterers = self.binders.get(name, []), self._alterers.get(name, {})
        if not (alterers or self._open_ended):
            return binders
        writers = self._writers[name] = []
        holds_data = is_module = False
        for each in sorted({*binders, *alterers, *self._open_ended}, key=POSITION):
            if name in each.binds:
                holds_data = self._binds_data(each, name)
                is_module = each.is_import and not each.imports[0].attribute
            elif each.star and self.is_own(each.star):
                if name in _BUILTINS and not self.star_gives(each, name):
                    continue
                holds_data |= self._binds_data(each, name)
            elif each.star or each.binds_anything:
                if name in _BUILTINS or is_module or (each.star and name[0] in "_<"):
                    continue
            elif not (alterers[each] or holds_data):
                continue
            else:
                holds_data |= not is_module and name not in self._exercises
            writers.append(each)
        return writers

    def _binds_data(self, statement: Statement, name: str) -> bool:
        """Also by an import from one of the student's files."""
        binders = [statement]
        if statement.is_import and (imported := statement.imports[0]).attribute:
            wanted = name if statement.star else imported.attribute
            modules = self.files_of(imported)[:1]
            binders = [each for module in modules for each in module.binders.get(wanted, ())]
        return name not in self._exercises and any(each.gives_data for each in binders)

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
