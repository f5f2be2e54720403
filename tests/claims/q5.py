"""Dead ReLUs. The axes of `x` are the example, the feature and the case."""

import numpy as np

from claims import (
    always,
    cross_entropy,
    elu,
    ever,
    leaky_relu,
    mse,
    relu,
    same,
    sigmoid,
    slope,
    spread,
)


def _z(x, weights, bias):
    return np.sum(x * weights, axis=-2) + bias


def _unit(rng):
    return spread(rng, -2, 2, 5, 3), spread(rng, -2, 2, 3), spread(rng, -2, 2)


def _dead_unit(rng):
    x, weights, _ = _unit(rng)
    return x, weights, -_z(x, weights, 0).max(axis=0) - spread(rng, 0.01, 2)


def _is_dead(z):
    return (relu(z) == 0).all(axis=0)


def _gradients(x, weights, bias, activation=relu, loss=mse):
    """Of the weights and of the bias, with a sigmoid after the unit and every label 1."""
    at_each = slope(lambda z: loss(1, sigmoid(activation(z))), _z(x, weights, bias))
    return np.mean(at_each[:, None] * x, axis=0), np.mean(at_each, axis=0)


def _trained(x, weights, bias, activation, rate, steps):
    """The weighted inputs after plain gradient descent."""
    for _ in range(steps):
        of_weights, of_bias = _gradients(x, weights, bias, activation)
        weights, bias = weights - rate * of_weights, bias - rate * of_bias
    return _z(x, weights, bias)


def _few(unit):
    return [each[..., :200] for each in unit]


def _overshoots(rng):
    """Whether one step on the squared error kills a unit that was active for every example."""
    x, weights, _ = _unit(rng)
    z = _z(x, weights, bias := 0.5 - _z(x, weights, 0).min(axis=0))
    assert (z > 0).all()
    steps = spread(rng, 0.01, 10) * slope(lambda z: mse(0.1, relu(z)), z) / len(x)
    return (_z(x, weights - np.sum(steps[:, None] * x, axis=0), bias - steps.sum(0)) < 0).all(0)


def _layer_with_a_dead_unit(rng):
    """The weighted inputs, of which the first unit's are negative, and the output's weights."""
    z = np.stack([_z(*_dead_unit(rng)), _z(*_unit(rng)), _z(*_unit(rng))], axis=1)
    return z, spread(rng, -2, 2, 3)


def claim_silent_once(rng):
    """A ReLU that outputs 0 for one example of a batch is dead."""
    z = _z(*_unit(rng))
    return always(_is_dead(z)[relu(z[0]) == 0])


def claim_oversized_update(rng):
    """One oversized update can push a ReLU's weighted input below zero for every training
    example."""
    return ever(_overshoots(rng))


def claim_leaky_recovers(rng):
    """A leaky ReLU can recover when its weighted input is negative for every example."""
    return ever(~_is_dead(_trained(*_few(_dead_unit(rng)), leaky_relu, rate=5, steps=100)))


def claim_enough_steps(rng):
    """Given enough steps on the same inputs, plain gradient descent on the loss revives a dead
    ReLU."""
    return ever(~_is_dead(_trained(*_few(_dead_unit(rng)), relu, rate=5, steps=100)))


def claim_elu_learns(rng):
    """An ELU with a slightly negative weighted input still learns."""
    return always(_gradients(np.ones((1, 1, 1)), 0, spread(rng, -1, -1e-6), elu)[1] != 0)


def claim_negative_start(rng):
    """Starting the biases at large negative values protects ReLUs from dying."""
    x, weights, _ = _unit(rng)
    return bool(_is_dead(_z(x, weights, -10)).mean() < _is_dead(_z(x, weights, 0)).mean())


def claim_bias_gradient(rng):
    """When a ReLU's weighted input is negative for every example, its bias gets no gradient from
    the loss."""
    return always([_gradients(*_dead_unit(rng), loss=f)[1] == 0 for f in (mse, cross_entropy)])


def claim_passes_some_back(rng):
    """A ReLU whose weighted input is negative still passes some gradient to the layer before it, if
    its weights are not 0."""
    x, weights, bias = _dead_unit(rng)
    return ever(slope(lambda nudge: relu(_z(x + nudge, weights, bias)), 0.0) != 0)


def claim_higher_rate(rng):
    """When a ReLU's weighted input is negative for every example, plain gradient descent can move
    its weights if the learning rate is high enough."""
    x, weights, bias = _dead_unit(rng)
    return ever(weights - 10 ** spread(rng, -2, 30) * _gradients(x, weights, bias)[0] != weights)


