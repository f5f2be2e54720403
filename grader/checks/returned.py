"""Judging results that are more than one array: pairs, and answers with many right forms."""

from typing import Any

import numpy as np

from grader.checks.answer import Answer
from grader.checks.mismatch import Mismatch, as_numbers, contrast, show, show_call
from grader.reference.values import Array, tolerance
from grader.sandbox.program import Call


class Returned:
    """The tuple that one call returned, as arrays. `parts` gives each name and shape; -1 is any."""

    def __init__(
        self, answer: Answer, args: tuple[Any, ...], value: Any = None, /, **parts: tuple[int, ...]
    ) -> None:
        self._name, self._call = answer.exercise.id, Call(args)
        self._leeway = answer.leeway
        value = answer(*args) if value is None else value
        is_sequence = isinstance(value, list) or getattr(value, "ndim", 0) > 0
        if not is_sequence or len(value) != len(parts):
            raise self.mismatch(
                f"gave {show(value)}; expected ({', '.join(parts)}).",
                *(NO_RETURN if value is None else ()),
            )
        self.parts: dict[str, Array] = {}
        for index, (name, shape) in enumerate(parts.items()):
            item = value[index] if isinstance(value, list) else value[index, ...]
            numbers = as_numbers(item)
            if numbers is None or not _fits(numbers, shape):
                wanted = "a vector" if shape == (-1,) else f"shape {shape}" if shape else "a number"
                raise self.mismatch(f"gave {name} = {show(item)}; expected {wanted}.")
            self.parts[name] = np.asarray(numbers).reshape(shape)

    def mismatch(self, text: str, mistake: str = "", advice: str = "") -> Mismatch:
        return Mismatch(f"{show_call(self._name, self._call)} {text}", mistake, advice)

    def is_close(self, given: Array, expected: Any, slack: Any = 0.0) -> bool:
        allowed = tolerance(expected) + slack + self._leeway * (1 + np.abs(expected))
        return bool(np.all(np.abs(given - expected) <= allowed))

    def expect(
        self, name: str, expected: Any, start: Any = 0.0, examples: int = 0, slack: Any = 0.0
    ) -> None:
        """`start` is the value before the change that the student had to compute."""
        given, right = self.parts[name], np.asarray(expected, float)
        if not self.is_close(given, right, slack):
            cause = by_a_factor(given - start, right - start, examples) or ()
            if not np.isfinite(given).all():
                cause = OVERFLOW
            raise self.mismatch(f"gave {name} = {contrast(given, right)}.", *cause)


NO_RETURN = ("no-return", "Your function returns nothing. End it with `return` and the result.")
OVERFLOW = (
    "overflow",
    "An intermediate value is too large or too small for a float, and turns into inf or nan."
    " Rearrange the formula so that this cannot happen, or so that it does no harm.",
)


def _fits(numbers: Array, shape: tuple[int, ...]) -> bool:
    if shape == (-1,):
        return numbers.ndim <= 1
    return numbers.shape == shape or (not shape and numbers.size == 1)


def by_a_factor(given: Array, expected: Array, examples: int = 0) -> tuple[str, str] | None:
    """The mistake and the advice, if the values are the right ones times a constant."""
    given, expected = np.ravel(given), np.ravel(expected)
    if not expected.any():
        return None
    factor = given[np.abs(expected).argmax()] / expected[np.abs(expected).argmax()]
    fits = np.isfinite(factor) and np.allclose(given, factor * expected, rtol=3e-3, atol=1e-7)
    if not fits or abs(factor) < 1e-6 or abs(factor - 1) < 0.01:
        return None
    if abs(factor + 1) < 1e-3:
        return "sign", "The size is right and the sign is wrong. Find the stray minus."
    if examples > 1 and abs(factor - examples) < 1e-3:
        return "missing-mean", "You add up over the examples, where the loss takes their mean."
    if examples > 1 and abs(factor * examples - 1) < 1e-3:
        return "extra-mean", "You divide by the number of examples once too often."
    if len(set(expected[expected != 0].tolist())) < 2 and factor not in (2, 0.5):
        return None  # One number is a multiple of anything.
    return (
        "constant-factor",
        f"Your values are {factor:.4g} times the right ones. Look for a constant that is missing,"
        " or one too many.",
    )
