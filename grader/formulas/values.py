"""Reference values, and the band that is accepted around them."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from grader.course import Course
from grader.course.exercises import Formula
from grader.course.tables import table
from grader.formulas.numeric import evaluate
from grader.probes import Array

_NUDGE = 1e-12
_LEAST_BITS, _MOST_BITS = 80, 3200


class Reference(NamedTuple):
    """A function or its derivative, printed so that it can be evaluated without SymPy."""

    formula: Formula
    source: str
    # These change sign where one case gives way to another.
    conditions: tuple[str, ...]
    # Whether the last axis is summed away.
    drops_axis: bool = False
    # Whether NumPy's widest floats have been seen to give the same values as mpmath.
    suits_floats: bool = False

    def named(self, args: tuple[Any, ...]) -> dict[str, Any]:
        """A parameter that is left out takes its default."""
        defaults = self.formula.defaults[len(args) - len(self.formula.inputs) :]
        return dict(zip(self.formula.arguments, (*args, *defaults), strict=True))

    def __call__(self, *args: Any) -> Array:
        return self.in_floats(*args) if self.suits_floats else self.exactly(*args)

    def in_floats(self, *args: Any) -> Array:
        given = {name: np.asarray(v, np.longdouble) for name, v in self.named(args).items()}
        return self.shaped(evaluate(self.source, given))

    def exactly(self, *args: Any) -> Array:
        import mpmath

        given = {name: np.asarray(value, float) for name, value in self.named(args).items()}
        # Enough for 1 + e^(-2z) to differ from 1.
        largest = max(np.nan_to_num(np.abs(value)).max(initial=0) for value in given.values())
        with mpmath.workprec(int(min(_LEAST_BITS + 3 * largest, _MOST_BITS))):
            exact = {n: np.asarray(_in_mpmath("mpf")(v), object) for n, v in given.items()}
            try:
                return self.shaped(evaluate(self.source, exact, _in_mpmath))
            except (ArithmeticError, TypeError, ValueError):
                # Where floats give nan or inf, mpmath raises, even in a case that is not chosen.
                return self.in_floats(*args)

    def shaped(self, values: Array) -> Array:
        return values[..., 0] if self.drops_axis and values.shape[-1:] == (1,) else values

    def beside(self, *args: Any) -> list[Array]:
        """The values just to either side, in the variable. They differ only at a kink."""
        at = self.formula.position
        moved = (np.asarray(args[at], float) + nudge for nudge in (-_NUDGE, _NUDGE))
        return [self.in_floats(*args[:at], each, *args[at + 1 :]) for each in moved]

    def breaks(self, *args: Any) -> Any:
        """Where it is discontinuous."""
        if not self.conditions:
            return np.False_
        before, after = self.beside(*args)
        return np.abs(before - after) > 1e-7 * (1 + np.abs(before))

    def kinks(self, low: float, high: float, *args: float) -> list[float]:
        """Where the case changes as the variable runs from low to high. `args` has one for it."""
        named, found = self.named(args), set()
        for condition in self.conditions if not self.formula.has_rows else ():

            def is_above(points: Array, condition: str = condition) -> Any:
                given = {name: np.full(points.shape, value) for name, value in named.items()}
                return evaluate(condition, given | {self.formula.variable: points}) > 0

            grid = np.linspace(low, high, 2002)
            changes = np.flatnonzero(np.diff(is_above(grid)))
            left, right = grid[changes], grid[changes + 1]
            side = is_above(left)
            for _ in range(45):
                is_left = is_above(middle := (left + right) / 2) == side
                left, right = np.where(is_left, middle, left), np.where(is_left, right, middle)
            found |= {round(kink, 10) + 0 for kink in left.tolist()}
        return sorted(found)


def reference(course: Course, name: str) -> Reference:
    found: Reference = table(course, "reference", name)
    return found


@cache
def _in_mpmath(name: str) -> Any:
    import mpmath

    return np.frompyfunc(getattr(mpmath, name.removesuffix("ing")), 1, 1)
