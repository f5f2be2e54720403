"""The keys to Q1, Q2 and Q3, and the wrong numbers that have a name, derived from the formulas."""

import math
from functools import cache

from grader.reference.values import value

Rivals = list[tuple[float, str, str]]
Q1_INPUTS = (0.0, 2.0, -2.0)
LABELS = {"q2": 1.0, "q3": 0.0}
_PREDICTION = 0.9


@cache
def sigmoid_key(z: float) -> tuple[float, Rivals]:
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
def loss_key(label: float) -> tuple[float, Rivals]:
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
    sigmoids = [("q1", sigmoid_key(z)[0]) for z in Q1_INPUTS]
    return sigmoids + [(question, loss_key(label)[0]) for question, label in LABELS.items()]
