"""Putting a formula's mathematics into words. All of it is derived from the formula."""

import sympy

from grader.course.formulas import Formula
from grader.reference import symbolic
from grader.reference.symbolic import Expression, Total, y_pred, y_true, z, z_i
from grader.study.derivation import Derivation
from grader.study.notation import plain
from grader.study.shape import Landmark, Shape, with_parameter

# Lines under headings. The spaces that start a line are its indentation.
Account = dict[str, list[str]]

_z_j, _s, _s_i, _s_j = sympy.symbols("z_j s s_i s_j", real=True)


def account(formula: Formula) -> Account:
    if formula.is_loss:
        return _loss(formula)
    return _vector(formula) if formula.kind == "vector" else _elementwise(formula)


def _elementwise(formula: Formula) -> Account:
    function = symbolic.function(formula)
    if function.func.__name__ == formula.name:
        function = function.rewrite(sympy.exp)  # "tanh(z) = tanh(z)" would explain nothing.
    derivation = Derivation(function, z)
    result = [_equation(f"{formula.name}'(z)", derivation.result)]
    if (short := _by_output(function, derivation.result)) is not None:
        result.append(f"With s = {formula.name}(z), this is {plain(short)}.")
    return {
        "Formula": [_equation(f"{formula.name}(z)", function)],
        "Derivative, from the inside out": _steps(derivation, z),
        "Result": result,
        f"Shape{_setting(formula)}": _facts(Shape(with_parameter(function, formula), z), z),
    }


def _loss(formula: Formula) -> Account:
    term = symbolic.per_example(formula)
    derivation = Derivation(term, y_pred)
    each = "one class of one example" if symbolic.function(formula).has(Total) else "one example"
    parts = {
        "Formula": [
            _equation(formula.name, symbolic.function(formula)),
            f"The part that comes from {each} is",
            _equation("L", term),
        ],
        "Derivative, from the inside out (y_true is a constant)": _steps(derivation, y_pred),
        "Result": [_equation("dL/dy_pred", derivation.result)],
    }
    ends = (0, 1) if formula.takes_probabilities else None
    for label in (1, 0) if formula.kind == "binary" else (1,):
        shape = Shape(with_parameter(term, formula).subs(y_true, label), y_pred, ends)
        heading = f"Shape of L{_setting(formula)}, for y_true = {label}"
        parts[heading + (" and 0 < y_pred < 1" if ends else "")] = _facts(shape, y_pred)
    return parts


def _vector(formula: Formula) -> Account:
    function = symbolic.function(formula)
    totals = {total: total for total in function.atoms(Total)}
    output_i = function.xreplace({z: z_i} | totals)
    top, bottom = sympy.fraction(function)
    below = sympy.Dummy()
    outputs = [(bottom, below), (top.subs(z, z_i), _s_i * below), (top.subs(z, _z_j), _s_j * below)]
    parts = {
        "Formula": [
            _equation("s_i", output_i),
            "Here s_i is the output for class i, and the sum runs over all the scores.",
        ]
    }
    results = []
    for score, whose in ((z_i, "its own score"), (_z_j, "another score")):
        derivation = Derivation(output_i, score)
        parts[f"Derivative of s_i with respect to {whose}, {score}"] = _steps(derivation, score)
        short = sympy.expand(derivation.result.subs(outputs))
        slope = derivation.result if short.has(z_i, _z_j, below) else _factored(short, _s_i)
        results.append(_equation(f"ds_i/d{score}", slope))
    parts["Result"] = [*results, "The first is the Jacobian's diagonal. The second fills the rest."]
    of_two = with_parameter(function, formula).replace(Total, lambda term: term + term.subs(z, 0))
    parts["Shape of the first output, for the two scores z and 0"] = _facts(Shape(of_two, z), z)
    return parts


def _setting(formula: Formula) -> str:
    parameter = formula.parameter
    return f", with {parameter.name} = {parameter.default:g}" if parameter else ""


