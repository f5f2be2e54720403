"""The network exercises and the code of Q4 to Q6, at fixed inputs with tabulated results."""

import numpy as np
import pytest
from numpy import array

from grader.checks import behaviour
from grader.checks.answer import Answer
from grader.checks.mismatch import BadReply, as_numbers
from grader.checks.probes import Batch, probe

checks = pytest.mark.checks

_FLOATS = [
    (array([[1.0, 2.0], [-1.0, 0.5], [0.0, -2.0]]), array([0.5, -1.0]), 0.25),
    (array([[2.0, -1.0], [0.5, 3.0]]), array([1.5, -0.5]), -3.0),
    (array([[0.1, -0.2, 0.4]]), array([0.1, 0.2, 0.3]), 0.0),
    (array([[1.0], [2.0], [-0.5], [0.0]]), array([-2.0]), 1.01),
    (array([[1 + 1e-6], [1 - 1e-6], [1 / 3]]), array([1.0]), -1.0),
]
_INTEGERS = (array([[1, 2], [-1, 0], [0, -2]]), array([1, -1]), 0.5)

_SUMS = [
    [-1.25, -0.75, 2.25],
    [0.5, -3.75],
    [0.09],
    [-0.99, -2.99, 2.01, 1.01],
    [1e-6, -1e-6, -2 / 3],
]
_WEIGHTED = Batch(map(probe, _FLOATS, _SUMS))
_WEIGHTED_INTEGERS = Batch([probe(_INTEGERS, [-0.5, -0.5, 2.5], "integers")])
_FIRING = Batch(behaviour.fires(*case) for case in _FLOATS)
_FIRING_INTEGERS = Batch([behaviour.fires(*_INTEGERS)._replace(feature="integers")])

_CHAINS = Batch(
    [
        probe((array([1.0, -2.0]), array([3.0, 2.0]), "sigmoid"), 0.123857950825),
        probe((array([0.5, -1.0, 2.0]), array([-4.0, 6.0, 5.0]), "sigmoid"), -0.582141564590),
        probe((array([0.5, 2.0, 3.0]), array([-4.0, 0.5, 1.5]), "relu"), -3.0),
        probe((array([0.5, -2.0, 3.0]), array([-4.0, 0.5, 1.5]), "relu"), 0.0),
        probe((array([0.0]), array([2.0]), "sigmoid"), 0.5),
        probe((np.full(20, 0.5), np.full(20, 4.0), "sigmoid"), 0.290197908747),
        probe((np.full(20, 0.01), np.full(20, 2.0), "relu"), 2.0**20),
    ]
)
_CHAINS_OF_INTEGERS = Batch(
    [
        probe((array([1, -2]), array([3, 2]), "sigmoid"), 0.123857950825, "integers"),
        probe((array([1, 2]), array([-3.5, 0.5]), "relu"), -1.75, "integers"),
    ]
)

_BATCHES_OF_UNITS = Batch(
    [
        probe((array([[-1.0, 2.0, -3.0], [-0.5, -4.0, 0.01]]),), [1, 0, 0]),
        probe((array([[0.0, 1.0], [-2.0, 3.0]]),), [1, 0]),
        probe((array([[0.0, -9.0], [0.0, -8.0], [0.0, 1e-6]]),), [1, 0]),
        probe((array([[-1.0, -2.0, -3.0, -0.1]] * 3),), [1, 1, 1, 1]),
    ]
)
_ODD_BATCHES_OF_UNITS = Batch(
    [
        probe((array([[-1, 2, 0], [-3, -1, -2]]),), [1, 0, 1], "integers"),
        probe((array([[-1.0, 2.0, 0.5]]),), [1, 0, 0], "shape"),
        probe((array([[-1.0], [2.0]]),), [0], "shape"),
    ]
)


@checks("weighted_input", category="values")
def test_weighted_input(answer: Answer) -> None:
    try:
        answer.expect(_WEIGHTED)
    except BadReply as bad:
        given = as_numbers(bad.reply.value)
        if bad.probe and bad.probe.fits(given) and bad.probe.holds(given + bad.call.args[2]):
            bad.mistake, bad.advice = "missing-term", "The bias is left out."
        raise


@checks("weighted_input", category="inputs")
def test_weighted_input_of_integers(answer: Answer) -> None:
    answer.expect(_WEIGHTED_INTEGERS, strict=True)


@checks("perceptron", category="values")
def test_perceptron(answer: Answer) -> None:
    answer.expect(_FIRING)


@checks("perceptron", category="inputs")
def test_perceptron_of_integers(answer: Answer) -> None:
    answer.expect(_FIRING_INTEGERS, strict=True)


@checks("nand_gate", category="values")
def test_nand_gate(answer: Answer) -> None:
    behaviour.acts_as_nand(answer)


@checks("collapse_layers", category="values")
def test_collapse_layers(answer: Answer) -> None:
    double, triple = (array([[2.0]]), array([1.0])), (array([[-3.0]]), array([0.5]))
    shear = (array([[1.0, 2.0], [0.0, 1.0]]), array([0.5, -1.0]))
    swap = (array([[0.0, 1.0], [3.0, 0.0]]), array([2.0, 0.0]))
    widen = (array([[1.0, -1.0], [0.5, 2.0], [0.0, 3.0]]), array([1.0, 0.0, -2.0]))
    narrow = (array([[1.0, 2.0, -1.0]]), array([0.25]))
    shrink = (array([[1 / 30]]), array([1 / 70]))
    for layers in ([double, triple], [shear, swap], [widen], [shear, widen, narrow, shrink]):
        behaviour.acts_as_the_stack(answer, layers)


