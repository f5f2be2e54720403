"""Keyed answers are in a form that can be marked. Whether they are right is for the keys to say."""

import contextlib

import pytest

from grader.checks import forms
from grader.checks.answer import Answer
from grader.checks.mismatch import Mismatch

checks = pytest.mark.checks


@checks("q1", "q2", "q3", category="form")
def test_numbers(answer: Answer) -> None:
    forms.numbers(answer, count=3 if answer.exercise.id == "q1" else 1)


@checks("q4", "q5", "q6", category="form")
def test_statements(answer: Answer) -> None:
    forms.marks(answer)


@checks("q7", category="form")
def test_pair(answer: Answer) -> None:
    forms.choice(answer)


@checks("output_design", category="form")
def test_some_task_is_answered(answer: Answer) -> None:
    # One is enough, so that a task left out does not cost the other three.
    for task in forms.TASKS[1:]:
        with contextlib.suppress(Mismatch):
            forms.choice(answer, task)
            return
    forms.choice(answer, forms.TASKS[0])
