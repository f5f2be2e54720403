import numpy as np
from activations import _squeezed


def gelu_derivative(z):
    """Differentiate gelu."""
    ### BEGIN SOLUTION
    from math import erf

    below = (1 + np.vectorize(erf, [float])(z / np.sqrt(2))) / 2
    return below + z * np.exp(-np.square(z) / 2) / np.sqrt(2 * np.pi)
    ### END SOLUTION


def selu_derivative(z):
    """Differentiate selu."""
    ### BEGIN SOLUTION
    return 1.0507009873554805 * np.where(z > 0, 1, 1.6732632423543772 * np.exp(z))
    ### END SOLUTION


def hard_tanh_derivative(z):
    """Differentiate hard_tanh."""
    ### BEGIN SOLUTION
    return np.where(np.abs(z) < 1, 1.0, 0.0)
    ### END SOLUTION


def log_softmax_jacobian(z):
    """Differentiate log_softmax."""
    ### BEGIN SOLUTION
    return np.eye(len(z)) - np.exp(z - np.logaddexp.reduce(z * 1.0))
    ### END SOLUTION


def huber_derivative(y_true, y_pred, delta=1.0):
    """Differentiate huber."""
    ### BEGIN SOLUTION
    return np.clip(y_pred - y_true, -delta, delta)
    ### END SOLUTION


def hinge_derivative(y_true, y_pred):
    """Differentiate hinge."""
    ### BEGIN SOLUTION
    return np.where(y_true * y_pred < 1, -y_true, 0.0)
    ### END SOLUTION


def bce_from_logits_derivative(y_true, y_pred):
    """Differentiate bce_from_logits."""
    ### BEGIN SOLUTION
    return _squeezed(y_pred) - y_true
    ### END SOLUTION


def swish_derivative(z, beta=1.0):
    """Differentiate swish."""
    ### BEGIN SOLUTION
    gate = _squeezed(beta * z)
    return gate * (1 + beta * z * (1 - gate))
    ### END SOLUTION


def mish_derivative(z):
    """Differentiate mish."""
    ### BEGIN SOLUTION
    gate = np.tanh(np.logaddexp(0, z))
    return gate + z * (1 - gate**2) * _squeezed(z)
    ### END SOLUTION


def softsign_derivative(x):
    """Differentiate softsign."""
    ### BEGIN SOLUTION
    return 1 / (1 + np.abs(x)) ** 2
    ### END SOLUTION


def clipped_derivative(z, low=0.0, high=6.0):
    """Differentiate clipped."""
    ### BEGIN SOLUTION
    return np.where((z > low) & (z < high), 1.0, 0.0)
    ### END SOLUTION


def hard_shrink_derivative(z, cut=0.5):
    """Differentiate hard_shrink."""
    ### BEGIN SOLUTION
    return np.where(np.abs(z) > cut, 1.0, 0.0)
    ### END SOLUTION


def logit_derivative(p):
    """Differentiate logit."""
    ### BEGIN SOLUTION
    return 1 / (p * (1 - p))
    ### END SOLUTION


def root_derivative(z):
    """Differentiate root."""
    ### BEGIN SOLUTION
    return 0.5 / np.sqrt(z)
    ### END SOLUTION


def gated_derivative(a, b):
    """Differentiate gated."""
    ### BEGIN SOLUTION
    return a * _squeezed(b) * _squeezed(-b)
    ### END SOLUTION


def log_sum_exp_jacobian(z):
    """Differentiate log_sum_exp."""
    ### BEGIN SOLUTION
    return np.exp(z - np.logaddexp.reduce(z * 1.0))
    ### END SOLUTION


def tempered_jacobian(z, t=1.0):
    """Differentiate tempered."""
    ### BEGIN SOLUTION
    shares = np.exp(z / t - np.logaddexp.reduce(z / t))
    return (np.diag(shares) - np.outer(shares, shares)) / t
    ### END SOLUTION


def mae_derivative(y_true, y_pred):
    """Differentiate mae."""
    ### BEGIN SOLUTION
    return np.sign(y_pred - y_true)
    ### END SOLUTION


def log_cosh_derivative(y_true, y_pred):
    """Differentiate log_cosh."""
    ### BEGIN SOLUTION
    return np.tanh(y_pred - y_true)
    ### END SOLUTION


def pinball_derivative(y_true, y_pred, q=0.5):
    """Differentiate pinball."""
    ### BEGIN SOLUTION
    return np.where(y_true > y_pred, -q, 1 - q)
    ### END SOLUTION


def poisson_derivative(y_true, y_pred):
    """Differentiate poisson."""
    ### BEGIN SOLUTION
    return 1 - y_true / y_pred
    ### END SOLUTION


def brier_derivative(y_true, y_pred):
    """Differentiate brier."""
    ### BEGIN SOLUTION
    return 2 * (y_pred - y_true)
    ### END SOLUTION


def focal_derivative(y_true, y_pred, gamma=2.0):
    """Differentiate focal."""
    ### BEGIN SOLUTION
    hit = np.clip(np.where(y_true == 1, y_pred, 1 - y_pred), 1e-7, 1 - 1e-7)
    slope = gamma * (1 - hit) ** (gamma - 1) * np.log(hit) - (1 - hit) ** gamma / hit
    return slope * (2 * y_true - 1)
    ### END SOLUTION


def divergence_derivative(y_true, y_pred):
    """Differentiate divergence."""
    ### BEGIN SOLUTION
    return -y_true / y_pred
    ### END SOLUTION


def ce_from_logits_derivative(logits, y_true):
    """Differentiate ce_from_logits."""
    ### BEGIN SOLUTION
    return np.exp(logits - np.logaddexp.reduce(logits * 1.0, axis=-1, keepdims=True)) - y_true
    ### END SOLUTION


def gaussian_nll_derivative(y_true, y_pred, variance):
    """Differentiate gaussian_nll."""
    ### BEGIN SOLUTION
    return (y_pred - y_true) / variance
    ### END SOLUTION
