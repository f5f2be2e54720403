"""Keyed answers are in a form that can be marked. Whether they are right is for the keys to say."""

import pytest

from grader.checks import forms
from grader.checks.answer import Answer

checks = pytest.mark.checks


@checks("q1", "q2", "q3", category="form")
def test_numbers(answer: Answer) -> None:
    forms.numbers(answer, count=3 if answer.exercise.id == "q1" else 1)


@checks("q4", "q5", "q6", category="form")
def test_statements(answer: Answer) -> None:
    forms.marks(answer)


@checks("q7", category="form")
def test_pair(answer: Answer) -> None:
    forms.pair(answer)


@checks("output_design", category="form")
def test_first_task(answer: Answer) -> None:
    # Only the first, so that a task left out does not cost the other three.
    forms.pair(answer, forms.TASKS[0])
