"""Small changes to an expression tree, each the trace of one kind of mistake."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import sympy
from sympy import Add, Function, Mul, Piecewise
from sympy.core.function import AppliedUndef

from grader.formulas.symbolic import Expression, Mean, RowMax, Total

Sum, ColumnTotal, FlatTotal, RowMean = map(Function, ("Sum", "ColumnTotal", "FlatTotal", "RowMean"))
ColumnMax = Function("ColumnMax")
_REDUCTIONS = (Total, Mean, RowMax)
n, k = sympy.symbols("_n _k", positive=True)

_BRACKETS = "check the brackets, and what each operation applies to."
_AXIS = "Sum along the last axis, and keep that axis so that the result lines up with its row."
_SWAPPED = "the two cases are swapped. Check which side of the cut gets which."
_TERM = "it differs from the right formula by a term. Compare them term by term."
_FACTOR = "it differs from the right formula by a factor. Compare them factor by factor."
# An edit may make nonsense, such as a comparison with a complex number.
NONSENSE = (ArithmeticError, NotImplementedError, RecursionError, TypeError, ValueError)


class Edit(NamedTuple):
    mistake: str
    expression: Expression
    # Ends the sentence "Your values match ...:" if it starts in lower case; else it stands alone.
    advice: str


def of_each_node(form: Expression, z: Expression) -> Iterator[Edit]:
    """Each edit at one place; and at all of them, for a part that is computed once and reused."""
    yield from _anywhere(form, z)
    # To change one side of a test is to move a cut, and that has edits of its own.
    sides = {side for test in form.atoms(sympy.Rel) for side in test.args}
    for node, count in Counter(sympy.preorder_traversal(form)).items():
        if count > 1 and isinstance(node, sympy.Expr) and not node.is_Atom and node not in sides:
            for edit in _here(node, z):
                with suppress(*NONSENSE):
                    yield edit._replace(expression=form.xreplace({node: edit.expression}))


def _here(node: Expression, z: Expression) -> Iterator[Edit]:
    kinds = (_signs, _sums, _products, _powers, _functions, _reductions)
    for edits in (*(kind(node) for kind in kinds), _tests(node, z), _branches(node, z)):
        with suppress(*NONSENSE):
            yield from edits


def _anywhere(node: Expression, z: Expression) -> Iterator[Edit]:
    yield from _here(node, z)
    is_piecewise = isinstance(node, Piecewise)
    for index, child in enumerate(node.args):
        for edit in _anywhere(child.expr if is_piecewise else child, z):
            changed = (edit.expression, child.cond) if is_piecewise else edit.expression
            arguments = (*node.args[:index], changed, *node.args[index + 1 :])
            with suppress(*NONSENSE):
                yield edit._replace(expression=node.func(*arguments))


def _signs(node: Expression) -> Iterator[Edit]:
    if isinstance(node, sympy.exp):
        yield Edit("sign", sympy.exp(-node.args[0]), "check the sign of the exponent.")
    if not node.is_Atom or node.is_Symbol:
        yield Edit("sign", -node, "one sign is the wrong way round. Check each plus and minus.")


def _sums(node: Expression) -> Iterator[Edit]:
    if not node.is_Add:
        return
    for term in node.args:
        rest = node - term
        yield Edit("missing-term", rest, _TERM)
        yield Edit("sign", rest - term, "one term has the wrong sign. Check each plus and minus.")
        factor, power = term.as_coeff_Mul()
        if isinstance(power, Function) and len(power.args) == 1 and power.func not in _REDUCTIONS:
            yield Edit("precedence", power.func(factor * power.args[0] + rest), _BRACKETS)
        if power.is_Pow:
            yield Edit("precedence", (rest + factor * power.base) ** power.exp, _BRACKETS)
            if power.exp == -1:
                yield Edit("precedence", factor / (power.base + rest), _BRACKETS)


def _products(node: Expression) -> Iterator[Edit]:
    if not node.is_Mul:
        return
    for factor in node.args:
        rest = Mul(*(other for other in node.args if other is not factor))
        if not factor.is_number:
            yield Edit("missing-term", rest, _FACTOR)
        elif abs(factor) != 1:
            yield Edit("constant-factor", sympy.sign(factor) * rest, "a constant factor is off.")
        if isinstance(factor, AppliedUndef) and factor.func not in _REDUCTIONS and rest.is_Add:
            advice = "with no * before the bracket, Python calls the function on it."
            yield Edit("missing-operator", factor.func(rest), advice)
        base, exponent = factor.as_base_exp()
        divides = factor.is_Pow and exponent.is_negative
        if divides:
            yield Edit("precedence", rest / factor, _BRACKETS)
        if base.is_Add and abs(exponent) == 1:
            for term in base.args:
                for sign in (1, -1):
                    # SymPy may have moved a minus sign into or out of the bracket.
                    loose = sign * (rest * (sign * term) ** exponent) + sign * (base - term)
                    yield Edit("precedence", loose, _BRACKETS)


def _powers(node: Expression) -> Iterator[Edit]:
    if not node.is_Pow or node.is_number:
        return
    base, exponent = node.args
    if abs(exponent) != 1:
        yield Edit("missing-term", base ** sympy.sign(exponent), "a power is missing.")
    if exponent == -1:
        yield Edit("missing-term", base, "a division is missing.")
    if isinstance(base, Function) and len(base.args) == 1:
        inside = base.func(base.args[0] ** abs(exponent)) ** sympy.sign(exponent)
        yield Edit("precedence", inside, _BRACKETS)
    if base.is_Add:
        for term in base.args:
            rest = base - term
            yield Edit("precedence", term**exponent + rest, _BRACKETS)
            for sign in (1, -1):
                raised = sign * term ** abs(exponent)
                for other in (rest, -rest, rest ** abs(exponent)):
                    yield Edit("precedence", (raised + other) ** sympy.sign(exponent), _BRACKETS)


def _functions(node: Expression) -> Iterator[Edit]:
    if not isinstance(node, Function) or isinstance(node, Piecewise) or len(node.args) != 1:
        return
    (inner,) = node.args
    if isinstance(inner, Function) and len(inner.args) == 1 and inner.func not in _REDUCTIONS:
        yield Edit("precedence", inner.func(node.func(inner.args[0])), _BRACKETS)
    if inner.is_Pow:
        yield Edit("precedence", node.func(inner.base) ** inner.exp, _BRACKETS)
    if node.func in _REDUCTIONS:
        return
    yield Edit("missing-term", inner, f"the {node.func.__name__.lower()} is left out.")
    if isinstance(node, sympy.log) and inner.as_coeff_Add()[0] == 1:
        yield Edit(
            "missing-term", sympy.log(inner + 1), "1 is added twice. np.log1p adds it itself."
        )
    constant = inner.as_independent(*inner.free_symbols, as_Add=False)[0]
    for factor in (2, sympy.Rational(1, 2), *([1 / abs(constant)] if constant else [])):
        yield Edit("constant-factor", node.func(factor * inner), "check the constants inside.")
    for term in Add.make_args(inner) if inner.is_Add else ():
        if term.free_symbols:
            factor, core = term.as_coeff_Mul()
            yield Edit("precedence", inner - term + factor * node.func(core), _BRACKETS)


def _reductions(node: Expression) -> Iterator[Edit]:
    if node.func == Total:
        (inner,) = node.args
        yield Edit("wrong-axis", Sum(inner), f"The sum runs over the whole array. {_AXIS}")
        yield Edit("wrong-axis", ColumnTotal(inner), f"The sum runs down the columns. {_AXIS}")
        yield Edit("wrong-axis", FlatTotal(inner), f"Row sums are applied to columns. {_AXIS}")
        advice = "You average over the classes, where the formula adds them up."
        yield Edit("extra-mean", RowMean(inner), advice)
    if node.func == RowMax:
        advice = "You subtract the largest score of each column. Take that of each row."
        yield Edit("wrong-axis", ColumnMax(*node.args), advice)
    if node.func == Mean:
        (inner,) = node.args
        advice = "Your result is the sum over the examples. The loss is their mean."
        yield Edit("missing-mean", Sum(inner), advice)
        if inner.has(Total):
            advice = "You divide by the number of columns. The examples are the rows."
            yield Edit("wrong-axis", Sum(inner) / k, advice)
        advice = "You divide by the number of examples twice. A mean already does it once."
        yield Edit("extra-mean", node / n, advice)
        advice = "You return a loss for each entry. Combine them into one number, their mean."
        for unreduced in (inner, inner / n, inner.replace(Total, lambda x: x)):
            yield Edit("not-reduced", unreduced, advice)
        advice = "You divide by one less than the number of examples."
        yield Edit("constant-factor", Sum(inner) / (n - 1), advice)


def _branches(node: Expression, z: Expression) -> Iterator[Edit]:
    if isinstance(node, (sympy.Max, sympy.Min)):
        other = sympy.Min if isinstance(node, sympy.Max) else sympy.Max
        yield Edit("wrong-branch", other(*node.args), "max and min have changed places.")
    if not isinstance(node, Piecewise):
        return
    if len(node.args) > 2:
        for index in range(len(node.args) - 1):
            fewer = Piecewise(*node.args[:index], *node.args[index + 1 :])
            yield Edit("wrong-branch", fewer, "one of the cases is left out.")
        return
    (first, test), (second, _) = node.args[0], node.args[-1]
    for only in (first, second):
        yield Edit("wrong-branch", only, "one case is used on both sides of the cut.")
    for pick in (sympy.Max, sympy.Min):
        advice = "Taking the larger or smaller case picks the wrong one in places. Use the test."
        yield Edit("wrong-branch", Function(pick.__name__)(first, second), advice)
    for constant in (0, 1, -1, z):
        advice = "one of the two cases is right. Work out the other again."
        yield Edit("wrong-branch", Piecewise((constant, test), (second, True)), advice)
        yield Edit("wrong-branch", Piecewise((first, test), (constant, True)), advice)


def _tests(node: Expression, z: Expression) -> Iterator[Edit]:
    if not isinstance(node, Piecewise):
        return
    cases = sympy.piecewise_fold(node).args
    values = list(dict.fromkeys(value for value, _ in cases))
    if len(values) == 2:
        swapped = ((values[value == values[0]], test) for value, test in cases)
        yield Edit("wrong-branch", Piecewise(*swapped), _SWAPPED)
    (first, test), (second, _) = node.args[0], node.args[-1]
    if len(node.args) == 2 and isinstance(test, sympy.Rel):
        cut = test.rhs if test.lhs.has(z) else test.lhs
        others = sorted(node.free_symbols - {z}, key=str)
        for moved in (-cut, *others, *(-other for other in others)):
            shifted = test.func(*(moved if side == cut else side for side in test.args))
            mistake = "sign" if moved == -cut else "wrong-branch"
            advice = "the cut between the cases is in the wrong place."
            yield Edit(mistake, Piecewise((first, shifted), (second, True)), advice)
