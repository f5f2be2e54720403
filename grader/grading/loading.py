"""Feedback on code that never ran: skipped statements, stubs and missing functions."""

from typing import NamedTuple

from grader.checks.mismatch import show_error
from grader.course import Exercise
from grader.results import Status
from grader.sandbox.session import Session, Skipped
from grader.submissions.reader import Submission
from grader.text import nearest, printable

_MOST_NOTES = 20
_SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")


def notes_on_loading(session: Session) -> list[str]:
    """Skipped statements, except those that are reported under the exercise that they define."""
    notes = [
        f"At {printable(skipped.place)}, a name is used twice: {printable(skipped.text)}."
        if skipped.kind == "NameReused"
        else f"Skipped the statement at {printable(skipped.place)}: {_why_skipped(skipped)}"
        for skipped in session.skipped
        if skipped.defines not in session.exercises or skipped.defines in session.defined_at
    ]
    more = len(notes) - _MOST_NOTES
    return notes[:_MOST_NOTES] + ([f"Skipped {more} more statements."] if more > 0 else [])


def _why_skipped(skipped: Skipped) -> str:
    return show_error(skipped.kind, skipped.text) if skipped.kind else f"it {skipped.text}."


class Absence(NamedTuple):
    status: Status
    message: str
    location: str = ""
    mistakes: tuple[str, ...] = ()


def explain_absence(
    exercise: Exercise, session: Session, submission: Submission, is_missing: bool
) -> Absence:
    """Why there is nothing to check. If the function is not missing, it is an untouched stub."""
    broken = [skipped for skipped in session.skipped if skipped.defines == exercise.id]
    misspelled = nearest(exercise.id, session.other_functions, cutoff=0.75)
    if broken:
        return Absence(
            "error",
            f"Python could not load {exercise.id}: {_why_skipped(broken[-1])}",
            printable(broken[-1].place),
            ("syntax-error",) if broken[-1].kind in _SYNTAX_ERRORS else (),
        )
    if not is_missing:
        return Absence("not_started", "Not started: it still raises NotImplementedError.")
    if file := submission.files.get(exercise.section.module):
        rename = f"You have one called {printable(misspelled)}: rename it." if misspelled else ""
        advice = rename or f"Define it as {exercise.signature}."
        message = f"There is no function called {exercise.id}.\n{advice}"
        return Absence("error", message, printable(file.path.name), ("missing-function",))
    return Absence("not_started", f"Not started: {exercise.section.module}.py was not handed in.")
