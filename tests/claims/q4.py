"""Vanishing gradients."""

import numpy as np

from claims import (
    CASES,
    always,
    chain,
    elu,
    ever,
    leaky_relu,
    mse,
    passed_back,
    relu,
    same,
    sigmoid,
    slope,
    spread,
)


def _pushes_both_ways(rng, earlier):
    """For each case of a neuron whose four inputs come from the activation `earlier`."""
    x, weights = earlier(spread(rng, -4, 4, 4)), spread(rng, -2, 2, 4)
    bias, y, found = spread(rng, -2, 2), spread(rng, -1, 2), []
    for own in (sigmoid, np.tanh, relu):
        z = np.sum(weights * x, axis=0) + bias
        gradients = slope(lambda nudge, own=own, z=z: mse(y, own(z + nudge * x)), 0.0)
        found.append((gradients > 0).any(axis=0) & (gradients < 0).any(axis=0))
    return np.array(found)


def claim_ten_sigmoids(rng):
    """With one neuron per layer and every weight between -1 and 1, ten sigmoid layers pass back
    less than a millionth of the gradient."""
    # Half of the cases crowd the worst one, with weights near 1 and each z near 0.
    weights = np.hstack([spread(rng, -1, 1, 10), spread(rng, 0.999, 1, 10)])
    zs = np.hstack([spread(rng, -3, 3, 10), spread(rng, -0.01, 0.01, 10)])
    return always(abs(passed_back(sigmoid, weights, zs)) < 1e-6)


def claim_tanh_does_not_fade(rng):
    """Tanh is centred on zero, so its gradient does not fade for large inputs."""
    return always(slope(np.tanh, spread(rng, 3, 10)) > 0.01)


def claim_relu_chain_is_safe(rng):
    """In a chain of ReLUs, the gradient can neither vanish nor explode."""
    sizes = abs(passed_back(relu, spread(rng, 0.1, 4, 20), spread(rng, 0.1, 2, 20)))
    return always((sizes > 1e-6) & (sizes < 1e6))


def claim_active_relu(rng):
    """An active ReLU passes a gradient back undiminished, however large its input."""
    return always(same(slope(relu, 10 ** spread(rng, -6, 12)), 1))


def claim_sigmoid_inputs(rng):
    """When a neuron's inputs all come from sigmoids, one example pushes all of its weights up
    together or down together, if it moves them."""
    return always(~_pushes_both_ways(rng, sigmoid))


def claim_steps_train(rng):
    """Step activations would train well, because their outputs never shrink."""
    weights, biases, x = spread(rng, -2, 2, 3), spread(rng, -2, 2, 3), spread(rng, -2, 2)

    def loss(nudge):
        return mse(0.3, chain(lambda z: 1.0 * (z > 0), weights + nudge, biases, x))

    # Training needs some gradient in most cases. A real difference is taken, since a step jumps.
    return bool(np.mean(loss(1e-6) != loss(-1e-6)) > 0.5)


def claim_sigmoid_peak(rng):
    """A sigmoid is never steeper than it is at z = 0, where its output is one half."""
    is_steepest = always(slope(sigmoid, spread(rng, -10, 10)) <= slope(sigmoid, 0.0))
    return is_steepest and bool(same(sigmoid(0), 0.5))


def claim_slope_follows_output(rng):
    """The larger a sigmoid's output is, the more of a gradient it passes back."""
    z = np.sort(spread(rng, -8, 8))
    return always(np.diff(sigmoid(z)) * np.diff(slope(sigmoid, z)) > 0)


def claim_sigmoid_slope_of_one(rng):
    """A sigmoid's slope can reach 1, but only when z is close enough to 0."""
    return ever(slope(sigmoid, spread(rng, -1, 1) ** 5 * 10) > 0.999)


def claim_sigmoid_fades_both_ways(rng):
    """The larger the size of z, on either side of 0, the smaller a sigmoid's slope is."""
    a, b = spread(rng, -10, 10), rng.uniform(-10, 10, CASES)
    return always((abs(a) > abs(b)) == (slope(sigmoid, a) < slope(sigmoid, b)))


