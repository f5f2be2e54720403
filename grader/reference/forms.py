"""The ways in which a student may have written a right answer. Slips are sought in each."""

import sympy

from grader.course.exercises import Exercise
from grader.course.formulas import Formula
from grader.reference import lookalikes, symbolic
from grader.reference.symbolic import Expression, Total, z, z_i


def spellings(exercise: Exercise) -> list[str]:
    """As text, brackets and all."""
    assert exercise.formula
    written = [] if exercise.is_derivative else [exercise.formula.expression]
    return [*written, *lookalikes.SPELLINGS.get(exercise.id, ())]


def rearrangements(exercise: Exercise) -> list[Expression]:
    right = symbolic.answer(exercise)
    forms = [in_terms_of_output(exercise)]
    if right.has(sympy.exp, sympy.tanh) and not right.has(Total, sympy.Piecewise):
        forms += [sympy.factor(right), right.rewrite(sympy.exp)]
    return [form for form in dict.fromkeys(forms) if form != right]


def in_terms_of_output(exercise: Exercise) -> Expression:
    """A derivative written with its own function, as in s * (1 - s), where that is possible."""
    formula, slope = exercise.formula, symbolic.answer(exercise)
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
    sign, factors = sympy.factor(slope.subs(*kernels, roots[0])).subs(result, output).as_coeff_mul()
    # SymPy writes -s*(s - 1) where people write s*(1 - s).
    bracket = next((factor for factor in factors if factor.is_Add), sympy.S.One)
    return sympy.Mul(sign * bracket, *(factor for factor in factors if factor is not bracket))


def written_out(expression: Expression, formula: Formula) -> Expression:
    """Undo `in_terms_of_output`."""
    function = symbolic.function(formula)
    totals = {total: total for total in function.atoms(Total)}
    return expression.replace(
        sympy.Function(formula.name), lambda inner: function.xreplace({z: inner} | totals)
    )