@checks("collapse_layers", category="inputs")
def test_collapse_layers_of_integers(answer: Answer) -> None:
    layers = [(array([[1, 2]]), array([3])), (array([[0.5], [-2.0]]), array([0.25, 1.0]))]
    behaviour.acts_as_the_stack(answer, layers)


@checks("relu_layer_through", category="values")
def test_relu_layer_through(answer: Answer) -> None:
    behaviour.passes_through(answer, array([0.0, 1.0, 2.0]), array([1.0, 3.0, 2.0]))
    behaviour.passes_through(answer, array([-1.0, 1.5]), array([2.0, -3.0]))
    behaviour.passes_through(answer, array([-3.0, -2.5, 0.0, 4.0]), array([-1.0, 2.0, 2.0, -0.5]))
    xs = np.linspace(-9.0, 9.0, 10) + np.arange(10) % 2 * 1.75
    behaviour.passes_through(answer, xs, 5 * np.sin(xs))


@checks("relu_layer_through", category="inputs")
def test_relu_layer_through_integers(answer: Answer) -> None:
    behaviour.passes_through(answer, array([-1, 1, 4]), array([2, 3, -2]))


@checks("gradient_step", category="values")
def test_gradient_step(answer: Answer) -> None:
    args = (_FLOATS[0][0], array([1.0, 0.0, 1.0]), array([0.5, -1.0]), 0.25, 0.1)
    behaviour.steps_to(answer, args, [0.536604038733, -0.959883661929], 0.268394267508)
    args = (_FLOATS[1][0], array([0.0, 1.0]), array([1.5, -0.5]), -1.0, 2.0)
    behaviour.steps_to(answer, args, [0.077692761027, 2.980000225884], -1.072189018010)
    args = (array([[2.0, -1.0, 4.0]]), array([0.0]), array([0.1, 0.2, 0.3]), 0.0, 0.5)
    behaviour.steps_to(answer, args, [-0.668524783, 0.584262392, -1.237049567], -0.384262392)


@checks("gradient_step", category="inputs")
def test_gradient_step_of_integers(answer: Answer) -> None:
    args = (_INTEGERS[0], array([1, 0, 1]), array([1, -1]), 1, 0.1)
    behaviour.steps_to(answer, args, [1.033333333333, -0.969828391545], 1.001580862439)


@checks("chain_gradient", category="values")
def test_chain_gradient(answer: Answer) -> None:
    answer.expect(_CHAINS)


@checks("chain_gradient", category="inputs")
def test_chain_gradient_of_integers(answer: Answer) -> None:
    answer.expect(_CHAINS_OF_INTEGERS, strict=True)


@checks("dead_units", category="values")
def test_dead_units(answer: Answer) -> None:
    try:
        answer.expect(_BATCHES_OF_UNITS)
    except BadReply as bad:
        examples, units = bad.call.args[0].shape
        if examples != units and getattr(as_numbers(bad.reply.value), "shape", ()) == (examples,):
            bad.mistake = "wrong-axis"
            bad.advice = "You give a verdict for each example. A unit is a column."
        elif bad.probe and bad.probe.fits(as_numbers(bad.reply.value)):
            bad.advice = "A unit is dead (1) only if no z in its column is above 0. At 0 it is off."
        raise


@checks("dead_units", category="inputs")
def test_dead_units_of_other_batches(answer: Answer) -> None:
    answer.expect(_ODD_BATCHES_OF_UNITS, strict=True)


@checks("logit_gradients", category="values")
def test_logit_gradients(answer: Answer) -> None:
    mse = [-0.243876664855, -0.105754185569, 0.086068234392]
    cross_entropy = [-0.817574476194, -0.268941421370, 0.952574126822]
    behaviour.has_logit_slopes(answer, array([-1.5, 1, 3]), array([1.0, 1, 0]), mse, cross_entropy)
    mse = [-0.000670250498, 0.000670250498, 0.25]
    cross_entropy = [-0.999664649870, 0.999664649870, 0.5]
    behaviour.has_logit_slopes(answer, array([-8.0, 8, 0]), array([1.0, 0, 0]), mse, cross_entropy)


@checks("logit_gradients", category="inputs")
def test_logit_gradients_of_other_inputs(answer: Answer) -> None:
    behaviour.has_logit_slopes(answer, 1.5, 0.0, 0.243876664855, 0.817574476194)
    mse, cross_entropy = [-0.086068234392, 0.287469680914], [-0.952574126822, 0.731058578630]
    behaviour.has_logit_slopes(answer, array([-3, 1]), array([1, 0]), mse, cross_entropy)


@checks("logit_gradients", category="stability")
def test_logit_gradients_when_saturated(answer: Answer) -> None:
    z, y_true = array([-1000.0, 1000.0, 1000.0, -50.0]), array([1.0, 0.0, 1.0, 0.0])
    behaviour.has_logit_slopes(answer, z, y_true, [0.0] * 4, [-1.0, 1.0, 0.0, 0.0])
