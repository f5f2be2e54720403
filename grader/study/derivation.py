"""Differentiating by the rules that a student knows, and keeping a record of each step."""

from typing import NamedTuple

import sympy

from grader.reference.symbolic import Expression, Total, z
from grader.study.notation import plain

_u = sympy.Symbol("u", real=True)


class Step(NamedTuple):
    rule: str
    # What u and v stand for in the rule.
    parts: dict[str, Expression]
    expression: Expression
    slope: Expression


class Derivation:
    """Works from the inside out, so that each step uses only the steps before it."""

    def __init__(self, expression: Expression, variable: Expression) -> None:
        self._variable = variable
        self.steps: list[Step] = []
        self.result = self._slope(expression)
        if not self.steps:
            rule = "A straight line has the same slope everywhere."
            self.steps.append(Step(rule, {}, expression, self.result))

    def _varies(self, expression: Expression) -> bool:
        # A sum over the classes holds every score.
        return bool(expression.has(self._variable, Total))

    def _slope(self, expression: Expression) -> Expression:
        if expression == self._variable or not self._varies(expression):
            return sympy.diff(expression, self._variable)
        rule, parts, slope = self._apply_rule(expression)
        if all(step.expression != expression for step in self.steps):
            self.steps.append(Step(rule, parts, expression, slope))
        return slope

    def _apply_rule(self, whole: Expression) -> tuple[str, dict[str, Expression], Expression]:
        if isinstance(whole, sympy.Piecewise):
            slope = sympy.Piecewise(*((self._slope(value), test) for value, test in whole.args))
            return "Cases: differentiate each case on its own.", {}, slope
        if whole.func == Total:
            slope = self._slope(whole.args[0].subs(z, self._variable))
            return f"Sum rule: only one term of the sum contains {self._variable}.", {}, slope
        if whole.is_Add:
            has_constant = not all(map(self._varies, whole.args))
            rule = "Sum rule: add the slopes of the terms." + has_constant * " A constant adds 0."
            return rule, {}, sympy.Add(*map(self._slope, whole.args))
        factors = sympy.Mul.make_args(whole)
        varying = [factor for factor in factors if self._varies(factor)]
        if below := [factor for factor in varying if factor.is_Pow and factor.exp.is_negative]:
            u = sympy.Mul(*(factor for factor in factors if factor not in below))
            v = sympy.Mul(*(1 / factor for factor in below))
            slope = (self._slope(u) * v - u * self._slope(v)) / v**2
            return "Quotient rule: (u / v)' = (u' * v - u * v') / v^2", {"u": u, "v": v}, slope
        if len(varying) < len(factors):
            constant = sympy.Mul(*(factor for factor in factors if factor not in varying))
            rule = (
                f"Constant factor: keep the factor {plain(constant)}, and differentiate the rest."
            )
            return rule, {}, constant * self._slope(sympy.Mul(*varying))
        if whole.is_Mul:
            u, v = whole.as_two_terms()
            slope = self._slope(u) * v + u * self._slope(v)
            return "Product rule: (u * v)' = u' * v + u * v'", {"u": u, "v": v}, slope
        inner, *others = filter(self._varies, whole.args)
        if others or inner == self._variable:
            return "A standard derivative.", {}, sympy.diff(whole, self._variable)
        outer = whole.func(*(_u if argument == inner else argument for argument in whole.args))
        outer_slope = sympy.diff(outer, _u)
        factor = plain(outer_slope)
        factor = f"({factor})" if outer_slope.is_Add or "/" in factor else factor
        rule = f"Chain rule: ({plain(outer)})' = {factor} * u'"
        return rule, {"u": inner}, outer_slope.subs(_u, inner) * self._slope(inner)
