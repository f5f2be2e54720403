"""The formulas as SymPy expressions, and their derivatives by `sympy.diff`."""

from functools import cache
from typing import Any

import sympy
from sympy.printing.str import StrPrinter

from grader.course.exercises import Exercise
from grader.course.formulas import Formula

Expression = Any

z, y_true, y_pred = sympy.symbols("z y_true y_pred", real=True)
# In a Jacobian's entry [i, j], `z_i` is score i, `z` is score j, and `same` is 1 where i = j.
z_i, same = sympy.symbols("z_i same", real=True)
Total, Mean = sympy.Function("Total"), sympy.Function("Mean")

_OTHER_SIDE = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}


def parse_as_written(text: str, formula: Formula) -> Expression:
    names = {name: sympy.Symbol(name, real=True) for name in formula.arguments}
    return sympy.parse_expr(text, names | {"Total": Total, "Mean": Mean})


def parse(text: str, formula: Formula) -> Expression:
    # diff would give these a made-up slope at the kink.
    return parse_as_written(text, formula).replace(
        lambda node: isinstance(node, (sympy.Max, sympy.Min, sympy.Abs)),
        lambda node: node.rewrite(sympy.Piecewise),
    )


@cache
def function(formula: Formula) -> Expression:
    return parse(formula.expression, formula)


def per_example(formula: Formula) -> Expression:
    """A loss's term for one example and one class, which is what its derivative is taken of."""
    return function(formula).replace(Mean, lambda x: x).replace(Total, lambda x: x)


@cache
def derivative(formula: Formula) -> Expression:
    if formula.is_loss:
        return sympy.diff(per_example(formula), y_pred)
    if formula.kind == "vector":
        return _jacobian(function(formula))
    return sympy.diff(function(formula), z)


def _jacobian(output: Expression) -> Expression:
    """Write each sum as term i + term j + the rest, so that one derivation serves any length."""
    rests = {total: sympy.Dummy() for total in output.atoms(Total)}
    pairs = {total: total.args[0] + total.args[0].subs(z, z_i) for total in rests}
    output_i = output.xreplace({z: z_i} | {t: pairs[t] + rests[t] for t in rests})
    restore = {rests[total]: total - pairs[total] for total in rests}
    off_diagonal = sympy.diff(output_i, z).xreplace(restore)
    diagonal = sympy.diff(output_i, z_i).xreplace(restore)
    off_diagonal_at_i = off_diagonal.xreplace({z: z_i} | {total: total for total in rests})
    return off_diagonal + same * (diagonal - off_diagonal_at_i)


def answer(exercise: Exercise) -> Expression:
    assert exercise.formula
    return (derivative if exercise.is_derivative else function)(exercise.formula)


def other_side(expression: Expression) -> Expression:
    """The same function, with each kink given to the branch on its other side."""
    return expression.xreplace(
        {
            test: sympy.Rel(test.lhs, test.rhs, _OTHER_SIDE[test.rel_op])
            for test in expression.atoms(sympy.Rel)
        }
    )


class _SourcePrinter(StrPrinter):  # type: ignore[misc]
    def _print_Piecewise(self, expression: Expression) -> str:
        *branches, (text, _) = [(self._print(v), self._print(c)) for v, c in expression.args]
        for value, condition in reversed(branches):
            text = f"where({condition}, {value}, {text})"
        return str(text)


def source(expression: Expression) -> str:
    """Python text for `numeric.evaluate`."""
    return str(_SourcePrinter().doprint(expression))
