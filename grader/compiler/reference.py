"""What computes the right values of a formula's function or derivative."""

import numpy as np

from grader.course import Course
from grader.course.exercises import FormulaExercise
from grader.formulas import symbolic
from grader.formulas.batches import builder
from grader.formulas.inputs import PRACTICE
from grader.formulas.values import Reference, reference


def compile(course: Course, name: str) -> Reference:
    exercise = course.catalogue[name]
    assert isinstance(exercise, FormulaExercise)
    formula, answer = exercise.formula, symbolic.answer(course, exercise)
    exact = Reference(
        formula,
        symbolic.source(answer),
        tuple(map(symbolic.source, symbolic.conditions(answer))),
        drops_axis=not exercise.is_derivative and symbolic.gives_one_per_row(answer, formula),
    )
    function = reference(course, formula.name) if exercise.is_derivative else exact
    source = builder(exercise, exact, function, PRACTICE)
    probes = [p for kind in ("values", "variants", "stability") for p in source.batch(kind).probes]
    agree = (
        np.allclose(exact.in_floats(*each.call.args), each.expected, rtol=1e-10, atol=1e-13)
        for each in probes
        if each.feature != "certain"
    )
    return exact._replace(suits_floats=all(agree))
