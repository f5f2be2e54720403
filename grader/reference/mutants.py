"""Likely wrong answers to an exercise, derived from its formula."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import sympy

from grader.course.exercises import EXERCISES, Exercise
from grader.course.formulas import Formula
from grader.reference import edits, lookalikes, symbolic
from grader.reference.edits import Edit
from grader.reference.numeric import evaluate
from grader.reference.symbolic import Expression, Mean, Total, y_pred, y_true, z, z_i

# When two mutants give the same values, the name that comes first here explains them best.
_PRECEDENCE = (
    "expects-output",
    "not-reduced",
    "missing-mean",
    "extra-mean",
    "sign",
    "swapped-arguments",
    "log-base",
    "wrong-axis",
    "other-function",
    "ignored-parameter",
    "constant-factor",
    "missing-term",
    "wrong-branch",
    "precedence",
)
_LONGEST_SHOWN = 70


class Mutant(NamedTuple):
    mistake: str
    # For `numeric.evaluate`.
    source: str
    message: str


def mutants(exercise: Exercise) -> list[Mutant]:
    """One mutant for each distinct wrong behaviour."""
    assert exercise.formula
    formula, right = exercise.formula, symbolic.answer(exercise)
    candidates = [*_of_the_whole(exercise, right), *_other_functions(exercise)]
    for form in _forms(exercise, right):
        candidates += edits.anywhere(form)
    candidates.sort(key=lambda edit: _PRECEDENCE.index(edit.mistake))
    samples = _samples(exercise)
    seen, tried, found = {_behaviour(symbolic.source(right), samples), None}, set(), []
    for edit in candidates:
        if edit.expression in tried:
            continue
        tried.add(edit.expression)
        source = symbolic.source(_written_out(edit.expression, formula))
        if (behaviour := _behaviour(source, samples)) not in seen:
            seen.add(behaviour)
            found.append(Mutant(edit.mistake, source, _message(edit)))
    return found


def _forms(exercise: Exercise, right: Expression) -> list[Expression]:
    """The ways in which a student may have written the right answer."""
    assert exercise.formula
    spellings = lookalikes.SPELLINGS.get(exercise.id, ())
    forms = [_in_terms_of_output(exercise, right), right]
    forms += [symbolic.parse(text, exercise.formula) for text in spellings]
    if right.has(sympy.exp, sympy.tanh) and not right.has(Total, sympy.Piecewise):
        forms += [sympy.factor(right), right.rewrite(sympy.exp)]
    return list(dict.fromkeys(forms))


def _in_terms_of_output(exercise: Exercise, slope: Expression) -> Expression:
    """A derivative written with its own function, as in s * (1 - s), where that is possible."""
    formula = exercise.formula
    if not formula or not exercise.is_derivative or formula.is_loss:
        return slope
    function, output = symbolic.function(formula), sympy.Function(formula.name)
    if formula.kind == "vector":
        totals = {total: sympy.Dummy() for total in function.atoms(Total)}
        top, bottom = sympy.fraction(function.xreplace(totals))
        outputs = {top.subs(z, score): output(score) * bottom for score in (z, z_i)}
        rewritten = slope.xreplace(totals).xreplace(outputs)
        return slope if rewritten.has(*totals.values()) else rewritten
    if isinstance(slope, sympy.Piecewise) and isinstance(function, sympy.Piecewise):
        pairs = zip(slope.args, function.args, strict=False)
        return sympy.Piecewise(*((_eliminate(s.expr, f.expr, output(z)), s.cond) for s, f in pairs))
    return _eliminate(slope, function, output(z))


def _eliminate(slope: Expression, function: Expression, output: Expression) -> Expression:
    """Solve output = function for its one exponential or tanh, and put that into the slope."""
    kernels = function.atoms(sympy.exp, sympy.tanh)
    kernel, result = sympy.symbols("kernel result", positive=True)
    if len(kernels) != 1 or (equation := function.subs(*kernels, kernel)).has(z):
        return slope
    roots = sympy.solve(equation - result, kernel, check=False, simplify=False)
    if len(roots) != 1:
        return slope
    return (
        sympy.cancel(slope.subs(*kernels, roots[0])).collect(result).factor().subs(result, output)
    )


def _written_out(expression: Expression, formula: Formula) -> Expression:
    function = symbolic.function(formula)
    totals = {total: total for total in function.atoms(Total)}
    return expression.replace(
        sympy.Function(formula.name), lambda inner: function.xreplace({z: inner} | totals)
    )


def _of_the_whole(exercise: Exercise, right: Expression) -> Iterator[Edit]:
    formula = exercise.formula
    assert formula
    yield Edit("sign", -right, "Every value has the right size and the wrong sign. Find the minus.")
    for base in (10, 2):
        advice = f"Your logarithms are to base {base}. Use natural ones, to base e."
        yield Edit("log-base", right.replace(sympy.log, lambda x, b=base: sympy.log(x, b)), advice)
        advice = f"Your powers are of {base}. The formula's base is e."
        yield Edit("log-base", right.replace(sympy.exp, lambda x, b=base: b**x), advice)
    yield Edit(
        "missing-term", right.replace(sympy.exp, lambda x: x), "the exponential is left out."
    )
    with_output = _in_terms_of_output(exercise, right)
    if with_output != right:
        advice = (
            f"You treat z as if it were already {formula.name}(z). That shortcut needs the"
            " activation's output, so compute the output from z first."
        )
        fed = with_output.replace(sympy.Function(formula.name), lambda inner: inner)
        yield Edit("expects-output", fed, advice)
    if formula.parameter:
        name = formula.parameter.name
        advice = f"Your result does not depend on {name}. Use the argument, not a fixed number."
        for fixed in (formula.parameter.default, 0, 1, 0.1):
            yield Edit(
                "ignored-parameter", right.subs(symbolic.parse(name, formula), fixed), advice
            )
    if formula.is_loss:
        swapped = right.xreplace({y_true: y_pred, y_pred: y_true})
        yield Edit("swapped-arguments", swapped, "y_true and y_pred have changed places.")
        yield Edit("swapped-arguments", right.subs(y_true, 1 - y_true), "the labels are reversed.")
    if formula.is_loss and exercise.is_derivative:
        advice = "You divide by the number of examples. This slope is per example, with no 1/n."
        for mean in (right / edits.n, right / edits.n / edits.k, Mean(right)):
            yield Edit("extra-mean", mean, advice)
    if formula.kind == "elementwise":
        advice = "One side of 0 is right and the other is its mirror image. Check each case."
        for mirror in (sympy.Abs(z), -sympy.Abs(z)):
            if not right.has(sympy.Piecewise):
                yield Edit("wrong-branch", right.subs(z, mirror), advice)


def _other_functions(exercise: Exercise) -> Iterator[Edit]:
    formula = exercise.formula
    assert formula
    others = {}
    for other in EXERCISES.values():
        if other.formula and (other.formula.kind == formula.kind or other.formula.is_loss):
            expression = symbolic.answer(other)
            if other.formula.parameter and other.arguments != exercise.arguments:
                name, default, _, _ = other.formula.parameter
                expression = expression.subs(symbolic.parse(name, other.formula), default)
            if other.formula.is_loss == formula.is_loss:
                others[other.id] = expression
    outside = lookalikes.VECTOR if formula.kind == "vector" else lookalikes.ELEMENTWISE
    if formula.is_loss:
        outside = lookalikes.LOSS | (lookalikes.PROBABILITY if formula.takes_probabilities else {})
    others |= {title: symbolic.parse(text, formula) for title, text in outside.items()}
    for title, expression in others.items():
        advice = f"Your values are those of {title}. Read again what {exercise.id} should compute."
        yield Edit("other-function", expression, advice)


def _samples(exercise: Exercise) -> list[dict[str, Any]]:
    """Inputs for telling mutants apart. They are not the checks', which the audit tests by them."""
    formula = exercise.formula
    assert formula
    spread = np.sin(np.arange(1.0, 61) ** 2)
    if formula.kind == "elementwise":
        values = formula.parameter[1:] if formula.parameter else (None,)
        return [dict(zip(exercise.arguments, (9 * spread**3, v), strict=False)) for v in values]
    is_flat = formula.kind in ("regression", "binary") or exercise.id.endswith("_jacobian")
    samples = []
    for shape in ((5,), (8,)) if is_flat else ((4, 4), (5, 3)):
        numbers = spread[: np.prod(shape)].reshape(shape)
        labels = np.eye(shape[-1])[np.arange(shape[0]) % 3] if len(shape) == 2 else numbers > 0
        arguments = (labels * 1.0, 0.5 + 0.4 * np.cos(7 * numbers)) if formula.is_loss else ()
        samples.append(dict(zip(exercise.arguments, arguments or (3 * numbers,), strict=True)))
    return samples


