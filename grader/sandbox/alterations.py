"""Which objects a statement may alter without binding their names, as a training loop does."""

from collections import defaultdict
from collections.abc import Container, Iterator
from functools import cache

from grader.sandbox.effects import Imported, Links, Study, closure
from grader.sandbox.statements import Binders, Statement


class Flow:
    """How one document's names lead to each other's objects and functions."""

    def __init__(
        self,
        statements: list[Statement],
        binders: Binders,
        opaque: Container[Statement],
        imported: Imported,
    ) -> None:
        """`opaque` are the imports of the student's own functions, which may alter anything."""
        self._binders, self._opaque = binders, opaque
        self._effects, self._links = Study(binders, imported), Links()
        self._functions = cache(self._functions_through)
        self._alters_arguments = cache(self._may_alter_arguments)
        for statement in (each for each in statements if each.reads and not each.is_definition):
            links = self._effects(statement).links
            for name, others in links.shares.items():
                if name in statement.binds or name in statement.reads:
                    self._links.shares[name] |= others
                    self._links.aliases[name] |= links.aliases[name]
        self._holders: dict[str, set[str]] = defaultdict(set)
        for name, others in self._links.shares.items():
            for other in others:
                if not all(each.is_definition or each.imports for each in binders.get(other, ())):
                    self._holders[other].add(name)

    def leads_to(self, name: str) -> set[str]:
        """The names of what its object holds, and those that its functions read."""
        bodies = (
            each.reads_later.union(each.reads if each.is_definition else ())
            for each in self._binders.get(name, ())
        )
        return self._links.shares[name].union(*bodies)

    def _functions_through(self, name: str) -> list[Statement]:
        found = (s for n in closure([name], self.leads_to) for s in self._binders.get(n, ()))
        return [s for s in found if s.is_definition or s.is_import or s.holds_functions]

    def _may_alter_arguments(self, name: str) -> bool:
        return any(
            each in self._opaque if each.is_import else self._effects(each).alters_arguments
            for each in self._functions(name)
        )

    def altered_by(self, statement: Statement) -> Iterator[tuple[str, bool]]:
        """Each name that it may alter, and whether it does so whatever that holds."""
        called = {s for name in statement.reads for s in self._functions(name) if not s.is_import}
        run = [*map(self._effects, called if statement.is_definition else called | {statement})]
        sure = {name for each in run for name in each.sure}
        possible = {name for each in run for name in each.possible}
        for callee, names in (item for each in run for item in each.passed.items()):
            # A function that is itself an argument may be any of those in reach.
            if any(map(self._alters_arguments, [callee] if callee else statement.reads)):
                possible |= names
        for name in closure(sure | self._links.altered(sure, possible), self._holders.__getitem__):
            yield name, name in sure
