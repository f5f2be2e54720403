"""Recognising a term of the course's vocabulary, however it is typed.

Whatever is passed over here is not counted for the student either, so no wording can make one
answer stand for two.
"""

import re
import unicodedata
from functools import lru_cache

from grader.course.questions import Vocabulary
from grader.text import nearest

UNKNOWN = ""
_REASON = r"since|because|as|given|although|though|while|whereas"
_LEADING_REASON = re.compile(rf"^\W*(?:{_REASON})\b[^,]*,")
_EXPLANATION = re.compile(
    rf"\b(?:{_REASON}|so|to|which|that|for|it|its|if|when|like)\b|\s-+\s|[–—]|[.:!]\s|\n"
)
# Up to the end of the clause.
_REJECTED = re.compile(
    r"(?:\b(?:not|never|negated|minus|except|unlike|than|instead of|avoid\w*|cannot"
    r"|(?:anything|all) but)|n['’]t)\b(?:(?!\b(?:but|so|hence|thus|therefore)\b|\.\s)[^,;:()])*"
    r"|\bnon[- ]?\w{3,}"
)
_ANOTHER_CHOICE = re.compile(r"^\s*(?:or|alternatively)\b|\balso (?:work|fit|fine|ok|possible)")
_BRACKETS = re.compile(r"\(([^()]*)\)")
_CLAUSE_END = re.compile(r"[,;/|&]|\b(?:and|but)\b")
_CAPITAL_INSIDE = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
# Short names differ by a letter or two, so only long ones may be misspelled.
_SHORTEST_MISSPELLING = 6
_LONGEST_NAME = 7


def affirmed(text: str) -> str:
    """In lower case, less what it rejects, as in "this, and not that"."""
    return _REJECTED.sub(" ", unicodedata.normalize("NFKC", text).lower())


@lru_cache(maxsize=1024)
def terms_in(text: str, role: str, vocabulary: Vocabulary) -> frozenset[str]:
    """The usual name of each choice in the text, as in "this or that"."""
    names = _names(role, vocabulary)
    text = _LEADING_REASON.sub("", affirmed(_CAPITAL_INSIDE.sub(" ", text)))
    # "Tree (binary)" puts the first word last.
    turned = re.sub(r"^([^()]*)\(([^()]*)\)\s*$", r"\2 \1", text)
    if whole := names.exactly(text) or names.exactly(turned):
        return frozenset([whole])
    # A remark in brackets may say the same again, offer another choice, or only explain.
    remarks, outside = _BRACKETS.findall(text), _BRACKETS.sub(" ", text)
    passages = [*_EXPLANATION.split(outside), *remarks]
    found = next(filter(None, map(names.in_passage, passages)), {UNKNOWN})
    for passage in filter(_ANOTHER_CHOICE.search, passages):
        found |= names.in_passage(_EXPLANATION.split(passage)[0])
    for remark in remarks:
        if name := names.known.get("".join(names.words(remark))):
            found |= {name} - names.general if found - names.general else {name}
    return frozenset(found)


def mentioned(text: str, role: str, vocabulary: Vocabulary) -> set[str]:
    """Every term that it speaks of without rejecting it, in its explanations too."""
    names, text = _names(role, vocabulary), affirmed(_CAPITAL_INSIDE.sub(" ", text))
    return {name for passage in _EXPLANATION.split(text) for name in names.in_passage(passage)}


class _Names:
    def __init__(self, role: str, vocabulary: Vocabulary) -> None:
        terms = vocabulary.terms[role]
        phrases = sorted((_words(each) for each in vocabulary.filler), key=len, reverse=True)
        self._filler = "|".join(" ?".join(words) for words in phrases if words) or "$^"
        self.known = {
            "".join(_words(spelled)): name
            for name, term in terms.items()
            for spelled in (name, *term.also)
        }
        self._everyday = {word: name for name, term in terms.items() for word in term.alone}
        self.general = {name for name, term in terms.items() if term.general}

    def words(self, text: str) -> list[str]:
        return re.sub(rf"\b(?:{self._filler})\b", " ", " ".join(_words(text))).split()

    def exactly(self, text: str) -> str | None:
        """A name may have a filler word in it, or joined to its end."""
        joined = "".join(self.words(text))
        spellings = ("".join(_words(text)), joined, re.sub(rf"(?:{self._filler})$", "", joined))
        return next((self.known[each] for each in spellings if each in self.known), None)

    def in_passage(self, passage: str) -> set[str]:
        """Words that name nothing are comment, unless they are offered as another choice."""
        found: set[str] = set()
        for clause in _CLAUSE_END.split(passage):
            options = re.split(r"\bor\b", clause)
            named = [self._in_phrase(option) for option in options]
            is_choice = any(named) or (bool(found) and not options[0].strip())
            for option, names in zip(options, named, strict=True):
                is_a_name = is_choice and 0 < len(self.words(option)) <= 2
                found |= names or ({UNKNOWN} if is_a_name else set())
        return found

    def _in_phrase(self, phrase: str) -> set[str]:
        """The name that it is or misspells; failing that, the longest names among its words."""
        words = self.words(phrase)
        if name := self.exactly(phrase):
            return {name}
        if name := self._everyday.get("".join(words)):
            return {name}
        if words and all(word in self._everyday for word in words):
            return {self._everyday[word] for word in words}
        words = re.sub(r"\b(?:no|without) \w+", "", " ".join(words)).split()
        if name := self._misspelled("".join(words)):
            return {name}
        found, at = set(), 0
        while at < len(words):
            ends = range(min(len(words), at + _LONGEST_NAME), at, -1)
            end = next((end for end in ends if "".join(words[at:end]) in self.known), at + 1)
            span = "".join(words[at:end])
            if name := self.exactly(span) or self._misspelled(span):
                found.add(name)
            at = end
        return found - self.general or found

    def _misspelled(self, word: str) -> str | None:
        if len(word) < _SHORTEST_MISSPELLING:
            return None
        jumbled = (name for name in self.known if sorted(name) == sorted(word))
        near = nearest(word, self.known, cutoff=0.86) or next(jumbled, None)
        return self.known[near] if near else None


_names = lru_cache(maxsize=16)(_Names)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())
