"""A file, notebook or kernel history as statements, and which of them write each name."""

import ast
import builtins
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from operator import attrgetter
from types import CodeType
from typing import NamedTuple

from grader.sandbox.alterations import alterations, changes_its_module
from grader.sandbox.effects import Study
from grader.sandbox.program import Kind, Source
from grader.sandbox.statements import Import, Statement, statements

# The built-in names that a library's star import is known to replace.
SHADOWED = {"abs", "all", "any", "divmod", "max", "min", "pow", "round", "sum"}
_BUILTINS = vars(builtins).keys() - SHADOWED
_MAKES_FUNCTION = {"vectorize", "frompyfunc", "partial", "lambdify", "grad", "elementwise_grad"}
_CONSTANTS = {"e", "pi", "inf", "nan"}
_ARITHMETIC = (ast.Constant, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop)
_MAY_BE_EMPTY = re.compile(r"(?:pass|\.\.\.|None[\s,]*}?) *(?:#.*)?$", re.MULTILINE)
POSITION = attrgetter("index")


class Definition(NamedTuple):
    statement: Statement
    name: str
    kind: Kind


class Document:
    def __init__(
        self,
        number: int,
        source: Source,
        exercises: Mapping[str, str],
        own_modules: "Callable[[Document, Import], list[Document] | None]",
    ) -> None:
        """`exercises` gives each id, also by its lower case. `own_modules` is None of a library."""
        self.number, self.source = number, source
        self._exercises, self._own_modules = exercises, own_modules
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
        self._writers: dict[str, list[Statement]] = {}

    def is_own(self, imported: Import) -> bool:
        return self._own_modules(self, imported) is not None

    def position_of(self, chunk: int, line: int) -> int:
        return bisect_left(self.statements, (chunk, line), key=lambda s: (s.chunk, s.block.line))

    @cached_property
    def is_plain(self) -> bool:
        """Whether it only defines and imports, each name once, so that all views are alike."""
        return all(
            (each.is_inert or each.is_import) and not each.star for each in self.statements
        ) and all(len({each.text for each in found}) == 1 for found in self.binders.values())

    @cached_property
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
        modules = self._own_modules(self, star.star) or ()
        return any(module.provides(name, (*asked, self)) for module in modules)

    @cached_property
    def definitions(self) -> dict[str, list[Definition]]:
        """For each exercise, the statements that set out to define its function, in order."""
        found = defaultdict(list)
        for statement in self.statements:
            is_broken = not isinstance(statement.code, CodeType)
            names: Collection[str] = [statement.block.defines] if is_broken else statement.binds
            if statement.star:
                names = [n for n in self._exercises.values() if self.star_gives(statement, n)]
            elif statement.binds_anything:
                for name in self._exercises.keys() & re.findall(r"[\"'](\w+)", statement.text):
                    found[name].append(Definition(statement, name, "value"))
            for name in names:
                exercise = self._exercises.get(name) or self._exercises.get(name.lower())
                kind = exercise and _kind(statement, name, self)
                is_function = statement.is_definition and not statement.text.startswith("class")
                if exercise and kind and (name == exercise or is_function):
                    found[exercise].append(Definition(statement, name, kind))
        return found

    def answers_in(self, statement: Statement) -> Iterator[tuple[str, str]]:
        """The names that it binds to an exercise's function, each with that exercise."""
        for name in statement.binds:
            exercise = self._exercises.get(name) or self._exercises.get(name.lower(), "")
            for each in self.definitions.get(exercise, ()):
                if each.statement is statement and each.kind != "value":
                    yield name, exercise

    @cached_property
    def _alterers(self) -> dict[str, dict[Statement, bool]]:
        def is_opaque(each: Statement) -> bool:
            is_exercise = not each.binds.isdisjoint(self._exercises)
            return each.is_import and not is_exercise and self.is_own(each.imports[0])

        active = [each for each in self.statements if each.reads and not each.is_definition]
        imported: dict[Document, set[str]] = defaultdict(set)
        functions: dict[str, list[tuple[Statement, set[str]]]] = defaultdict(list)
        for each in filter(is_opaque, self.statements if active else ()):
            alias, _, _, attribute = each.imports[0]
            for module in (self._own_modules(self, each.imports[0]) or [])[:1]:
                imported[module].update(module._own_names() if each.star else each.binds)
                for name in module.binders if each.star or not attribute else [attribute]:
                    functions[alias if name == attribute else name] += module._results(name)
        found: dict[str, dict[Statement, bool]] = defaultdict(dict)
        for statement, name, is_sure in alterations(
            self.statements, self.binders, is_opaque, functions
        ):
            found[name][statement] = is_sure
        # `helper.set_up()`, or a change to its data, may change whatever is imported from a file.
        for module, names in imported.items():
            for statement in active:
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
            yield function, parameters.union([self._data] * any(map(gives_data, binders)))

    def writers_of(self, name: str) -> list[Statement]:
        """The statements that may bind the name or alter its object, in order."""
        if name in self._writers:
            return self._writers[name]
        writers = self._writers[name] = []
        binders, alterers = self.binders.get(name, []), self._alterers.get(name, {})
        if not (alterers or self._open_ended):
            writers += binders
            return writers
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
            modules = (self._own_modules(self, imported) or [])[:1]
            binders = [each for module in modules for each in module.binders.get(wanted, ())]
        return name not in self._exercises and any(map(gives_data, binders))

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


