"""Making other people's text safe to show."""

import re
from collections.abc import Iterable

# CI runners obey "::command::" at the start of a line, and "##[command]" anywhere in one.
_WORKFLOW_COMMAND = re.compile(r"(?<!\S):(?=:)|##(?=(?:vso)?\[)")


def printable(text: str, limit: int = 300) -> str:
    """One line of at most `limit` characters that no terminal or CI runner will act on."""
    if len(text) > limit:
        text = text[: limit - 3] + "..."
    if not text.isprintable():
        text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    return _WORKFLOW_COMMAND.sub(r"\g<0> ", text)


def printable_lines(text: str, limit: int = 1_000) -> str:
    return "\n".join(printable(line.expandtabs(4)) for line in text[:limit].rstrip().split("\n"))


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    import difflib

    by_lower_case = {choice.lower(): choice for choice in choices}
    matches = difflib.get_close_matches(word.lower(), by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[matches[0]] if matches else None


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The sentence " Did you mean 'x'?", or nothing when no choice is close."""
    match = nearest(word, choices)
    return f" Did you mean '{match}'?" if match else ""


def points(score: float) -> str:
    return f"{score:.2f}".rstrip("0").rstrip(".")


def listing(words: Iterable[str], most: int | None = None) -> str:
    """Join as in "a, b and c" or, if there are over `most`, as in "a, b and 7 more"."""
    *rest, last = words
    if most and len(rest) >= most:
        rest, last = rest[: most - 1], f"{len(rest) - most + 2:,} more"
    return f"{', '.join(rest)} and {last}" if rest else last
