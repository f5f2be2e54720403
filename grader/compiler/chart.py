"""The points of a formula's chart: as few as will draw it."""

from itertools import pairwise
from typing import Any

import numpy as np

from grader.course import Course
from grader.course.exercises import Formula
from grader.formulas.shape import shape_of
from grader.formulas.slices import Slice, has_derivative, has_labels, slices, with_other_parameters
from grader.formulas.values import Reference
from grader.probes import Array
from grader.probes.charts import FormulaChart, Line, Panel

_SHOWN = {"real": (-5.0, 5.0), "positive": (0.1, 5.0)}
_SHOWN_OF_A_PROBABILITY = (0.02, 0.98)
_MOST_LINES, _FEW_CUTS, _SAMPLES = 5, 4, 801
# Near enough to a cut to stand for the limit from one side.
_BESIDE = 1e-9
# How far a line may stray, as a share of its height: under a pixel.
_STRAY = 0.001


def compile(course: Course, name: str) -> FormulaChart | None:
    formula = course.formulas[name]
    if not (labelled := _labelled(course, formula)):
        return None
    lines, ends = list(labelled.values()), _ends(list(labelled.values()))
    functions = [_line(each.in_floats(each.function), each.cuts, ends) for each in lines]
    if not np.isfinite(functions[0].points).all(axis=1).any():
        return None
    panels = [Panel("loss of one example" if formula.is_loss else "output", functions)]
    if has_derivative(course, formula):
        slopes = [
            _line(each.in_floats(each.derivative), each.cuts, ends, function)
            for each, function in zip(lines, functions, strict=True)
        ]
        # Along the chart the other shares must give way, but in the derivative they do not.
        up = "slope, with the others held still" if formula.domain == "distribution" else "slope"
        panels.append(Panel(up, slopes))
    across = lines[0].variable.name
    across += f", in {lines[0].setting(formula.variable)}" * formula.has_rows
    return FormulaChart(across, list(labelled), panels, _is_bounded(lines[0]))


def _is_bounded(along: Slice) -> bool | None:
    shape = shape_of(along) if along.formula.is_entrywise else None
    spans = shape.range() if shape else []
    return bool(np.isfinite([spans[0].low, spans[-1].high]).all()) if spans else None


def _labelled(course: Course, formula: Formula) -> dict[str, Slice]:
    found = slices(course, formula, size=3 if len(formula.inputs) == 1 else 2)
    if not found:
        return {}
    held = [name for name in formula.arguments if name != formula.variable]
    if (first := found[0]).has_entries:
        setting = f", {first.setting(*held)}" if held else ""
        return {
            f"output {entry + 1}{setting}": Slice(course, formula, first.held, entry)
            for entry in range(first.size)
        }
    if formula.parameters and not has_labels(formula):
        found = found[:1]
    default = " (default)" * (len(formula.inputs) == 1 and bool(held))
    labelled = {each.setting(*held) + default: each for each in found}
    for each in with_other_parameters(course, first)[: _MOST_LINES - len(found)]:
        labelled[each.setting(*held)] = each
    return labelled


def _ends(lines: list[Slice]) -> tuple[float, float]:
    """The usual stretch of the domain, widened to show a corner that lies beyond it."""
    low, high = _SHOWN.get(lines[0].formula.domain, _SHOWN_OF_A_PROBABILITY)
    cuts = [cut for each in lines if len(each.cuts) <= _FEW_CUTS for cut in each.cuts]
    if lines[0].formula.domain not in _SHOWN or not cuts:
        return low, high
    return min(low, 1.3 * min(cuts)) if low < 0 else low, max(high, 1.3 * max(cuts))


def _line(
    curve: Reference, cuts: list[float], ends: tuple[float, float], function: Line | None = None
) -> Line:
    """No line crosses a jump. `function` is the line that this one is the slope of."""
    cuts = [cut for cut in cuts if ends[0] < cut < ends[1]]
    count = max(_SAMPLES // (len(cuts) + 1), 2)
    xs = [
        np.linspace(a + _BESIDE, b - _BESIDE, count) for a, b in pairwise([ends[0], *cuts, ends[1]])
    ]
    ys = [curve(each) for each in xs]
    ys = [np.where(np.abs(each) < 1e30, each, np.nan) for each in ys]
    sizes = np.abs(np.concatenate(ys))
    if not np.isfinite(sizes).any():
        return Line(*[_packed([])] * 3)
    # Beside a pole, the line stops before it dwarfs the rest.
    usual = np.nanquantile(sizes, 0.95)
    if np.nanmax(sizes) > 100 * (1 + usual):
        ys = [np.where(np.abs(each) <= 2 * usual, each, np.nan) for each in ys]
    stray = _STRAY * (np.nanmax(np.concatenate(ys)) - np.nanmin(np.concatenate(ys))) + 1e-12

    hollow, filled = [], []
    for cut, (before, after) in zip(cuts, pairwise(ys), strict=True):
        # Where the function jumps it has no slope, even if the slopes beside it agree.
        jumps = function is not None and np.float32(cut) in function.hollow[:, 0]
        taken = [] if function else [curve(np.array([cut]))[0]]
        if np.isnan([before[-1], after[0]]).any() or np.isinf(taken).any():
            continue  # A pole has no ends to mark.
        if jumps or not np.ptp([before[-1], after[0], *taken]) <= stray + 1e-7:
            hollow += [(cut, before[-1]), (cut, after[0])]
            filled += [(cut, y) for y in taken if np.isfinite(y)]
    points = [
        point
        for x, y in zip(xs, ys, strict=True)
        for point in (*((x[at], y[at]) for at in _kept(y, stray)), (np.nan, np.nan))
    ]
    return Line(_packed(points), _packed(hollow), _packed(filled))


def _kept(ys: Array, stray: float) -> list[int]:
    """Of evenly spaced points, those that straight lines between the others would miss."""
    is_gap = np.isnan(ys)
    edges = np.flatnonzero(np.diff(is_gap))
    kept = {0, len(ys) - 1, *edges.tolist(), *(edges + 1).tolist()}
    stretches = list(pairwise(sorted(kept)))
    while stretches:
        start, end = stretches.pop()
        misses = np.abs(ys[start : end + 1] - np.linspace(ys[start], ys[end], end - start + 1))
        if misses.max() > stray:
            kept.add(worst := start + int(misses.argmax()))
            stretches += [(start, worst), (worst, end)]
    return sorted(kept)


def _packed(points: list[tuple[Any, Any]]) -> Any:
    return np.array(points, np.float32).reshape(-1, 2)
