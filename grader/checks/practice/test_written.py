"""A function that only a course's own checks judge, which may all be hidden."""

import pytest

from grader.checks.answer import Answer


@pytest.mark.checks("unprobed", category="form")
def test_it_is_written(answer: Answer) -> None:
    candidate = answer._session.candidate(answer.exercise.id)
    if not candidate or candidate.kind in ("stub", "broken"):
        # It fails before it looks at them, and how it fails says what is missing.
        answer(*[None] * len(answer.exercise.arguments))
