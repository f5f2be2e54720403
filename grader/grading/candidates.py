"""Choosing the answer that counts, where a submission holds several."""

from collections.abc import Callable
from typing import NamedTuple

from grader.course import Exercise
from grader.sandbox.session import Session
from grader.submissions.reader import Submission
from grader.text import printable


class Chosen(NamedTuple):
    # Which of the calls of `practise` was made on it, from 0.
    attempt: int
    location: str
    source: str
    notes: list[str]
    # The top-level libraries that it uses, also through its helpers.
    libraries: frozenset[str] = frozenset()


def choose(
    exercise: Exercise, submission: Submission, session: Session, practise: Callable[[], float]
) -> Chosen:
    """`practise` runs the practice checks on whatever the session calls, and gives the share.

    It is called once for a keyed exercise. The session is left calling the chosen answer.
    """
    practise()
    return Chosen(0, printable(session.defined_at.get(exercise.id, "")), "", [])
