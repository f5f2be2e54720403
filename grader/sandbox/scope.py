"""In the child: a namespace, and running a document's statements in it."""

from collections.abc import Callable, Iterator
from typing import Any

from grader.sandbox.document import Document
from grader.sandbox.needs import Needs
from grader.sandbox.statements import SETTINGS, Statement
from grader.sandbox.writers import writers_of


class Scope:
    """Answers share one where that changes nothing, so that what both need is trained once."""

    def __init__(self, document: Document, values: dict[str, Any]) -> None:
        self.document, self.values = document, values
        self.ran: set[Statement] = set()
        # Why a name that should have a value has none.
        self.failed: dict[str, list[str]] = {}
        # The libraries that each statement was seen to import.
        self.libraries: dict[Statement, set[str]] = {}
        self._names: set[str] = set()
        self._draws: frozenset[Statement] = frozenset()

    def admits(self, needs: Needs) -> bool:
        """Whether running the rest here gives these names, and the earlier ones, their values."""
        new = {each for each in needs.statements if each not in self.ran}
        others = self.ran.difference(needs.statements)
        if any(each.binds_anything or each.star for each in new | others):
            return False
        if any(not names.keys() <= self._names for names in needs.starred.values()):
            return False
        # The random numbers would not be those that follow the seed.
        if any(SETTINGS in each.binds for each in self.ran) and any(each.reads for each in new):
            return False
        if needs.draws and needs.draws != self._draws:
            return False
        read_by_functions = {name for each in needs.statements for name in each.reads_later}
        for name in needs.names | self._names:
            writers = writers_of(self.document, name)
            if name in self._names and not new.isdisjoint(writers):
                return False
            if name in needs.names and not others.isdisjoint(writers):
                return False
            last = max((each.index for each in writers if each in self.ran), default=-1)
            for each in new:
                may_read = name in each.reads or (each.reads and name in read_by_functions)
                if each.index < last and (may_read or each in writers):
                    return False
        return True

    def run(
        self, needs: Needs, execute: Callable[[Statement], BaseException | None]
    ) -> dict[Statement, BaseException]:
        """Run those that have not run here, and give the errors."""
        pending = [each for each in needs.statements if each not in self.ran]
        errors = {each: error for each in pending if (error := execute(each))}
        # Cells get reordered, so a name may be there by now. A second try replaces no later work.
        tried: set[tuple[Statement, str]] = set()
        while ready := [each for each in self._wanting(errors) if each not in tried]:
            tried.add(ready[0])
            statement, _ = ready[0]
            later = (
                each for each in pending if each.index > statement.index and each not in errors
            )
            replaced = {name for each in later for name in each.replaces & statement.binds}
            kept = {name: self.values[name] for name in replaced & self.values.keys()}
            if error := execute(statement):
                errors[statement] = error
            else:
                del errors[statement]
            self.values.update(kept)
        self.ran.update(pending)
        self._names |= needs.names
        self._draws |= needs.draws
        return errors

    def _wanting(self, errors: dict[Statement, BaseException]) -> Iterator[tuple[Statement, str]]:
        """The statements that failed for want of a name that is there now."""
        for statement, error in errors.items():
            if isinstance(error, NameError) and error.name in self.values:
                yield statement, str(error.name)
