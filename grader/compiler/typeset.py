"""A function's definition as people read it. Derivatives are for students to work out."""

from grader.course import Course
from grader.course.exercises import FormulaExercise
from grader.formulas.printers import definition


def released(course: Course) -> list[str]:
    with_one = (each for each in course.exercises if isinstance(each, FormulaExercise))
    return list(dict.fromkeys(each.formula.name for each in with_one))


def compile(course: Course, name: str) -> dict[str, str]:
    return dict(zip(("mathml", "latex"), definition(course, course.formulas[name]), strict=True))
