"""Right values on request, for an answer that calls the student's own faulty function."""

from functools import lru_cache
from typing import Any

import numpy as np

from grader.course.exercises import EXERCISES
from grader.reference.values import Array, value

# Bounds the grader's own work on what the child asks of it.
_MAX_NUMBERS = 2_000
_MAX_JACOBIAN = 50
_LARGEST = 1e6
_GUARD = 1e-12


def lend(name: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
    """What a right `name` would return, or None if it would not accept these arguments."""
    exercise = EXERCISES[name]
    rest = exercise.arguments[len(args) :]
    if len(args) > len(exercise.arguments) or set(kwargs) != set(rest[: len(kwargs)]):
        return None
    try:
        arrays = [
            np.array(a, float) for a in (*args, *(kwargs[key] for key in rest[: len(kwargs)]))
        ]
        if exercise.formula is None:
            x, weights, bias = arrays  # weighted_input is the one prerequisite with no formula.
            is_small = x.size * weights.size * bias.size <= _MAX_NUMBERS**2 / 10
            return np.inner(x, weights.T) + bias if is_small else None
        shape = np.broadcast_shapes(*(array.shape for array in arrays))
        is_jacobian = exercise.is_derivative and exercise.formula.kind == "vector"
        if np.prod(shape, dtype=float) > (_MAX_JACOBIAN if is_jacobian else _MAX_NUMBERS):
            return None
        if exercise.formula.takes_probabilities:
            arrays[1] = np.clip(arrays[1], _GUARD, 1 - _GUARD)
        if any(np.any(np.abs(array) > _LARGEST) for array in arrays):
            return None
        return _remembered(name, tuple((a.shape, a.tobytes()) for a in arrays))[()]
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return None


@lru_cache(maxsize=512)
def _remembered(name: str, arguments: tuple[tuple[tuple[int, ...], bytes], ...]) -> Array:
    return value(name, *(np.frombuffer(data).reshape(shape) for shape, data in arguments))
