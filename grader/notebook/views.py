"""What a notebook shows of a report."""

import sys
import time

from grader.notebook.calm import nbgrader_step
from grader.notebook.saved import Saved
from grader.reports import terminal, wording
from grader.reports.curve_plot import plotted
from grader.results import Curve, Report

_MOST_TOLD = 3


def tell(report: Report) -> None:
    """What a check of some exercises shows."""
    for result in report.exercises:
        # `nbgrader validate` shows only what a failed cell wrote to stderr.
        is_rejected = nbgrader_step() == "validate" and not result.is_done
        print(*terminal.details(result), sep="\n", file=sys.stderr if is_rejected else None)
        if result.curve and not nbgrader_step():
            _show_curve(result.curve)
    if to_mend := [result for result in report.left_to_do if result.needs_work]:
        print(*terminal.notes(report), f'For help: hint("{to_mend[0].id}")', sep="\n")
    if len(report.exercises) > 1:
        print(f"\nTogether: {wording.out_of(report)}")


def tell_standing(report: Report, warnings: list[str], hand_in: str) -> None:
    """What the check of the whole notebook shows."""
    for result in [each for each in report.left_to_do if each.needs_work][:_MOST_TOLD]:
        print(*terminal.details(result), "", sep="\n")
    warn(warnings)
    steps = [*terminal.wrap(wording.what_is_left(report)), *terminal.wrap(_next_step(report))]
    blocks = (terminal.table(report), terminal.notes(report), steps, terminal.wrap(hand_in))
    print(terminal.paragraphs(*blocks), end="")


def warn(warnings: list[str]) -> None:
    for warning in warnings:
        sys.stdout.flush()
        lines = (terminal.wrap(part) for part in f"Warning: {warning}".splitlines())
        print(*(line for part in lines for line in part), sep="\n", file=sys.stderr, flush=True)


def _next_step(report: Report) -> str:
    if not (result := report.next_exercise):
        return wording.next_step(report)
    if result.is_written:
        return f"Next: write your answer to {result.id} in its text cell, and save."
    return f'Next: {result.id}. For help: hint("{result.id}")'


def hand_in(saved: Saved | None, is_behind: bool) -> str:
    if saved is None:
        return (
            "No saved file of this notebook was found, so this counts only the cells that have"
            " been run. To be sure of it, restart and run all cells. Then save or download the"
            " notebook, and hand in that one .ipynb file."
        )
    if saved.when is None:
        return (
            "This is the notebook as Colab has it now, read as your instructor's grader will read"
            " it. Choose File > Download > Download .ipynb, and hand in that one file."
        )
    if is_behind:
        return (
            f"NOT SAVED YET: this counts changes that {saved.name} does not have. Save the"
            " notebook and run this cell again. Then hand in that one file."
        )
    minutes = int(time.time() - saved.when) // 60
    age = "just now" if minutes < 2 else f"{minutes} minutes ago" if minutes < 120 else "earlier"
    return (
        f"This is {saved.name} as saved {age}, read as your instructor's grader will read it."
        " If you have typed anything since, save again. Hand in that one file."
    )


def _show_curve(curve: Curve) -> None:
    from IPython.display import display

    plot = plotted(curve)
    display({"image/svg+xml": plot.svg, "text/plain": "(a chart)"}, raw=True)
    print("\n".join(terminal.wrap(f"{curve.call}: {plot.caption}", "  ")))
