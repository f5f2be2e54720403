"""Feedback on code that never ran: skipped statements, stubs and missing functions."""

import keyword
import re
from typing import NamedTuple

from grader.checks.mismatch import show_error
from grader.course import Exercise
from grader.course.sources import without_solution
from grader.results import Status
from grader.sandbox.session import Session, Skipped
from grader.submissions.reader import Submission
from grader.text import nearest, printable

_MOST_NOTES = 20
_SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")
# What a line with a syntax error may look like, and what to say where Python's words are obscure.
_TYPOS = {
    r"\d,0\d|\b0,\d": "Write a decimal point, not a comma: 1.5.",
    r"[\u2212\u2013\xd7\xb7\xf7\xb2\xb3]": "It has a pasted sign. Type -, *, / or ** instead.",
    r"[\u2018\u2019\u201c\u201d]": "It has curly quotes. Type straight ones instead.",
    rf"(?:(?<![\w.])\d+(?:\.\d*)?|\)) ?(?!e[-+]?\d|(?:{'|'.join(keyword.kwlist)})\b)[A-Za-z]": (
        "Python needs a * for every product, as in 2 * z."
    ),
    r"=>|=<": "The comparisons are written >= and <=.",
    r"\belse if\b": "Python writes `elif`.",
    r"&&|\|\|": "Join conditions with `and` and `or` or, for arrays, with & and |.",
    r"\breturn *=": "Write `return value`, with no equals sign.",
}


def notes_on_loading(session: Session) -> list[str]:
    """Skipped statements, except those that are reported under the exercise that they define."""
    notes = [
        f"Skipped the statement at {printable(skipped.place)}: {_why_skipped(skipped)}"
        for skipped in session.skipped
        if skipped != _fault_of(skipped.defines, session)
    ]
    more = len(notes) - _MOST_NOTES
    return notes[:_MOST_NOTES] + ([f"Skipped {more} more statements."] if more > 0 else [])


def _fault_of(name: str, session: Session) -> Skipped | None:
    """Why the statement that defines an exercise's chosen answer did not run, if it did not."""
    candidate = session.candidate(name)
    return next((s for s in session.skipped if candidate and s.place == candidate.place), None)


def _why_skipped(skipped: Skipped) -> str:
    return show_error(skipped.kind, skipped.text) if skipped.kind else f"it {skipped.text}."


class Absence(NamedTuple):
    status: Status
    message: str
    location: str = ""
    mistakes: tuple[str, ...] = ()


def explain_absence(
    exercise: Exercise, session: Session, submission: Submission, is_missing: bool, source: str
) -> Absence:
    """Why there is nothing to check. If the function is not missing, it raises the stub's error."""
    name, candidate = exercise.id, session.candidate(exercise.id)
    if broken := _fault_of(name, session):
        message = f"Python could not load {name}: {_why_skipped(broken)}"
        if broken.kind not in _SYNTAX_ERRORS:
            return Absence("error", message, printable(broken.place))
        code = re.sub(r"""#.*|"[^"]*"|'[^']*'""", "", broken.line)
        advice = next((f"\n{text}" for sign, text in _TYPOS.items() if re.search(sign, code)), "")
        return Absence("error", message + advice, printable(broken.place), ("syntax-error",))
    # A variable beside a stub is scratch work, unless the exercise asks only for a value.
    values = [each for each in session.candidates.get(name, ()) if each.kind == "value"]
    if (
        values
        and candidate
        and candidate.kind != "leftover"
        and (is_missing or exercise.signature.endswith("()"))
    ):
        message = (
            f"{name} is a variable here, but it has to be a function.\n"
            f"Write `def {exercise.signature}:`, and `return` the value from it."
        )
        return Absence("error", message, printable(values[0].place), ("missing-function",))
    # A course may give students some code around the part that they write.
    is_as_given = bool(exercise.source) and without_solution(exercise.source).strip() in source
    if not is_missing and candidate and candidate.kind != "stub" and not is_as_given:
        message = (
            f"{name} still reaches `raise NotImplementedError`, which ends it there.\n"
            "Delete that line, and make sure that every case ends in a return."
        )
        return Absence("error", message, "", ("leftover-raise",))
    if not is_missing:
        return Absence("not_started", "Not started: it still raises NotImplementedError.")
    if file := submission.files.get(exercise.section.module):
        message = f"There is no function called {name}.\n{_remedy(exercise, session, file.code)}"
        return Absence("error", message, file.label, ("missing-function",))
    return Absence("not_started", f"Not started: {exercise.section.module}.py was not handed in.")


def _remedy(exercise: Exercise, session: Session, code: str) -> str:
    name = exercise.id
    if re.search(rf"(?m)^[ \t]+def {name}\(", code):
        return "Its `def` is indented, so it lies inside something else. Move it to the margin."
    misspelled = nearest(name, session.other_functions, cutoff=0.75)
    if misspelled and nearest(misspelled, session.candidates) == name:
        return f"You have one called {printable(misspelled)}: rename it."
    return f"Define it as {exercise.signature}."