def gives_data(statement: Statement) -> bool:
    """Whether it may bind something that can be altered, as a number like `10**-12` cannot."""
    if statement.is_definition or statement.imports:
        return False
    value = getattr(statement.node, "value", statement.node)
    return not value or not all(isinstance(each, _ARITHMETIC) for each in ast.walk(value))


def _kind(statement: Statement, name: str, document: Document) -> Kind | None:
    """How far this binding of an exercise's name is an answer. None for a loop's variable."""
    if not isinstance(statement.code, CodeType):
        return "broken"
    if statement.is_import:
        imported = statement.imports[0]
        is_renamed = imported.attribute not in ("", name)
        return "written" if is_renamed or document.is_own(imported) else "value"
    may_be_empty = not statement.reads_later and _MAY_BE_EMPTY.search(statement.text)
    if statement.is_definition and not (may_be_empty or "NotImplementedError" in statement.text):
        return "written"
    match statement.node:
        case ast.FunctionDef(body=body) as function:
            return _progress(body[1:] if ast.get_docstring(function) is not None else body)
        case ast.Assign(value=value) | ast.AnnAssign(value=value):
            return "written" if _is_function(value, name, statement, document) else "value"
        case ast.Delete():
            return "stub"
    if re.search(rf"\b(?:def|class) +{name}\b|\b{name} *= *lambda\b", statement.text):
        return "written"
    return "value" if isinstance(statement.node, (ast.If, ast.Try, ast.With)) else None


def _is_function(value: ast.expr | None, name: str, at: Statement, document: Document) -> bool:
    """`f = np.exp` and `f = cached(f)` are answers, where `f = rate` and `f = g(x)` may be data."""
    match value:
        case ast.Call(func=func, args=arguments):
            verb = getattr(func, "attr", None) or getattr(func, "id", None)
            wrapped = (each for each in arguments if getattr(each, "id", "") == name)
            return verb in _MAKES_FUNCTION or any(
                _is_function(w, name, at, document) for w in wrapped
            )
        case ast.Attribute():
            return value.attr not in _CONSTANTS and _is_function(value.value, name, at, document)
        case ast.Name():
            binders = document.binders.get(value.id, [])
            earlier = binders[: bisect_left(binders, at.index, key=POSITION)]
            return all(each.is_definition or each.imports for each in earlier[-1:] or binders[:1])
    return isinstance(value, ast.Lambda)


def _progress(body: list[ast.stmt]) -> Kind:
    match body:
        case [ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(ast.Constant(None))]:
            return "leftover"
        case [ast.Return(ast.Dict(values=marks))] if {*map(ast.unparse, marks)} == {"None"}:
            return "leftover"
    for step in body:
        if isinstance(step, ast.Return):
            break
        if isinstance(step, ast.Raise) and "NotImplementedError" in ast.dump(step):
            if len(body) == 1:
                return "stub"
            # After branches that return, it may never be reached.
            before = body[: body.index(step)]
            returns = any(isinstance(node, ast.Return) for s in before for node in ast.walk(s))
            return "written" if returns else "leftover"
    return "written"
