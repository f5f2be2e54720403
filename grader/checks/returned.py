"""Judging results that are more than one array: pairs, and answers with many right forms."""

from typing import Any

import numpy as np

from grader.checks.answer import Answer
from grader.checks.causes import NO_RETURN, OVERFLOW, by_a_factor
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
        items = unpacked(value)
        if len(items) != len(parts):
            raise self.mismatch(
                f"gave {show(value)}; expected ({', '.join(parts)}).",
                *(NO_RETURN if value is None else ()),
            )
        self.parts: dict[str, Array] = {}
        for item, (name, shape) in zip(items, parts.items(), strict=True):
            numbers = as_numbers(item)
            if numbers is None or not fits(numbers, shape):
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


def unpacked(value: Any) -> list[Any]:
    """The items of a returned tuple, list or array; none for anything else."""
    if isinstance(value, np.ndarray) and value.ndim:
        return [value[index, ...] for index in range(len(value))]
    return value if isinstance(value, list) else []


def fits(numbers: Array, shape: tuple[int, ...]) -> bool:
    if shape == (-1,):
        return numbers.ndim <= 1
    return numbers.shape == shape or (not shape and numbers.size == 1)
