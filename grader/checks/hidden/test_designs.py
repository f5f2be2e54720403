"""The keys to `output_design` and Q7: an output activation and a loss for each task."""

from typing import NamedTuple

import pytest

from grader.checks import forms
from grader.checks.answer import Answer
from grader.checks.hidden import spelling
from grader.checks.mismatch import Mismatch, show


class Design(NamedTuple):
    activations: set[str]
    losses: set[str]
    # What the output has to be, for the feedback.
    needs: str


_CLASSES = Design({"softmax"}, {"categorical", "cross-entropy"}, "one probability for each class")
_DESIGNS = {
    "return": Design({"linear"}, {"squared", "regression"}, "any number, of either sign"),
    "direction": Design({"sigmoid"}, {"binary", "cross-entropy"}, "a single probability"),
    "risk level": _CLASSES,
    "sector": _CLASSES,
}
_VOLATILITY = Design(
    {"softplus", "positive", "relu"},
    {"squared", "regression", "positive regression"},
    "a quantity that is never negative and has no upper bound",
)
_GIVES = {
    "linear": "can give any number, negative ones too",
    "sigmoid": "gives one number between 0 and 1",
    "tanh": "gives a number between -1 and 1",
    "step": "gives only 0 or 1, and has no slope to learn from",
    "leaky relu": "can go negative, though only slowly",
    "elu": "can go a little below 0, and no further",
    "softmax": "gives shares of 1 across several classes",
}
_SCORES = {
    "binary": "scores the probability of a yes or a no",
    "categorical": "scores a choice among several classes",
    "cross-entropy": "scores probabilities",
    "hinge": "scores a classifier's margin",
    "positive regression": "needs targets above 0",
}


def _judge(call: str, activation: str, loss: str, design: Design) -> None:
    text = f"{call} gave ({show(activation)}, {show(loss)})."
    if (
        spelling.activations(loss) <= design.activations
        and spelling.losses(activation) <= design.losses
    ):
        raise Mismatch(text, "swapped-arguments", "Name the activation first, then the loss.")
    for role, typed, kinds, accepted, traits, usual in (
        (
            "activation",
            activation,
            spelling.activations(activation),
            design.activations,
            _GIVES,
            "never goes below 0",
        ),
        (
            "loss",
            loss,
            spelling.losses(loss),
            design.losses,
            _SCORES,
            "measures the distance between quantities",
        ),
    ):
        for kind in sorted(kinds - accepted, key=str):
            if kind is None:
                advice = f"{show(typed)} is not a known {role}. Give just its usual name."
                raise Mismatch(text, advice=advice)
            advice = f"That {role} {traits.get(kind, usual)}. The output here is {design.needs}."
            raise Mismatch(text, f"wrong-{role}", advice)


@pytest.mark.checks("output_design", category="key")
@pytest.mark.parametrize("task", forms.TASKS)
def test_output_design(answer: Answer, task: str) -> None:
    _judge(f"output_design({task!r})", *forms.pair(answer, task), _DESIGNS[task])


@pytest.mark.checks("q7", category="key")
def test_volatility(answer: Answer) -> None:
    _judge("q7()", *forms.pair(answer), _VOLATILITY)
