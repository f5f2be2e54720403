"""Drawing a term's own numbers and statements.

Students have answered by these draws, so no change here may alter one. They rest on SHA-256 alone,
since Python does not promise that `random` stays the same.
"""

import hashlib
import json
import re
from collections.abc import Sequence
from typing import Any

from grader.course.entry import Entry

_PLACE = re.compile(r"\{\{(\w+)\}\}")


def _lot(*facts: str | int) -> bytes:
    return hashlib.sha256(json.dumps(facts).encode()).digest()


def with_numbers(entry: Entry, variant: str) -> Entry:
    """The entry with each {{name}} of its `vary` table filled in."""
    vary, values = entry.table("vary"), {}
    for name, options in vary.values.items():
        are_numbers = isinstance(options, list) and {*map(type, options)} <= {int, float}
        if not are_numbers or len(options) < 2:
            raise vary.error(name, "must list the usual number, and then those for variants.")
        usual, *others = map(str, options)
        values[name] = min((_lot(variant, name, n), n) for n in others)[1] if variant else usual
        if variant and name not in _PLACE.findall(entry.text("text")):
            raise entry.error("text", f"must show {{{{{name}}}}}, which the variant changes.")

    def filled(value: Any, is_expression: bool) -> Any:
        if isinstance(value, list):
            return [filled(each, is_expression) for each in value]
        if isinstance(value, dict):
            return {key: filled(each, False) for key, each in value.items()}
        if not isinstance(value, str):
            return value
        for name, number in values.items():
            # In an expression, -2 has to stay one number when it is raised to a power.
            is_bracketed = is_expression and number.startswith("-")
            value = value.replace(f"{{{{{name}}}}}", f"({number})" if is_bracketed else number)
        return value

    return entry.with_values({key: filled(v, key == "numbers") for key, v in entry.values.items()})


def drawn(rows: Sequence[tuple[bool, str]], count: int, secret: str, variant: str) -> list[int]:
    """The positions of `count` rows, each a truth and a topic: half true, and in a shuffled order.

    No text plays a part, so that any can be mended in mid-term. Without the secret, nothing about
    the draw can be worked out.
    """
    wanted = {True: count // 2, False: count // 2}
    wanted[_lot(secret, variant, "odd")[0] < 128] += count % 2
    topics = [topic or at for at, (_, topic) in enumerate(rows)]
    waiting = sorted(range(len(rows)), key=lambda at: _lot(secret, variant, "draw", at))
    taken: list[int] = []

    def repeats_after(at: int) -> int:
        """The fewest repeated topics that the draw can end with, if this row is taken."""
        used = {topics[each] for each in (*taken, at)}
        fresh = {
            truth: {topics[each] for each in waiting if rows[each][0] == truth} - used
            for truth in wanted
        }
        reachable = sum(min(len(fresh[t]), wanted[t] - (t == rows[at][0])) for t in wanted)
        return count - len(used) - min(reachable, len(fresh[True] | fresh[False]))

    for _ in range(count):
        taken.append(min((at for at in waiting if wanted[rows[at][0]]), key=repeats_after))
        waiting.remove(taken[-1])
        wanted[rows[taken[-1]][0]] -= 1
    return sorted(taken, key=lambda at: _lot(secret, variant, "order", at))
