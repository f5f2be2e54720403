"""In the child: running the statements that one answer needs, and no others."""

import builtins
import contextlib
import errno
import os
import sys
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np

from grader.sandbox.blocks import origin
from grader.sandbox.document import Document
from grader.sandbox.imports import DOCUMENT, Importer, write_data
from grader.sandbox.limits import EXHAUSTED
from grader.sandbox.needs import Needs, View, needs_of
from grader.sandbox.plan import Plan
from grader.sandbox.program import PACKAGE, Choice, place
from grader.sandbox.scope import Scope
from grader.sandbox.statements import Statement

_FIRST = Choice()
# Copied before the fork: a copy in the child would touch a page for every few entries.
_BUILTINS = vars(builtins) | {"display": print}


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


class Loader:
    def __init__(self, plan: Plan, tell: Callable[..., None]) -> None:
        self._plan, self._tell = plan, tell
        self.importer = Importer(plan, tell, self._export, self._assign)
        self.chosen: dict[str, Choice] = {}
        # By key: the statements that have ended an earlier child, and those not to wait for.
        self.fatal: Collection[str] = ()
        self.slow: Collection[str] = ()
        self.skipped: list[list[str]] = []
        _BUILTINS["__import__"] = self.importer
        self._scopes: list[Scope] = []
        self._shared: list[Scope] = []
        self._simple: dict[Document, Scope] = {}
        # What has been worked out, with the libraries that that took.
        self._results: dict[tuple[object, object], tuple[Any, set[str]]] = {}
        self._unfinished: list[object] = []
        # Each function that stands for an exercise somewhere, by identity.
        self._answers: dict[int, tuple[str, Any]] = {}
        self._stand_ins: dict[str, Any] = {}
        self._current = ""
        self._running: list[list[str]] = []
        self._root = os.getcwd()  # noqa: PTH109 - pathlib costs a fresh child 20 pages
        if plan.program.data:
            write_data(plan, Path(self._root))

    def function(self, exercise: str) -> Any:
        """The chosen answer, about to be called by the grader."""
        self._current = exercise
        return self._chosen_answer(exercise)

    def _chosen_answer(self, exercise: str) -> Any:
        key = (exercise, self.chosen.get(exercise, _FIRST))
        answer = self._once(key, self._build, *key)
        return Missing(exercise) if answer is None else answer

    def _build(self, exercise: str, choice: Choice) -> Any:
        if not (answers := self._plan.answers(exercise)):
            return self._answer(exercise, None)
        (document, (statement, name, _), view), needs, _, is_simple = answers[choice.number]
        if is_simple:
            return self._answer(exercise, self._define(document, needs).get(name))
        if given := {other: self._chosen_answer(other) for other in choice.relinked}:
            needs = needs_of(document, name, view, statement, given)
        return self._answer(exercise, self._run(document, needs, given).values.get(name))

    def _answer(self, exercise: str, value: Any) -> Any:
        value = value if callable(value) else Missing(exercise)
        self._answers.setdefault(id(value), (exercise, value))
        return value

    def _once(
        self, key: tuple[object, object], work_out: Callable[..., Any], *arguments: Any
    ) -> Any:
        """None for something that is asked for in the course of working it out."""
        if key not in self._results and key not in self._unfinished:
            self._unfinished.append(key)
            earlier, self.importer.libraries = self.importer.libraries, set()
            try:
                self._results[key] = (work_out(*arguments), self.importer.libraries)
            finally:
                self._unfinished.pop()
                self.importer.libraries = earlier
        result, libraries = self._results.get(key, (None, ()))
        self.importer.libraries.update(libraries)
        return result

    def _export(self, document: Document | None, name: str) -> Any:
        """A name of one of the student's modules. An exercise's means the answer that counts."""
        if name in self._stand_ins and not self._unfinished:
            return self._stand_ins[name]
        if document is None or self._means_the_answer(document, name):
            return self._chosen_answer(name)

        def run() -> Scope:
            # What is imported from one file draws from the same generators.
            return self._run(document, needs_of(document, name)._replace(draws=frozenset()), {})

        scope = self._once((document, name), run)
        if scope and name in scope.values:
            value = scope.values[name]
            is_answer = name in self._plan.program.homes and callable(value)
            return self._answer(name, value) if is_answer else value
        if scope and (cause := scope.failed.get(name)) and cause[0] == "ModuleNotFoundError":
            raise ModuleNotFoundError(cause[1])
        raise AttributeError(f"{Path(document.source.path).name} has no {name!r}")

    def _assign(self, document: Document, name: str, value: Any) -> None:
        for scope in self._scopes:
            if scope.document is document:
                scope.values[name] = value

    def _means_the_answer(self, document: Document, name: str) -> bool:
        if name not in document.definitions or document.source.kind == "helper":
            return False
        # A helper file's function may only share the name.
        chosen = self._plan.answers(name)[self.chosen.get(name, _FIRST).number :][:1]
        own = document.definitions[name][-1].statement.parameters
        is_same = any(document.source.module or a.candidate.parameters == own for a in chosen)
        return is_same and name != self._current

    def _run(self, document: Document, needs: Needs, given: dict[str, Any]) -> Scope:
        # First, so that nothing slow is left for the time of a call.
        links = list(self._plan.modules.links(document, needs))
        for holder in {holder for holder, _ in links} if needs.draws else ():
            if not needs.draws.isdisjoint(holder.statements):
                self._forget(holder)  # Its generator has to start from the seed again.
        for holder, name in links:
            with contextlib.suppress(AttributeError, ImportError):
                self._export(holder, name)
        # A helper's functions may keep state in common.
        is_helper = document.source.kind == "helper"
        may_share = not given and (is_helper or any(each.reads for each in needs.statements))
        shared = (each for each in self._shared if may_share and each.document is document)
        scope = next((each for each in shared if each.admits(needs)), None)
        pending = (each for each in needs.statements if not (scope and each in scope.ran))
        if self.slow and any(_key(document, each) in self.slow for each in pending):
            raise TooSlow
        if scope:
            self._shared.remove(scope)  # Until it is whole again.
        scope = scope or self._new_scope(document)
        scope.values.update(given)
        for statement, error in scope.run(needs, partial(self._execute, scope, needs)).items():
            self._note_failure(scope, statement, needs, error)
        if may_share:
            self._shared.append(scope)
        scope.values.update(given)
        for statement in (scope.libraries.keys() & needs.statements) - needs.replayed:
            self.importer.libraries |= scope.libraries[statement]
        for name in needs.names & self._plan.program.homes.keys() - scope.values.keys():
            if document.has_cells or name in document.definitions:
                scope.values[name] = self._answer(name, None)
        return scope

    def _forget(self, document: Document) -> None:
        self._shared = [each for each in self._shared if each.document is not document]
        self._results = {key: kept for key, kept in self._results.items() if key[0] is not document}

    def _define(self, document: Document, needs: Needs) -> dict[str, Any]:
        """A document's simple answers share one namespace."""
        if not (scope := self._simple.get(document)):
            scope = self._simple[document] = self._new_scope(document)
        for statement in needs.statements:
            if statement not in scope.ran and isinstance(statement.code, CodeType):
                scope.ran.add(statement)
                with contextlib.suppress(Exception):  # A default may be `1 / 0`.
                    exec(statement.code, scope.values)
        return scope.values

    def _new_scope(self, document: Document) -> Scope:
        name = "__main__" if document.is_main else f"{PACKAGE}.file{document.number}"
        if name not in sys.modules:
            # Data classes and pickle look their module up.
            stem = document.source.path.rpartition("/")[2].rpartition(".")[0]
            sys.modules[name] = self.importer.own_module(document, stem, 1)
        values = {"__name__": name, "__builtins__": _BUILTINS, DOCUMENT: document}
        values["__file__"] = f"{self._root}{os.sep}{document.source.path}"
        if document.is_main:
            values["np"] = np  # The notebook's first cell may have been deleted.
        self._scopes.append(Scope(document, values))
        return self._scopes[-1]

    def _note_failure(
        self, scope: Scope, statement: Statement, needs: Needs, error: BaseException
    ) -> None:
        kind, text, *_ = cause = self.describe(error, scope)
        self.skipped.append([statement.place, kind, text, *_about(statement)])
        scope.failed |= dict.fromkeys(needs.starred.get(statement, statement.binds), cause)
        # As in Python, a name keeps the value that it had.
        for name in statement.replaces - scope.values.keys() - self._plan.program.homes.keys():
            earlier = needs_of(scope.document, name, View(statement.index))
            if earlier.statements and earlier.statements[-1].index < statement.index:
                with contextlib.suppress(KeyError):
                    scope.values[name] = self._run(scope.document, earlier, {}).values[name]

    def _execute(self, scope: Scope, needs: Needs, statement: Statement) -> BaseException | None:
        if (
            not isinstance(statement.code, CodeType)
            or _key(scope.document, statement) in self.fatal
        ):
            return None
        answers = [(n, e, scope.values.get(n)) for n, e in scope.document.answers_in(statement)]
        try:
            with (
                contextlib.nullcontext() if statement.is_inert else self._watching(scope, statement)
            ):
                if star := statement.star:
                    self.importer.import_star(scope.values, star, needs.starred.get(statement, {}))
                else:
                    exec(statement.code, scope.values)
        except TooSlow:
            raise
        except BaseException as error:
            return error
        for name, exercise, before in answers:
            # `f = plot(f)` looked like a wrapper, and was not.
            if not callable(scope.values.get(name)) and before is not None:
                scope.values[name] = before
            self._answer(exercise, scope.values.get(name))
        return None

    @contextlib.contextmanager
    def _watching(self, scope: Scope, statement: Statement) -> Iterator[None]:
        """Tell the grader what is running, so that it knows what to leave out if this hangs."""
        key = _key(scope.document, statement)
        self._running.append([key, statement.place, *_about(statement)])
        self._tell(running=self._running[-1])
        earlier, self.importer.libraries = self.importer.libraries, set()
        try:
            yield
        except (MemoryError, OSError) as error:
            if isinstance(error, MemoryError) or error.errno == errno.EMFILE:
                os._exit(EXHAUSTED)  # The next child leaves this statement out.
            raise
        finally:
            # Which of its plain imports are used is known without running it.
            plain = {i.module.partition(".")[0] for i in statement.imports if i.attribute != "*"}
            scope.libraries[statement] = self.importer.libraries - plain
            self.importer.libraries = earlier
            self._running.pop()
            if self._running:
                self._tell(running=self._running[-1])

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
            label, line = origin(code, frames.tb_lineno)
            if label and DOCUMENT in frames.tb_frame.f_globals:
                where, function = place(label, line), code.co_name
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


def _about(statement: Statement) -> list[str]:
    return [statement.block.defines[:100], statement.text[:200].partition("\n")[0]]


def _key(document: Document, statement: Statement) -> str:
    return f"{document.number}:{statement.index}"
