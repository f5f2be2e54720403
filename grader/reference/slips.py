"""Mistakes that concern a whole answer, as opposed to one node of its formula."""

import re
from collections.abc import Iterator

import sympy

from grader.course.exercises import EXERCISES, Exercise
from grader.course.formulas import Formula
from grader.reference import forms, lookalikes, symbolic
from grader.reference.edits import Edit, FlatTotal, Sum, k, n
from grader.reference.symbolic import Expression, Mean, same, y_pred, y_true, z, z_i

_COARSE_GUARDS = (5e-5, 1e-4, 5e-4, 1e-3, 5e-3, 0.01, 0.05, 0.1)


def of_the_whole(exercise: Exercise) -> Iterator[Edit]:
    formula, right = exercise.formula, symbolic.answer(exercise)
    assert formula
    yield Edit("sign", -right, "Every value has the right size and the wrong sign. Find the minus.")
    for factor in (2, 4, 0.5, 0.25):
        advice = f"Your values are {factor} times the right ones. Check the constant factors."
        yield Edit("constant-factor", factor * right, advice)
    if (with_output := forms.in_terms_of_output(exercise)) != right:
        advice = (
            f"You treat z as if it were already {formula.name}(z). That shortcut needs the"
            " activation's output, so compute the output from z first."
        )
        fed = with_output.replace(sympy.Function(formula.name), lambda inner: inner)
        yield Edit("expects-output", fed, advice)
    if formula.parameter:
        yield _with_parameter_fixed(right, formula, formula.parameter.default)
    if formula.is_loss:
        yield from _of_a_loss(exercise, right)
    elif right.has(same):
        yield from _of_a_jacobian(right)


def less_likely(exercise: Exercise) -> Iterator[Edit]:
    formula, right = exercise.formula, symbolic.answer(exercise)
    assert formula
    for fixed in (0, 1, 0.1, 0.01) if formula.parameter else ():
        yield _with_parameter_fixed(right, formula, fixed)
    advice = "The sizes are right, but you drop the sign. Leave out the absolute value."
    yield Edit("sign", sympy.Function("Abs")(right), advice)
    if formula.kind == "elementwise" and not right.has(sympy.Piecewise):
        advice = "One side of 0 is right and the other is its mirror image. Check each case."
        for mirror in (sympy.Abs(z), -sympy.Abs(z)):
            yield Edit("wrong-branch", right.subs(z, mirror), advice)
    if formula.takes_probabilities:
        advice = "You pass y_pred through a sigmoid, but it is a probability already."
        yield Edit("other-function", right.subs(y_pred, 1 / (1 + sympy.exp(-y_pred))), advice)
        yield from _coarse_guards(right)


def _with_parameter_fixed(right: Expression, formula: Formula, value: float) -> Edit:
    name = formula.arguments[-1]
    advice = f"Your result does not depend on {name}. Use the argument, not a fixed number."
    return Edit("ignored-parameter", right.subs(symbolic.parse(name, formula), value), advice)


def _of_a_loss(exercise: Exercise, right: Expression) -> Iterator[Edit]:
    swapped = right.xreplace({y_true: y_pred, y_pred: y_true})
    yield Edit("swapped-arguments", swapped, "You have y_true and y_pred in each other's places.")
    if exercise.formula and exercise.formula.kind == "binary":
        advice = "The terms for label 1 and for label 0 have changed places."
        yield Edit("wrong-branch", right.subs(y_true, 1 - y_true), advice)
    if exercise.is_derivative:
        advice = "You divide by the number of examples. This slope is per example, with no 1/n."
        for divisor in (n, n * k):
            yield Edit("extra-mean", right / divisor, advice)
        advice = "You combine the slopes. Return one for each entry of y_pred, with no 1/n."
        for combined in (Mean(right), Sum(right), Sum(right) / n, FlatTotal(right)):
            yield Edit("extra-mean", combined, advice)


