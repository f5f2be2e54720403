import numpy as np


def _squeezed(z):
    return np.exp(-np.logaddexp(0, np.negative(z)))


def gelu(z):
    """Compute gelu."""
    ### BEGIN SOLUTION
    from math import erf

    return z / 2 * (1 + np.vectorize(erf, [float])(z / np.sqrt(2)))
    ### END SOLUTION


def selu(z):
    """Compute selu."""
    ### BEGIN SOLUTION
    return 1.0507009873554805 * np.where(z > 0, z, 1.6732632423543772 * np.expm1(z))
    ### END SOLUTION


def hard_tanh(z):
    """Compute hard_tanh."""
    ### BEGIN SOLUTION
    return np.clip(z, -1, 1)
    ### END SOLUTION


def log_softmax(z):
    """Compute log_softmax."""
    ### BEGIN SOLUTION
    return z - np.logaddexp.reduce(z * 1.0, axis=-1, keepdims=True)
    ### END SOLUTION


def swish(z, beta=1.0):
    """Compute swish."""
    ### BEGIN SOLUTION
    return z * _squeezed(beta * z)
    ### END SOLUTION


def mish(z):
    """Compute mish."""
    ### BEGIN SOLUTION
    return z * np.tanh(np.logaddexp(0, z))
    ### END SOLUTION


def softsign(x):
    """Compute softsign."""
    ### BEGIN SOLUTION
    return x / (1 + np.abs(x))
    ### END SOLUTION


def clipped(z, low=0.0, high=6.0):
    """Compute clipped."""
    ### BEGIN SOLUTION
    return np.clip(z, low, high)
    ### END SOLUTION


def hard_shrink(z, cut=0.5):
    """Compute hard_shrink."""
    ### BEGIN SOLUTION
    return np.where(np.abs(z) > cut, z, 0.0)
    ### END SOLUTION


def logit(p):
    """Compute logit."""
    ### BEGIN SOLUTION
    return np.log(p) - np.log1p(-p)
    ### END SOLUTION


def root(z):
    """Compute root."""
    ### BEGIN SOLUTION
    return np.sqrt(z)
    ### END SOLUTION


def gated(a, b):
    """Compute gated."""
    ### BEGIN SOLUTION
    return a * _squeezed(b)
    ### END SOLUTION


def log_sum_exp(z):
    """Compute log_sum_exp."""
    ### BEGIN SOLUTION
    return np.logaddexp.reduce(z * 1.0, axis=-1)
    ### END SOLUTION


def tempered(z, t=1.0):
    """Compute tempered."""
    ### BEGIN SOLUTION
    return np.exp(z / t - np.logaddexp.reduce(z / t, axis=-1, keepdims=True))
    ### END SOLUTION
