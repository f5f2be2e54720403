"""One file's definitions of an exercise, each with the moments at which it may be meant."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from grader.sandbox.definitions import Definition
from grader.sandbox.document import Document
from grader.sandbox.needs import END, View
from grader.sandbox.program import MOST_CANDIDATES

# The order in which the kinds are tried.
ORDER = ("written", "leftover", "broken", "stub", "value")


class Offer(NamedTuple):
    document: Document
    definition: Definition
    view: View


def offers_in(
    document: Document, exercise: str, definitions: list[Definition], exercises: Collection[str]
) -> list[Offer]:
    """The first is its main answer: the one that its last check cell saw, or else the last."""
    if document.source.kind == "history":
        definitions = ([each for each in definitions if each.kind != "value"] or definitions)[-1:]
    definitions = _since_syntax_errors(definitions)
    by_cell = defaultdict(list)
    for each in definitions:
        by_cell[each.statement.chunk, each.name, each.kind == "value"].append(each)
    lasts = [last for cell in reversed(by_cell.values()) if (last := _last(cell, exercise))]
    lasts.sort(key=lambda each: (ORDER.index(each.kind), each.name != exercise))
    found = list(_at_checks(document, exercise, definitions, exercises))
    if found and lasts and found[0][0].kind != "written" == lasts[0].kind:
        found.insert(0, (lasts[0], END))
    for last in lasts[: MOST_CANDIDATES + 1]:
        if document.source.kind == "notebook":
            found.append((last, View(document.position_of(last.statement.chunk + 1, 0))))
        found.append((last, END))
    if document.has_library_star and found:
        found.append((found[0][0], found[0][1]._replace(is_literal=True)))
    return [Offer(document, *each) for each in dict.fromkeys(found)][: 3 * MOST_CANDIDATES]


def _since_syntax_errors(definitions: list[Definition]) -> list[Definition]:
    """Within a file or a cell, a `def` replaces those above it even if it does not compile."""
    broken = {
        (statement.chunk, name): statement.index
        for statement, name, kind in definitions
        if kind == "broken" and statement.text.lstrip().startswith(("def ", "@"))
    }
    return [
        d for d in definitions if d.statement.index >= broken.get((d.statement.chunk, d.name), 0)
    ]


def _at_checks(
    document: Document, exercise: str, definitions: list[Definition], exercises: Collection[str]
) -> Iterator[tuple[Definition, View]]:
    """Its own checks come before those of a section or of everything."""
    checks = [c for c in document.source.checks if c.name == exercise or c.name not in exercises]
    checks.sort(key=lambda check: (check.name == exercise, check), reverse=True)
    for check in checks[:MOST_CANDIDATES]:
        position = document.position_of(check.chunk, check.line)
        seen = _last([each for each in definitions if each.statement.index < position], exercise)
        if seen and seen.kind != "stub":
            yield seen, View(position)


def _last(definitions: list[Definition], exercise: str) -> Definition | None:
    """The last, as in Python, except that neither a stub nor a variable displaces an answer."""
    if not definitions or definitions[-1].statement.text.startswith("del "):
        return None
    # A leftover raise is part of what the student last wrote, so it ranks with what is written.
    return min(
        reversed(definitions), key=lambda d: (max(ORDER.index(d.kind), 1), d.name != exercise)
    )
