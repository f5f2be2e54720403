"""Right values on request, for an answer that calls the student's own faulty function."""

from functools import lru_cache
from typing import Any

import numpy as np

from grader.course import Course
from grader.course.exercises import FormulaExercise
from grader.course.tables import table
from grader.formulas.calls import solutions
from grader.formulas.values import reference

# Bounds the grader's own work on what the child asks of it.
_MAX_NUMBERS = 2_000
_MAX_JACOBIAN = 50
_LARGEST = 1e6
_GUARD = 1e-12


def right_value(course: Course, name: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
    """What a right `name` would return, or None if it would not accept these arguments."""
    exercise = course.catalogue[name]
    try:
        if not isinstance(exercise, FormulaExercise):
            given = {key: _bounded(value) for key, value in kwargs.items()}
            return solutions(course)[name](*map(_bounded, args), **given)
        formula = exercise.formula
        named = dict(zip(formula.arguments[: len(args)], args, strict=True))
        named = {each.name: each.default for each in formula.parameters} | dict(**named, **kwargs)
        arrays = [np.asarray(_bounded(named.pop(key)), float) for key in formula.arguments]
        shape = np.broadcast_shapes(*(array.shape for array in arrays))
        most = _MAX_JACOBIAN if exercise.is_derivative and formula.has_jacobian else _MAX_NUMBERS
        if named or np.prod(shape, dtype=float) > most:
            return None
        if table(course, "practice", name).is_guarded:
            arrays[formula.position] = np.clip(arrays[formula.position], _GUARD, 1 - _GUARD)
        arrays[0] = np.broadcast_to(arrays[0], shape)
        return _remembered(course, name, tuple((a.shape, a.tobytes()) for a in arrays))[()]
    except Exception:  # The arguments are the student's, and a solution may raise anything.
        return None


def _bounded(value: Any) -> Any:
    """Numbers come from the child as floats. Whole ones may be counts."""
    if isinstance(value, list):
        return [_bounded(item) for item in value]
    if not isinstance(value, np.ndarray):
        return value
    if value.size > _MAX_NUMBERS or np.any(np.abs(value) > _LARGEST):
        raise ValueError
    numbers = np.array(value, float if type(value) is np.ndarray else int)
    return numbers if numbers.ndim else numbers.item()


@lru_cache(maxsize=512)
def _remembered(course: Course, name: str, args: tuple[tuple[tuple[int, ...], bytes], ...]) -> Any:
    return reference(course, name)(*(np.frombuffer(data).reshape(shape) for shape, data in args))
