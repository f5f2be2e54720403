"""Reference values through mpmath, which does not overflow, and the band accepted around them."""

from functools import cache, lru_cache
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
    """The function of an array of mpmath numbers. Probes share most of their numbers."""
    import mpmath

    function = getattr(mpmath, name)
    return np.frompyfunc(lru_cache(maxsize=4096)(function) if name == "mpf" else function, 1, 1)


def sides(exercise: Exercise, *args: Any) -> list[Array]:
    """The right values; at a kink, those of both sides. A parameter left out takes its default."""
    import mpmath

    given = {name: np.asarray(value, float) for name, value in named(exercise, args).items()}
    sources = _sources()[exercise.id]
    if len(sources) > 1 and not _differ(sources, given).any():
        sources = sources[:1]
    with mpmath.workprec(_PRECISION_BITS):
        exact = {
            name: np.asarray(_in_mpmath("mpf")(value), object) for name, value in given.items()
        }
        return [evaluate(source, exact, _in_mpmath) for source in sources]


def named(exercise: Exercise, args: tuple[Any, ...]) -> dict[str, Any]:
    assert exercise.formula
    default = exercise.formula.parameter.default if exercise.formula.parameter else None
    return dict(zip(exercise.arguments, (*args, default), strict=False))


def _differ(sources: tuple[str, ...], arguments: dict[str, Any]) -> Any:
    return np.abs(evaluate(sources[0], arguments) - evaluate(sources[-1], arguments)) > 1e-12


def value(name: str, *args: Any) -> Array:
    return sides(EXERCISES[name], *args)[0]


def has_kinks(exercise: Exercise) -> bool:
    return len(_sources()[exercise.id]) > 1


def jumps(exercise: Exercise, *args: Any) -> Any:
    """Where the function behind this exercise is discontinuous, and so has no slope."""
    assert exercise.formula
    sources = _sources()[exercise.formula.name]
    return _differ(sources, named(exercise, args)) if len(sources) > 1 else np.False_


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
