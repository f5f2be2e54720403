"""A formula as a function of one number, with all its other inputs and parameters held fixed."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import sympy

from grader.course import Course
from grader.course.exercises import Formula, Parameter
from grader.formulas import symbolic
from grader.formulas.printers import spaced
from grader.formulas.symbolic import Expression, RowMax, Total, one_example, symbol
from grader.formulas.values import Reference

ENDS = {
    "real": (-math.inf, math.inf),
    "positive": (0.0, math.inf),
    "probability": (0.0, 1.0),
    "distribution": (0.0, 1.0),
}
UNDEFINED = (sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.I)
# What an input is held at: first as a rule, and then for contrast. In a row, the first two entries.
_HELD = {
    "real": (1, 0),
    "positive": (1, 2),
    "probability": (0.8, 0.3),
    "label": (1, 0),
    "sign": (1, -1),
    "one-hot": (1, 0),
    "distribution": (0.7, 0.3),
}
# Cuts are looked for on a fine grid near zero, and on a coarse one further out.
_REACHES = (20, 2000)

# By name: a parameter's value, or an input's entries, of which there is one unless it is a row.
Held = dict[str, Any]


def has_derivative(course: Course, formula: Formula) -> bool:
    return formula.derivative_name in course.catalogue


def has_labels(formula: Formula) -> bool:
    """Another label gives another shape, where another number mostly just moves it."""
    return any(domain in ("label", "sign") for _, domain in formula.inputs)


def _exact(expression: Any) -> Expression:
    """With 0.1 as one tenth, so that a cut falls exactly where the case changes."""
    expression = sympy.sympify(expression)
    floats = expression.atoms(sympy.Float)
    return expression.xreplace({each: sympy.Rational(repr(float(each))) for each in floats})


class Slice:
    """Along the variable, or along the first entry of its row. `entry` picks a row's output."""

    def __init__(self, course: Course, formula: Formula, held: Held, entry: int = 0) -> None:
        self._course, self.formula, self.held, self.entry = course, formula, held, entry
        self.variable, self.ends = _moving(formula), ENDS[formula.domain]
        self.size = len(held[formula.variable])
        output = one_example(course, formula)
        if formula.is_loss and formula.has_rows and not symbolic.gives_one_per_row(output, formula):
            output = Total(output)
        self.has_entries = formula.has_rows and not symbolic.gives_one_per_row(output, formula)
        self.function = self._fixed(output, entry)

    @cached_property
    def derivative(self) -> Expression:
        """What the derivative's exercise gives here."""
        slope = symbolic.derivative(self._course, self.formula)
        own = {symbol(f"{name}_i"): self._value(name, self.entry) for name in self.held}
        return self._fixed(slope, 0, own | {symbolic.same: sympy.Integer(self.entry == 0)})

    def _value(self, name: str, entry: int) -> Expression:
        value = self.held[name]
        return _exact(value[entry] if isinstance(value, tuple) else value)

    def _fixed(self, expression: Expression, entry: int, also: Held | None = None) -> Expression:
        values = {symbol(name): self._value(name, entry) for name in self.held} | (also or {})
        expression = _exact(expression)
        for whole in expression.atoms(Total, RowMax):
            terms = [self._fixed(whole.args[0], each) for each in range(self.size)]
            is_sum = whole.func == Total
            values[whole] = sum(terms) if is_sum else sympy.Max(*terms).rewrite(sympy.Piecewise)
        try:
            return expression.xreplace(values)
        except (TypeError, ValueError):  # A case's test compares a value that does not exist.
            return sympy.nan

    def in_floats(self, expression: Expression) -> Reference:
        x, domain = self.variable.name, self.formula.domain
        alone = self.formula._replace(
            variable=x, inputs=((x, domain),), parameters=(), has_rows=False
        )
        return Reference(alone, symbolic.source(expression), (), suits_floats=True)

    @cached_property
    def cuts(self) -> list[float]:
        """Where it may fail to be smooth: where a case changes, and at steps and poles."""
        signs = symbolic.conditions(self.function)
        signs += [power.base for power in self.function.atoms(sympy.Pow) if not _is_tame(power)]
        signs += [call.args[0] for call in self.function.atoms(sympy.log, sympy.Abs, sympy.sign)]
        signs += [sympy.cos(call.args[0]) for call in self.function.atoms(sympy.tan)]
        steps = self.function.atoms(sympy.floor, sympy.ceiling)
        signs += [sympy.sin(sympy.pi * call.args[0]) for call in steps]
        sources = {symbolic.source(sign) for sign in signs if sign.has(self.variable)}
        finder = self.in_floats(self.function)._replace(conditions=tuple(sources))
        (low, high), (near, far) = self.ends, _REACHES
        found = finder.kinks(max(low, -near), min(high, near), 0)
        if len(found) < near:
            found += [k for k in finder.kinks(max(low, -far), min(high, far), 0) if abs(k) >= near]
        # Elsewhere, a sign that changes is only a number that has grown or shrunk beyond floats.
        return sorted({cut for cut in found if low < cut < high and self._crosses(sources, cut)})

    def _crosses(self, sources: set[str], cut: float) -> bool:
        signs = (self.in_floats(self.function)._replace(source=each) for each in sources)
        sides = ([float(side) for side in sign([cut - 1e-7, cut + 1e-7])] for sign in signs)
        return any(
            1e-200 < abs(before - after) < 1e200
            for before, after in sides
            if not before * after > 0
        )

    def setting(self, *names: str) -> str:
        """What these arguments are held at, in words."""

        def shown(value: Any) -> str:
            entries = value if isinstance(value, tuple) else (value,)
            text = ", ".join(spaced(sympy.sympify(each)) for each in entries)
            return f"({text})" if len(entries) > 1 else text

        return ", ".join(f"{name} = {shown(self.held[name])}" for name in names)


