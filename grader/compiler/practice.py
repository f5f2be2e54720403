"""The practice probes of an exercise, with the results that are accepted."""

import numpy as np

from grader.course import Course
from grader.course.exercises import CodeExercise, FormulaExercise
from grader.errors import KitError
from grader.formulas import calls
from grader.formulas.batches import builder
from grader.formulas.builder import Builder
from grader.formulas.inputs import PRACTICE
from grader.formulas.values import reference
from grader.probes import Practice, Probe


def compile(course: Course, name: str) -> Practice:
    exercise = course.catalogue[name]
    if isinstance(exercise, CodeExercise):
        return Practice(
            {kind: calls.batch(course, exercise, kind, None) for kind in exercise.calls}
        )
    assert isinstance(exercise, FormulaExercise)
    right, function = (reference(course, each) for each in (name, exercise.formula.name))
    source = builder(exercise, right, function, PRACTICE)
    batches = source.batches()
    if "values" not in batches or not source.covers_its_inputs():
        raise KitError(
            f"{exercise.origin} has no finite value for many of its inputs. Say which numbers it"
            ' takes, as in: inputs = { z = "positive" }'
        )
    return Practice(batches, bool(right.conditions), _witness(source))


def _witness(source: Builder) -> Probe | None:
    """Zeros and ones are also what many wrong answers give, so larger values have to show."""
    setting = [3.7] * len(source.formula.parameters)
    for each in filter(None, source.values()):
        found = source.probe(*each.call.args, *setting)
        if found and np.abs(found.expected).max() >= 2:
            return found
    return None
