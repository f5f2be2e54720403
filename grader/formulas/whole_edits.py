"""Mistakes that concern a whole answer, as opposed to one node of its formula."""

import contextlib
import re
from collections.abc import Iterator

import sympy

from grader.course import Course
from grader.course.exercises import Formula, FormulaExercise, Parameter
from grader.errors import KitError
from grader.formulas import forms, symbolic
from grader.formulas.edits import Edit, FlatTotal, Sum, k, n
from grader.formulas.symbolic import Expression, Mean, outside_sums, same, symbol

_COARSE_GUARDS = (5e-5, 1e-4, 5e-4, 1e-3, 5e-3, 0.01, 0.05, 0.1)


def of_the_whole(course: Course, exercise: FormulaExercise) -> Iterator[Edit]:
    formula, right = exercise.formula, symbolic.answer(course, exercise)
    yield Edit("sign", -right, "Every value has the right size and the wrong sign. Find the minus.")
    for factor in (2, 4, 0.5, 0.25):
        advice = f"Your values are {factor} times the right ones. Check the constant factors."
        yield Edit("constant-factor", factor * right, advice)
    if (with_output := forms.in_terms_of_output(course, exercise)) != right:
        z = formula.variable
        advice = (
            f"You treat {z} as if it were already {formula.name}({z}). That shortcut needs the"
            f" activation's output, so compute the output from {z} first."
        )
        fed = with_output.replace(forms.output_of(formula), lambda inner: inner)
        yield Edit("expects-output", fed, advice)
    yield from (_fixed(right, each, each.default) for each in formula.parameters)
    if len(formula.inputs) == 2:
        first, second = map(symbol, formula.input_names)
        advice = f"You have {first} and {second} in each other's places."
        yield Edit("swapped-arguments", right.xreplace({first: second, second: first}), advice)
    yield from _of_labels(formula, right)
    if formula.is_loss and exercise.is_derivative:
        yield from _of_a_slope(formula, right)
    elif right.has(same):
        yield from _of_a_jacobian(formula, right)


def less_likely(course: Course, exercise: FormulaExercise) -> Iterator[Edit]:
    formula, right = exercise.formula, symbolic.answer(course, exercise)
    z = symbolic.variable(formula)
    yield from (
        _fixed(right, each, value) for each in formula.parameters for value in (0, 1, 0.1, 0.01)
    )
    advice = "The sizes are right, but you drop the sign. Leave out the absolute value."
    yield Edit("sign", sympy.Function("Abs")(right), advice)
    if exercise.is_derivative:
        advice = f"Your values are the slope times {z}. Return the slope alone."
        yield Edit("missing-term", right * z, advice)
    if exercise.is_derivative and formula.is_loss:
        advice = f"You go on through the activation. Stop at the slope with respect to {z}."
        yield Edit("missing-term", right * z * (1 - z), advice)
    if formula.is_entrywise and not right.has(sympy.Piecewise):
        advice = "One side of 0 is right and the other is its mirror image. Check each case."
        for mirror in (sympy.Abs(z), -sympy.Abs(z)):
            yield Edit("wrong-branch", right.subs(z, mirror), advice)
    if formula.domain in ("probability", "distribution"):
        advice = f"You squeeze {z} into (0, 1), but it is a probability already."
        yield Edit("other-function", right.subs(z, 1 / (1 + sympy.exp(-z))), advice)
        if formula.has_rows:
            shares = sympy.exp(z) / symbolic.Total(sympy.exp(z))
            advice = f"You treat {z} as raw scores, but its rows are probabilities already."
            yield Edit("other-function", right.xreplace({z: shares}), advice)
        yield from _coarse_guards(right, z)


def _fixed(right: Expression, parameter: Parameter, value: float) -> Edit:
    advice = (
        f"Your result does not depend on {parameter.name}. Use the argument, not a fixed number."
    )
    return Edit("ignored-parameter", right.subs(symbol(parameter.name), value), advice)


def _of_labels(formula: Formula, right: Expression) -> Iterator[Edit]:
    for name, domain in formula.inputs:
        label = symbol(name)
        if domain == "label":
            advice = "The terms for label 1 and for label 0 have changed places."
            yield Edit("wrong-branch", right.subs(label, 1 - label), advice)
        if domain in ("label", "sign"):
            is_sign = domain == "sign"
            values = "-1 or +1, not 0 or 1" if is_sign else "0 or 1, not -1 or +1"
            for recoded in ((label + 1) / 2, 2 * label - 1):
                advice = f"You recode {name}. It is {values}, and the formula takes it as it is."
                yield Edit("wrong-branch", right.subs(label, recoded), advice)


