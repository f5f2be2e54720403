"""One file's definitions of an exercise, each with the moments at which it may be meant."""

from collections import defaultdict
from collections.abc import Collection

from grader.sandbox.document import Definition, Document
from grader.sandbox.needs import END, View
from grader.sandbox.program import MOST_CANDIDATES

# The order in which the kinds are tried.
ORDER = ("written", "leftover", "broken", "stub", "value")

Offer = tuple[Definition, View]


def offers_in(
    document: Document, exercise: str, definitions: list[Definition], exercises: Collection[str]
) -> list[Offer]:
    """The first is its main answer: the one that its last check cell saw, or else the last."""
    if document.source.kind == "history":
        definitions = ([each for each in definitions if each.kind != "value"] or definitions)[-1:]
    if len(definitions) == 1 and document.is_plain:
        return [(definitions[0], END)]
    by_cell = defaultdict(list)
    for each in definitions:
        by_cell[each.statement.chunk, each.name, each.kind == "value"].append(each)
    lasts = [last for cell in reversed(by_cell.values()) if (last := _last(cell, exercise))]
    lasts.sort(key=lambda each: (ORDER.index(each.kind), each.name != exercise))
    offers = _at_checks(document, exercise, definitions, exercises)
    if offers and lasts and offers[0][0].kind != "written" == lasts[0].kind:
        offers.insert(0, (lasts[0], END))
    for last in lasts[: MOST_CANDIDATES + 1]:
        if document.source.kind == "notebook":
            offers.append((last, View(document.position_of(last.statement.chunk + 1, 0))))
        offers.append((last, END))
    if document.has_library_star and offers:
        offers.append((offers[0][0], offers[0][1]._replace(is_literal=True)))
    return offers[: 3 * MOST_CANDIDATES]


def _at_checks(
    document: Document, exercise: str, definitions: list[Definition], exercises: Collection[str]
) -> list[Offer]:
    """Its own checks come before those of a section or of everything."""
    checks = [c for c in document.source.checks if c.name == exercise or c.name not in exercises]
    offers = []
    for check in sorted(checks, key=lambda c: (c.name == exercise, c), reverse=True)[
        :MOST_CANDIDATES
    ]:
        position = document.position_of(check.chunk, check.line)
        seen = _last([each for each in definitions if each.statement.index < position], exercise)
        if seen and seen.kind != "stub":
            offers.append((seen, View(position)))
    return offers


def _last(definitions: list[Definition], exercise: str) -> Definition | None:
    """The last, as in Python, except that neither a stub nor a variable displaces an answer."""
    if not definitions or definitions[-1].statement.text.startswith("del "):
        return None
    # A leftover raise is part of what the student last wrote.
    tiers = {kind: max(ORDER.index(kind), 1) for kind in ORDER}
    return min(reversed(definitions), key=lambda each: (tiers[each.kind], each.name != exercise))
