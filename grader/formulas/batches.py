"""The probes of any exercise that has a formula or calls."""

from functools import lru_cache

from grader.course import Course
from grader.course.exercises import CodeExercise, FormulaExercise
from grader.formulas import calls
from grader.formulas.builder import Builder
from grader.formulas.inputs import Numbers, drawn
from grader.formulas.number_probes import Entrywise, Examples
from grader.formulas.row_probes import ExampleRows, Rows
from grader.formulas.values import Reference, reference
from grader.probes import Batch


def builder(
    exercise: FormulaExercise, right: Reference, function: Reference, numbers: Numbers
) -> Builder:
    """`right` is the exercise's own reference, and `function` that of its formula's function."""
    formula = exercise.formula
    kinds = (Rows, ExampleRows) if formula.has_rows else (Entrywise, Examples)
    return kinds[formula.is_loss](exercise, right, function, numbers)


@lru_cache(maxsize=2048)
def drawn_batch(course: Course, name: str, category: str, seed: int) -> Batch:
    """Built once for a whole class."""
    exercise = course.catalogue[name]
    if isinstance(exercise, CodeExercise):
        return calls.batch(course, exercise, category, seed)
    return _drawn_builder(course, name, seed).batch(category)


@lru_cache(maxsize=1)
def _drawn_builder(course: Course, name: str, seed: int) -> Builder:
    exercise = course.catalogue[name]
    assert isinstance(exercise, FormulaExercise)
    right, function = (reference(course, each) for each in (name, exercise.formula.name))
    return builder(exercise, right, function, drawn(seed))
