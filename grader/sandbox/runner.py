"""In the child: running the statements that something needs, and saying what went wrong."""

import builtins
import contextlib
import errno
import os
import sys
from collections.abc import Callable, Collection, Iterator
from functools import partial
from types import CodeType
from typing import Any

import numpy as np

from grader.sandbox.blocks import origin
from grader.sandbox.document import Document
from grader.sandbox.imports import DOCUMENT, Importer
from grader.sandbox.limits import EXHAUSTED
from grader.sandbox.needs import Needs, View, needs_of
from grader.sandbox.program import PACKAGE, place
from grader.sandbox.scope import Scope
from grader.sandbox.statements import Statement

# Copied before the fork: a copy in the child would touch a page for every few entries.
_BUILTINS = vars(builtins) | {"display": print}


class TooSlow(BaseException):
    """A statement is needed that the grader does not want to wait for again."""


class Runner:
    def __init__(
        self, importer: Importer, tell: Callable[..., None], on_answer: Callable[[str, Any], Any]
    ) -> None:
        """`on_answer` is given an exercise and a value that a statement has bound for it."""
        self._importer, self._tell, self._on_answer = importer, tell, on_answer
        _BUILTINS["__import__"] = importer
        # By key: the statements that have ended an earlier child, and those not to wait for.
        self.fatal: Collection[str] = ()
        self.slow: Collection[str] = ()
        self.skipped: list[list[str]] = []
        self.scopes: list[Scope] = []
        self._shared: list[Scope] = []
        self._simple: dict[Document, Scope] = {}
        self._running: list[list[str]] = []
        self._root = os.getcwd()  # noqa: PTH109 - pathlib costs a fresh child 20 pages

    def define(self, document: Document, needs: Needs) -> Scope:
        """Run inert statements. A document's simple answers share one namespace."""
        if not (scope := self._simple.get(document)):
            scope = self._simple[document] = self._new_scope(document)
        for statement in needs.statements:
            if statement not in scope.ran and isinstance(statement.code, CodeType):
                scope.ran.add(statement)
                with contextlib.suppress(Exception):  # A default may be `1 / 0`.
                    exec(statement.code, scope.values)
        return scope

    def run(self, document: Document, needs: Needs, given: dict[str, Any]) -> Scope:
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
            self._importer.libraries |= scope.libraries[statement]
        return scope

    def stop_sharing(self, document: Document) -> None:
        self._shared = [each for each in self._shared if each.document is not document]

    def _new_scope(self, document: Document) -> Scope:
        name = "__main__" if document.is_main else f"{PACKAGE}.file{document.number}"
        if name not in sys.modules:
            # Data classes and pickle look their module up.
            stem = document.source.path.rpartition("/")[2].rpartition(".")[0]
            sys.modules[name] = self._importer.own_module(document, stem, 1)
        values = {"__name__": name, "__builtins__": _BUILTINS, DOCUMENT: document}
        values["__file__"] = f"{self._root}{os.sep}{document.source.path}"
        if document.is_main:
            values["np"] = np  # The notebook's first cell may have been deleted.
        self.scopes.append(Scope(document, values))
        return self.scopes[-1]

    def _note_failure(
        self, scope: Scope, statement: Statement, needs: Needs, error: BaseException
    ) -> None:
        kind, text, *_ = cause = self.describe(error, scope)
        self.skipped.append([statement.place, kind, text, *_about(statement)])
        scope.failed |= dict.fromkeys(needs.starred.get(statement, statement.binds), cause)
        # As in Python, a name keeps the value that it had.
        for name in statement.replaces - scope.values.keys() - scope.document.exercises.keys():
            earlier = needs_of(scope.document, name, View(statement.index))
            if earlier.statements and earlier.statements[-1].index < statement.index:
                with contextlib.suppress(KeyError):
                    scope.values[name] = self.run(scope.document, earlier, {}).values[name]

    def _execute(self, scope: Scope, needs: Needs, statement: Statement) -> BaseException | None:
        if isinstance(statement.code, SyntaxError) or _key(scope.document, statement) in self.fatal:
            return None
        answers = [(n, e, scope.values.get(n)) for n, e in scope.document.answers_in(statement)]
        watch = contextlib.nullcontext() if statement.is_inert else self._watching(scope, statement)
        try:
            with watch:
                if star := statement.star:
                    self._importer.import_star(scope.values, star, needs.starred.get(statement, {}))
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
            self._on_answer(exercise, scope.values.get(name))
        return None

    @contextlib.contextmanager
    def _watching(self, scope: Scope, statement: Statement) -> Iterator[None]:
        """Tell the grader what is running, so that it knows what to leave out if this hangs."""
        key = _key(scope.document, statement)
        self._running.append([key, statement.place, *_about(statement)])
        self._tell(running=self._running[-1])
        earlier, self._importer.libraries = self._importer.libraries, set()
        try:
            yield
        except (MemoryError, OSError) as error:
            if isinstance(error, MemoryError) or error.errno == errno.EMFILE:
                os._exit(EXHAUSTED)  # The next child leaves this statement out.
            raise
        finally:
            # Which of its plain imports are used is known without running it.
            plain = {i.module.partition(".")[0] for i in statement.imports if i.attribute != "*"}
            scope.libraries[statement] = self._importer.libraries - plain
            self._importer.libraries = earlier
            self._running.pop()
            if self._running:
                self._tell(running=self._running[-1])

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
            scope = scope or next((each for each in self.scopes if each.values is values), None)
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