def _of_a_slope(formula: Formula, right: Expression) -> Iterator[Edit]:
    advice = "You divide by the number of examples. This slope is per example, with no 1/n."
    for divisor in (n, n * k):
        yield Edit("extra-mean", right / divisor, advice)
    advice = (
        f"You combine the slopes. Return one for each entry of {formula.variable}, with no 1/n."
    )
    for combined in (Mean(right), Sum(right), Sum(right) / n, FlatTotal(right)):
        yield Edit("extra-mean", combined, advice)


def _of_a_jacobian(formula: Formula, right: Expression) -> Iterator[Edit]:
    z = symbolic.variable(formula)
    z_i = symbolic.at_entry(z, formula)
    diagonal, elsewhere = right.subs(same, 1), right.subs(same, 0)
    on_i, on_j = outside_sums(diagonal, {z: z_i}), outside_sums(diagonal, {z_i: z})
    advice = "You have only the diagonal. Each output also depends on the other scores."
    yield Edit("missing-term", same * diagonal, advice)
    yield Edit("missing-term", on_j, advice)
    advice = "The cases i = j and i ≠ j are mixed up. Check which entries get which."
    for on_diagonal in (on_i, on_j):
        yield Edit("wrong-branch", same * elsewhere + (1 - same) * on_diagonal, advice)
    advice = "The entries off the diagonal have the wrong sign."
    yield Edit("sign", same * diagonal - (1 - same) * elsewhere, advice)
    advice = "Your matrix is the transpose. Row i is for output i, and column j for input j."
    yield Edit("wrong-axis", outside_sums(right, {z: z_i, z_i: z}), advice)
    advice = "Transposing a 1-D array does nothing. You need every pair i, j: an outer product."
    squares = outside_sums(elsewhere, {z_i: z})
    for not_outer in (squares, Sum(squares)):
        yield Edit("wrong-axis", right - elsewhere + not_outer, advice)


def _coarse_guards(right: Expression, chance: Expression) -> Iterator[Edit]:
    advice = "Your guard is so large that it changes the result. Use 1e-7 or less."
    larger, smaller = sympy.Function("Max"), sympy.Function("Min")
    guarded = {node.args[0] for node in right.atoms(sympy.log)}
    guarded |= {node.base for node in right.atoms(sympy.Pow) if node.exp == -1}
    for guard in _COARSE_GUARDS:
        added = right.xreplace({part: part + guard for part in guarded})
        above = larger(chance, guard)
        for moved in (chance + guard, above, smaller(above, 1 - guard)):
            yield Edit("coarse-guard", right.xreplace({chance: moved}), advice)
        yield Edit("coarse-guard", added, advice)
    advice = (
        f"Your clip turns every {chance} into one tiny number. Its last argument is the largest"
        " value that is let through, so that belongs just under 1, as 1 - guard."
    )
    for digits in range(7, 16):
        yield Edit("coarse-guard", right.xreplace({chance: smaller(chance, 10**-digits)}), advice)


def in_other_bases(form: Expression) -> Iterator[Edit]:
    for base in (10, 2):
        advice = f"Your logarithms are to base {base}. Use natural ones, to base e."
        yield Edit("log-base", form.replace(sympy.log, lambda x, b=base: sympy.log(x, b)), advice)
        advice = f"Your powers are of {base}. The formula's base is e."
        yield Edit("log-base", form.replace(sympy.exp, lambda x, b=base: b**x), advice)
    yield Edit("missing-term", form.replace(sympy.exp, lambda x: x), "the exponential is left out.")


def without_brackets(course: Course, text: str, formula: Formula) -> Iterator[Edit]:
    """The text with one pair of grouping brackets left out, and with all of them."""
    pairs, open_at = [], []
    for bracket in re.finditer(r"\w?\(|\)", text):
        if bracket[0] != ")":
            open_at.append(bracket)
            continue
        opening = open_at.pop()
        if opening[0] == "(" and not re.search("[,<>]", text[opening.end() : bracket.start()]):
            pairs.append({opening.start(), bracket.start()})
    for dropped in (*pairs, set().union(*pairs)):
        loose = "".join(character for at, character in enumerate(text) if at not in dropped)
        advice = "brackets are missing, so an operation applies to too little."
        with contextlib.suppress(KitError):
            yield Edit("precedence", symbolic.as_written(course, loose, formula), advice)
