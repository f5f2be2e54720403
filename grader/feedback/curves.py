"""Sampling a wrong function's curve beside the right one."""

import numpy as np

from grader.checks.answer import Answer
from grader.course.exercises import FormulaExercise
from grader.course.tables import table
from grader.probes import Array, Probe, as_numbers
from grader.results import Curve

# Of the right curve's height. Curves that are closer than this look like one line.
_VISIBLE = 0.01
_PLAIN_TO_SEE = 0.1


def curve(answer: Answer) -> Curve | None:
    """For the first setting of the parameters that shows the mistake plainly, or else the best."""
    exercise = answer.exercise
    if not isinstance(exercise, FormulaExercise):
        return None
    if not (choices := table(answer.course, "curves", exercise.id)):
        return None
    whole = choices[0].probe.call
    start = whole._replace(args=tuple(arg[:2] if np.ndim(arg) else arg for arg in whole.args))
    *replies, of_the_start = answer.replies([*(each.probe.call for each in choices), start])
    found = []
    for (probe, position, call), reply in zip(choices, replies, strict=True):
        if (given := answer.read(probe, reply, as_called=True)[0]) is not None:
            found.append((min(_gap(given, probe), _PLAIN_TO_SEE), probe, position, call, given))
    if not found:
        return None
    gap, probe, position, call, given = max(found, key=lambda each: each[0])
    if gap < _VISIBLE:
        return None
    # A value that depends on the rest of the array is not what the call gives for one number.
    few, many = as_numbers(of_the_start.value), as_numbers(replies[0].value)
    is_comparable = few is not None and few.shape == (2,) and probe.fits(many)
    if is_comparable and not np.allclose(few, many[:2], atol=1e-12, equal_nan=True):  # type: ignore[arg-type,index]
        call += f" with all {len(given)} values of {exercise.formula.variable} in one array"
    return Curve(
        call=call,
        variable=exercise.formula.variable,
        inputs=probe.call.args[position].tolist(),
        given=[float(f"{y:.5g}") if abs(y) < 1e300 else None for y in given.tolist()],
        expected=[float(f"{y:.5g}") for y in probe.expected.tolist()],
    )


def _gap(given: Array, probe: Probe) -> float:
    gaps = np.nan_to_num(np.abs(given - probe.expected), nan=np.inf)
    return float(gaps.max() / (np.ptp(np.append(probe.expected, 0)) or 1))