def claim_four_times(rng):
    """At z = 0, tanh passes back exactly four times as much of a gradient as a sigmoid does."""
    return bool(same(slope(np.tanh, 0.0), 4 * slope(sigmoid, 0.0)))


def claim_tanh_always_steeper(rng):
    """Tanh is steeper than a sigmoid at every z, not only in the middle of its curve."""
    z = spread(rng, -8, 8)
    return always(slope(np.tanh, z) > slope(sigmoid, z))


def claim_sigmoids_can_enlarge(rng):
    """With suitable weights and biases, a chain of sigmoids, one per layer, can enlarge a
    gradient."""
    return ever(abs(passed_back(sigmoid, spread(rng, -9, 9, 5), spread(rng, -1, 1, 5))) > 1)


def claim_doubled_weight(rng):
    """With its input and its bias held fixed, doubling a sigmoid neuron's weight always doubles the
    gradient that it passes back."""
    weight, bias, x = spread(rng, -4, 4, 3)
    before = slope(lambda x: sigmoid(weight * x + bias), x)
    return always(same(slope(lambda x: sigmoid(2 * weight * x + bias), x), 2 * before))


def claim_first_bias(rng):
    """In a chain of sigmoids, one per layer, with every weight 1, the bias nearest the input gets
    the largest gradient."""
    biases, x = spread(rng, -2, 2, 4), spread(rng, -2, 2)
    gradients = [
        slope(lambda nudge, at=at: chain(sigmoid, np.ones(4), biases + nudge * at, x), 0.0)
        for at in np.eye(4)[..., None]
    ]
    return always(np.argmax(np.abs(gradients), axis=0) == 0)


def claim_one_negative_z(rng):
    """In a chain of ReLUs, one per layer, a single negative z lets no gradient back to the input,
    because there is no other path."""
    zs = spread(rng, 0.1, 3, 6)
    zs[rng.integers(6, size=CASES), np.arange(CASES)] *= -1
    return always(passed_back(relu, spread(rng, -5, 5, 6), zs) == 0)


def claim_linear_chain(rng):
    """A chain of linear neurons, one per layer, cannot shrink a gradient, since the activation's
    slope is exactly 1."""
    return always(
        abs(passed_back(np.positive, spread(rng, 0.5, 2, 20), spread(rng, -2, 2, 20))) >= 1
    )


def claim_tanh_cannot_enlarge(rng):
    """With weights between -1 and 1, a chain of tanh neurons, one per layer, cannot enlarge a
    gradient."""
    weights, zs = np.cbrt(spread(rng, -1, 1, 3)), spread(rng, -1, 1, 3) ** 3
    return always([abs(passed_back(np.tanh, weights[:n], zs[:n])) <= 1 for n in (1, 2, 3)])


def claim_tanh_full_size(rng):
    """With all weights 1, a chain of tanh neurons, one per layer, passes a gradient back at full
    size, whatever its biases are."""
    return always(same(passed_back(np.tanh, np.ones((5, 1)), spread(rng, -2, 2, 5)), 1))


def claim_positive_side(rng):
    """For every positive z, ReLU, leaky ReLU and ELU have the same slope."""
    z, alpha = spread(rng, 1e-6, 50), spread(rng, 0.01, 3)
    others = [slope(lambda z: leaky_relu(z, alpha), z), slope(lambda z: elu(z, alpha), z)]
    return always(same(others, slope(relu, z)))


def claim_saturated_tanh(rng):
    """A tanh whose output is close to -1 or 1 is saturated, so it passes back very little."""
    z = spread(rng, -8, 8)
    return always(slope(np.tanh, z[abs(np.tanh(z)) > 0.99]) < 0.02)


def claim_centred_sigmoid(rng):
    """Doubling a sigmoid's output and subtracting 1 centres it on zero, and stops it from
    saturating."""
    return always(slope(lambda z: 2 * sigmoid(z) - 1, spread(rng, 5, 15)) > 0.01)


def claim_tanh_inputs(rng):
    """When a neuron's inputs come from tanh units, one example can push one of its weights up and
    another down."""
    return ever(_pushes_both_ways(rng, np.tanh))


def claim_relu_inputs(rng):
    """When a neuron's inputs all come from ReLUs, one example can push one of its weights up and
    another down."""
    return ever(_pushes_both_ways(rng, relu))