def _is_tame(power: Expression) -> bool:
    return bool(power.exp.is_Integer and power.exp > 0)


def slices(course: Course, formula: Formula, size: int = 2) -> list[Slice]:
    """With the default parameters: one, and another that differs in the most telling input.

    `size` is the length of a row. There are none of a formula that has only labels for inputs.
    """
    if formula.domain not in ENDS:
        return []
    size = size if formula.has_rows else 1
    others = {name: domain for name, domain in formula.inputs if name != formula.variable}
    held: Held = {name: (*_HELD[domain], 0)[:size] for name, domain in others.items()}
    held |= {formula.variable: _moving_row(formula, size)}
    held |= {parameter.name: parameter.default for parameter in formula.parameters}
    settings = [held]
    for name in sorted(others, key=lambda name: others[name] in ENDS)[:1]:
        if not formula.has_rows:
            is_factor = others[name] == "real" and not formula.is_loss
            settings.append(held | {name: (-2,) if is_factor else _HELD[others[name]][1:]})
    return _defined(Slice(course, formula, each) for each in settings)


def with_other_parameters(course: Course, first: Slice) -> list[Slice]:
    """One for each parameter. A default can hide what it does: a slope of 0.01 looks like none."""
    formula = first.formula
    changes = ({each.name: _another(each)} for each in formula.parameters)
    return _defined(Slice(course, formula, first.held | change) for change in changes)


def _defined(found: Iterator[Slice]) -> list[Slice]:
    return [each for each in found if not each.function.has(*UNDEFINED)]


def _moving(formula: Formula) -> Expression:
    return symbol(formula.variable + "_1" * formula.has_rows)


def _moving_row(formula: Formula, size: int) -> tuple[Any, ...]:
    x = _moving(formula)
    rest = {
        # A 0 is the plainest exponent, but elsewhere it would drop out of a sum.
        "real": (1, -1) if size > 2 or "exp" not in formula.expression else (0,),
        "distribution": (1 - x,) if size == 2 else (0.7 * (1 - x), 0.3 * (1 - x)),
    }
    return (x, *rest.get(formula.domain, _HELD[formula.domain]))[:size]


def _another(parameter: Parameter) -> float:
    quarter = (parameter.high - parameter.low) / 4
    is_whole = isinstance(parameter.low, int) and isinstance(parameter.high, int)
    digits = 0 if is_whole else -math.floor(math.log10(quarter))
    quarters = (round(at, digits) for at in (parameter.high - quarter, parameter.low + quarter))
    return max(quarters, key=lambda at: round(abs(at - parameter.default), 9))
