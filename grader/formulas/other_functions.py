"""Functions that get written in place of an exercise's: the course's others, and its lookalikes."""

import contextlib
from collections.abc import Iterator
from functools import cache

import sympy

from grader.course import Course
from grader.course.exercises import Formula, FormulaExercise
from grader.course.subjects import relatives_of
from grader.errors import KitError
from grader.formulas import symbolic
from grader.formulas.edits import NONSENSE, Edit, n
from grader.formulas.symbolic import Expression, symbol
from grader.text import printable


def relatives(course: Course, exercise: FormulaExercise) -> tuple[list[Edit], list[Edit]]:
    """The near ones, such as the function of a derivative or another function; and the far ones."""
    formula, near, far = exercise.formula, list[Edit](), list[Edit]()
    for other in relatives_of(exercise, course.catalogue):
        names = zip(other.formula.input_names, formula.input_names, strict=True)
        values = {symbol(theirs): symbol(ours) for theirs, ours in names if theirs != ours}
        if other.arguments != exercise.arguments:
            values |= {symbol(p.name): sympy.sympify(p.default) for p in other.formula.parameters}
        # A formula that is at fault is named when its own tables are compiled.
        with contextlib.suppress(KitError, *NONSENSE):
            expression = symbolic.answer(course, other).xreplace(values)
            is_alike = other.formula == formula or other.is_derivative == exercise.is_derivative
            is_near = is_alike and expression.has(symbolic.variable(formula))
            (near if is_near else far).append(_edit(exercise, other.id, expression))
    return near, far


def lookalikes(course: Course, exercise: FormulaExercise) -> Iterator[Edit]:
    formula = exercise.formula
    for sort in sorts_of(formula):
        for title in course.lookalikes.get(sort, {}):
            # It has other inputs. The audit names one that no formula can read.
            with contextlib.suppress(KitError):
                expression = lookalike(course, sort, title, formula.arguments)
                yield _edit(exercise, title, expression)
                if formula.is_loss and exercise.is_derivative:
                    of_the_mean = f"{title}, divided by the number of examples"
                    yield _edit(exercise, of_the_mean, expression / n)


def sorts_of(formula: Formula) -> list[str]:
    sort = "loss" if formula.is_loss else "rows" if formula.has_rows else "entrywise"
    return [sort, "probability"] if formula.domain in ("probability", "distribution") else [sort]


@cache
def lookalike(course: Course, sort: str, title: str, arguments: tuple[str, ...]) -> Expression:
    text, origin = course.lookalikes[sort][title], f"[lookalikes.{sort}] '{printable(title)}'"
    return symbolic.parse(text, arguments, origin, symbolic.calls_in(course, text))


def _edit(exercise: FormulaExercise, title: str, expression: Expression) -> Edit:
    advice = f"Your values match {title}. Read again what {exercise.id} should compute."
    return Edit("other-function", expression, advice)
