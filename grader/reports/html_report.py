"""The report as one page that needs no network and runs no script."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from math import isclose
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from grader.reports import wording
from grader.reports.curve_plot import plotted
from grader.reports.pages import render_page, without_docstring
from grader.results import ExerciseResult, Report, SectionResult, Status
from grader.text import points

_TEMPLATE = Path(__file__).with_name("templates") / "report.html"
# As in the widest of the common mathematical fonts.
_EMS_A_LETTER = 0.63
_EMS_AROUND = {"mo": 0.25, "mtd": 0.8, "mspace": 0.3}


class Tally(NamedTuple):
    """Pending points are not among those that the score is out of."""

    score: float
    out_of: float
    pending: float


class Marks(NamedTuple):
    """The points that count, where a person has had a say. None for those that are pending."""

    total: Tally
    sections: Mapping[str, float]
    exercises: Mapping[str, float | None]


def render(
    report: Report, template: Path = _TEMPLATE, marks: Marks | None = None, **context: Any
) -> str:
    """Another `template` extends report.html, and gets the `context` too."""
    marks = marks or Marks(
        Tally(report.score, report.max_score - report.pending, report.pending),
        sections={},
        exercises={e.id: None if e.status == "pending" else e.score for e in report.exercises},
    )
    return render_page(
        template,
        report=report,
        marks=marks,
        sections=[_section(section, marks) for section in report.sections],
        next_step=wording.next_step(report),
        basis=wording.basis(report),
        plotted=plotted,
        width_of=_width_of,
        **context,
    )


class _Section(NamedTuple):
    result: SectionResult
    tally: Tally
    state: str
    cards: list[ExerciseResult]
    # The exercises that need no card of their own, by status: their names and their code.
    others: list[tuple[Status, str, str]]


def _section(section: SectionResult, marks: Marks) -> _Section:
    cards, others = [], defaultdict(list)
    score = automatic_sum = pending = 0.0
    for exercise in section.exercises:
        given, automatic = marks.exercises[exercise.id], exercise.score
        automatic_sum += automatic
        score += given or 0.0
        pending += exercise.max_score if given is None else 0.0
        is_decided = given is not None and (given != automatic or exercise.status == "pending")
        has_words = exercise.is_written and exercise.answer
        if wording.is_worth_telling(exercise) or is_decided or has_words:
            cards.append(exercise)
        else:
            others[exercise.status].append(exercise)
    score = marks.sections.get(section.id, score)
    pending = min(pending, marks.total.pending)
    state = wording.summary(section)
    if section.pending > pending + 1e-6:
        state = f"marked; automatic part: {points(automatic_sum)}"
    elif not isclose(score, automatic_sum, abs_tol=1e-6):
        state = f"adjusted from {points(automatic_sum)}"
    elif pending:
        waits = f"{points(pending)} to be marked"
        state = waits if state == "pending" else f"{state}, {waits}"
    tally = Tally(score, round(section.max_score - pending, 6), pending)
    listed = [(status, ", ".join(e.id for e in of), _code(of)) for status, of in others.items()]
    return _Section(section, tally, state, cards, listed)


def _code(exercises: list[ExerciseResult]) -> str:
    started = (e for e in exercises if e.answer and e.status != "not_started")
    return "\n\n".join(f"# {e.location}\n{without_docstring(e.answer)}" for e in started)


@cache
def _width_of(mathml: str) -> float:
    """About how many ems the widest <math> takes. It breaks no lines, so it is shrunk to fit."""

    def width(node: ElementTree.Element) -> float:
        parts = list(map(width, node))
        kind = node.tag.rpartition("}")[2]
        if kind in ("mfrac", "mtable", "munder", "mover", "munderover"):
            return max(parts, default=0)
        if kind in ("msub", "msup", "msubsup"):
            return parts[0] + 0.75 * max(parts[1:])
        return sum(parts) + _EMS_A_LETTER * len(node.text or "") + _EMS_AROUND.get(kind, 0)

    markup = re.sub(r"&\w+;", "-", mathml)
    return round(max(map(width, ElementTree.fromstring(f"<p>{markup}</p>"))), 1)
