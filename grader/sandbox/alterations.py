"""Which objects a statement may alter without binding their names, as a training loop does."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from grader.sandbox.effects import Imported, Links, Study, closure
from grader.sandbox.statements import Statement


def alterations(
    statements: list[Statement],
    binders: Mapping[str, list[Statement]],
    is_opaque: Callable[[Statement], bool],
    imported: Imported,
) -> Iterator[tuple[Statement, str, bool]]:
    """Each statement with each name that it may alter, and whether it does so whatever that holds.

    `is_opaque` tells the imports of functions that are the student's, and so may alter anything.
    """
    effects = Study(binders, imported)
    active = [each for each in statements if each.reads]
    links = Links()
    shares = links.shares
    for statement in active:
        if not statement.is_definition:
            for name, others in effects(statement).links.shares.items():
                if name in statement.binds or name in statement.reads:
                    shares[name] |= others
                    links.aliases[name] |= effects(statement).links.aliases[name]
    holders: dict[str, set[str]] = defaultdict(set)
    for name, others in shares.items():
        for other in others:
            if not all(each.is_definition or each.imports for each in binders.get(other, ())):
                holders[other].add(name)

    def called_through(name: str) -> Iterable[str]:
        bodies = (
            each.reads_later.union(each.reads if each.is_definition else ())
            for each in binders.get(name, ())
        )
        return shares[name].union(*bodies)

    @cache
    def reached(name: str) -> list[Statement]:
        found = (each for n in closure([name], called_through) for each in binders.get(n, ()))
        return [
            each for each in found if each.is_definition or each.is_import or each.holds_functions
        ]

    @cache
    def alters_arguments(name: str) -> bool:
        found = reached(name)
        return any(is_opaque(s) if s.is_import else effects(s).alters_arguments for s in found)

    for statement in active:
        called = {each for name in statement.reads for each in reached(name) if not each.is_import}
        run = [*map(effects, called), *([] if statement.is_definition else [effects(statement)])]
        sure = {name for each in run for name in each.sure}
        possible = {name for each in run for name in each.possible}
        for callee, names in (item for each in run for item in each.passed.items()):
            # A function that is itself an argument may be any of those in reach.
            if any(map(alters_arguments, [callee] if callee else statement.reads)):
                possible |= names
        for name in closure(sure | links.altered(sure, possible), holders.__getitem__):
            yield statement, name, name in sure


def changes_its_module(name: str, binders: Mapping[str, list[Statement]]) -> bool:
    """Whether a call of this function may alter a global of the file that defines it."""

    def functions(name: str) -> list[Statement]:
        return [each for each in binders.get(name, ()) if each.is_definition]

    called = closure([name], lambda n: (m for each in functions(n) for m in each.reads_later))
    found = [*map(Study(binders), (each for n in called for each in functions(n)))]
    holds_data = (n for each in found for n in each.possible if not functions(n))
    return any(each.sure for each in found) or any(
        not binder.imports for n in holds_data for binder in binders.get(n, ())
    )