def _equation(left: str, right: Expression) -> str:
    return f"{left} = {plain(right)}"


def _steps(derivation: Derivation, variable: Expression) -> list[str]:
    lines = []
    for number, step in enumerate(derivation.steps, start=1):
        lines.append(f"{number}. {step.rule}")
        if step.parts:
            named = " and ".join(f"{name} = {plain(part)}" for name, part in step.parts.items())
            lines.append(f"   with {named}")
        lines.append(f"     d/d{variable} [{plain(step.expression)}] = {plain(step.slope)}")
    return lines


def _by_output(function: Expression, slope: Expression) -> Expression | None:
    """The slope as a polynomial in the function's own output, if it is one."""
    power = sympy.Dummy(positive=True)
    function, slope = (part.subs(sympy.exp(z), power) for part in (function, slope))
    if function.has(z) or not function.is_rational_function(power):
        return None
    for root in sympy.solve(function - _s, power)[:1]:
        short = sympy.simplify(slope.subs(power, root))
        if short.is_polynomial(_s):
            return _factored(sympy.expand(short), _s)
    return None


def _factored(polynomial: Expression, output: Expression) -> Expression:
    is_multiple = polynomial.subs(output, 0) == 0
    return output * sympy.expand(polynomial / output) if is_multiple else polynomial


def _facts(shape: Shape, variable: Expression) -> list[str]:
    first, last = shape.pieces[0], shape.pieces[-1]
    lines = [f"Range: {_values(shape.range())}"]
    for piece, end in ((first, first.start), (last, last.end)):
        limit = shape.limit(piece, end)
        lines.append(
            f"Limit as {variable} -> {_number(end)}: "
            + (_number(limit) if limit.is_comparable else "none")
        )
    steepest = shape.steepest()
    size, is_reached = abs(steepest[0].value), steepest[0].is_reached
    places = " and ".join(_place(mark, variable) for mark in steepest[:2])
    if size.is_infinite:
        lines.append(f"Largest slope: none; the curve gets ever steeper {places}")
    else:
        verb = "" if is_reached else "approached "
        lines.append(f"Largest slope: {_number(size)}, {verb}{places}")
    for kink, (is_jump, before, after) in shape.breaks().items():
        kind, what = ("Jump", "value") if is_jump else ("Corner", "slope")
        lines.append(
            f"{kind} at {variable} = {_number(kink)}: the {what} goes from {_number(before)} to"
            f" {_number(after)}; no derivative there"
        )
    return lines


def _number(value: Expression) -> str:
    is_short = value.is_infinite or (value.is_Rational and value.q < 10)
    return plain(value if is_short else sympy.Float(value.evalf()))


def _values(values: Expression) -> str:
    """As an inequality, which needs no knowledge of what round and square brackets mean."""
    if isinstance(values, sympy.Union):
        return ", or ".join(map(_values, values.args))
    if isinstance(values, sympy.FiniteSet):
        return f"only {' and '.join(map(_number, sorted(values)))}"
    return _between(values, "output") or "all real numbers"


def _between(span: Expression, name: str) -> str:
    low, high = _number(span.start), _number(span.end)
    above, below = ("" if is_open else "=" for is_open in (span.left_open, span.right_open))
    if span.end.is_infinite:
        return "" if span.start.is_infinite else f"{name} >{above} {low}"
    return ("" if span.start.is_infinite else f"{low} <{above} ") + f"{name} <{below} {high}"


def _place(mark: Landmark, variable: Expression) -> str:
    if mark.at is None:
        stretch = _between(sympy.Interval.open(mark.piece.start, mark.piece.end), str(variable))
        return f"where {stretch}" if stretch else "everywhere"
    if mark.is_reached:
        return f"at {variable} = {_number(mark.at)}"
    return f"as {variable} -> {_number(mark.at)}"
