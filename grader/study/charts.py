"""Drawing the course's charts: each function beside its derivative."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grader.course import Course, Exercise
from grader.course.exercises import Formula, FormulaExercise
from grader.course.tables import table
from grader.errors import KitError
from grader.probes.charts import FormulaChart, Line, Panel
from grader.study.drawing import as_typed, label, pen
from grader.text import nearest, printable

COMPARISON = "comparison"
_ROW_INCHES = (9.0, 3.1)
_MOST_IN_ONE_COLUMN, _MOST_COMPARED = 10, 5
_GROUPS = {True: "Bounded functions", False: "Unbounded functions", None: "Other functions"}


class _Row(NamedTuple):
    titles: tuple[str, str]
    chart: FormulaChart


def figure(ids: Sequence[str], course: Course) -> Figure:
    """An id is an exercise, a section or "comparison". With no ids, everything is drawn."""
    rows = _rows(ids, course)
    columns = 1 if len(rows) <= _MOST_IN_ONE_COLUMN else 2
    count, (width, height) = -(-len(rows) // columns), _ROW_INCHES
    drawn = Figure(figsize=(width * columns, height * count), layout="constrained")
    grid = drawn.add_gridspec(count, 2 * columns, hspace=0.12 / count**0.5)
    for index, (titles, chart) in enumerate(rows):
        for side, panel in enumerate(chart.panels):
            axes = drawn.add_subplot(grid[2 * index + side])
            _draw(axes, panel, chart.labels)
            label(axes, titles[side], chart.across, panel.up)
            if side == 0 and any(chart.labels):
                as_typed(axes.legend(fontsize="small", handlelength=3.5).get_texts())
    return drawn


def _draw(axes: Axes, panel: Panel, labels: list[str]) -> None:
    for index, (line, name) in enumerate(zip(panel.lines, labels, strict=True)):
        look = pen(index)
        axes.plot(*line.points.T, label=name, **look)
        for dots, face in ((line.hollow, "white"), (line.filled, look["color"])):
            if len(dots):
                axes.plot(*dots.T, "o", color=look["color"], markerfacecolor=face, zorder=3)
    axes.axhline(0, color="#999999", linewidth=0.8, zorder=1.8)
    if axes.dataLim.height < 1e-6:
        axes.set_ylim(-1, 1)


def _rows(ids: Sequence[str], course: Course) -> list[_Row]:
    rows: dict[str, _Row] = {}
    for name in ids:
        if not (found := _named(name, course)):
            raise KitError(f"'{printable(name)}' has no chart.{_what_has_one(course)}")
        rows |= found
    if not ids and not (rows := _alone(course.exercises, course) | _comparison(course)):
        raise KitError("There is nothing to draw: this course sets no formula that has a chart.")
    return list(rows.values())


def _what_has_one(course: Course) -> str:
    first = next(iter(_formulas(course.exercises)), None)
    return f" Name an exercise with a formula, such as {first.name}." if first else ""


def _named(name: str, course: Course) -> dict[str, _Row]:
    known = [*course.catalogue, *course.all_sections]
    if name in known or nearest(name, [*known, COMPARISON]) != COMPARISON:
        return _alone(course.select([name]), course)
    if name.lower() != COMPARISON:
        raise KitError(f"No chart has that name. Did you mean '{COMPARISON}'?")
    return _comparison(course)


def _formulas(exercises: list[Exercise]) -> list[Formula]:
    return list(dict.fromkeys(e.formula for e in exercises if isinstance(e, FormulaExercise)))


def _alone(exercises: list[Exercise], course: Course) -> dict[str, _Row]:
    rows = {}
    for formula in _formulas(exercises):
        if chart := table(course, "chart", formula.name):
            derivative = course.catalogue.get(formula.derivative_name)
            rows[formula.name] = _Row(
                (formula.title, derivative.title if derivative else ""), chart
            )
    return rows


def _comparison(course: Course) -> dict[str, _Row]:
    """Functions of numbers, grouped so that those on one chart are of a like size."""
    groups: dict[str, list[tuple[str, FormulaChart]]] = {}
    for formula in _formulas(course.exercises):
        if formula.is_entrywise and (chart := table(course, "chart", formula.name)):
            title = _GROUPS[chart.is_bounded]
            title = title if formula.domain == "real" else f"Functions of a {formula.domain} input"
            held = f" ({chart.labels[0]})" * (len(formula.inputs) > 1)
            groups.setdefault(title, []).append((formula.title + held, chart))
    rows = {}
    for title, group in groups.items():
        count = -(-len(group) // _MOST_COMPARED)
        for number in range(count):
            part = group[len(group) * number // count : len(group) * (number + 1) // count]
            rows[f"{title} {number}"] = _Row((title, "Their derivatives"), _overlaid(part))
    return rows


def _overlaid(titled: list[tuple[str, FormulaChart]]) -> FormulaChart:
    charts = [chart for _, chart in titled]
    panels = [Panel("output", []), Panel("slope", [])][: max(len(each.panels) for each in charts)]
    for chart in charts:
        first = chart.panels[0].lines[0]
        # One without a derivative keeps its place, so that the others keep their colours.
        lines = [*(each.lines[0] for each in chart.panels), Line(*[first.points[:0]] * 3)]
        for panel, line in zip(panels, lines, strict=False):
            panel.lines.append(line)
    across = " or ".join(dict.fromkeys(chart.across for chart in charts))
    return charts[0]._replace(across=across, labels=[title for title, _ in titled], panels=panels)
