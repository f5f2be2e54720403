"""The range, limits, corners and largest slope of a slice.

They are found from values to many digits, since SymPy's `limit` and `solve` may never return.
What the values do not settle is left unsaid.
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

import mpmath
import numpy as np
import sympy

from grader.formulas.slices import Slice
from grader.formulas.symbolic import Expression

_DIGITS, _DIGITS_TO_CONFIRM = 60, 150
# Turning points are searched for on this many points of a piece, which lie closest near zero.
_POINTS, _REACH = 300, 60
_MOST_CUTS = 8

Curve = Callable[..., float]
Place = Fraction | float


class Landmark(NamedTuple):
    """A value that may be the highest or the lowest of its piece."""

    value: float
    # Twice the same place, or the ends of a piece all along which the value holds.
    start: float
    end: float
    is_reached: bool


class Break(NamedTuple):
    """A cut with no derivative. The two sides are values for a jump, and slopes for a corner."""

    at: float
    is_jump: bool
    before: float
    after: float


class Span(NamedTuple):
    low: float
    high: float
    has_low: bool = False
    has_high: bool = False


class Trace:
    """One function along the pieces between the cuts."""

    def __init__(self, curve: Curve, slope: Curve, pieces: list[tuple[Place, Place]]) -> None:
        self.curve, self._slope, self.pieces = curve, slope, pieces
        self._approaches = [(_approach(curve, a, b), _approach(curve, b, a)) for a, b in pieces]
        # At both ends of each piece. It is nan where there is none, or none was found.
        self.limits = [(_limit(start), _limit(end)) for start, end in self._approaches]

    def swings(self, side: int) -> bool:
        """Whether it goes up and down for ever, at its first end (0) or its last (-1)."""
        steps = np.diff(self._approaches[side][side][-16:])
        return bool((steps > 1e-3).any() and (steps < -1e-3).any())

    def landmarks(self) -> list[list[Landmark]] | None:
        """For each piece. None if they do not account for all that was seen."""
        found = []
        for (start, end), limits, approaches in zip(
            self.pieces, self.limits, self._approaches, strict=True
        ):
            grid = _grid(start, end)
            slopes = [(x, slope) for x in grid if (slope := self._slope(x))]
            seen = [*map(self.curve, grid[::5]), *approaches[0], *approaches[1]]
            if not slopes:
                marks = [Landmark(_tidy(seen[len(grid) // 10]), float(start), float(end), True)]
            else:
                ends = zip(limits, map(float, (start, end)), strict=True)
                marks = [Landmark(y, x, x, False) for y, x in ends if not math.isnan(y)]
                marks += [Landmark(_tidy(self.curve(x)), x, x, True) for x in self._turns(slopes)]
            values = [mark.value for mark in marks]
            if slopes and len(set(values)) < 2:
                return None  # It moves, but too little or too far away for that to be seen.
            if not all(_within(y, min(values), max(values)) for y in seen):
                return None
            found.append(marks)
        return found

    def _turns(self, slopes: list[tuple[float, float]]) -> Iterator[float]:
        for (left, before), (right, after) in pairwise(slopes):
            if before > 0 > after or before < 0 < after:
                for _ in range(45):
                    middle = (left + right) / 2
                    is_left = (self._slope(middle) > 0) == (before > 0)
                    left, right = (middle, right) if is_left else (left, middle)
                yield _tidy(left)


class Shape:
    def __init__(self, orders: list[Expression], x: Expression, edges: tuple[float, ...]) -> None:
        """`orders` are a function of x and its first two derivatives. `edges` bound its pieces."""
        places = list(map(as_fraction, edges))
        self._cuts, pieces = places[1:-1], list(pairwise(places))
        value, first, second = (_curve(each, x) for each in orders)
        self.values, self._slopes = Trace(value, first, pieces), Trace(first, second, pieces)

    def breaks(self) -> Iterator[Break]:
        for index, cut in enumerate(self._cuts):
            for trace in (self.values, self._slopes):
                before, after = trace.limits[index][1], trace.limits[index + 1][0]
                if math.isnan(before) or math.isnan(after):
                    break
                if math.isinf(before) or not math.isclose(
                    before, after, rel_tol=1e-6, abs_tol=1e-7
                ):
                    yield Break(float(cut), trace is self.values, before, after)
                    break

    def range(self) -> list[Span]:
        """Empty if it is not known."""
        if (pieces := self.values.landmarks()) is None:
            return []
        at_cuts = (_tidy(self.values.curve(cut)) for cut in self._cuts)
        spans = [Span(y, y, True, True) for y in at_cuts if math.isfinite(y)]
        for marks in pieces:
            low = min(marks, key=lambda mark: (mark.value, not mark.is_reached))
            high = max(marks, key=lambda mark: (mark.value, mark.is_reached))
            spans.append(Span(low.value, high.value, low.is_reached, high.is_reached))
        joined: list[Span] = []
        for span in sorted(spans, key=lambda span: (span.low, not span.has_low)):
            last = joined[-1] if joined else None
            if not last or (span.low, not span.has_low) > (last.high, last.has_high):
                joined.append(span)
            elif (span.high, span.has_high) > (last.high, last.has_high):
                joined[-1] = last._replace(high=span.high, has_high=span.has_high)
        return joined

    def steepest(self) -> list[Landmark]:
        """Every place where the slope is largest in size; those that reach it, if any do."""
        smooth = set(map(float, self._cuts)) - {each.at for each in self.breaks()}
        marks = [
            mark._replace(is_reached=mark.is_reached or mark.start in smooth)
            for piece in self._slopes.landmarks() or []
            for mark in piece
        ]
        best = max(((abs(mark.value), mark.is_reached) for mark in marks), default=None)
        found = [mark for mark in marks if (abs(mark.value), mark.is_reached) == best]
        found = [mark for mark in found if mark.start != mark.end] or found
        return sorted(dict.fromkeys(found), key=lambda mark: abs(mark.start))


def shape_of(along: Slice) -> Shape | None:
    if len(along.cuts) > _MOST_CUTS:
        return None
    return _shape(along.function, along.variable, (along.ends[0], *along.cuts, along.ends[1]))


@cache
def _shape(function: Expression, x: Expression, edges: tuple[float, ...]) -> Shape | None:
    """A formula's chart and its explanation both ask for it."""
    orders = [function]
    for _ in range(2):
        # A delta is 0 everywhere but at a cut.
        orders.append(orders[-1].diff(x).replace(sympy.DiracDelta, lambda *_: 0))
    return None if orders[-1].has(sympy.Derivative, sympy.Subs) else Shape(orders, x, edges)


