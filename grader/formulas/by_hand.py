"""Reading what is worked out by hand: a question's numbers, and the wrong ways to them."""

import ast
from contextlib import suppress
from functools import cache

import sympy

from grader.course import Course
from grader.course.exercises import FormulaExercise
from grader.formulas import symbolic

_ON_A_CALCULATOR = {
    "Mean": lambda x: x,
    "log2": lambda x: sympy.log(x, 2),
    "log10": lambda x: sympy.log(x, 10),
}


@cache
def for_one_example(
    course: Course, text: str, names: tuple[str, ...], origin: str
) -> symbolic.Expression:
    return symbolic.parse(text, names, origin, _ON_A_CALCULATOR | symbolic.calls_in(course, text))


def one_call(course: Course, text: str) -> tuple[FormulaExercise | None, list[str]]:
    """The function and its arguments, if the text is one call of a function of the course."""
    with suppress(SyntaxError):
        match ast.parse(text.strip(), mode="eval").body:
            case ast.Call(func=ast.Name(id=name), args=args, keywords=[]):
                if isinstance(exercise := course.catalogue.get(name), FormulaExercise):
                    return exercise, [ast.get_source_segment(text.strip(), a) or "" for a in args]
    return None, []
