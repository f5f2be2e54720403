"""Differentiating by the rules that a student knows, and keeping a record of each step."""

from typing import NamedTuple

import sympy

from grader.course.exercises import Formula
from grader.formulas import symbolic
from grader.formulas.printers import spaced
from grader.formulas.symbolic import Expression, Total, at_entry

# Not real, so that they differ from a course's own u and v.
_u, _v = sympy.symbols("u v")


class Step(NamedTuple):
    rule: str
    # What u and v stand for in the rule.
    parts: dict[str, Expression]
    expression: Expression
    slope: Expression


class Derivation:
    """Works from the inside out, so that each step uses only the steps before it."""

    def __init__(self, expression: Expression, formula: Formula, index: str = "") -> None:
        """With respect to the formula's variable, or to its entry with the subscript `index`."""
        self._formula, self._index = formula, index
        self._row = symbolic.variable(formula)
        self.variable = at_entry(self._row, formula, index)
        self.steps: list[Step] = []
        self.result = self._slope(expression)
        if not self.steps:
            rule = "A straight line has the same slope everywhere."
            self.steps.append(Step(rule, {}, expression, self.result))

    def _varies(self, expression: Expression) -> bool:
        # A sum over the row holds every entry.
        return bool(expression.has(self.variable, self._row))

    def _slope(self, expression: Expression) -> Expression:
        if expression == self.variable or not self._varies(expression):
            return sympy.Integer(expression == self.variable)
        rule, parts, slope = self._apply_rule(expression)
        if all(step.expression != expression for step in self.steps):
            self.steps.append(Step(rule, parts, expression, slope))
        return slope

    def _apply_rule(self, whole: Expression) -> tuple[str, dict[str, Expression], Expression]:
        if isinstance(whole, sympy.Piecewise):
            slope = sympy.Piecewise(*((self._slope(value), test) for value, test in whole.args))
            return "Cases: differentiate each case on its own.", {}, slope
        if whole.func == Total:
            return self._sum_over_row(whole)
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
                f"Constant factor: keep the factor {spaced(constant)}, and differentiate the rest."
            )
            return rule, {}, constant * self._slope(sympy.Mul(*varying))
        if whole.is_Mul:
            u, v = whole.as_two_terms()
            slope = self._slope(u) * v + u * self._slope(v)
            return "Product rule: (u * v)' = u' * v + u * v'", {"u": u, "v": v}, slope
        inner, *others = filter(self._varies, whole.args)
        if inner == self.variable and not others:
            return "A standard derivative.", {}, sympy.powsimp(sympy.diff(whole, inner))
        if others:
            outer, parts = whole.func(_u, _v), {_u: inner, _v: others[0]}
            slope = sum(outer.diff(s).xreplace(parts) * self._slope(parts[s]) for s in parts)
            rule = f"Chain rule: add the slopes of {spaced(outer)} through u and through v"
            return rule, {"u": inner, "v": others[0]}, slope
        outer = whole.func(*(_u if argument == inner else argument for argument in whole.args))
        outer_slope = sympy.powsimp(sympy.diff(outer, _u))
        factor = spaced(outer_slope)
        factor = f"({factor})" if outer_slope.is_Add or "/" in factor else factor
        rule = f"Chain rule: ({spaced(outer)})' = {factor} * u'"
        return rule, {"u": inner}, outer_slope.xreplace({_u: inner}) * self._slope(inner)

    def _sum_over_row(self, total: Expression) -> tuple[str, dict[str, Expression], Expression]:
        inner_sums = sorted(filter(self._varies, total.args[0].atoms(Total)), key=str)
        if not inner_sums:
            slope = self._slope(at_entry(total.args[0], self._formula, self._index))
            return f"Sum rule: only one term of the sum contains {self.variable}.", {}, slope
        for inner in inner_sums:
            self._slope(inner)
        rule = f"Sum rule: {self.variable} is in its own term, and in every term's inner sum."
        slope = symbolic.slope_of_sum(total, self._row)
        return rule, {}, at_entry(slope, self._formula, self._index)
