"""Evenly spaced probes along which a wrong answer is plotted over the right one."""

from typing import Any

import numpy as np

from grader.course import Course
from grader.course.exercises import FormulaExercise
from grader.course.tables import table
from grader.formulas.values import reference
from grader.probes import probe
from grader.probes.tables import Plotted

# No point falls on a round number, where kinks are.
_AXES = {"real": (-5.95, 5.95, 120), "positive": (0.05, 5.95, 60), "probability": (0.05, 0.95, 46)}


def compile(course: Course, name: str) -> list[Plotted]:
    """With the default parameters, and then with others. None where there is no curve."""
    exercise = course.catalogue[name]
    assert isinstance(exercise, FormulaExercise)
    formula, found = exercise.formula, []
    if formula.has_rows or exercise.gives_one_number or formula.domain not in _AXES:
        return []
    points = np.linspace(*_AXES[formula.domain]).round(2)
    evidence = table(course, "practice", name).evidence
    settings = (p.call.args[len(formula.inputs) :] for batch in evidence for p in batch.probes)
    for setting in dict.fromkeys(settings):
        others = [0.5 if domain == "probability" else 1.0 for _, domain in formula.inputs]
        inputs: list[Any] = [np.full(len(points), other) for other in others]
        shown = [f"{other:g}" for other in others]
        inputs[formula.position], shown[formula.position] = points, formula.variable
        right = reference(course, name)(*inputs, *setting)
        if np.isfinite(right).all():
            call = f"{name}({', '.join([*shown, *map(str, setting)])})"
            found.append(Plotted(probe((*inputs, *setting), right), formula.position, call))
    return found
