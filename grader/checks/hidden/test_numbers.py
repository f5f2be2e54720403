"""Q1, Q2 and Q3 against their keys. Feedback never gives the number away."""

import math

import pytest

from grader.checks import forms
from grader.checks.answer import Answer
from grader.checks.hidden.number_keys import LABELS, Q1_INPUTS, Rivals, loss_key, sigmoid_key
from grader.checks.mismatch import Mismatch, show

checks = pytest.mark.checks
_WITHIN = 0.001 + 1e-12


def _judge(said: str, given: float, right: float, rivals: Rivals) -> None:
    if abs(given - right) <= _WITHIN:
        return
    text = f"{said} {show(given)}, which is not right to within 0.001."
    if any(given in (round(right, n), math.trunc(right * 10**n) / 10**n) for n in (1, 2)):
        raise Mismatch(text, "rounded", "It is close, but has too few decimals. Give four.")
    for rival, mistake, advice in rivals:
        if abs(given - rival) <= _WITHIN or (given and given == round(rival, 2)):
            raise Mismatch(text, mistake, advice)
    raise Mismatch(text)


@checks("q1", category="key")
@pytest.mark.parametrize("position", range(len(Q1_INPUTS)))
def test_sigmoid_values(answer: Answer, position: int) -> None:
    z, given = Q1_INPUTS[position], forms.numbers(answer, len(Q1_INPUTS))[position]
    _judge(f"For sigmoid({z:g}), q1() gave", given, *sigmoid_key(z))


@checks(*LABELS, category="key")
def test_loss_of_one_prediction(answer: Answer) -> None:
    (given,) = forms.numbers(answer, 1)
    _judge(f"{answer.exercise.id}() gave", given, *loss_key(LABELS[answer.exercise.id]))
