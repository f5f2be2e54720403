"""A function's definition as people read it. Derivatives are for students to work out."""

import re

from grader.course import Course
from grader.course.exercises import FormulaExercise
from grader.formulas.printers import definition


def released(course: Course) -> list[str]:
    with_one = (each for each in course.exercises if isinstance(each, FormulaExercise))
    return list(dict.fromkeys(each.formula.name for each in with_one))


def compile(course: Course, name: str) -> dict[str, str]:
    formula = course.formulas[name]
    found = dict(zip(("mathml", "latex"), definition(course, formula), strict=True))
    if formula.has_mean:
        one = formula._replace(expression=re.sub(r"\bMean\b", "", formula.expression))
        found["one_example"] = definition(course, one)[0]
    return found
