"""The rows of the practice quiz's table."""

import math
from typing import Any, NamedTuple

from grader.course.exercises import Section
from grader.course.questions import Pair
from grader.probes.tables import NumberKey
from grader.text import listing

TABLE = "practice"


class Choices(NamedTuple):
    roles: tuple[str, ...]
    fitting: tuple[tuple[str, ...], ...]
    pairs: tuple[Pair, ...]


class Item(NamedTuple):
    # The exercise or section that it is practice for, and other exercises that have to be set.
    subject: str
    needs: tuple[str, ...]
    text: str
    key: NumberKey | bool | Choices
    explanation: str

    @property
    def is_number(self) -> bool:
        return isinstance(self.key, NumberKey)

    @property
    def wanted(self) -> str:
        if isinstance(self.key, Choices):
            return f"the {listing(self.key.roles)}"
        return "a number" if self.is_number else "true or false"

    @property
    def answer(self) -> str:
        if isinstance(self.key, Choices):
            return listing(terms[0].replace("_", " ") for terms in self.key.fitting)
        if isinstance(self.key, NumberKey):
            return written(self.key.value, self.key)
        return str(self.key).lower()

    @property
    def solution(self) -> str:
        start = "It is" if isinstance(self.key, bool) else "The answer is"
        if isinstance(self.key, Choices) and (
            self.key.pairs or any(f[1:] for f in self.key.fitting)
        ):
            start = "One answer is"
        return f"{start} {self.answer}. {self.explanation}".strip()


def written(number: float, key: NumberKey) -> str:
    """With one decimal more than the key asks for."""
    return f"{number:.{1 - math.floor(math.log10(key.within))}f}"


def question_fields(text: str, origin: str = "") -> dict[str, Any]:
    """Of a question that stands for an item before the graded questions' readers."""
    section = Section("practice", "Practice", "practice")
    names = {"id": section.id, "title": section.title, "origin": origin}
    return names | {"section": section, "layer": 0, "text": text}
