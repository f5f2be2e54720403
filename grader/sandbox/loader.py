"""In the child: running the statements that one answer needs, and no others."""

import builtins
import contextlib
import errno
import importlib
import os
import posixpath
import sys
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from grader.sandbox.document import Document, Needs, View
from grader.sandbox.limits import EXHAUSTED
from grader.sandbox.plan import Plan
from grader.sandbox.program import PACKAGE, Choice, place
from grader.sandbox.statements import SETTINGS, Statement

_import_library = importlib.import_module


class MissingFunction(Exception):
    pass


class Missing:
    """Holds the place of a function that is not there, so that importing it fails no other."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        raise MissingFunction(self.name)


class TooSlow(BaseException):
    """A statement is needed that the grader does not want to wait for again."""


class Scope:
    """A namespace. Answers share one where that changes nothing, so that training runs once."""

    def __init__(self, document: Document, values: dict[str, Any]) -> None:
        self.document, self.values = document, values
        self.ran: set[Statement] = set()
        self.names: set[str] = set()
        # Why a name that should have a value has none.
        self.failed: dict[str, list[str]] = {}

    def admits(self, needs: Needs) -> bool:
        new = [each for each in needs.statements if each not in self.ran]
        if any(each.binds_anything or each.star for each in (*needs.statements, *self.ran)):
            return not new and needs.names <= self.names and len(needs.statements) == len(self.ran)
        if any(SETTINGS in each.binds for each in self.ran) and any(each.reads for each in new):
            return False  # The random numbers would not be those that follow the seed.
        others = self.ran.difference(needs.statements)
        for name in needs.names & self.names:
            writers = self.document.writers_of(name)
            if not others.isdisjoint(writers) or any(each in writers for each in new):
                return False
            last = max((each.index for each in writers if each in self.ran), default=-1)
            if any(name in each.reads and each.index < last for each in new):
                return False
        binds = (name for each in new for name in each.binds)
        return self.names.isdisjoint(binds) and all(needs.names.isdisjoint(s.binds) for s in others)


class Loader:
    def __init__(self, plan: Plan, tell: Callable[..., None]) -> None:
        self.plan, self._tell = plan, tell
        self.chosen: dict[str, Choice] = {}
        # By key: the statements that have killed an earlier child, and those not to wait for.
        self.fatal: Collection[str] = ()
        self.slow: Collection[str] = ()
        self.skipped: list[list[str]] = []
        # The libraries that have been imported or drawn on since this was last emptied.
        self.libraries: set[str] = set()
        self._labels = {chunk.label for source in plan.program.sources for chunk in source.chunks}
        self._scopes: list[Scope] = []
        self._values: dict[tuple[Any, ...], Any] = {}
        self._building: list[tuple[Any, ...]] = []
        # Each function that stands for an exercise somewhere, by identity.
        self._answers: dict[int, tuple[str, Any]] = {}
        self._stand_ins: dict[str, Any] = {}
        self._current = ""
        self._running: tuple[list[str], ...] = ()
        self._imported: set[tuple[str, tuple[str, ...]]] = set()
        self._builtins = vars(builtins) | {"__import__": self._import, "display": print}
        importlib.import_module = self._import_module
        self._root = Path.cwd()
        _write_data(plan, self._root)

    def function(self, exercise: str) -> Any:
        """The chosen answer, about to be called by the grader."""
        self._current = exercise
        return self._chosen_answer(exercise)

    def _chosen_answer(self, exercise: str) -> Any:
        number, relinked = self.chosen.get(exercise, Choice())
        answers = self.plan.answers(exercise)

        def build() -> Any:
            if not answers:
                return None
            document, (statement, name, _), view, needs, _ = answers[number]
            given = {other: self._chosen_answer(other) for other in relinked}
            if given:
                needs = document.needs(name, view, statement, given)
            return self._run(document, needs, given).values.get(name)

        return self._answer(exercise, self._once((exercise, number, relinked), build))

    def _answer(self, exercise: str, value: Any) -> Any:
        value = value if callable(value) else Missing(exercise)
        self._answers.setdefault(id(value), (exercise, value))
        return value

    def _once(self, key: tuple[Any, ...], build: Callable[[], Any]) -> Any:
        if key not in self._values and key not in self._building:
            self._building.append(key)
            try:
                self._values[key] = build()
            finally:
                self._building.pop()
        return self._values.get(key)

    def _export(self, document: Document, name: str) -> Any:
        """A name of one of the student's modules. An exercise's means the answer that counts."""
        is_exercise = name in self.plan.program.homes
        if is_exercise and document.source.kind != "helper" and name != self._current:
            answers = self.plan.answers(name)
            # A function that only shares the name keeps it.
            own = [each.candidate for each in answers if each.document is document]
            chosen = answers and answers[self.chosen.get(name, Choice()).number].candidate
            if (
                document.source.module
                or not own
                or not chosen
                or own[0].parameters == chosen.parameters
            ):
                return self._chosen_answer(name)
        scope = self._once(
            (document, name), lambda: self._run(document, document.needs(name, document.end), {})
        )
        if scope and name in scope.values:
            return self._answer(name, scope.values[name]) if is_exercise else scope.values[name]
        if scope and name in scope.failed and scope.failed[name][0] == "ModuleNotFoundError":
            raise ModuleNotFoundError(scope.failed[name][1])
        raise AttributeError(f"{posixpath.basename(document.source.path)} has no {name!r}")

    def _run(self, document: Document, needs: Needs, given: dict[str, Any]) -> Scope:
        is_costly = not given and any(each.reads for each in needs.statements)
        shared = (
            s
            for s in self._scopes
            if is_costly and s.document is document and s.ran and s.admits(needs)
        )
        scope = next(shared, None) or self._new_scope(document)
        scope.values.update(given)
        pending = [each for each in needs.statements if each not in scope.ran]
        if any(_key(document, each) in self.slow for each in pending):
            raise TooSlow
        self._execute_all(scope, pending, needs)
        if is_costly:
            scope.ran.update(pending)
            scope.names |= needs.names
        scope.values.update(given)
        for name in needs.names & self.plan.program.homes.keys():
            is_expected = document.has_cells or name in document.definitions
            if name not in scope.values and is_expected:
                scope.values[name] = self._answer(name, None)
        # So that nothing slow is left for the time of a call.
        for holder, name in self.plan.links(document, needs):
            with contextlib.suppress(AttributeError, ImportError):
                self._export(holder, name)
        return scope

    def _new_scope(self, document: Document) -> Scope:
        name = "__main__" if document.has_cells else f"{PACKAGE}.file{document.number}"
        if name not in sys.modules:
            # Data classes and pickle look their module up.
            sys.modules[name] = self._module(
                document, posixpath.basename(document.source.path)[:-3], 1
            )
        values = {"__name__": name, "__builtins__": self._builtins, "__document__": document}
        values["__file__"] = str(self._root / document.source.path)
        if document.has_cells:
            values["np"] = np  # The notebook's first cell may have been deleted.
        self._scopes.append(Scope(document, values))
        return self._scopes[-1]

    def _execute_all(self, scope: Scope, pending: list[Statement], needs: Needs) -> None:
        errors = {each: error for each in pending if (error := self._execute(scope, each, needs))}
        # Cells get reordered, so a name may be there by now.
        while retried := [
            s for s, e in errors.items() if isinstance(e, NameError) and e.name in scope.values
        ]:
            for statement in retried:
                del errors[statement]
                later = {
                    n
                    for s in pending
                    if s.index > statement.index and s not in errors and s not in retried
                    for n in s.replaces
                }
                kept = {
                    name: scope.values[name]
                    for name in statement.binds & later
                    if name in scope.values
                }
                if error := self._execute(scope, statement, needs):
                    errors[statement] = error
                    if isinstance(error, NameError) and error.name in scope.values:
                        error.name = None
                scope.values.update(kept)
        for statement, error in errors.items():
            kind, text, *_ = cause = self.describe(error, scope)
            self.skipped.append([statement.place, kind, text, statement.block.defines[:100], ""])
            for name in needs.starred.get(statement, statement.binds):
                scope.failed[name] = cause
            for name in statement.replaces - scope.values.keys():
                # As in Python, the name keeps the value that it had.
                if any(each.index < statement.index for each in scope.document.binders[name]):
                    earlier = scope.document.needs(name, View(statement.index))
                    is_answer = name in self.plan.program.homes
                    if not is_answer and statement not in earlier.statements:
                        values = self._run(scope.document, earlier, {}).values
                        scope.values.update({name: values[name]} if name in values else {})

    def _execute(self, scope: Scope, statement: Statement, needs: Needs) -> BaseException | None:
        key, values = _key(scope.document, statement), scope.values
        if key in self.fatal or not isinstance(statement.code, CodeType):
            return None
        try:
            with contextlib.nullcontext() if statement.is_inert else self._announce(key, statement):
                if statement.star:
                    self._import_names(values, statement, needs.starred.get(statement, {}))
                else:
                    before = set(self.libraries)
                    exec(statement.code, values)
                    # Which of its own imports are used is known without running it.
                    self.libraries -= {
                        i.module.partition(".")[0] for i in statement.imports
                    } - before
        except TooSlow:
            raise
        except BaseException as error:
            return error
        for name in statement.binds:
            for definition in scope.document.definitions.get(name.lower(), ()):
                if definition.statement is statement and definition.kind != "value":
                    self._answer(name.lower(), values.get(name))
        return None

    def _import_names(
        self, values: dict[str, Any], statement: Statement, wanted: dict[str, bool]
    ) -> None:
        """A star import, for the names that are needed."""
        _, name, level, _ = statement.imports[0]
        if names := [each for each, replaces in wanted.items() if replaces or each not in values]:
            before = set(self.libraries)
            module = self._import(name, values, None, ["*"], level)
            self.libraries = before
            is_own = values["__document__"].is_own(statement.imports[0])
            for each in names:
                is_public = is_own or each in getattr(module, "__all__", vars(module))
                if is_public and not isinstance(
                    value := getattr(module, each, Missing(each)), Missing
                ):
                    values[each] = value
                    self.libraries.update([] if is_own else [name.partition(".")[0]])

    @contextlib.contextmanager
    def _announce(self, key: str, statement: Statement) -> Iterator[None]:
        """Tell the grader what is running, so that it knows what to leave out if this hangs."""
        outer, self._running = (
            self._running,
            (*self._running, [key, statement.place, statement.block.defines[:100]]),
        )
        self._tell(running=self._running[-1])
        try:
            yield
        except (MemoryError, OSError) as error:
            if isinstance(error, MemoryError) or error.errno == errno.EMFILE:
                os._exit(EXHAUSTED)  # The next child leaves this statement out.
            raise
        finally:
            self._running = outer
            if outer:
                self._tell(running=outer[-1])

    @contextlib.contextmanager
    def replacing(self, stand_ins: dict[str, Any]) -> Iterator[None]:
        """Point the student's names for these exercises' functions elsewhere."""
        replaced = [
            (scope.values, name, value)
            for scope in self._scopes
            for name, value in scope.values.items()
            if self._answers.get(id(value), ("",))[0] in stand_ins
        ]
        for values, name, value in replaced:
            values[name] = stand_ins[self._answers[id(value)][0]]
        self._stand_ins = stand_ins
        try:
            yield
        finally:
            self._stand_ins = {}
            for values, name, value in replaced:
                values[name] = value

    def describe(self, error: BaseException, scope: Scope | None = None) -> list[str]:
        """An error's kind and text, and the innermost place and function of the student's."""
        where, function, frames, values = "", "", error.__traceback__, None
        while frames:
            code = frames.tb_frame.f_code
            if code.co_filename in self._labels:
                where, function = place(code.co_filename, frames.tb_lineno), code.co_name
                values = frames.tb_frame.f_globals
            frames = frames.tb_next
        if isinstance(error, NameError):
            # The cause is whatever kept the name from getting its value.
            scope = scope or next((each for each in self._scopes if each.values is values), None)
            if scope and error.name in scope.failed:
                return scope.failed[error.name]
        try:
            text = str(error)[:500]
        except Exception:
            text = ""
        kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
        return [kind[:100], text, where, function[:100]]

    def _module(self, importer: Document, name: str, level: int) -> ModuleType:
        """One of the student's modules or packages. Each attribute is worked out when asked for."""

        def attribute(wanted: str) -> Any:
            if wanted.startswith("__"):
                raise AttributeError(wanted)
            if wanted in self._stand_ins and not self._building:
                return self._stand_ins[wanted]
            inner = f"{name}.{wanted}".strip(".")
            holder = self.plan.holder(importer, name, level, wanted)
            if not (holder and holder.provides(wanted)):
                if self.plan.modules(importer, inner, level) is not None:
                    return self._module(importer, inner, level)
                if self.plan.program.homes.get(wanted) == name.rpartition(".")[2]:
                    return self._chosen_answer(wanted)
            if holder is None:
                raise AttributeError(f"module {name!r} has no attribute {wanted!r}")
            return self._export(holder, wanted)

        module = ModuleType(name)
        vars(module)["__getattr__"] = attribute
        return module

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        importer = (globals or sys._getframe(1).f_globals).get("__document__")
        if importer and self.plan.modules(importer, name, level) is not None:
            return self._module(importer, name if fromlist else name.partition(".")[0], level)
        if level:
            raise ImportError(f"No file called {name}.py was handed in")
        # NumPy's own C code imports through the builtins of whoever calls it.
        self.libraries.update({name.partition(".")[0]} - {"numpy"})
        wanted = (name, tuple(fromlist or ()))
        if wanted in self._imported or (name in sys.modules and not fromlist):
            return __import__(name, None, None, fromlist)
        # The clock stops during a library's first import, which can be slow on a cold disk.
        self._imported.add(wanted)
        self._tell(importing=True)
        try:
            return __import__(name, None, None, fromlist)
        finally:
            self._tell(importing=False)

    def _import_module(self, name: str, package: str | None = None) -> ModuleType:
        caller = sys._getframe(1).f_globals
        if "__document__" not in caller:
            return _import_library(name, package)
        return self._import(name.lstrip("."), caller, None, ["__name__"], int(name.startswith(".")))


def _key(document: Document, statement: Statement) -> str:
    return f"{document.number}:{statement.index}"


def _write_data(plan: Plan, root: Path) -> None:
    """Lay the data files out as they were handed in, and work in the answers' folder."""
    if not (data := plan.program.data):
        return
    folders = [Path(document.source.path).parent for document in plan.documents]
    copies = {root / name: content for name, content in data.items()}
    # The student may have started Python beside any of the files, or one folder up.
    for start in dict.fromkeys([*folders, *(folder.parent for folder in folders)][:8]):
        for name, content in data.items():
            if Path(name).is_relative_to(start):
                copies.setdefault(root / folders[0] / Path(name).relative_to(start), content)
    (root / folders[0]).mkdir(parents=True, exist_ok=True)
    for path, content in list(copies.items())[: 3 * len(data)]:
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    os.chdir(root / folders[0])
