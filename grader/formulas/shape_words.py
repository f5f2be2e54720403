"""A slice's range, limits, corners and largest slope, in words."""

import math
from fractions import Fraction

from grader.formulas.shape import Landmark, Shape, Span
from grader.formulas.slices import Slice


def heading(along: Slice) -> str:
    formula = along.formula
    subject = " of L" if formula.has_mean else " of the first output" * along.has_entries
    held = [name for name in formula.arguments if formula.has_rows or name != formula.variable]
    domain = "" if formula.has_rows else _between(Span(*along.ends), formula.variable)
    settings = [along.setting(*held), domain]
    setting = " and ".join(filter(None, settings))
    return f"Shape{subject}, for {setting}" if setting else "Shape"


def facts(shape: Shape, along: Slice) -> list[str]:
    x, lines = along.variable.name, []
    if spans := shape.range():
        lines.append(f"Range: {_values(spans)}")
    for side in (0, -1):
        limit = shape.values.limits[side][side]
        if not math.isnan(limit) or shape.values.swings(side):
            shown = "none" if math.isnan(limit) else _number(limit)
            lines.append(f"Limit as {x} -> {_number(along.ends[side])}: {shown}")
    if steepest := shape.steepest():
        size, verb = abs(steepest[0].value), "" if steepest[0].is_reached else "approached "
        places = " and ".join(dict.fromkeys(_place(mark, x) for mark in steepest[:2]))
        places += ", among others" * (len(steepest) > 2)
        if math.isinf(size):
            lines.append(f"Largest slope: none; the curve gets ever steeper {places}")
        else:
            in_size = ", in size" * any(mark.value < 0 for mark in steepest)
            lines.append(f"Largest slope{in_size}: {_number(size)}, {verb}{places}")
    for at, is_jump, before, after in shape.breaks():
        kind, what = ("Jump", "value") if is_jump else ("Corner", "slope")
        if math.isinf(before) or math.isinf(after):
            kind = "Pole" if is_jump else "Infinite slope"
        lines.append(
            f"{kind} at {x} = {_number(at)}: the {what} goes from {_number(before)} to"
            f" {_number(after)}; no derivative there"
        )
    return lines


def _number(value: float) -> str:
    if math.isinf(value):
        return "infinity" if value > 0 else "-infinity"
    simple = Fraction(value).limit_denominator(9)
    return str(simple) if abs(simple - value) < 1e-6 * abs(value) else f"{value:.4g}"


def _values(spans: list[Span]) -> str:
    """As inequalities, which need no knowledge of what round and square brackets mean."""
    if all(span.low == span.high for span in spans):
        return f"only {' and '.join(_number(span.low) for span in spans)}"
    return ", or ".join(_between(span, "output") for span in spans) or "all real numbers"


def _between(span: Span, name: str) -> str:
    low, high = _number(span.low), _number(span.high)
    above, below = "=" * span.has_low, "=" * span.has_high
    if span.low == span.high:
        return f"{name} = {low}"
    if math.isinf(span.high):
        return "" if math.isinf(span.low) else f"{name} >{above} {low}"
    return ("" if math.isinf(span.low) else f"{low} <{above} ") + f"{name} <{below} {high}"


def _place(mark: Landmark, x: str) -> str:
    if mark.start != mark.end:
        stretch = _between(Span(mark.start, mark.end), x)
        return f"where {stretch}" if stretch else "everywhere"
    return (
        f"at {x} = {_number(mark.start)}" if mark.is_reached else f"as {x} -> {_number(mark.start)}"
    )
