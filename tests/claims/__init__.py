"""A numerical check for each statement of the lecture's pools.

A check is a function whose docstring is the statement, word for word. It returns whether the
numbers bear the statement out, and never sees the key. Slopes are measured on the functions
themselves, so no check rests on a formula for a derivative.
"""

import importlib
import inspect

import numpy as np

CASES = 4_000
_NUDGE = 1e-30


def checks_in(name):
    module = importlib.import_module(f"{__name__}.{name}")
    functions = [each for n, each in vars(module).items() if n.startswith("claim_")]
    return [(" ".join(inspect.getdoc(each).split()), each) for each in functions]


def always(holds):
    assert np.size(holds) >= 100, "too few cases were searched"
    return bool(np.all(holds))


def ever(holds):
    return not always(np.logical_not(holds))


def same(a, b):
    return np.isclose(a, b, rtol=1e-7, atol=1e-14)


def spread(rng, low, high, *shape):
    """With a last axis for the cases. The two ends and the middle are always among them."""
    values = rng.uniform(low, high, (*shape, CASES))
    values[..., :3] = low, (low + high) / 2, high
    return values


def slope(function, at):
    """By a complex step, which is exact to rounding even where the slope is tiny."""
    return np.imag(function(at + _NUDGE * 1j)) / _NUDGE


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def leaky_relu(z, alpha=0.01):
    return np.where(np.real(z) > 0, z, alpha * z)


def relu(z):
    return np.where(np.real(z) > 0, z, 0)


def elu(z, alpha=1.0):
    return np.where(np.real(z) > 0, z, alpha * (np.exp(z) - 1))


def softplus(z):
    return np.log(1 + np.exp(z))


def mse(y, p):
    return (y - p) ** 2


def cross_entropy(y, p):
    return -np.log(np.where(y == 1, p, 1 - p))


def at_z(loss, y, z):
    return slope(lambda z: loss(y, sigmoid(z)), z)


def chain(activation, weights, biases, x):
    """One neuron per layer."""
    for weight, bias in zip(weights, biases, strict=True):
        x = activation(weight * x + bias)
    return x


def passed_back(activation, weights, zs):
    """By a chain whose biases put its neurons at `zs`."""
    inputs = [np.zeros_like(zs[0]), *activation(zs)[:-1]]
    biases = zs - weights * np.array(inputs)
    return slope(lambda x: chain(activation, weights, biases, x), inputs[0])
