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
def test_the_answer_depends_on_the_task(answer: Answer) -> None:
    choices = []
    for task in forms.TASKS:
        # A task that is left out must not cost the other three.
        with contextlib.suppress(Mismatch):
            choices.append(forms.choice(answer, task))
    first = choices[0] if choices else forms.choice(answer, forms.TASKS[0])
    if [choice[:2] for choice in choices] == [first[:2]] * len(forms.TASKS):
        advice = "Every task gets that same pair. Ask what the output has to be for each."
        raise Mismatch(first.as_given, "hard-coded", advice)
