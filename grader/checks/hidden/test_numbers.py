"""The keys to Q1, Q2 and Q3, derived from the formulas. Feedback never gives the number away."""

import math
from functools import cache

import pytest

from grader.checks import forms
from grader.checks.answer import Answer
from grader.checks.mismatch import Mismatch, show
from grader.reference.values import value

checks = pytest.mark.checks
Rivals = list[tuple[float, str, str]]
_WITHIN = 0.001 + 1e-12
_Q1_INPUTS = (0.0, 2.0, -2.0)
_PREDICTION = 0.9
_LABELS = {"q2": 1.0, "q3": 0.0}


@cache
def _sigmoid_key(z: float) -> tuple[float, Rivals]:
    def sigmoid(at: float) -> float:
        return float(value("sigmoid", at))

    other = "That is the value of {}, and not of the sigmoid."
    return sigmoid(z), [
        (sigmoid(-z), "sign", "That matches 1/(1 + e^z): check the sign of the exponent."),
        (-sigmoid(-z), "sign", "A sigmoid is never negative. It is symmetric about 0.5, not 0."),
        (sigmoid(z * math.log(10)), "log-base", "That uses a power of 10. The base is e."),
        (sigmoid(z * math.log(2)), "log-base", "That uses a power of 2. The base is e."),
        (1 + math.exp(-z), "precedence", "That is the denominator alone. Divide 1 by all of it."),
        (math.exp(z), "missing-term", "That matches 1/e^(-z): a term of the denominator is lost."),
        (float(value("sigmoid_derivative", z)), "other-function", other.format("its derivative")),
        (float(value("tanh", z)), "other-function", other.format("tanh")),
    ]


@cache
def _loss_key(label: float) -> tuple[float, Rivals]:
    right, other_label = (
        float(value("binary_cross_entropy", y_true, _PREDICTION)) for y_true in (label, 1 - label)
    )
    base = "That uses logarithms to base {}. Use the natural one: ln on a calculator, np.log here."
    return right, [
        (-right, "sign", "The size is right, but a loss is never negative. A minus sign is lost."),
        *(
            (sign * right / math.log(b), "log-base", base.format(b))
            for b in (10, 2)
            for sign in (1, -1)
        ),
        (other_label, "wrong-branch", "That is the loss for the other label. Which term is left?"),
        (float(value("mse", label, _PREDICTION)), "other-function", "That is the squared error."),
        (abs(label - _PREDICTION), "other-function", "That is the error, with no logarithm taken."),
    ]


def numeric_keys() -> list[tuple[str, float]]:
    """For the audit, which makes sure that none is released."""
    sigmoids = [("q1", _sigmoid_key(z)[0]) for z in _Q1_INPUTS]
    return sigmoids + [(question, _loss_key(label)[0]) for question, label in _LABELS.items()]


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
@pytest.mark.parametrize("position", range(len(_Q1_INPUTS)))
def test_sigmoid_values(answer: Answer, position: int) -> None:
    z, given = _Q1_INPUTS[position], forms.numbers(answer, len(_Q1_INPUTS))[position]
    _judge(f"For sigmoid({z:g}), q1() gave", given, *_sigmoid_key(z))


@checks(*_LABELS, category="key")
def test_loss_of_one_prediction(answer: Answer) -> None:
    (given,) = forms.numbers(answer, 1)
    _judge(f"{answer.exercise.id}() gave", given, *_loss_key(_LABELS[answer.exercise.id]))
