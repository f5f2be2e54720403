"""Telling fragile from wrong: getting an answer's numbers some other way than as first asked."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from grader.course import Exercise
from grader.course.exercises import CodeExercise, Formula, FormulaExercise
from grader.probes import Array, Probe, as_numbers
from grader.probes.reading import Form
from grader.sandbox.calls import Call, Reply
from grader.sandbox.wire import Whole

if TYPE_CHECKING:
    from grader.checks.answer import Answer

# Numbers in the probe's shape, and the name of the fragility that was in the way.
Reading = tuple[Array, str] | None
# Another shape of input would not run either, or would only hide the fault.
_FINAL = ("NotImplementedError", "MissingFunction", "NameError", "RecursionError", "OverflowError")


def second_reading(answer: "Answer", probe: Probe, reply: Reply, numbers: Array | None) -> Reading:
    reading = _in_another_shape(answer, probe, reply, numbers)
    given = reading[0] if reading else numbers
    if probe.fits(given) and not probe.holds(given):
        return _with_the_stubs_defaults(answer, probe) or reading
    return reading


def with_defaults(exercise: Exercise, call: Call) -> Call | None:
    """The same call, if it leaves parameters out, with the stub's defaults passed for them."""
    if not isinstance(exercise, FormulaExercise) or call.kwargs:
        return None
    formula = exercise.formula
    is_plain = formula.parameters and len(call.args) == len(formula.inputs)
    return call._replace(args=(*call.args, *formula.defaults)) if is_plain else None


def _with_the_stubs_defaults(answer: "Answer", probe: Probe) -> Reading:
    call = with_defaults(answer.exercise, probe.call)
    if not call or not answer.may_have_other_defaults:
        return None
    numbers = answer.read(probe._replace(call=call), answer.replies([call])[0])[0]
    if numbers is not None and probe.holds(numbers):
        return numbers, "wrong-default"
    if "wrong-default" not in answer.fragilities and not probe.feature:
        answer.may_have_other_defaults = False
    return None


def _in_another_shape(
    answer: "Answer", probe: Probe, reply: Reply, numbers: Array | None
) -> Reading:
    exercise, shape = answer.exercise, probe.expected.shape
    if numbers is not None and numbers.shape == shape:
        return _untruncated(answer, probe, numbers)
    if numbers is not None and numbers.size == probe.expected.size:
        return numbers.reshape(shape), "fixed-rank"
    if probe.form and not reply.error:
        return _in_flatter_parts(probe, probe.form, reply.value)
    if reply.error and reply.error.kind in _FINAL:
        return None
    if isinstance(exercise, CodeExercise) and exercise.per_example and reply.error:
        return _example_by_example(answer, exercise, probe)
    # A loss, or its slope, that comes back in another shape has been reduced wrongly.
    if not isinstance(exercise, FormulaExercise) or not (
        reply.error or exercise.formula.is_entrywise
    ):
        return None
    for fragility, calls in _other_ways(exercise.formula, probe.call):
        parts = as_numbers([again.value for again in answer.replies(calls)])
        if parts is None:
            continue
        if exercise.gives_one_number:
            # One loss from each call, or from each entry of an entrywise one.
            if parts.size == (np.size(calls[0].args[0]) if calls[0].entrywise else len(calls)):
                return np.asarray(parts.mean()), fragility
        elif parts.size == probe.expected.size:
            return parts.reshape(shape), fragility
    return None


def _in_flatter_parts(probe: Probe, form: Form, value: Any) -> Reading:
    """A vector may have come as a row or a column."""
    items = [
        numbers.ravel()
        if len(shape) == 1 and numbers is not None and numbers.size in numbers.shape
        else numbers
        for numbers, shape in zip(
            map(as_numbers, form.items(value)), form.parts.values(), strict=False
        )
    ]
    is_whole = len(items) == len(form.items(value)) > 0
    numbers = probe.numbers(items if form.is_tuple else items[0]) if is_whole else None
    return (numbers, "fixed-rank") if numbers is not None and probe.holds(numbers) else None


def _other_ways(formula: Formula, call: Call) -> Iterator[tuple[str, list[Call]]]:
    count = len(formula.inputs)
    arrays, rest = [np.asarray(arg, float) for arg in call.args[:count]], call.args[count:]
    if not formula.has_rows:
        yield "scalar-only", [Call((*arrays, *rest), call.kwargs, entrywise=True)]
    if arrays[0].ndim == 2:
        rows = zip(*arrays, strict=True)
        yield "fixed-rank", [Call((*row, *rest), call.kwargs) for row in rows]
    else:
        shape = (-1, 1) if formula.is_loss else (1, -1)
        fragility = "fixed-rank" if arrays[0].ndim else "array-only"
        yield fragility, [Call((*(a.reshape(shape) for a in arrays), *rest), call.kwargs)]
    if formula.parameters and not call.kwargs:
        keywords = dict(zip(formula.arguments[count:], rest or formula.defaults, strict=False))
        yield "signature", [Call(call.args[:count], keywords)]


def _example_by_example(answer: "Answer", exercise: CodeExercise, probe: Probe) -> Reading:
    named = dict(zip(exercise.arguments, probe.call.args, strict=False))
    batches = {name: np.asarray(named[name]) for name in exercise.per_example if name in named}
    if not all(batch.ndim for batch in batches.values()):
        return None
    calls = []
    for example in zip(*batches.values(), strict=False):
        rows = (row if row.ndim else row.item() for row in example)
        calls.append(Call(tuple((named | dict(zip(batches, rows, strict=True))).values())))
    results = as_numbers([reply.value for reply in answer.replies(calls)])
    if results is None or results.size != probe.expected.size:
        return None
    # The parts of a tuple are compared one after the other.
    return (results.T if probe.form else results).reshape(probe.expected.shape), "scalar-only"


def _untruncated(answer: "Answer", probe: Probe, numbers: Array) -> Reading:
    """Right values that lost their fractions, as opposed to a wrong function that has none."""
    exercise = answer.exercise
    is_whole = np.array_equal(numbers, np.trunc(numbers))
    if not (isinstance(exercise, FormulaExercise) and is_whole and _holds_cut(probe, numbers)):
        return None
    if exercise.formula.is_entrywise:
        one_by_one = as_numbers(answer.replies([probe.call._replace(entrywise=True)])[0].value)
        if one_by_one is not None and probe.holds(one_by_one):
            return one_by_one, "integer-truncation"
    if not isinstance(numbers, Whole) or not (witness := answer.practice.witness):
        return None
    given = as_numbers(answer.replies([witness.call])[0].value)
    return (probe.expected, "integer-truncation") if _holds_cut(witness, given) else None


def _holds_cut(probe: Probe, given: Array | None) -> bool:
    """With the fractions cut off what it accepts."""
    return probe._replace(low=np.trunc(probe.low), high=np.trunc(probe.high)).holds(given)