def _of_a_jacobian(right: Expression) -> Iterator[Edit]:
    diagonal, elsewhere = right.subs(same, 1), right.subs(same, 0)
    totals = {total: total for total in right.atoms(symbolic.Total)}
    on_i, on_j = (diagonal.xreplace({old: new} | totals) for old, new in ((z, z_i), (z_i, z)))
    advice = "You have only the diagonal. Each output also depends on the other scores."
    yield Edit("missing-term", same * diagonal, advice)
    yield Edit("missing-term", on_j, advice)
    advice = "The cases i = j and i ≠ j are mixed up. Check which entries get which."
    for on_diagonal in (on_i, on_j):
        yield Edit("wrong-branch", same * elsewhere + (1 - same) * on_diagonal, advice)
    advice = "The entries off the diagonal have the wrong sign."
    yield Edit("sign", same * diagonal - (1 - same) * elsewhere, advice)
    advice = "Transposing a 1-D array does nothing. You need every pair i, j: an outer product."
    squares = elsewhere.xreplace({z_i: z} | totals)
    for not_outer in (squares, Sum(squares)):
        yield Edit("wrong-axis", right - elsewhere + not_outer, advice)


def _coarse_guards(right: Expression) -> Iterator[Edit]:
    advice = "Your guard is so large that it changes the result. Keep it from 1e-15 to 1e-7."
    larger, smaller = sympy.Function("Max"), sympy.Function("Min")
    guarded = {node.args[0] for node in right.atoms(sympy.log)}
    guarded |= {node.base for node in right.atoms(sympy.Pow) if node.exp == -1}
    for guard in _COARSE_GUARDS:
        added = right.xreplace({part: part + guard for part in guarded})
        above = larger(y_pred, guard)
        for moved in (y_pred + guard, above, smaller(above, 1 - guard)):
            yield Edit("coarse-guard", right.xreplace({y_pred: moved}), advice)
        yield Edit("coarse-guard", added, advice)


def in_other_bases(form: Expression) -> Iterator[Edit]:
    for base in (10, 2):
        advice = f"Your logarithms are to base {base}. Use natural ones, to base e."
        yield Edit("log-base", form.replace(sympy.log, lambda x, b=base: sympy.log(x, b)), advice)
        advice = f"Your powers are of {base}. The formula's base is e."
        yield Edit("log-base", form.replace(sympy.exp, lambda x, b=base: b**x), advice)
    yield Edit("missing-term", form.replace(sympy.exp, lambda x: x), "the exponential is left out.")


def without_brackets(text: str, formula: Formula) -> Iterator[Edit]:
    """The text with one pair of grouping brackets left out, and with all of them."""
    pairs, open_at = [], []
    for bracket in re.finditer(r"\w?\(|\)", text):
        if bracket[0] != ")":
            open_at.append(bracket)
            continue
        opening = open_at.pop()
        if opening[0] == "(" and "," not in text[opening.end() : bracket.start()]:
            pairs.append({opening.start(), bracket.start()})
    for dropped in (*pairs, set().union(*pairs)):
        loose = "".join(character for at, character in enumerate(text) if at not in dropped)
        advice = "brackets are missing, so an operation applies to too little."
        yield Edit("precedence", symbolic.parse_as_written(loose, formula), advice)


def relatives(exercise: Exercise, near: bool) -> Iterator[Edit]:
    """Other exercises. Near ones are the function of a derivative, and others of the same sort."""
    formula = exercise.formula
    assert formula
    for other in EXERCISES.values():
        if not other.formula or (other.formula.kind != formula.kind and not formula.is_loss):
            continue
        expression = symbolic.answer(other)
        if other.formula.parameter and other.arguments != exercise.arguments:
            parameter = other.formula.parameter
            expression = _with_parameter_fixed(
                expression, other.formula, parameter.default
            ).expression
        is_alike = other.formula == formula or other.is_derivative == exercise.is_derivative
        if other.formula.is_loss == formula.is_loss and near == (
            is_alike and expression.has(z, y_pred)
        ):
            yield _other_function(exercise, other.id, expression)


def outsiders(exercise: Exercise) -> Iterator[Edit]:
    formula = exercise.formula
    assert formula
    known = lookalikes.VECTOR if formula.kind == "vector" else lookalikes.ELEMENTWISE
    if formula.is_loss:
        known = lookalikes.LOSS | (lookalikes.PROBABILITY if formula.takes_probabilities else {})
    for title, text in known.items():
        yield _other_function(exercise, title, symbolic.parse_as_written(text, formula))


def _other_function(exercise: Exercise, title: str, expression: Expression) -> Edit:
    advice = f"Your values match {title}. Read again what {exercise.id} should compute."
    return Edit("other-function", expression, advice)
