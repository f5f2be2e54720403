"""Recognising a term of the course's vocabulary, however it is typed."""

import re

from grader.course.questions import Vocabulary
from grader.text import nearest

_EXPLANATION = re.compile(
    r"\b(?:since|because|as|so|to|which|for)\b.*|\s[-–—]\s.*|[,;]\s*(?:always|never|it)\b.*",
    re.DOTALL,
)
_NEGATION = re.compile(r"\b(?:not|non|never|without|negated|minus|except)\b")
# Short names differ by a letter or two, so only long ones may be misspelled.
_SHORTEST_MISSPELLING = 6
# Names that are also everyday words count only when they stand alone.
_ONLY_ALONE = ("no", "none", "id", "ex", "log")


def terms_in(text: str, role: str, vocabulary: Vocabulary) -> set[str]:
    """The usual name of each choice in the text, as in "this or that"; "" for one not known."""
    known = {
        spelled: name
        for name, term in vocabulary.terms[role].items()
        for spelled in ("".join(_words(name.lower())), *term.also)
    }
    text = text.lower()
    for filler in vocabulary.filler:
        text = re.sub("[- ]?".join(map(re.escape, re.split("[- ]", filler))), " ", text)
    text = _EXPLANATION.sub("", text)
    # "Tree (binary)" puts the first word last.
    turned = re.sub(r"^([^()]*)\(([^()]*)\)\s*$", r"\2 \1", text)
    if whole := known.get("".join(_words(text))) or known.get("".join(_words(turned))):
        return {whole}
    # A remark in brackets may say the same again, or only explain.
    remarks = re.findall(r"\((?:or )?([^()]*)\)", text)
    kinds = {known[key] for key in ("".join(_words(remark)) for remark in remarks) if key in known}
    for choice in re.split(r"\bor\b|[/,;]", re.sub(r"\([^()]*\)", " ", text)):
        kinds |= _named_in(choice, known) if choice.strip() else set()
    return kinds or {""}


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text)


def _named_in(choice: str, known: dict[str, str]) -> set[str]:
    """The name that the text is or misspells; failing that, the longest names among its words."""
    words = _words(choice)[:12]
    whole = "".join(words)
    if _NEGATION.search(choice):
        return {""}
    if whole in known:
        return {known[whole]}
    if len(whole) >= _SHORTEST_MISSPELLING and (near := nearest(whole, known, cutoff=0.86)):
        return {known[near]}
    found = set()
    while words:
        spans = ("".join(words[:length]) for length in range(len(words), 0, -1))
        for dropped, span in enumerate(spans):
            if span in known and span not in _ONLY_ALONE:
                found.add(known[span])
                words = words[len(words) - dropped - 1 :]
                break
        words = words[1:]
    return found or {""}
