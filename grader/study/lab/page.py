"""The lab's page, with its charts drawn into it."""

import base64
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from grader.course import Course
from grader.reports.pages import render_page
from grader.study.drawing import as_typed, image, label, pen
from grader.study.lab.findings import Chart, ExperimentResult, Topic
from grader.text import listing, printable

# Small enough that the lettering can still be read at the width of a phone.
_INCHES = (4.2, 3.5)
_MARKS = "o*s^"


def drawn(result: ExperimentResult) -> ExperimentResult:
    """A chart that cannot be drawn costs only its own experiment."""
    pictures = []
    for chart in result.findings.charts if result.findings else ():
        try:
            pictures.append((_picture(chart), _alt_text(chart)))
        except Exception as error:  # The course's own code may have put anything into it.
            rule = "each line is a label with its xs and as many ys"
            cause = f"its chart '{chart.title}' cannot be drawn: {printable(str(error))}; {rule}"
            return result.with_fault(cause)
    return result._replace(pictures=tuple(pictures))


def render(results: Sequence[ExperimentResult], course: Course, submission: str) -> str:
    topics: dict[Topic, list[ExperimentResult]] = {}
    for result in results:
        topics.setdefault(result.experiment.topic, []).append(result)
    return render_page(
        Path(__file__).with_name("templates") / "lab.html",
        title=course.title,
        submission=submission,
        summary=summary(results),
        topics=topics,
    )


def summary(results: Sequence[ExperimentResult]) -> str:
    done = sum(result.findings is not None for result in results)
    rest = " The page says what the others need." if done < len(results) else ""
    return f"{done} of {len(results)} experiments ran.{rest}"


def _picture(chart: Chart) -> str:
    figure = Figure(figsize=_INCHES, layout="constrained")
    axes, marks = figure.add_subplot(), cycle(_MARKS)
    for index, (name, (xs, ys)) in enumerate(chart.lines.items()):
        if len(xs) == 1:
            axes.plot(xs, ys, next(marks), color="black", markersize=9, label=name)
        else:
            axes.plot(xs, ys, label=name, **pen(index))
    if chart.is_logarithmic and axes.dataLim.ymax > 0:
        axes.set_yscale("log")
    axes.xaxis.set_major_locator(
        MaxNLocator(6, integer=axes.dataLim.width > 1.5, steps=[1, 2, 5, 10])
    )
    label(axes, chart.title, chart.across, chart.up + " (log scale)" * chart.is_logarithmic)
    if len(chart.lines) > 1:
        columns = 3 if sum(map(len, chart.lines)) < 20 else 2
        legend = figure.legend(loc="outside lower center", ncols=columns, frameon=False, fontsize=9)
        as_typed(legend.get_texts())
    return f"data:image/svg+xml;base64,{base64.b64encode(image(figure, 'svg')).decode()}"


def _alt_text(chart: Chart) -> str:
    ends = {name: np.ravel(ys)[[0, -1]] for name, (_, ys) in chart.lines.items() if len(ys) > 1}
    lines = [f"{name} goes from {a:.3g} to {b:.3g}" for name, (a, b) in ends.items()]
    shown = f", in which {listing(lines)}" if lines else ""
    return f"{chart.title}. A chart of {chart.up} against {chart.across}{shown}."
