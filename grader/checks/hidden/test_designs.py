"""The keys to `output_design` and Q7: an output activation and a loss for each task."""

from typing import NamedTuple

import pytest

from grader.checks import forms
from grader.checks.answer import Answer
from grader.checks.mismatch import Mismatch


class Design(NamedTuple):
    activations: set[str]
    losses: set[str]
    # What the output has to be, for the feedback.
    needs: str


_ANY_QUANTITY = {"mse", "rmse", "mae", "huber", "quantile", "gaussian_nll"}
_POSITIVE_QUANTITY = {"msle", "mape", "gamma"}
_NEVER_NEGATIVE = {"softplus", "exp", "relu", "square", "abs", "elu_plus_one"}
_CLASSES = Design(
    {"softmax"}, {"categorical_cross_entropy", "cross_entropy"}, "one probability for each class"
)
_DESIGNS = {
    "return": Design({"linear"}, _ANY_QUANTITY, "any number, of either sign"),
    "direction": Design({"sigmoid"}, {"binary_cross_entropy", "cross_entropy"}, "one probability"),
    "risk level": _CLASSES,
    "sector": _CLASSES,
}
_VOLATILITY = Design(
    _NEVER_NEGATIVE,
    _ANY_QUANTITY | _POSITIVE_QUANTITY,
    "a quantity that is never negative and has no upper bound",
)
_TRAITS = {
    **dict.fromkeys(_NEVER_NEGATIVE, "gives any number from 0 upwards"),
    "linear": "can give any number, negative ones too",
    "sigmoid": "gives one number between 0 and 1",
    "tanh": "gives a number between -1 and 1",
    "step": "gives only 0 or 1, and has no slope to learn from",
    "leaky_relu": "can go negative, though only slowly",
    **dict.fromkeys(("elu", "silu"), "can go a little below 0, and no further"),
    "softmax": "gives shares of 1 across several classes",
    **dict.fromkeys(_ANY_QUANTITY, "measures the distance between quantities"),
    **dict.fromkeys(_POSITIVE_QUANTITY, "needs targets above 0"),
    "binary_cross_entropy": "scores the probability of a yes or a no",
    "categorical_cross_entropy": "scores a choice among several classes",
    "cross_entropy": "scores probabilities",
    "hinge": "scores a classifier's margin",
}


def _judge(answer: Answer, design: Design, *args: str) -> None:
    choice = forms.choice(answer, *args)
    for role, unfit in (
        ("activation", choice.activations - design.activations),
        ("loss", choice.losses - design.losses),
    ):
        if unfit:
            trait = _TRAITS.get(min(unfit), "does not fit")
            advice = f"That {role} {trait}. The output here is {design.needs}."
            raise Mismatch(choice.as_given, f"wrong-{role}", advice)


@pytest.mark.checks("output_design", category="key")
@pytest.mark.parametrize("task", forms.TASKS)
def test_output_design(answer: Answer, task: str) -> None:
    _judge(answer, _DESIGNS[task], task)


@pytest.mark.checks("q7", category="key")
def test_volatility(answer: Answer) -> None:
    _judge(answer, _VOLATILITY)
