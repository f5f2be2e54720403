"""Reference values through mpmath, which does not overflow, and the band accepted around them."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.course.exercises import EXERCISES, Exercise
from grader.reference.cache import on_disk
from grader.reference.numeric import evaluate

Array = NDArray[np.float64]

RELATIVE_TOLERANCE = 1e-6
ABSOLUTE_TOLERANCE = 1e-9
# The largest guard against log(0) that is right, and the largest that is merely fragile.
FINE_GUARD = 1e-7
COARSE_GUARD = 1e-5
_PRECISION_BITS = 80


@on_disk
def _sources() -> dict[str, tuple[str, ...]]:
    """Each exercise's expression; and if it has kinks, again with them on their other side."""
    from grader.reference import symbolic

    answers = {e.id: symbolic.answer(e) for e in EXERCISES.values() if e.formula}
    return {
        name: tuple(dict.fromkeys(map(symbolic.source, (answer, symbolic.other_side(answer)))))
        for name, answer in answers.items()
    }


@cache
def _in_mpmath(name: str) -> Any:
    import mpmath

    return np.frompyfunc(getattr(mpmath, name), 1, 1)


def sides(exercise: Exercise, *args: Any) -> list[Array]:
    """The right values; at a kink, those of both sides. A parameter left out takes its default."""
    import mpmath

    assert exercise.formula
    default = exercise.formula.parameter.default if exercise.formula.parameter else None
    with mpmath.workprec(_PRECISION_BITS):
        exact = {
            name: np.asarray(_in_mpmath("mpf")(np.asarray(value, float)), object)
            for name, value in zip(exercise.arguments, (*args, default), strict=False)
        }
        return [evaluate(source, exact, _in_mpmath) for source in _sources()[exercise.id]]


def value(name: str, *args: Any) -> Array:
    return sides(EXERCISES[name], *args)[0]


def has_kinks(exercise: Exercise) -> bool:
    return len(_sources()[exercise.id]) > 1


def jumps(exercise: Exercise, *args: Any) -> NDArray[np.bool_]:
    """Where the function behind this exercise is discontinuous, and so has no slope."""
    assert exercise.formula
    arguments = dict(zip(exercise.arguments, args, strict=True))
    first, *others = (evaluate(source, arguments) for source in _sources()[exercise.formula.name])
    return np.abs(first - others[0]) > 1e-9 if others else np.zeros(first.shape, bool)


def tolerance(expected: Array) -> Array:
    return RELATIVE_TOLERANCE * np.abs(expected) + ABSOLUTE_TOLERANCE


def guard_allowance(exercise: Exercise, args: tuple[Any, ...], right: Array, guard: float) -> Any:
    """How far a guard can move a cross-entropy or its slope, if it is both clipped and added."""
    assert exercise.formula
    if not exercise.formula.takes_probabilities:
        return 0.0
    y_pred = np.asarray(args[1])
    if exercise.is_derivative:
        return 2 * guard * np.abs(right) / (y_pred * (1 - y_pred))
    slopes = np.abs(value(exercise.formula.derivative_name, *args))
    return 2 * guard * np.sum(slopes) / len(np.atleast_1d(y_pred))
