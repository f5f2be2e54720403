"""The formulas as SymPy expressions, and their derivatives by `sympy.diff`."""

import math
import re
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any

import sympy
from sympy.parsing.sympy_parser import convert_xor, standard_transformations
from sympy.printing.str import StrPrinter

from grader.course import Course
from grader.course.exercises import Formula, FormulaExercise
from grader.errors import KitError
from grader.text import printable, suggestion

Expression = Any

# In a Jacobian's entry [i, j], the variable is entry j, and this is 1 where i = j.
same = sympy.Symbol("_same", real=True)
Total, Mean, RowMax = map(sympy.Function, ("Total", "Mean", "RowMax"))
_OURS = {"Total": Total, "Mean": Mean, "RowMax": RowMax, "abs": sympy.Abs, "e": sympy.E}
_OURS |= {"max": sympy.Max, "min": sympy.Min, "ceil": sympy.ceiling}
_EVALUATED = {*dir(math), "Piecewise", "Abs", "Max", "Min", "sign", "ceiling", *_OURS}


def symbol(name: str) -> Expression:
    return sympy.Symbol(name, real=True)


def variable(formula: Formula) -> Expression:
    return symbol(formula.variable)


def outside_sums(expression: Expression, values: dict[Expression, Expression]) -> Expression:
    """With these put in, but not in what runs over the whole row."""
    return expression.xreplace(values | {whole: whole for whole in expression.atoms(Total, RowMax)})


def at_entry(expression: Expression, formula: Formula, index: str = "i") -> Expression:
    """For the entry of the row that has this subscript, or as it is for none."""
    names = {symbol(name): symbol(f"{name}_{index}") for name in formula.input_names}
    return outside_sums(expression, names) if index else expression


def parse(text: str, names: Iterable[str], origin: str, calls: dict[str, Any]) -> Expression:
    """`names` are the symbols that it may hold, and `calls` the course's functions."""
    symbols = {name: symbol(name) for name in names}
    try:
        rules = (*standard_transformations, convert_xor)
        parsed = sympy.sympify(sympy.parse_expr(text.strip(), _OURS | calls | symbols, rules))
        unknown = sorted(map(str, parsed.free_symbols - set(symbols.values())))
        called = {type(call).__name__ for call in parsed.atoms(sympy.Function)}
    except KitError:
        raise
    except Exception as error:  # SymPy evaluates the text, so it may raise anything.
        cause = printable(str(error.args[0]) if error.args else type(error).__name__)
        raise KitError(f"{origin} has an expression that cannot be read ({cause}).") from error
    if unknown:
        hint = suggestion(unknown[0], symbols)
        raise KitError(f"{origin} uses '{unknown[0]}', which is no input or parameter.{hint}")
    for name in sorted(called - _EVALUATED - {"Heaviside", "ITE"}):
        raise KitError(f"{origin} calls '{name}', which the grader does not know.")
    if not isinstance(parsed, sympy.Expr):
        raise KitError(f"{origin} gives True or False. For a number, use Piecewise.")
    return parsed.replace(sympy.Heaviside, lambda x, *_: sympy.Piecewise((1, x > 0), (0, True)))


def calls_in(course: Course, text: str, before: str = "") -> dict[str, Callable[..., Expression]]:
    """The course's functions that the text names. One that SymPy has too is SymPy's."""
    earlier = list(course.formulas)[: list(course.formulas).index(before) if before else None]
    named = (course.catalogue.get(name) for name in re.findall(r"(\w+)\s*\(", text))
    return {
        each.id: partial(_called, course, each)
        for each in named
        if isinstance(each, FormulaExercise)
        and each.formula.name in earlier
        and each.id not in _EVALUATED
    }


def _called(course: Course, exercise: FormulaExercise, *args: Expression) -> Expression:
    """On one example."""
    formula = exercise.formula
    left_out = len(formula.arguments) - len(args)
    if formula.has_rows or not 0 <= left_out <= len(formula.parameters):
        raise TypeError(f"it cannot call {exercise.signature} with these arguments")
    given = (*args, *formula.defaults[len(formula.parameters) - left_out :])
    body = without_means(answer(course, exercise))
    values = zip(map(symbol, formula.arguments), map(sympy.sympify, given), strict=True)
    return body.xreplace(dict(values))


def as_written(course: Course, text: str, formula: Formula) -> Expression:
    return parse(text, formula.arguments, formula.origin, calls_in(course, text))


def definition(course: Course, formula: Formula) -> Expression:
    """As written; but in exponentials where it would read "f(z) = f(z)", if it can be."""
    written = as_written(course, formula.expression, formula)
    if written.func.__name__ != formula.name or written.rewrite(sympy.exp).has(sympy.I):
        return written
    return written.rewrite(sympy.exp)


