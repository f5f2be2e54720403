"""The ways in which a student may have written a right answer. Mistakes are sought in each."""

from typing import Any

import sympy

from grader.course import Course
from grader.course.exercises import Formula, FormulaExercise
from grader.formulas import symbolic
from grader.formulas.symbolic import Expression, Total


def spellings(exercise: FormulaExercise) -> list[str]:
    """As text, brackets and all."""
    written = [] if exercise.is_derivative else [exercise.formula.expression]
    return [*written, *exercise.spellings]


def rearrangements(course: Course, exercise: FormulaExercise) -> list[Expression]:
    right = symbolic.answer(course, exercise)
    forms = [in_terms_of_output(course, exercise)]
    if right.has(sympy.exp, sympy.tanh) and not right.has(Total, sympy.Piecewise):
        forms += [sympy.factor(right), right.rewrite(sympy.exp)]
    return [form for form in dict.fromkeys(forms) if form != right]


def in_terms_of_output(course: Course, exercise: FormulaExercise) -> Expression:
    """A derivative written with its own function, as in s * (1 - s), where that is possible."""
    formula, slope = exercise.formula, symbolic.answer(course, exercise)
    if not exercise.is_derivative or formula.is_loss or len(formula.inputs) > 1:
        return slope
    function, output = symbolic.function(course, formula), output_of(formula)
    z = symbolic.variable(formula)
    if formula.has_rows:
        totals = {total: sympy.Dummy() for total in function.atoms(Total)}
        top, bottom = sympy.fraction(function.xreplace(totals))
        outputs = {
            top.subs(z, score): output(score) * bottom
            for score in (z, symbolic.at_entry(z, formula))
        }
        rewritten = slope.xreplace(totals).xreplace(outputs)
        return slope if not totals or rewritten.has(*totals.values()) else rewritten
    if isinstance(slope, sympy.Piecewise) and isinstance(function, sympy.Piecewise):
        pairs = zip(slope.args, function.args, strict=False)
        return sympy.Piecewise(*((_eliminate(s.expr, f.expr, output(z)), s.cond) for s, f in pairs))
    return _eliminate(slope, function, output(z))


def _eliminate(slope: Expression, function: Expression, output: Expression) -> Expression:
    """Solve output = function for its one exponential or tanh, and put that into the slope."""
    kernels = function.atoms(sympy.exp, sympy.tanh)
    kernel, result = sympy.symbols("kernel result", positive=True)
    if len(kernels) != 1 or (equation := function.subs(*kernels, kernel)).has(*output.args):
        return slope
    roots = sympy.solve(equation - result, kernel, check=False, simplify=False)
    if len(roots) != 1:
        return slope
    sign, factors = sympy.factor(slope.subs(*kernels, roots[0])).subs(result, output).as_coeff_mul()
    # SymPy writes -s*(s - 1) where people write s*(1 - s).
    bracket = next((factor for factor in factors if factor.is_Add), sympy.S.One)
    return sympy.Mul(sign * bracket, *(factor for factor in factors if factor is not bracket))


def output_of(formula: Formula) -> Any:
    return sympy.Function(formula.name)


def written_out(course: Course, expression: Expression, formula: Formula) -> Expression:
    """Undo `in_terms_of_output`."""
    if not expression.atoms(output_of(formula)):
        return expression
    function, z = symbolic.function(course, formula), symbolic.variable(formula)
    return expression.replace(
        output_of(formula), lambda inner: symbolic.outside_sums(function, {z: inner})
    )
