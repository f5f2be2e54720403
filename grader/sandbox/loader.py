"""In the child: the value that an exercise, or a name imported from a student's file, has."""

import contextlib
from collections.abc import Callable, Collection, Iterator
from typing import Any

from grader.sandbox.data_files import write_data
from grader.sandbox.document import Document
from grader.sandbox.imports import Importer
from grader.sandbox.needs import Needs, needs_of
from grader.sandbox.plan import Plan
from grader.sandbox.program import Choice
from grader.sandbox.runner import Runner, TooSlow
from grader.sandbox.scope import Scope

_FIRST = Choice()


class MissingFunction(Exception):
    pass


class Missing:
    """Holds the place of a function that is not there, so that importing it fails no other."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        raise MissingFunction(self.name)


class Loader:
    def __init__(self, plan: Plan, tell: Callable[..., None]) -> None:
        self._plan = plan
        self.importer = Importer(plan, tell, self._export, self._assign)
        self._runner = Runner(self.importer, tell, self._answer)
        self.describe = self._runner.describe
        self.chosen: dict[str, Choice] = {}
        # What has been worked out, with the libraries that that took.
        self._results: dict[tuple[object, object], tuple[Any, set[str]]] = {}
        self._unfinished: list[object] = []
        # Each function that stands for an exercise somewhere, by identity.
        self._answers: dict[int, tuple[str, Any]] = {}
        self._stand_ins: dict[str, Any] = {}
        self._current = ""
        write_data(plan.program)

    def prepare(
        self, exercise: str, fatal: Collection[str], slow: Collection[str]
    ) -> tuple[bool, list[list[str]]]:
        """Run what its answer needs, except `fatal` statements. Gives up at a `slow` one.

        Gives whether it is ready, and the statements that failed.
        """
        runner = self._runner
        runner.fatal, runner.slow, runner.skipped = fatal, slow, []
        try:
            self.function(exercise)
        except TooSlow:
            return False, runner.skipped
        finally:
            runner.slow = ()
        return True, runner.skipped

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
            return self._answer(exercise, self._runner.define(document, needs).values.get(name))
        given = {other: self._chosen_answer(other) for other in choice.relinked}
        if given or not choice.replays:
            view = view._replace(replays=choice.replays)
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
        raise AttributeError(f"{document.source.path.rpartition('/')[2]} has no {name!r}")

    def _assign(self, document: Document, name: str, value: Any) -> None:
        for scope in self._runner.scopes:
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
        links = list(self._plan.modules.links(document, needs))
        for holder in {holder for holder, _ in links} if needs.draws else ():
            if not needs.draws.isdisjoint(holder.statements):
                # Its generator has to start from the seed again.
                self._runner.stop_sharing(holder)
                self._results = {k: v for k, v in self._results.items() if k[0] is not holder}
        # First, so that nothing slow is left for the time of a call.
        for holder, name in links:
            with contextlib.suppress(AttributeError, ImportError):
                self._export(holder, name)
        scope = self._runner.run(document, needs, given)
        for name in needs.names & self._plan.program.homes.keys() - scope.values.keys():
            if document.has_cells or name in document.definitions:
                scope.values[name] = self._answer(name, None)
        return scope

    @contextlib.contextmanager
    def replacing(self, stand_ins: dict[str, Any]) -> Iterator[None]:
        """Point the student's names for these exercises' functions elsewhere."""
        replaced = [
            (scope.values, name, value)
            for scope in self._runner.scopes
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
