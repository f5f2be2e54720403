"""A student's functions as an experiment sees them. They run in the sandbox and are not trusted."""

from collections import defaultdict, deque
from collections.abc import Sequence
from time import perf_counter
from typing import Any

import numpy as np

from grader.checks.mismatch import show, show_error
from grader.course import Course
from grader.probes import Array, as_numbers, fits, unpacked
from grader.results import Report
from grader.sandbox.calls import Call, Calls
from grader.sandbox.connection import Stopped
from grader.sandbox.session import Session
from grader.text import printable

_LARGEST = 1e100
_RECENT_CALLS, _UNCHARGED_CALLS = 50, 3


class Unsolved(Exception):
    """The arguments are the exercises that an experiment is waiting for."""


class LeftOut(Exception):
    """The course does not set something that an experiment cannot do without."""


class Halted(Exception):
    """An experiment cannot go on. The text tells the student why."""


class StudentFunctions:
    def __init__(self, course: Course, session: Session, report: Report, seconds: float) -> None:
        """`seconds` is this experiment's share of the submission's time."""
        self.course, self._session, self._seconds = course, session, seconds
        self._results = {result.id: result for result in report.exercises}
        self._spent = 0.0
        self._durations: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=_RECENT_CALLS))

    def with_derivatives(self, *names: str) -> list[str]:
        formulas = [self.course.formulas[name] for name in names]
        return [name for each in formulas for name in (each.name, each.derivative_name)]

    def in_course(self, *names: str) -> list[str]:
        """Those of these formulas that the course sets, together with their derivatives."""
        known = (name for name in names if name in self.course.formulas)
        return [name for name in known if self._results.keys() >= set(self.with_derivatives(name))]

    def require(self, *names: str) -> None:
        """End the experiment unless these exercises are set and solved."""
        if not self._results.keys() >= set(names):
            raise LeftOut
        if unsolved := [each for name in names for each in self._unsolved(name)]:
            raise Unsolved(*dict.fromkeys(unsolved))

    def _unsolved(self, name: str) -> list[str]:
        exercise, result = self.course.catalogue[name], self._results[name]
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
        """What the function returns for each of these arguments, whatever that is."""
        self.require(name)
        self._session.renew_time(self.course.submission_seconds)
        start = perf_counter()
        try:
            replies = self._session.call(name, Calls([Call(args) for args in calls]))
        except Stopped as stopped:
            raise Halted(f"Your {name} {printable(str(stopped))}.") from None
        self._charge(name, perf_counter() - start)
        for reply in replies:
            if reply.error:
                raise Halted(f"Your {name} raised {show_error(reply.error.kind, reply.error.text)}")
        return [reply.value for reply in replies]

    def _charge(self, name: str, seconds: float) -> None:
        """A busy machine delays some calls, but a slow function is slow in all of them.

        So a call counts as the quickest of that function's recent ones.
        """
        recent = self._durations[name]
        recent.append(seconds)
        self._spent += min(recent) if len(recent) > _UNCHARGED_CALLS else 0
        if self._spent > self._seconds:
            slowest = max(self._durations, key=lambda each: min(self._durations[each]))
            raise Halted(
                f"Its {self._seconds:.3g} seconds ran out. Of the functions that it calls, the"
                f" slowest is your {slowest}, at {min(self._durations[slowest]):.2g} s a call."
            )

    def __call__(self, name: str, *args: Any, shape: tuple[int, ...] | None = None) -> Array:
        """The result as numbers of this shape, by default that of the first argument."""
        (value,) = self.replies(name, [args])
        return _numbers(name, value, np.shape(args[0]) if shape is None else shape)

    def each(self, name: str, calls: Sequence[tuple[Any, ...]], shape: tuple[int, ...]) -> Array:
        """The results of several calls, which travel together."""
        return np.array([_numbers(name, value, shape) for value in self.replies(name, calls)])

    def parts(self, name: str, *args: Any, shapes: Sequence[tuple[int, ...]]) -> list[Array]:
        """The arrays in the tuple that a function returns."""
        (value,) = self.replies(name, [args])
        items = unpacked(value)
        if len(items) != len(shapes):
            raise Halted(f"Your {name} gave {show(value)}; expected {len(shapes)} results.")
        return [_numbers(name, item, shape) for item, shape in zip(items, shapes, strict=True)]


def _numbers(name: str, value: Any, shape: tuple[int, ...]) -> Array:
    """Insist on ordinary numbers of this shape, where (-1,) is a vector of any length."""
    found = as_numbers(value)
    if found is None:
        raise Halted(f"Your {name} gave {show(value)}; expected numbers.")
    if not fits(found, shape):
        raise Halted(f"Your {name} gave shape {found.shape}; expected {shape}.")
    if not np.all(np.abs(found) < _LARGEST):
        raise Halted(f"Your {name} gave nan, inf or an enormous number.")
    return np.array(found, float).reshape(shape)
