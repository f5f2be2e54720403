"""The shape of a function of one variable: its kinks, range, limits and largest slope."""

from itertools import pairwise
from typing import NamedTuple

import mpmath
import sympy

from grader.course.formulas import Formula
from grader.reference.symbolic import Expression

# Turning points seldom have a closed form, so they are searched for, this far from 0.
_REACH = 20
_SEARCH_POINTS = 400


class Piece(NamedTuple):
    """A stretch between kinks, on which one smooth expression holds."""

    expression: Expression
    start: Expression
    end: Expression


class Landmark(NamedTuple):
    """A value that may be the highest or the lowest of its piece."""

    value: Expression
    # None if the value holds all along the piece.
    at: Expression | None
    is_reached: bool
    piece: Piece


class Break(NamedTuple):
    """A kink with no derivative. The two sides are values for a jump, and slopes for a corner."""

    is_jump: bool
    before: Expression
    after: Expression


def with_parameter(
    function: Expression, formula: Formula, value: float | None = None
) -> Expression:
    """The function with the formula's parameter fixed at `value`, or else at its default."""
    if formula.parameter is None:
        return function
    exact = sympy.Rational(str(formula.parameter.default if value is None else value))
    return function.subs(sympy.Symbol(formula.parameter.name, real=True), exact)


class Shape:
    def __init__(
        self, function: Expression, variable: Expression, ends: tuple[int, int] | None = None
    ) -> None:
        self._function, self._variable = sympy.piecewise_fold(function), variable
        start, end = map(sympy.sympify, ends or (-sympy.oo, sympy.oo))
        tests = self._function.atoms(sympy.Rel)
        roots = {root for test in tests for root in sympy.solve(test.lhs - test.rhs, variable)}
        self.kinks = sorted(root for root in roots if start < root < end)
        self.pieces = []
        for low, high in pairwise([start, *self.kinks, end]):
            inside = sum(_searched(low, high)) / 2
            decided = {test: test.subs(variable, inside) for test in tests}
            self.pieces.append(Piece(self._function.xreplace(decided), low, high))

    def limit(self, piece: Piece, at: Expression) -> Expression:
        return sympy.limit(piece.expression, self._variable, at, "+" if at == piece.start else "-")

    def _slope(self, piece: Piece) -> Piece:
        return piece._replace(expression=sympy.diff(piece.expression, self._variable))

    def breaks(self) -> dict[Expression, Break]:
        found: dict[Expression, Break] = {}
        for kink, sides in zip(self.kinks, pairwise(self.pieces), strict=True):
            for is_jump, pieces in ((True, sides), (False, map(self._slope, sides))):
                before, after = (self.limit(piece, kink) for piece in pieces)
                if before != after:
                    found.setdefault(kink, Break(is_jump, before, after))
        return found

    def range(self) -> Expression:
        spans = [sympy.FiniteSet(*(self._function.subs(self._variable, k) for k in self.kinks))]
        for piece in self.pieces:
            landmarks = self._landmarks(piece)
            low = min(landmarks, key=lambda mark: (mark.value, not mark.is_reached))
            high = max(landmarks, key=lambda mark: (mark.value, mark.is_reached))
            is_open = (not low.is_reached, not high.is_reached)
            spans.append(sympy.Interval(low.value, high.value, *is_open))
        return sympy.Union(*spans)

    def steepest(self) -> list[Landmark]:
        """Every place where the slope is largest in size; those that reach it, if any do."""
        landmarks = [mark for piece in self.pieces for mark in self._landmarks(self._slope(piece))]
        smooth = set(self.kinks) - self.breaks().keys()
        landmarks += [
            mark._replace(is_reached=True)
            for mark in landmarks
            if mark.at in smooth and mark.at == mark.piece.end
        ]
        landmarks.sort(key=lambda mark: abs(mark.at or 0))
        best = max((abs(mark.value), mark.is_reached) for mark in landmarks)
        return [mark for mark in landmarks if (abs(mark.value), mark.is_reached) == best]

    def _landmarks(self, piece: Piece) -> list[Landmark]:
        if not piece.expression.has(self._variable):
            return [Landmark(piece.expression, None, True, piece)]
        ends = [Landmark(self.limit(piece, at), at, False, piece) for at in piece[1:]]
        turns = [
            Landmark(piece.expression.subs(self._variable, at), at, True, piece)
            for at in self._turning_points(piece)
        ]
        # A curve that swings for ever has no limit.
        return [mark for mark in ends + turns if mark.value.is_comparable]

    def _turning_points(self, piece: Piece) -> list[Expression]:
        slope = self._slope(piece).expression
        slope_at, points = sympy.lambdify(self._variable, slope, "mpmath"), []
        with mpmath.workdps(60):
            low, high = map(float, _searched(piece.start, piece.end))
            grid = mpmath.linspace(low + 1e-9, high - 1e-9, _SEARCH_POINTS)
            for left, right in pairwise(grid):
                if slope_at(left) * slope_at(right) < 0:
                    root = float(mpmath.findroot(slope_at, (left, right), "bisect", verify=False))
                    simple = sympy.Rational(root).limit_denominator(100)
                    is_exact = slope.subs(self._variable, simple) == 0
                    points.append(simple if is_exact else sympy.Float(root))
        return points


def _searched(start: Expression, end: Expression) -> tuple[Expression, Expression]:
    """A finite part of the stretch."""
    low = start if start.is_finite else sympy.Min(end, 0) - _REACH
    return low, end if end.is_finite else sympy.Max(start, 0) + _REACH
