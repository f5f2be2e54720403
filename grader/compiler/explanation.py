"""What `grade explain` says of a formula. All of it is derived from the expression."""

from fractions import Fraction
from itertools import pairwise

import numpy as np
import sympy

from grader.course import Course
from grader.course.exercises import Formula
from grader.formulas import shape_words, symbolic
from grader.formulas.derivation import Derivation
from grader.formulas.printers import spaced
from grader.formulas.shape import as_fraction, shape_of
from grader.formulas.slices import UNDEFINED, Slice, has_derivative, has_labels, slices
from grader.formulas.symbolic import Expression, Mean, Total, at_entry, one_example

# Lines under headings. The spaces that start a line are its indentation.
Explanation = dict[str, list[str]]

_s, _s_i, _s_j = sympy.symbols("s s_i s_j")


def compile(course: Course, name: str) -> Explanation:
    formula = course.formulas[name]
    along = slices(course, formula)
    output = one_example(course, formula)
    if formula.has_jacobian and not symbolic.gives_one_per_row(output, formula):
        parts = _of_a_row(course, formula, output)
    else:
        parts = _of_one_number(course, formula, output, along)
    for each in along if has_labels(formula) else along[:1]:
        if (shape := shape_of(each)) and (facts := shape_words.facts(shape, each)):
            parts[shape_words.heading(each)] = facts
    return parts


def _of_one_number(
    course: Course, formula: Formula, output: Expression, along: list[Slice]
) -> Explanation:
    written, x = symbolic.definition(course, formula), formula.variable
    if output.func.__name__ == formula.name:
        output = written
    call = f"{formula.name}({', '.join(formula.input_names)})"
    lines, part = [_equation(call, written)], "one example"
    if formula.is_loss and output.func == Total and not output.args[0].has(Total):
        output, part = output.args[0], "one class of one example"
    elif formula.is_loss and formula.has_rows and not symbolic.gives_one_per_row(output, formula):
        output = Total(output)
    output = _by_stretches(output, along[0]) if along else output
    if output.has(*UNDEFINED):
        return {"Formula": lines}
    if output != written and (formula.has_mean or (formula.is_loss and formula.has_rows)):
        is_a_part = has_derivative(course, formula) or written.func == Mean
        words = f"The part that comes from {part} is" if is_a_part else "With one example, this is"
        lines += [words, _equation("L", output)]
    elif output != written:
        lines += ["Written as cases, this is", _equation(call, output)]
    if not has_derivative(course, formula):
        return {"Formula": lines}

    derivation = Derivation(output, formula, "i" if output.has(Total) else "")
    slope = f"d{'L' if lines[-1].startswith('L =') else f'({formula.name})'}/d{derivation.variable}"
    is_alone = len(formula.inputs) == 1 and formula.is_entrywise
    result = [_equation(f"{formula.name}'({x})" if is_alone else slope, _merged(derivation.result))]
    if is_alone and along and not formula.parameters and (short := _by_output(along[0])):
        result.append(f"With s = {call}, this is {spaced(short)}.")
    others = [name for name in formula.input_names if name != x]
    constants = " is a constant" if len(others) == 1 else " are constants"
    heading = "Derivative, from the inside out"
    heading += f" ({', '.join(others)}{constants})" if others else ""
    return {"Formula": lines, heading: _steps(derivation), "Result": result}


def _of_a_row(course: Course, formula: Formula, output: Expression) -> Explanation:
    output_i = at_entry(output, formula, "i")
    meaning = "Here s_i is entry i of the output, and a sum runs over all the entries of the row."
    parts = {"Formula": [_equation("s_i", output_i), meaning]}
    if not has_derivative(course, formula):
        return parts
    results = []
    for index, whose in (("i", "its own input"), ("j", "another input")):
        derivation = Derivation(output_i, formula, index)
        x = derivation.variable
        parts[f"Derivative of s_i with respect to {whose}, {x}"] = _steps(derivation)
        results.append(_equation(f"ds_i/d{x}", _by_outputs(output, formula, derivation.result)))
    parts["Result"] = [*results, "The first is the Jacobian's diagonal. The second fills the rest."]
    return parts


