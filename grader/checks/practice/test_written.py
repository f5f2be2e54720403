"""A function that only a course's own checks judge, which may all be hidden."""

import pytest

from grader.checks.answer import Answer


@pytest.mark.checks("unprobed", category="form")
def test_it_is_written(answer: Answer) -> None:
    if not answer.candidate or answer.candidate.kind in ("stub", "leftover", "broken"):
        # It cannot give a result, and how it fails says what is missing.
        answer(*[None] * len(answer.exercise.arguments))
