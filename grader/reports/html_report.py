"""The report as one page that needs no network and runs no script."""

from functools import cache
from pathlib import Path

from grader.course.exercises import EXERCISES
from grader.reference.typeset import typeset_formulas
from grader.reports import terminal
from grader.reports.curve_plot import plotted
from grader.reports.pages import render_page
from grader.results import Report, SectionResult

_TEMPLATE = Path(__file__).with_name("templates") / "report.html"


def render(report: Report) -> str:
    return render_page(
        _TEMPLATE,
        report=report,
        formulas=_formulas(),
        next_step=terminal.next_step(report),
        basis=terminal.basis(report),
        summary=terminal.summary,
        is_worth_telling=terminal.is_worth_telling,
        untold=_untold,
        plotted=plotted,
    )


@cache
def _formulas() -> dict[str, tuple[str, str]]:
    """A caption and MathML for each exercise. A derivative shows its function, not the answer."""
    return {
        exercise.id: (
            "The function to differentiate" if exercise.is_derivative else "The formula",
            typeset_formulas()[exercise.formula.name].mathml,
        )
        for exercise in EXERCISES.values()
        if exercise.formula
    }


def _untold(section: SectionResult) -> dict[str, list[str]]:
    """The exercises that need no card of their own, by status."""
    by_status: dict[str, list[str]] = {}
    for exercise in section.exercises:
        if not terminal.is_worth_telling(exercise):
            by_status.setdefault(exercise.status, []).append(exercise.id)
    return by_status
