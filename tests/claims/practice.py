"""The quiz's statements, which are worked cases."""

import numpy as np

from claims import (
    at_z,
    chain,
    cross_entropy,
    elu,
    leaky_relu,
    mse,
    relu,
    same,
    sigmoid,
    slope,
    softplus,
)


def _z_for(p):
    return np.log(p / (1 - p))


def _through(*factors):
    """What layers pass back that multiply by these in turn."""
    return slope(lambda x: chain(np.positive, factors, np.zeros(len(factors)), x), 1.0)


def _after_a_step(value, gradient, rate):
    return value - rate * gradient


def claim_two_neurons(rng):
    """A chain has two neurons, with weights 2 and 3. Their activations have slopes 0.5 and 0.2. The
    chain multiplies a gradient by 0.6."""
    return same(_through(2, 0.5, 3, 0.2), 0.6)


def claim_three_layers(rng):
    """Three layers in a row each multiply a gradient by 0.2. Together, they multiply it by 0.6."""
    return same(_through(0.2, 0.2, 0.2), 0.6)


def claim_fifty_losses(rng):
    """Fifty layers each multiply a gradient by 0.9. Less than 1% of it gets through."""
    return _through(*[0.9] * 50) < 0.01


def claim_fifty_gains(rng):
    """Fifty layers each multiply a gradient by 1.1. It comes back less than 10 times as large."""
    return _through(*[1.1] * 50) < 10


def claim_sigmoid_slope(rng):
    """A sigmoid whose output is 0.2 has a slope of 0.16."""
    return same(slope(sigmoid, _z_for(0.2)), 0.16)


def claim_tanh_slope(rng):
    """A tanh whose output is 0.6 has a slope of 0.4."""
    return same(slope(np.tanh, np.arctanh(0.6)), 0.4)


def claim_softplus_right(rng):
    """At z = 6, softplus passes back more than 99% of a gradient."""
    return slope(softplus, 6.0) > 0.99


def claim_softplus_left(rng):
    """At z = -6, softplus passes back more than 1% of a gradient."""
    return slope(softplus, -6.0) > 0.01


def claim_weight_gradient(rng):
    """A gradient of 0.8 reaches a neuron's z. A weight whose input was 0.25 then has a gradient of
    0.2."""
    return same(slope(lambda weight: 0.8 * (weight * 0.25 + rng.normal()), rng.normal()), 0.2)


def claim_negative_weight(rng):
    """A neuron has the weight -3, and its activation has slope 0.5. A gradient that goes back
    through it gets smaller in size."""
    return abs(_through(-3, 0.5)) < 1


def claim_silent_on_three(rng):
    """A ReLU has weight 2 and bias -7. It outputs 0 for each of the inputs 1, 2 and 3."""
    return not relu(2 * np.array([1, 2, 3]) - 7).any()


def claim_dead_on_a_batch(rng):
    """A ReLU has weight 1 and bias 2. It is dead on a batch whose inputs are -1, 0 and 4."""
    return not relu(1 * np.array([-1, 0, 4]) + 2).any()


def claim_one_dead_unit(rng):
    """A layer of ReLUs has the weighted inputs [[-1, 2], [-3, 5]], with a row for each example.
    Exactly one unit is dead."""
    return np.sum(~relu(np.array([[-1, 2], [-3, 5]])).any(axis=0)) == 1


def claim_raised_bias(rng):
    """A ReLU's weighted inputs on a batch are -4, -1 and -2.5. Raising its bias by 0.5 switches it
    on for one example."""
    return relu(np.array([-4, -1, -2.5]) + 0.5).any()


def claim_leaky_output(rng):
    """A leaky ReLU with alpha = 0.2 has the weighted input -5. Its output is -1."""
    return same(leaky_relu(-5, 0.2), -1)


def claim_elu_output(rng):
    """An ELU with alpha = 2 has the weighted input -1. Its output is -2."""
    return same(elu(-1, 2), -2)


def claim_bias_step(rng):
    """A bias is 0.3, its gradient is 4, and the learning rate is 0.05. One step of gradient descent
    takes the bias to 0.1."""
    return same(_after_a_step(0.3, 4, 0.05), 0.1)


def claim_weight_step(rng):
    """A weight is 1, its gradient is -2, and the learning rate is 0.1. One step of gradient descent
    takes the weight to 0.8."""
    return same(_after_a_step(1, -2, 0.1), 0.8)


def claim_two_inputs(rng):
    """A ReLU has the weights 1 and -2, and the bias 0.5. For the inputs 3 and 1, in that order, it
    is active."""
    return relu(np.dot([1, -2], [3, 1]) + 0.5) > 0


def claim_switching_point(rng):
    """A ReLU has one input, with weight 4 and bias 2. It switches on where its input passes 0.5."""
    return relu(4 * 0.499 + 2) == 0 < relu(4 * 0.501 + 2)


def claim_squared_error(rng):
    """The label is 1 and the prediction is 0.6. The squared error is 0.16."""
    return same(mse(1, 0.6), 0.16)


def claim_other_label(rng):
    """The label is 0 and the prediction is 0.6. The cross-entropy is -ln(0.6)."""
    return same(cross_entropy(0, 0.6), -np.log(0.6))


def claim_cross_entropy_slope(rng):
    """The label is 1 and the prediction is 0.4. The cross-entropy's slope with respect to the
    prediction is -2.5."""
    return same(slope(lambda p: cross_entropy(1, p), 0.4), -2.5)


def claim_squared_slope(rng):
    """The label is 1 and the prediction is 0.7. The squared error's slope with respect to the
    prediction is 0.6."""
    return same(slope(lambda p: mse(1, p), 0.7), 0.6)


def claim_chain_rule(rng):
    """A sigmoid outputs 0.6, and some loss has slope -5 with respect to that output. The gradient
    at z is -1.2."""
    return same(slope(lambda z: -5 * sigmoid(z), _z_for(0.6)), -1.2)


def claim_output_for_slope(rng):
    """A sigmoid outputs 0.2, and some loss has slope 3 with respect to that output. The gradient at
    z is 0.6."""
    return same(slope(lambda z: 3 * sigmoid(z), _z_for(0.2)), 0.6)


def claim_two_examples(rng):
    """Two examples have the labels 1 and 0, and the predictions 0.8 and 0.4. Their mean squared
    error is 0.1."""
    return same(np.mean(mse(np.array([1, 0]), np.array([0.8, 0.4]))), 0.1)


def claim_loss_of_four(rng):
    """An example with label 1 has a cross-entropy of 4. Its prediction was 0.0001."""
    return same(cross_entropy(1, 0.0001), 4)


def claim_squared_gradient(rng):
    """The label is 1 and a sigmoid outputs 0.6. Under the squared error, the gradient at z is
    -0.192."""
    return same(at_z(mse, 1, _z_for(0.6)), -0.192)


def claim_slope_for_label_zero(rng):
    """The label is 0 and the prediction is 0.2. The cross-entropy's slope with respect to the
    prediction is 5."""
    return same(slope(lambda p: cross_entropy(0, p), 0.2), 5)
