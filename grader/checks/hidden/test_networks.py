"""The network exercises and the code of Q4 to Q6, at seeded inputs, against the references."""

from typing import Any

import numpy as np
import pytest

from grader.checks import behaviour
from grader.checks.answer import Answer
from grader.checks.hidden.inputs import Draw, seeded
from grader.checks.probes import Batch, probe
from grader.reference.values import value

checks = pytest.mark.checks
# The second batch of each pair holds integers, for the category "inputs".
_BY_CATEGORY = pytest.mark.parametrize(
    "case",
    [
        pytest.param(0, id="floats", marks=pytest.mark.category("values")),
        pytest.param(1, id="integers", marks=pytest.mark.category("inputs")),
    ],
)


def _floats_and_integers(draw: Draw, size: float, *shape: int) -> list[Any]:
    return [draw.floats(-size, size, *shape), draw.floats(-size, size, *shape).round().astype(int)]


@seeded
def _neurons(draw: Draw) -> list[tuple[Any, ...]]:
    batches = _floats_and_integers(draw, 2, 24, 3)
    return [(x, draw.signed(0.2, 0.6, 3), draw.uniform(-0.3, 0.3)) for x in batches]


@seeded
def _layers(draw: Draw) -> list[list[tuple[Any, Any]]]:
    firsts = _floats_and_integers(draw, 3, 3, 2)
    rest = [(draw.signed(0.3, 2, *size), draw.signed(0.3, 2, size[0])) for size in ((3, 3), (2, 3))]
    return [[(first, draw.signed(0.3, 2, 3)), *rest] for first in firsts]


@seeded
def _points(draw: Draw) -> list[tuple[Any, Any]]:
    floats, integers = _floats_and_integers(draw, 5, 6)
    xs = np.cumsum(draw.floats(1.1, 2.5, 6)) - 7
    return [(xs, floats), (xs.round().astype(int), integers)]


@seeded
def _steps(draw: Draw) -> list[tuple[tuple[Any, ...], Any, float]]:
    cases = []
    for x in _floats_and_integers(draw, 2, 5, 3):
        y_true, weights, bias = draw.labels(5), draw.signed(0.1, 0.6, 3), draw.uniform(-1, 1)
        rate, z = draw.uniform(0.2, 2), x @ weights + bias
        at_z = _slope_at_z("binary_cross_entropy", z, y_true) / len(x)
        args = (x, y_true, weights, bias, rate)
        cases.append((args, weights - rate * at_z @ x, bias - rate * at_z.sum()))
    return cases


def _slope_at_z(loss: str, z: Any, y_true: Any) -> Any:
    return value(f"{loss}_derivative", y_true, value("sigmoid", z)) * value("sigmoid_derivative", z)


@seeded
def _chains(draw: Draw) -> list[Batch]:
    batches = []
    for zs in _floats_and_integers(draw, 2, 5):
        active, weights = np.abs(zs) + 1, draw.signed(2, 6, 5)
        one_silent = active * np.array([1, 1, 1, -1, 1])
        batches.append(
            Batch(
                probe((z, weights, name), np.prod(weights * value(f"{name}_derivative", z)))
                for name, z in (("sigmoid", zs), ("relu", active), ("relu", one_silent))
            )
        )
    return batches


@seeded
def _units(draw: Draw) -> list[Batch]:
    # Lowered so that about half of the 24 units never switch on.
    batches = [z - 2 for z in _floats_and_integers(draw, 3, 4, 24)]
    return [Batch([probe((z,), ~value("relu", z).any(axis=0))]) for z in batches]


@seeded
def _logits(draw: Draw) -> list[tuple[Any, ...]]:
    pairs = [(z, draw.labels(6)) for z in _floats_and_integers(draw, 7, 6)]
    losses = ("mse", "binary_cross_entropy")
    return [(z, y, *(_slope_at_z(loss, z, y) for loss in losses)) for z, y in pairs]


@seeded
def _saturated(draw: Draw) -> tuple[Any, ...]:
    z, y_true = draw.signed(50, 1000, 6), np.array([1.0, 0.0, *draw.labels(4)])
    return z, y_true, np.zeros(6), value("sigmoid", z) - y_true


@_BY_CATEGORY
@checks("weighted_input")
def test_weighted_input(answer: Answer, case: int) -> None:
    x, weights, bias = neuron = _neurons(answer.seed)[case]
    answer.expect(Batch([probe(neuron, x @ weights + bias)]))


@_BY_CATEGORY
@checks("perceptron")
def test_perceptron(answer: Answer, case: int) -> None:
    answer.expect(Batch([behaviour.fires(*_neurons(answer.seed)[case])]))


@checks("nand_gate", category="values")
def test_nand_gate_is_not_a_lucky_draw(answer: Answer) -> None:
    behaviour.acts_as_nand(answer)


@_BY_CATEGORY
@checks("collapse_layers")
def test_collapse_layers(answer: Answer, case: int) -> None:
    behaviour.acts_as_the_stack(answer, _layers(answer.seed)[case])


@_BY_CATEGORY
@checks("relu_layer_through")
def test_relu_layer_through(answer: Answer, case: int) -> None:
    behaviour.passes_through(answer, *_points(answer.seed)[case])


@_BY_CATEGORY
@checks("gradient_step")
def test_gradient_step(answer: Answer, case: int) -> None:
    behaviour.steps_to(answer, *_steps(answer.seed)[case])


@_BY_CATEGORY
@checks("chain_gradient")
def test_chain_gradient(answer: Answer, case: int) -> None:
    answer.expect(_chains(answer.seed)[case])


@_BY_CATEGORY
@checks("dead_units")
def test_dead_units(answer: Answer, case: int) -> None:
    answer.expect(_units(answer.seed)[case])


@_BY_CATEGORY
@checks("logit_gradients")
def test_logit_gradients(answer: Answer, case: int) -> None:
    behaviour.has_logit_slopes(answer, *_logits(answer.seed)[case])


@checks("logit_gradients", category="stability")
def test_logit_gradients_when_saturated(answer: Answer) -> None:
    behaviour.has_logit_slopes(answer, *_saturated(answer.seed))
