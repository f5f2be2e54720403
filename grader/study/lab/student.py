"""A student's functions as an experiment sees them. They run in the sandbox and are not trusted."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from grader.checks.mismatch import as_numbers, show, show_error
from grader.checks.returned import fits, unpacked
from grader.course.exercises import EXERCISES
from grader.reference.values import Array
from grader.results import Report
from grader.sandbox.program import Call
from grader.sandbox.session import Calls, Session, Stopped
from grader.text import printable

_LARGEST = 1e100


class Unsolved(Exception):
    """The arguments are the exercises that an experiment is waiting for."""


class LeftOut(Exception):
    """The course does not set something that an experiment cannot do without."""


class Halted(Exception):
    """An experiment cannot go on. The text tells the student why."""


def with_derivatives(*names: str) -> list[str]:
    formulas = (EXERCISES[name].formula for name in names)
    return [name for f in formulas if f for name in (f.name, f.derivative_name)]


class Student:
    def __init__(self, session: Session, report: Report, seconds: float) -> None:
        """`seconds` is this experiment's share of the submission's time."""
        self._session, self._seconds = session, seconds
        self._results = {result.id: result for result in report.exercises}
        self._deadline = time.monotonic() + seconds

    def in_course(self, *names: str) -> list[str]:
        """Those of these activations that the course sets, together with their derivatives."""
        return [name for name in names if self._results.keys() >= set(with_derivatives(name))]

    def require(self, *names: str) -> None:
        if not self._results.keys() >= set(names):
            raise LeftOut
        if unsolved := [each for name in names for each in self._unsolved(name)]:
            raise Unsolved(*dict.fromkeys(unsolved))

    def _unsolved(self, name: str) -> list[str]:
        exercise, result = EXERCISES[name], self._results[name]
        if exercise.is_keyed:
            # Any choice may be tried, so that the lab behaves alike with and without the key.
            return [name] if result.status in ("not_started", "error") else []
        if result.status != "passed":
            return [name]
        # A pass with a note leans on a faulty function, which the lab would really call.
        leaned_on = result.credited_for
        faulty = [
            n for n in leaned_on if n in self._results and self._results[n].status != "passed"
        ]
        return faulty or ([name] if leaned_on else [])

    def replies(self, name: str, calls: Sequence[tuple[Any, ...]]) -> list[Any]:
        if time.monotonic() > self._deadline:
            raise Halted(f"Your functions were too slow to finish in {self._seconds:g} seconds.")
        try:
            replies = self._session.call(name, Calls([Call(args) for args in calls]))
        except Stopped as stopped:
            raise Halted(f"Your {name} {printable(str(stopped))}.") from None
        for reply in replies:
            if reply.error:
                raise Halted(f"Your {name} raised {show_error(reply.error.kind, reply.error.text)}")
        return [reply.value for reply in replies]

    def __call__(self, name: str, *args: Any, shape: tuple[int, ...] | None = None) -> Array:
        """The result as numbers of this shape, by default that of the first argument."""
        (value,) = self.replies(name, [args])
        return numbers(name, value, np.shape(args[0]) if shape is None else shape)

    def parts(self, name: str, *args: Any, shapes: Sequence[tuple[int, ...]]) -> list[Array]:
        """The arrays in the tuple that a function returns."""
        (value,) = self.replies(name, [args])
        items = unpacked(value)
        if len(items) != len(shapes):
            raise Halted(f"Your {name} gave {show(value)}; expected {len(shapes)} results.")
        return [numbers(name, item, shape) for item, shape in zip(items, shapes, strict=True)]


def numbers(name: str, value: Any, shape: tuple[int, ...]) -> Array:
    """Insist on ordinary numbers of this shape, where (-1,) is a vector of any length."""
    found = as_numbers(value)
    if found is None:
        raise Halted(f"Your {name} gave {show(value)}; expected numbers.")
    if not fits(found, shape):
        raise Halted(f"Your {name} gave shape {found.shape}; expected {shape}.")
    if not np.all(np.abs(found) < _LARGEST):
        raise Halted(f"Your {name} gave nan, inf or an enormous number.")
    return np.array(found, float).reshape(shape)
