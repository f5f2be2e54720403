"""The keys of a question that asks for numbers, and the wrong numbers that have a name."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from grader.course import Course
from grader.course.exercises import FormulaExercise, HandMistake
from grader.course.questions import NumberQuestion
from grader.course.tables import table
from grader.errors import KitError
from grader.formulas import symbolic
from grader.formulas.by_hand import for_one_example, one_call
from grader.probes.tables import NumberKey
from grader.text import printable

_WITHIN = 0.001
# For a number so small that 0 would pass for it. Two significant figures are always enough.
_FRACTION = 0.05
_UNBOUNDED = (-math.inf, math.inf, "")


def compile(course: Course, name: str) -> list[NumberKey]:
    question = course.catalogue[name]
    assert isinstance(question, NumberQuestion)
    return [key_of(course, question, text) for text in question.numbers]


def key_of(course: Course, question: NumberQuestion, text: str) -> NumberKey:
    def value(text: str) -> float:
        if math.isnan(number := _value(course, text, {}, question.origin)):
            what = f"{printable(text)}, which is no real number"
            raise KitError(f"{question.origin} asks for {what}.")
        return number

    right = value(text)
    within = _FRACTION * abs(right) if 1e-30 < abs(right) <= _WITHIN else _WITHIN
    exercise, args = one_call(course, text)
    given: dict[str, float] = {}
    wrong = []
    if exercise:
        formula = exercise.formula
        given = {each.name: each.default for each in formula.parameters}
        given |= dict(zip(formula.arguments, map(value, args), strict=False))
        listed = () if exercise.is_derivative else formula.by_hand
        origin = f"{formula.origin}, under 'by_hand',"
        wrong = [
            (_value(course, each, given, origin), name, advice) for each, name, advice in listed
        ]
    for working, name, advice in () if wrong else _obvious(text, exercise, args):
        # The formula may have no derivative. And anyone might guess 0 or 1.
        with suppress(KitError):
            number = _value(course, working, given, question.origin)
            if min(abs(number), abs(number - 1)) > within:
                wrong.append((number, name, advice))
    # Nothing can be told from a number that two ways of working give, or from a nan.
    mistakes = [
        (number, name, advice)
        for number, name, advice in wrong
        if abs(number - right) > within
        and not any(abs(number - n) <= 2 * within and name != other for n, other, _ in wrong)
    ]
    # An expression that the question does not show is part of the working.
    label = f"{exercise.id}({', '.join(args)})" if exercise else text
    is_shown = "".join(label.split()) in "".join(question.text.split())
    bounds = _bounds(course, exercise, right) if exercise else _UNBOUNDED
    return NumberKey(right, label if is_shown else "", mistakes, within, bounds)


def _value(course: Course, text: str, given: dict[str, float], origin: str) -> float:
    """It is nan where there is no real one."""
    parsed = for_one_example(course, text, tuple(given), origin)
    try:
        number = parsed.subs({symbolic.symbol(name): n for name, n in given.items()}).evalf(30)
    except (TypeError, ValueError):  # A case's test compares a value that does not exist.
        return math.nan
    return float(number) if number.is_real and math.isfinite(number) else math.nan


def _obvious(text: str, exercise: FormulaExercise | None, args: list[str]) -> Iterator[HandMistake]:
    """For a number whose formula lists no mistakes."""
    yield HandMistake(f"-({text})", "sign", "The size is right and the sign is wrong.")
    written = exercise.formula.expression if exercise and not exercise.is_derivative else text
    for base in (10, 2):
        advice = f"That uses logarithms to base {base}. Use the natural one."
        yield HandMistake(re.sub(r"\b(?:log|ln)\(", f"log{base}(", written), "log-base", advice)
    if not exercise:
        return
    formula, inputs = exercise.formula, exercise.formula.input_names

    def call(*args: str, name: str = exercise.id) -> str:
        return f"{name}({', '.join(args)})"

    other, advice = formula.derivative_name, "That is the function's slope, and not its value."
    if exercise.is_derivative:
        other, advice = formula.name, "That is the function's value, and not its slope."
    yield HandMistake(call(*args, name=other), "other-function", advice)
    if len(inputs) == 1:
        advice = "That is the value at the opposite input. Check the signs."
        yield HandMistake(call(f"-({args[0]})", *args[1:]), "sign", advice)
    if len(inputs) == 2:
        advice = f"That has {' and '.join(inputs)} the other way round."
        yield HandMistake(call(args[1], args[0], *args[2:]), "swapped-arguments", advice)
    advice = "That is the value with the default parameters, not those of the question."
    yield HandMistake(call(*args[: len(inputs)]), "ignored-parameter", advice)


def _bounds(course: Course, exercise: FormulaExercise, right: float) -> tuple[float, float, str]:
    """Which of -1, 0 and 1 the function stays within, at all its probes, the extreme ones too."""
    batches = table(course, "practice", exercise.id).batches.values()
    values = np.concatenate([right, *(p.expected for b in batches for p in b.probes)], axis=None)
    values = values[~np.isnan(values)]
    low = max((n for n in (-1, 0) if n <= values.min() + 1e-6), default=-math.inf)
    high = min((n for n in (0, 1) if n >= values.max() - 1e-6), default=math.inf)
    limits = [f"below {low}"] * math.isfinite(low) + [f"above {high}"] * math.isfinite(high)
    return low, high, f"{exercise.id} is never {' or '.join(limits)}"