@cache
def function(course: Course, formula: Formula) -> Expression:
    earlier = calls_in(course, formula.expression, before=formula.name)
    expression = parse(formula.expression, formula.arguments, formula.origin, earlier)
    for name in formula.arguments:
        if not expression.has(symbol(name)):
            raise KitError(f"{formula.origin} has an expression that does not use {name}.")
    return _in_cases(expression)


def _in_cases(node: Expression) -> Expression:
    """`diff` would give Max, Min, Abs and sign a made-up slope at the kink."""
    if isinstance(node, sympy.Piecewise):
        return sympy.Piecewise(*((_in_cases(value), test) for value, test in node.args))
    if not node.args:
        return node
    if isinstance(node, (sympy.Max, sympy.Min)):
        first, rest = node.args[-1], node.func(*node.args[:-1])
        lead = sympy.expand(first - rest)
        test = lead > 0 if isinstance(node, sympy.Max) else lead < 0
        return sympy.Piecewise((_in_cases(first), test), (_in_cases(rest), True))
    inner = node.args[0]
    if isinstance(node, sympy.Abs):
        return sympy.Piecewise((_in_cases(inner), inner > 0), (-_in_cases(inner), True))
    if isinstance(node, sympy.sign):
        return sympy.Piecewise((1, inner > 0), (-1, inner < 0), (0, True))
    return node.func(*map(_in_cases, node.args))


def without_means(expression: Expression) -> Expression:
    """One example is its own mean."""
    return expression.replace(Mean, lambda inner: inner)


def one_example(course: Course, formula: Formula) -> Expression:
    return without_means(function(course, formula))


def gives_one_per_row(expression: Expression, formula: Formula) -> bool:
    """Whether the inputs stand only within sums over the row."""
    outside = expression.xreplace({total: sympy.Dummy() for total in expression.atoms(Total)})
    return formula.has_rows and not outside.has(*map(symbol, formula.input_names))


@cache
def derivative(course: Course, formula: Formula) -> Expression:
    """Of a loss, that of one example's term."""
    whole = function(course, formula)
    means = {mean: sympy.Dummy() for mean in whole.atoms(Mean)}
    if any(whole.xreplace(means).diff(mean).has(*means.values()) for mean in means.values()):
        raise KitError(
            f"{formula.origin} is not a mean of one loss for each example, so no example has a"
            " slope of its own. Add: derivative = false"
        )
    output, x = without_means(whole), variable(formula)
    direct, through_sums = _partials(output, x)
    if gives_one_per_row(output, formula) or not formula.has_rows:
        slope = direct + sum(outer * slope_of_sum(total, x) for total, outer in through_sums)
    elif formula.is_loss:
        slope = slope_of_sum(Total(output), x)
    else:
        slope = same * at_entry(direct, formula) + sum(
            at_entry(outer, formula) * slope_of_sum(total, x) for total, outer in through_sums
        )
    if slope.has(sympy.Derivative, sympy.Subs, sympy.polygamma):
        raise KitError(f"{formula.origin} cannot be differentiated. Add: derivative = false")
    return slope


def _partials(expression: Expression, x: Expression) -> tuple[Expression, list[Any]]:
    """The slope with the sums over the row held fixed, and that with respect to each sum."""
    totals = sorted(expression.atoms(Total), key=str)
    held = {total: sympy.Dummy(real=True) for total in totals}
    outside, restore = expression.xreplace(held), {dummy: total for total, dummy in held.items()}
    slopes = [sympy.diff(outside, each).xreplace(restore) for each in (x, *held.values())]
    return slopes[0], [pair for pair in zip(totals, slopes[1:], strict=True) if pair[1] != 0]


def slope_of_sum(total: Expression, x: Expression) -> Expression:
    """With respect to one entry of the row, which may be in the sums within it too."""
    direct, through_sums = _partials(total.args[0], x)
    return direct + sum(Total(outer) * slope_of_sum(inner, x) for inner, outer in through_sums)


def answer(course: Course, exercise: FormulaExercise) -> Expression:
    return (derivative if exercise.is_derivative else function)(course, exercise.formula)


def conditions(expression: Expression) -> list[Expression]:
    """What changes sign where one case gives way to another."""
    return sorted({test.lhs - test.rhs for test in expression.atoms(sympy.Rel)}, key=str)


class _SourcePrinter(StrPrinter):  # type: ignore[misc]
    def _print_Piecewise(self, expression: Expression) -> str:
        text = "nan"
        for value, test in reversed(expression.args):
            shown = self._print(value)
            text = shown if test == sympy.true else f"where({self._print(test)}, {shown}, {text})"
        return f"({text})"


@cache
def source(expression: Expression) -> str:
    """Python text for `numeric.evaluate`. Sorting its terms would take longer than all the rest."""
    return str(_SourcePrinter({"order": "none"}).doprint(expression))
