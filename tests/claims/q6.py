"""Cross-entropy against MSE, for one example and a sigmoid output."""

import numpy as np

from claims import CASES, always, at_z, cross_entropy, ever, mse, same, sigmoid, slope, spread

LOSSES = (mse, cross_entropy)


def _examples(rng):
    return rng.integers(2, size=CASES), spread(rng, -12, 12)


def _ever_more_wrong(rng):
    """For the label 1."""
    return np.sort(spread(rng, -12, 12))[::-1]


def _given(y, probability):
    """The prediction that gives the label this probability."""
    return np.where(y == 1, probability, 1 - probability)


def claim_mse_gradient_grows(rng):
    """Under MSE, the more wrong the prediction, the larger the gradient at z."""
    return always(np.diff(abs(at_z(mse, 1, _ever_more_wrong(rng)))) > 0)


def claim_no_more_saturation(rng):
    """Cross-entropy works by changing the sigmoid so that it no longer saturates."""
    z = spread(rng, -12, -8)
    # What the sigmoid passes on of the loss's slope, when that loss is cross-entropy.
    return always(
        at_z(cross_entropy, 1, z) / slope(lambda p: cross_entropy(1, p), sigmoid(z)) > 0.01
    )


def claim_in_step(rng):
    """Under cross-entropy, the gradient at z grows in step with the prediction's error."""
    y, z = _examples(rng)
    ratio = at_z(cross_entropy, y, z) / (sigmoid(z) - y)
    return always(same(ratio, ratio[0]) & (ratio > 0))


def claim_ceilings(rng):
    """MSE never charges more than 1 for an example, while cross-entropy has no ceiling."""
    y, z = _examples(rng)
    far = cross_entropy(1, sigmoid(-spread(rng, 0, 700)))
    return always(mse(y, sigmoid(z * 50)) <= 1) and all(ever(far > top) for top in (1, 10, 600))


def claim_mse_has_no_derivative(rng):
    """MSE cannot be used here, because it has no derivative at the sigmoid's output."""
    y, z = _examples(rng)
    left, here, right = (mse(y, sigmoid(z) + step) for step in (-1e-6, 0, 1e-6))
    return ever(abs((right - here) - (here - left)) / 1e-6 > 1e-3)


def claim_smallest_at_the_label(rng):
    """Both losses are smallest when the prediction equals the label."""
    y, z = _examples(rng)
    return always([loss(y, 1.0 * y) < loss(y, sigmoid(z)) for loss in LOSSES])


def claim_bounded_gradient(rng):
    """Under cross-entropy, the gradient at z is never larger than 1 in size, however wrong the
    prediction is."""
    far = at_z(cross_entropy, 1, -spread(rng, 0, 300))
    return always(abs(np.append(at_z(cross_entropy, *_examples(rng)), far)) <= 1 + 1e-9)


def claim_mse_gradient_above_one(rng):
    """Under MSE, the gradient at z can be larger than 1 in size, if the prediction is wrong
    enough."""
    return ever(abs(at_z(mse, *_examples(rng))) > 1)


def claim_confidently_wrong(rng):
    """Under MSE, a confidently wrong prediction can get a smaller gradient at z than a fairly good
    one."""
    return ever(abs(at_z(mse, 1, spread(rng, -12, -4))) < abs(at_z(mse, 1, spread(rng, 1, 2))))


def claim_mse_peak(rng):
    """Under MSE, the gradient at z is largest in size at p = 0.5, where the sigmoid is steepest."""
    y, z = _examples(rng)
    return always(abs(at_z(mse, y, z)) <= abs(at_z(mse, y, 0.0)))


def claim_same_direction(rng):
    """The two losses always push z in the same direction, though not equally hard."""
    y, z = _examples(rng)
    first, second = (at_z(loss, y, z) for loss in LOSSES)
    return always((first * second > 0) & ~same(first, second))


def claim_at_least_twice(rng):
    """Cross-entropy's gradient at z is at least twice the size of MSE's, for every prediction."""
    y, z = _examples(rng)
    return always(abs(at_z(cross_entropy, y, z)) >= 2 * abs(at_z(mse, y, z)) * (1 - 1e-12))


def claim_a_constant_apart(rng):
    """Multiplying MSE by the right constant makes its gradient at z equal to cross-entropy's for
    every prediction."""
    y, z = _examples(rng)
    ratio = at_z(cross_entropy, y, z) / at_z(mse, y, z)
    return always(same(ratio, ratio[0]))


def claim_mse_charges_more(rng):
    """For some predictions and labels, MSE charges more than cross-entropy does."""
    y, z = _examples(rng)
    return ever(mse(y, sigmoid(z)) > cross_entropy(y, sigmoid(z)))


def claim_same_ranking(rng):
    """Of two predictions for the same label, the one with the lower MSE also has the lower
    cross-entropy."""
    y, z = _examples(rng)
    other = rng.uniform(-12, 12, CASES)
    first, second = (loss(y, sigmoid(z)) < loss(y, sigmoid(other)) for loss in LOSSES)
    return always(first == second)


def claim_halving(rng):
    """Halving the probability given to the true label adds a fixed amount to the cross-entropy."""
    y, z = _examples(rng)
    added = cross_entropy(y, _given(y, sigmoid(z) / 2)) - cross_entropy(y, _given(y, sigmoid(z)))
    return always(same(added, added[0]) & (added > 0))


def claim_doubling(rng):
    """Doubling the distance between the prediction and the label always doubles the
    cross-entropy."""
    distance = spread(rng, 0.01, 0.49)
    return always(same(cross_entropy(0, 2 * distance), 2 * cross_entropy(0, distance)))


def claim_huge_slope_at_p(rng):
    """Cross-entropy's slope with respect to p can be huge, because it has a probability in its
    denominator."""
    y, z = _examples(rng)
    return ever(abs(slope(lambda p: cross_entropy(y, p), sigmoid(z))) > 1e5)


def claim_mse_fades_at_p(rng):
    """MSE's slope with respect to p fades towards 0 as a wrong prediction grows more confident."""
    return always(abs(slope(lambda p: mse(1, p), sigmoid(spread(rng, -12, -8)))) < 0.1)


def claim_correct_side(rng):
    """A prediction that is on the correct side of 0.5 still gets a gradient at z under both
    losses."""
    y, z = _examples(rng)
    is_correct = (sigmoid(z) > 0.5) == y
    return always([at_z(loss, y, z)[is_correct] != 0 for loss in LOSSES])


def claim_undecided(rng):
    """At p = 0.5, neither loss gives a gradient at z, since the two labels are equally far away."""
    return all(same(at_z(loss, y, 0.0), 0) for loss in LOSSES for y in (0, 1))


def claim_negative_loss(rng):
    """Cross-entropy can fall below zero when the prediction is both confident and correct."""
    y, z = _examples(rng)
    return ever(cross_entropy(y, sigmoid(z)) < 0)


def claim_ones_cost_more(rng):
    """Cross-entropy always charges more for missing a label of 1 than for missing a label of 0 by
    the same distance."""
    distance = spread(rng, 0.01, 0.99)
    return always(cross_entropy(1, 1 - distance) > cross_entropy(0, distance) + 1e-9)


def claim_mirror(rng):
    """Changing the label to the other one and z to -z leaves each of the two losses as it was."""
    y, z = _examples(rng)
    return always([same(loss(y, sigmoid(z)), loss(1 - y, sigmoid(-z))) for loss in LOSSES])
