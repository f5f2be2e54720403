"""The keys of a question that asks for numbers, and the wrong numbers that have a name."""

import re

from grader.course import Course
from grader.course.questions import NumberQuestion
from grader.errors import KitError
from grader.formulas import symbolic
from grader.probes.tables import NumberKey
from grader.text import printable


def released(course: Course) -> list[str]:
    """They follow from formulas that the student has."""
    return [each.id for each in course.exercises if isinstance(each, NumberQuestion)]


def compile(course: Course, name: str) -> list[NumberKey]:
    question = course.catalogue[name]
    assert isinstance(question, NumberQuestion)
    return [_key(course, text, question.origin) for text in question.numbers]


def _key(course: Course, text: str, origin: str) -> NumberKey:
    def value(text: str, given: dict[str, float]) -> float:
        parsed = symbolic.parse(text, given, origin, symbolic.calls_in(course, text))
        number = parsed.subs({symbolic.symbol(name): n for name, n in given.items()}).evalf(30)
        if not number.is_real:
            raise KitError(f"{origin} asks for {printable(text)}, which is no real number.")
        return float(number)

    right, mistakes = value(text, {}), []
    call = re.fullmatch(r"(\w+)\(([^()]*)\)", text.strip())
    if call and (formula := course.formulas.get(call[1])):
        args = [value(each, {}) for each in call[2].split(",")]
        given = {each.name: each.default for each in formula.parameters}
        given |= dict(zip(formula.arguments, args, strict=False))
        mistakes = [(value(wrong, given), name, why) for wrong, name, why in formula.by_hand]
    return NumberKey(right, text if call else "", mistakes)
