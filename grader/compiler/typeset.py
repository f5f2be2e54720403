"""A function's definition as people read it. Derivatives are for students to work out."""

import re

import sympy

from grader.course import Course
from grader.course.exercises import Formula
from grader.formulas import symbolic
from grader.formulas.printers import latex, mathml


def compile(course: Course, name: str) -> dict[str, str]:
    formula = course.formulas[name]
    found = _equation(course, formula)
    if formula.has_mean:
        one = formula._replace(expression=re.sub(r"\bMean\b", "", formula.expression))
        found["one_example"] = _equation(course, one)["mathml"]
    return found


def _equation(course: Course, formula: Formula) -> dict[str, str]:
    left = sympy.Function(formula.name)(*map(sympy.Symbol, formula.arguments))
    right = symbolic.definition(course, formula)
    return {
        # Two elements, so that a narrow screen can break the line between them.
        "mathml": f"{mathml(left, '<mo>=</mo>')} {mathml(right)}",
        "latex": f"{latex(left)} = {latex(right)}",
    }
