"""Feedback on code that never ran: skipped statements, stubs and missing functions."""

from grader.checks.mismatch import show_error
from grader.course.exercises import EXERCISES, Exercise
from grader.results import ExerciseResult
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
        if skipped.defines not in EXERCISES or skipped.defines in session.defined_at
    ]
    more = len(notes) - _MOST_NOTES
    return notes[:_MOST_NOTES] + ([f"Skipped {more} more statements."] if more > 0 else [])


def _why_skipped(skipped: Skipped) -> str:
    return show_error(skipped.kind, skipped.text) if skipped.kind else f"it {skipped.text}."


def explain_absence(
    result: ExerciseResult,
    exercise: Exercise,
    session: Session,
    submission: Submission,
    is_missing: bool,
) -> None:
    broken = [skipped for skipped in session.skipped if skipped.defines == exercise.id]
    misspelled = nearest(exercise.id, session.other_functions, cutoff=0.75)
    result.status = "error"
    if broken:
        result.location = printable(broken[-1].place)
        result.add(f"Python could not load {exercise.id}: {_why_skipped(broken[-1])}")
        result.mistakes = ["syntax-error"] if broken[-1].kind in _SYNTAX_ERRORS else []
    elif not is_missing:
        result.status = "not_started"
        result.add("Not started: it still raises NotImplementedError.")
    elif file := submission.files.get(exercise.section.module):
        result.location, result.mistakes = printable(file.path.name), ["missing-function"]
        result.add(f"There is no function called {exercise.id}.")
        rename = f"You have one called {printable(misspelled)}: rename it." if misspelled else ""
        result.add(rename or f"Define it as {exercise.signature}.")
    else:
        result.status = "not_started"
        result.add(f"Not started: {exercise.section.module}.py was not handed in.")
