"""Telling fragile from wrong: getting an answer's numbers some other way than as first asked."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from grader.checks.mismatch import as_numbers
from grader.checks.probes import Probe
from grader.course.exercises import Exercise
from grader.reference.values import Array, value
from grader.sandbox.program import Call
from grader.sandbox.session import Reply
from grader.sandbox.wire import Whole

Ask = Callable[[Sequence[Call]], list[Reply]]
_NOTHING_TO_RUN = ("NotImplementedError", "MissingFunction", "NameError", "RecursionError")


def second_reading(
    exercise: Exercise, probe: Probe, reply: Reply, numbers: Array | None, ask: Ask
) -> tuple[Array, str] | None:
    """Numbers in the probe's shape, and the name of the fragility that was in the way."""
    shape = probe.expected.shape
    if numbers is not None and numbers.shape == shape:
        return _untruncated(exercise, probe, numbers, ask)
    if numbers is not None and numbers.size == probe.expected.size:
        return numbers.reshape(shape), "fixed-rank"
    formula = exercise.formula
    if formula is None or (reply.error and reply.error.kind in _NOTHING_TO_RUN):
        return None
    # A loss, or its slope, that comes back in another shape has been reduced wrongly.
    if not reply.error and formula.kind != "elementwise":
        return None
    for fragility, calls in _other_ways(exercise, probe.call):
        parts = as_numbers([again.value for again in ask(calls)])
        if parts is None:
            continue
        if formula.is_loss and not exercise.is_derivative:
            # One loss from each call, or from each entry of an entrywise one.
            if parts.size == (np.size(calls[0].args[0]) if calls[0].entrywise else len(calls)):
                return np.asarray(parts.mean()), fragility
        elif parts.size == probe.expected.size:
            return parts.reshape(shape), fragility
    return None


def _other_ways(exercise: Exercise, call: Call) -> Iterator[tuple[str, list[Call]]]:
    formula = exercise.formula
    assert formula
    count = 2 if formula.is_loss else 1
    arrays, rest = [np.asarray(arg, float) for arg in call.args[:count]], call.args[count:]
    if formula.kind not in ("vector", "categorical"):
        yield "scalar-only", [Call((*arrays, *rest), call.kwargs, entrywise=True)]
    if arrays[0].ndim == 2:
        yield (
            "fixed-rank",
            [Call((*rows, *rest), call.kwargs) for rows in zip(*arrays, strict=True)],
        )
    else:
        shape = (-1, 1) if formula.is_loss else (1, -1)
        yield "fixed-rank", [Call((*(a.reshape(shape) for a in arrays), *rest), call.kwargs)]
    if formula.parameter and not call.kwargs:
        keyword = {formula.parameter.name: rest[0] if rest else formula.parameter.default}
        yield "signature", [Call(call.args[:count], keyword)]


def _untruncated(
    exercise: Exercise, probe: Probe, numbers: Array, ask: Ask
) -> tuple[Array, str] | None:
    """Right values that lost their fractions, as opposed to a wrong function that has none."""
    formula = exercise.formula
    truncated = (np.trunc(probe.low) <= numbers) & (numbers <= np.trunc(probe.high))
    if formula is None or not (truncated & (numbers == np.trunc(numbers))).all():
        return None
    if formula.kind == "elementwise":
        one_by_one = as_numbers(ask([probe.call._replace(entrywise=True)])[0].value)
        if one_by_one is not None and probe.holds(one_by_one):
            return one_by_one, "integer-truncation"
    if not isinstance(numbers, Whole):
        return None
    # Zeros and ones are also what many wrong answers give, so larger values have to survive.
    witness = _witness(exercise)
    right = value(exercise.id, *witness.args)
    given = as_numbers(ask([witness])[0].value)
    if np.abs(right).max() >= 2 and given is not None and np.array_equal(given, np.trunc(right)):
        return probe.expected, "integer-truncation"
    return None


def _witness(exercise: Exercise) -> Call:
    formula = exercise.formula
    assert formula
    if formula.is_loss:
        y_true, y_pred = np.array([[1.0, 0.0], [0.0, 1.0]]), np.array([[0.07, 0.93], [0.87, 0.13]])
        if formula.kind == "categorical":
            return Call((y_true, y_pred))
        return Call((y_true[0] * (9 if formula.kind == "regression" else 1), y_pred[0]))
    z = np.array([-7.3, -0.1, 0.6, 4.7])
    return Call((z, 3.7) if formula.parameter else (z,))
