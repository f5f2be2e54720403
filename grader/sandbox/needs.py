"""Which of a document's statements must run to give one name its value."""

import builtins
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from grader.sandbox.document import Document
from grader.sandbox.draws import draws_before
from grader.sandbox.statements import POSITION, Statement, count_before
from grader.sandbox.writers import SHADOWED, writers_of

LOOKS_UP_NAMES = frozenset(["globals", "eval", "vars"])


class View(NamedTuple):
    """The moment whose meanings the names have: just before the statement at `position`."""

    position: int
    # Whether a library's star import also changes the names of functions above it.
    is_literal: bool = False
    # Whether other statements' draws from a seeded generator are made too.
    replays: bool = True


class Needs(NamedTuple):
    statements: list[Statement]
    names: set[str]
    # The names to take from each star import, and whether each replaces a value that is there.
    starred: dict[Statement, dict[str, bool]]
    # Those that use a seeded generator, and those that are run only for the sake of them.
    draws: frozenset[Statement] = frozenset()
    replayed: frozenset[Statement] = frozenset()


END = View(2**31)


def needs_of(
    document: Document,
    name: str,
    view: View = END,
    answer: Statement | None = None,
    given: Collection[str] = (),
) -> Needs:
    """`answer` is the binding of the name that is meant. The names in `given` need nothing."""
    return _Search(document, view, given, name, answer).run()


class _Search:
    def __init__(
        self,
        document: Document,
        view: View,
        given: Collection[str],
        name: str,
        answer: Statement | None,
    ) -> None:
        self._document, self._view, self._given = document, view, given
        self._name, self._answer = name, answer
        self._found: set[Statement] = set()
        self._followed: set[tuple[str, Statement]] = set()
        self._names: set[str] = set()
        self._starred: dict[Statement, dict[str, bool]] = {}
        self._pending: list[tuple[str, int, Statement | None]] = [(name, view.position, None)]
        # A function reads its names whenever it is called: at the view, or by a needed statement.
        self._functions: list[Statement] = []
        self._callers: list[Statement] = []

    def run(self) -> Needs:
        self._settle()
        own, draws = set(self._found), self._replay() if self._view.replays else set()
        statements = sorted(self._found, key=POSITION)
        replayed = frozenset(self._found - own)
        return Needs(statements, self._names, self._starred, frozenset(draws), replayed)

    def _settle(self) -> None:
        while self._pending:
            name, at, user = self._pending.pop()
            self._names.add(name)
            if name not in self._given:
                self._follow(name, at, user)

    def _replay(self) -> set[Statement]:
        """Take the draws above those of the statements found, and what they need in turn."""
        document, name = self._document, self._name
        binders = (each for each in self._found if name in each.binds)
        answer = max(binders, key=POSITION, default=None)
        while True:
            draws = draws_before(document, self._found, answer, name)
            new = (draws - self._found).intersection(document.statements if draws else ())
            if not new:
                return draws
            # Their functions are called there and then, and so need nothing from further down.
            self._view = self._view._replace(position=max(each.index for each in new))
            for statement in sorted(new, key=POSITION):
                self._take(statement)
            self._settle()

    def _follow(self, name: str, at: int, user: Statement | None) -> None:
        """Take the writers before `at`, back to one that replaces the value."""
        document, is_bound = self._document, False
        writers = writers_of(document, name)
        count = count_before(writers, at)
        for writer in self._meant(name, writers, count, user):
            if star := writer.star:
                is_late = user is not None and writer.index > user.index
                is_library = not document.is_own(star)
                replaces = self._view.is_literal or not (is_late and is_library)
                if not replaces and (name in SHADOWED or document.provides(name)):
                    continue
                self._starred.setdefault(writer, {})[name] = replaces
            if (name, writer) in self._followed:
                return
            self._followed.add((name, writer))
            self._take(writer)
            if name in writer.replaces or (writer is self._answer and writer.star):
                return
            is_bound |= name in writer.binds
        # Cells get reordered, and a helper may be defined only further down.
        is_too_early = at < self._view.position and user is not None and name not in user.reads
        if not (is_bound or is_too_early or name[0] == "<" or hasattr(builtins, name)):
            later = (each for each in writers[count:] if each is not user)
            for writer in later:
                if name in writer.binds and not (count and writer.gives_data):
                    self._pending.append((name, writer.index + 1, None))
                    return
                if writer.star and document.star_gives(writer, name):
                    self._starred.setdefault(writer, {}).setdefault(name, False)
                    self._take(writer)
                    return

    def _meant(
        self, name: str, writers: list[Statement], count: int, user: Statement | None
    ) -> Iterator[Statement]:
        answer = self._answer if name == self._name else None
        for writer in map(writers.__getitem__, range(count - 1, -1, -1)):
            if answer and writer.index > answer.index and (name in writer.binds or writer.star):
                continue
            if writer is answer or not self._document.is_passed_over(name, writer, user):
                yield writer

    def _take(self, statement: Statement) -> None:
        if statement in self._found:
            return
        self._found.add(statement)
        self._pending += [(name, statement.index, statement) for name in statement.reads]
        if statement.reads_later:
            self._functions.append(statement)
            self._call(statement, self._view.position)
            for caller in self._callers:
                self._call(statement, caller.index)
        if statement.reads:
            self._callers.append(statement)
            for function in self._functions:
                self._call(function, statement.index)
        if not LOOKS_UP_NAMES.isdisjoint(statement.reads | statement.reads_later):
            # It may ask for any function, or any name that it spells out.
            words = set(re.findall(r"\w+", statement.text))
            at = self._view.position if statement.is_definition else statement.index
            for name, binders in self._document.binders.items():
                if name in words or binders[-1].is_definition or name in self._document.definitions:
                    self._pending.append((name, at, statement))

    def _call(self, function: Statement, at: int) -> None:
        if at > function.index or at == self._view.position:
            self._pending += [(name, at, function) for name in function.reads_later]
