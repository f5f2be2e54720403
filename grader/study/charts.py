"""The lecture's charts: each function beside its derivative, drawn from the reference values."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grader.course import Course
from grader.course.exercises import EXERCISES, SECTIONS
from grader.course.formulas import Formula
from grader.errors import KitError
from grader.reference.cache import on_disk
from grader.reference.values import value
from grader.study.drawing import label, pen
from grader.text import nearest

COMPARISON = "comparison"
_CLASSICS = ("sigmoid", "tanh", "relu")
_REACH, _COMPARISON_REACH = 5.0, 3.0
_POINTS = 121
# Near enough to a kink to stand for the limit from one side.
_BESIDE = 1e-9
_PAIR_INCHES = (9.0, 3.1)
_MOST_IN_ONE_COLUMN = 10

# Draws a function on the first axes, and its derivative on the second.
Pair = Callable[[Axes, Axes], None]


def figure(ids: Sequence[str], course: Course) -> Figure:
    """An id is an exercise, a section or "comparison". With no ids, everything is drawn."""
    pairs = _pairs(ids, course)
    columns = 1 if len(pairs) <= _MOST_IN_ONE_COLUMN else 2
    rows = -(-len(pairs) // columns)
    width, height = _PAIR_INCHES
    chart = Figure(figsize=(width * columns, height * rows), layout="constrained")
    grid = chart.add_gridspec(rows, 2 * columns, hspace=0.12 / rows**0.5)
    for index, draw in enumerate(pairs):
        left, right = chart.add_subplot(grid[2 * index]), chart.add_subplot(grid[2 * index + 1])
        draw(left, right)
        for axes in (left, right):
            axes.axhline(0, color="#999999", linewidth=0.8, zorder=1.8)
            if axes.dataLim.height < 1e-6:
                axes.set_ylim(-1, 1)
        if left.get_legend_handles_labels()[0]:
            left.legend(fontsize="small", handlelength=3.5)
    return chart


def _pairs(ids: Sequence[str], course: Course) -> list[Pair]:
    in_course = list(dict.fromkeys(e.formula for e in course.exercises if e.formula))
    activations = [formula for formula in in_course if formula.kind == "elementwise"]
    classics = [formula for formula in activations if formula.name in _CLASSICS]
    others = [formula for formula in activations if formula not in classics]
    groups = {"The classic activations": classics, "The other activations": others}
    comparison: list[Pair] = [partial(_compare, *group) for group in groups.items() if group[1]]
    chosen: list[Formula | str] = [] if ids else [*in_course, COMPARISON]
    for name in ids:
        chosen += [name] if name == COMPARISON else _formulas(name, course)
    pairs = [
        pair
        for item in dict.fromkeys(chosen)
        for pair in (comparison if isinstance(item, str) else [partial(_alone, item)])
    ]
    if not pairs:
        raise KitError("There is nothing to draw: this course leaves those functions out.")
    return pairs


def _formulas(name: str, course: Course) -> list[Formula]:
    if nearest(name, [COMPARISON, *SECTIONS, *EXERCISES]) == COMPARISON:
        raise KitError(f"No chart has that name. Did you mean '{COMPARISON}'?")
    formulas = [exercise.formula for exercise in course.select([name]) if exercise.formula]
    if not formulas:
        raise KitError(f"'{name}' has no chart. Name an activation, a loss or '{COMPARISON}'.")
    return formulas


def _alone(formula: Formula, left: Axes, right: Axes) -> None:
    if formula.is_loss:
        across, up = _loss(formula, left, right), "loss of one example"
    elif formula.kind == "vector":
        across, up = _vector(formula, left, right), "output"
    else:
        across, up = _activation(formula, left, right), "output"
    label(left, formula.title, across, up)
    label(right, EXERCISES[formula.derivative_name].title, across, "slope")


def _activation(formula: Formula, left: Axes, right: Axes) -> str:
    if parameter := formula.parameter:
        # A default can hide what the parameter does: a leak of 0.01 looks like none.
        another = round((parameter.low + 2 * parameter.high) / 3, 1)
        for index, setting in enumerate(dict.fromkeys((parameter.default, another))):
            name = f"{parameter.name} = {setting:g}" + ("" if index else " (default)")
            _trace(formula, (setting,), (left, right), _REACH, index, name)
    else:
        _trace(formula, (), (left, right), _REACH, 0, "")
    return "z"


def _compare(title: str, formulas: list[Formula], left: Axes, right: Axes) -> None:
    for index, formula in enumerate(formulas):
        _trace(formula, (), (left, right), _COMPARISON_REACH, index, formula.title)
    label(left, title, "z", "output")
    label(right, "Their derivatives", "z", "slope")


@on_disk
def _kinks(name: str, *setting: float) -> list[float]:
    from grader.reference import symbolic
    from grader.study.shape import Shape, with_parameter

    formula = EXERCISES[name].formula
    assert formula
    function = with_parameter(symbolic.function(formula), formula, *setting)
    return [float(kink) for kink in Shape(function, symbolic.z).kinks]


def _trace(
    formula: Formula,
    setting: tuple[float, ...],
    both: tuple[Axes, Axes],
    reach: float,
    index: int,
    name: str,
) -> None:
    """No line crosses a jump. A hollow dot is a value not taken, and a filled one a value taken."""
    kinks = [kink for kink in _kinks(formula.name, *setting) if abs(kink) < reach]
    stretches = [
        np.linspace(start + _BESIDE, end - _BESIDE, _POINTS)
        for start, end in pairwise([-reach, *kinks, reach])
    ]
    look, broken = pen(index), set()
    dot = {"color": look["color"], "marker": "o", "linestyle": "none", "zorder": 3}
    for axes, function in zip(both, (formula.name, formula.derivative_name), strict=True):
        curves = [value(function, stretch, *setting) for stretch in stretches]
        # The lifted pen between two stretches is a nan.
        across, up = (
            np.concatenate([[*part, np.nan] for part in parts]) for parts in (stretches, curves)
        )
        axes.plot(across, up, label=name, **look)
        for kink, (before, after) in zip(kinks, pairwise(curves), strict=True):
            # Where the function jumps it has no slope, even if the slopes beside it agree.
            if kink in broken or not np.isclose(before[-1], after[0], atol=1e-6):
                broken.add(kink)
                axes.plot([kink, kink], [before[-1], after[0]], markerfacecolor="white", **dot)
                if function == formula.name:
                    axes.plot([kink], value(function, np.array([kink]), *setting), **dot)


def _vector(formula: Formula, left: Axes, right: Axes) -> str:
    first_scores = np.linspace(-_REACH, _REACH, _POINTS)
    scores = np.array([[first, 1.0, -1.0] for first in first_scores])
    outputs = value(formula.name, scores)
    slopes = np.array([value(formula.derivative_name, row)[:, 0] for row in scores])
    for index in range(scores.shape[1]):
        left.plot(first_scores, outputs[:, index], label=f"class {index + 1}", **pen(index))
        right.plot(first_scores, slopes[:, index], **pen(index))
    return "score of class 1 (the others are {:g} and {:g})".format(*scores[0, 1:])


def _loss(formula: Formula, left: Axes, right: Axes) -> str:
    low, high = (0.02, 0.98) if formula.takes_probabilities else (-2.0, 3.0)
    predictions = np.linspace(low, high, _POINTS)
    has_classes = formula.kind == "categorical"
    for index, truth in enumerate((1,) if has_classes else (1, 0)):
        examples = [
            ([[1, 0]], [[guess, 1 - guess]]) if has_classes else ([truth], [guess])
            for guess in predictions
        ]
        for axes, function in ((left, formula.name), (right, formula.derivative_name)):
            heights = [value(function, *map(np.array, example)).flat[0] for example in examples]
            axes.plot(predictions, heights, label=f"y_true = {truth}", **pen(index))
    return "y_pred for the true class" if has_classes else "y_pred"