def _curve(expression: Expression, variable: Expression) -> Curve:
    """It gives nan where the expression has no real value."""
    power = sympy.Function("power")
    expression = expression.replace(
        lambda node: node.is_Pow and node.exp.has(variable), lambda node: power(*node.args)
    )
    called = {type(call).__name__ for call in expression.atoms(sympy.Function)} - {"log", "sign"}
    names = {name: _bounded(getattr(mpmath, name)) for name in called if hasattr(mpmath, name)}
    function = sympy.lambdify(variable, expression, [names, "mpmath"], docstring_limit=0)

    @cache
    def curve(x: Place, digits: int = _DIGITS) -> float:
        with mpmath.workdps(digits):
            top, bottom = x.as_integer_ratio()
            try:
                value = function(mpmath.mpf(top) / bottom)
                # A slope too small for a float is still a slope.
                return float(value) or float(mpmath.sign(value)) * math.ulp(0)
            except (ArithmeticError, TypeError, ValueError):
                return math.nan

    return curve


def _bounded(function: Callable[..., Any]) -> Callable[..., Any]:
    """mpmath never overflows, and would labour for ever at a tower of powers."""

    def call(*args: Any) -> Any:
        if abs(args[-1]) > 1e40:
            raise OverflowError
        return function(*args)

    return call


def as_fraction(x: float) -> Place:
    """A fraction where it is a simple one, and so is known exactly."""
    if math.isinf(x):
        return x
    simple = Fraction(x).limit_denominator(1000)
    return simple if abs(simple - x) < 2e-10 else x


def _grid(start: Place, end: Place) -> list[float]:
    low = start if math.isfinite(start) else min(end, 0) - _REACH
    high = end if math.isfinite(end) else max(start, 0) + _REACH
    inset = 1e-7 * min(1, high - low)
    return list(np.sinh(np.linspace(math.asinh(low + inset), math.asinh(high - inset), _POINTS)))


def _approach(curve: Curve, end: Place, other_end: Place) -> list[float]:
    """Values ever nearer to an end, for as long as rounding does not decide them."""
    inwards = 1 if other_end > end else -1
    places: list[Place]
    if math.isinf(end):
        base = other_end if math.isfinite(other_end) else 0
        places = [base - inwards * 2.0**k for k in range(1, 70)]
    else:
        nearest = 140 if isinstance(end, Fraction) else 30
        places = [Fraction(end) + Fraction(inwards, 2**k) for k in range(20, nearest, 2)]

    def is_sure(x: Place) -> bool:
        y = curve(x)
        return math.isfinite(y) and abs(y - curve(x, _DIGITS_TO_CONFIRM)) <= 1e-12 * (1 + abs(y))

    return list(map(curve, takewhile(is_sure, places)))


def _limit(values: list[float]) -> float:
    if len(values) > 1 and abs(values[-1] - values[-2]) < 1e-8 * (1 + abs(values[-1])):
        return _tidy(values[-1])
    steps = np.diff(values[-9:])
    is_one_way = len(steps) > 1 and ((steps > 0).all() or (steps < 0).all())
    # Each distance is a fixed multiple of the one before, so a logarithm takes equal steps.
    if is_one_way and abs(steps[-1]) > 0.999 * abs(steps[-2]):
        return math.copysign(math.inf, steps[-1])
    return math.nan


def _tidy(value: float) -> float:
    """So that two ways to one number give the same."""
    return float(f"{round(value, 7):.7g}") + 0


def _within(value: float, low: float, high: float) -> bool:
    slack = 1e-6 * (1 + abs(value))
    return low - slack <= value <= high + slack or value in (low, high)