def claim_other_loss(rng):
    """Changing the loss from MSE to cross-entropy can restore the gradient of a ReLU whose weighted
    input is always negative."""
    return ever(_gradients(*_dead_unit(rng), loss=cross_entropy)[0] != 0)


def claim_outgoing_weights(rng):
    """The weights that lead out of a dead ReLU get no gradient, because its output is always 0."""
    z, outgoing = _layer_with_a_dead_unit(rng)
    rest = _z(relu(z[:, 1:]), outgoing[1:], 0.3)
    return always(slope(lambda weight: mse(1, weight * relu(z[:, 0]) + rest), outgoing[0]) == 0)


def claim_removal(rng):
    """Removing a ReLU that is dead on the training set never changes a prediction for that set."""
    z, outgoing = _layer_with_a_dead_unit(rng)
    return always(same(_z(relu(z), outgoing, 0.3), _z(relu(z[:, 1:]), outgoing[1:], 0.3)))


def claim_first_layer_changes(rng):
    """A dead ReLU in the second hidden layer can come back to life when the first layer's weights
    change."""
    x, (before, after) = spread(rng, -2, 2, 5, 1), spread(rng, -2, 2, 2, 3)
    weights, bias = spread(rng, -2, 2, 3), spread(rng, -2, 2)
    was_dead = _is_dead(_z(relu(x * before), weights, bias))
    return ever(~_is_dead(_z(relu(x * after), weights, bias))[was_dead])


def claim_new_examples(rng):
    """A ReLU that is dead on the whole training set is sure to output 0 on new examples too."""
    _, weights, bias = _dead_unit(rng)
    return always(relu(_z(spread(rng, -2, 2, 5, 3), weights, bias)) == 0)


def claim_all_signs_against(rng):
    """If none of its inputs is ever negative, a ReLU with negative weights and a negative bias is
    always off."""
    x, weights = spread(rng, 0, 9, 5, 3), spread(rng, -2, -1e-6, 3)
    return always(_is_dead(_z(x, weights, spread(rng, -2, -1e-6))))


def claim_negative_weights(rng):
    """A ReLU whose weights are all negative is dead, even if its inputs take both signs."""
    x, _, bias = _unit(rng)
    return always(_is_dead(_z(x, spread(rng, -2, -0.1, 3), bias)))


def claim_active_start(rng):
    """A ReLU that starts out active for every example can never die, because it has a gradient to
    learn from."""
    return always(~_overshoots(rng))


def claim_scaled_up(rng):
    """Multiplying a dead ReLU's weights and its bias by 10 can switch it on for one of the same
    examples."""
    x, weights, bias = _dead_unit(rng)
    return ever(~_is_dead(_z(x, 10 * weights, 10 * bias)))


def claim_raised_bias(rng):
    """Adding a large enough number to a dead ReLU's bias always switches it on for some training
    example."""
    x, weights, bias = _dead_unit(rng)
    return always(np.any([~_is_dead(_z(x, weights, bias + 10**n)) for n in range(4)], axis=0))


def claim_alpha_of_zero(rng):
    """A leaky ReLU with alpha set to 0 dies in just the way that a plain ReLU does."""
    unit = _few(_dead_unit(rng))
    leaky = _trained(*unit, lambda z: leaky_relu(z, 0.0), rate=5, steps=20)
    return always(_is_dead(leaky) & same(leaky, _trained(*unit, relu, rate=5, steps=20)))


def claim_leaky_fades(rng):
    """The further below zero a leaky ReLU's weighted input lies, the smaller its slope becomes."""
    return always(np.diff(slope(leaky_relu, np.sort(spread(rng, -100, -0.1)))) > 1e-12)


def claim_elu_far_out(rng):
    """Far enough below zero, an ELU with alpha = 1 has a smaller slope than a leaky ReLU with alpha
    = 0.01."""
    z = spread(rng, -200, -5)
    return always(slope(elu, z) < slope(leaky_relu, z))


def claim_whole_layer(rng):
    """If all the ReLUs of a network's only hidden layer are dead, the training examples all get the
    same prediction."""
    z = np.stack([_z(*_dead_unit(rng)) for _ in range(4)], axis=1)
    return always(
        np.ptp(sigmoid(_z(relu(z), spread(rng, -2, 2, 4), spread(rng, -2, 2))), axis=0) == 0
    )


def claim_blocks_its_neighbours(rng):
    """One dead ReLU in a hidden layer keeps the gradient from reaching the other units of that
    layer."""
    z, outgoing = _layer_with_a_dead_unit(rng)
    second = np.array([[0], [1], [0]])
    return always(slope(lambda nudge: mse(1, _z(relu(z + nudge * second), outgoing, 0)), 0.0) == 0)
