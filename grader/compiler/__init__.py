"""Making a course's tables. Each module makes one kind, in its function `compile(course, name)`."""

from collections.abc import Iterator

from grader.course import Course
from grader.course.exercises import CodeExercise, FormulaExercise
from grader.course.questions import NumberQuestion
from grader.probes.quiz import TABLE


def released_tables(course: Course) -> Iterator[tuple[str, str]]:
    """The kind and name of each that a student's grader needs. A reference is the answer itself."""
    for each in course.with_prerequisites(course.exercises):
        if isinstance(each, (CodeExercise, FormulaExercise)):
            yield "practice", each.id
    formulas = []
    for each in course.exercises:
        if isinstance(each, (CodeExercise, FormulaExercise)):
            yield "mutants", each.id
        if isinstance(each, FormulaExercise):
            yield "curves", each.id
            formulas.append(each.formula.name)
        if isinstance(each, NumberQuestion):
            yield "numbers", each.id  # They follow from formulas that the student has.
    for name in dict.fromkeys(formulas):
        yield from ((kind, name) for kind in ("chart", "explanation", "typeset"))
    yield "quiz", TABLE