def _equation(left: str, right: Expression) -> str:
    return f"{left} = {spaced(right)}"


def _steps(derivation: Derivation) -> list[str]:
    lines = []
    for number, step in enumerate(derivation.steps, start=1):
        lines.append(f"{number}. {step.rule}")
        if step.parts:
            named = " and ".join(_equation(*part) for part in step.parts.items())
            lines.append(f"   with {named}")
        left = f"d/d{derivation.variable} [{spaced(step.expression)}]"
        lines.append(f"     {_equation(left, step.slope)}")
    return lines


def _by_stretches(output: Expression, along: Slice) -> Expression:
    """Cases that lie within a formula, as one list from left to right, if they allow that."""
    x, tests, cuts = along.variable, output.atoms(sympy.Rel), list(map(as_fraction, along.cuts))
    is_one_list = isinstance(output, sympy.Piecewise) and output.count(sympy.Piecewise) == 1
    if is_one_list or {symbol for test in tests for symbol in test.free_symbols} != {x}:
        return output
    if not 0 < len(cuts) < 5 or not all(isinstance(cut, Fraction) for cut in cuts):
        return output

    def case(at: float | Fraction) -> Expression:
        return output.xreplace({test: test.subs(x, at) for test in tests})

    ends = [max(along.ends[0], cuts[0] - 1), *cuts, min(along.ends[1], cuts[-1] + 1)]
    values, cases = [case((low + high) / 2) for low, high in pairwise(ends)], []
    for cut, (before, after) in zip(cuts, pairwise(values), strict=True):
        if case(cut) not in (before, after):
            return output
        cases.append((before, x <= cut if case(cut) == before else x < cut))
    return sympy.Piecewise(*cases, (values[-1], True))


def _merged(slope: Expression) -> Expression:
    """With one list of cases, if that is shorter. Merging many takes exponential time."""
    if not 0 < slope.count(sympy.Piecewise) <= 3:
        return slope
    return min(slope, sympy.piecewise_fold(slope), key=lambda each: len(spaced(each)))


def _by_output(along: Slice) -> Expression | None:
    """The slope as a simple quadratic in the function's own output, if it is one."""
    points = np.linspace(max(along.ends[0] + 0.1, -3), min(along.ends[1] - 0.1, 3), 12)
    outputs, slopes = (along.in_floats(f)(points) for f in (along.function, along.derivative))
    if along.cuts or not np.all(np.abs([outputs, slopes]) < 1e6) or np.ptp(slopes) < 1e-6:
        return None
    fitted = np.linalg.lstsq(np.vander(outputs, 3), slopes, rcond=None)[0]
    simple = [Fraction(each).limit_denominator(12) for each in fitted]
    if np.abs(np.polyval(np.array(simple, float), outputs) - slopes).max() > 1e-12:
        return None
    return _factored(sympy.Poly(simple, _s).as_expr(), _s)


def _by_outputs(output: Expression, formula: Formula, slope: Expression) -> Expression:
    """The slope in terms of the outputs, where each is a term's share of a sum."""
    top, bottom = sympy.fraction(output)
    if bottom != Total(top):
        return slope
    below = sympy.Dummy()
    tops = [at_entry(top, formula, index) for index in "ij"]
    short = slope.xreplace({bottom: below}).subs({tops[0]: _s_i * below, tops[1]: _s_j * below})
    short = sympy.expand_mul(short)
    kept = {_s_i, _s_j, *(symbolic.symbol(each.name) for each in formula.parameters)}
    return _factored(short, _s_i) if short.free_symbols <= kept else slope


def _factored(polynomial: Expression, output: Expression) -> Expression:
    is_multiple = polynomial.subs(output, 0) == 0
    return output * sympy.expand(polynomial / output) if is_multiple else polynomial