def _behaviour(source: str, samples: list[dict[str, Any]]) -> tuple[bytes, ...] | None:
    """Rounded values on the samples; None for a mutant that gives no finite value on any."""
    results = [try_evaluate(source, arguments) for arguments in samples]
    if not any(np.isfinite(result).any() for result in results):
        return None
    return tuple(
        (np.nan_to_num(r, nan=1e9).clip(-1e9, 1e9).round(7) + 0).tobytes() for r in results
    )


def try_evaluate(source: str, arguments: dict[str, Any]) -> Any:
    """A mutant's values; none at all where it fails, as one with a wrong axis may."""
    try:
        return evaluate(source, arguments)
    except (ArithmeticError, AttributeError, TypeError, ValueError):
        return np.empty(0)


def _message(edit: Edit) -> str:
    if edit.advice[0].isupper() or edit.advice.startswith("y_"):
        return edit.advice
    shown = _shown(edit.expression)
    if len(shown) > _LONGEST_SHOWN or edit.expression.has(z_i):
        return f"Your values match the formula with one slip: {edit.advice}"
    return f"Your values match {shown}: {edit.advice}"


def _shown(expression: Expression) -> str:
    if isinstance(expression, sympy.Piecewise):
        *cases, last = expression.args
        shown = [f"{_shown(value)} where {test}" for value, test in cases]
        return f"{', '.join(shown)}, else {_shown(last.expr)}"
    text = re.sub(r"exp\((\w+)\)", r"e^\1", sympy.sstr(expression, order="rev-lex"))
    for old, new in (
        ("exp(", "e^("),
        ("**", "^"),
        ("log", "ln"),
        ("Total", "sum"),
        ("Mean", "mean"),
    ):
        text = text.replace(old, new)
    return text
