import numpy as np


def huber(y_true, y_pred, delta=1.0):
    """Compute huber."""
    ### BEGIN SOLUTION
    miss = np.abs(y_true - y_pred)
    return np.mean(np.where(miss <= delta, miss**2 / 2, delta * (miss - delta / 2)))
    ### END SOLUTION


def hinge(y_true, y_pred):
    """Compute hinge."""
    ### BEGIN SOLUTION
    return np.mean(np.maximum(0, 1 - y_true * y_pred))
    ### END SOLUTION


def bce_from_logits(y_true, y_pred):
    """Compute bce_from_logits."""
    ### BEGIN SOLUTION
    return np.mean(np.logaddexp(0, y_pred) - y_true * y_pred)
    ### END SOLUTION


def mae(y_true, y_pred):
    """Compute mae."""
    ### BEGIN SOLUTION
    return np.mean(np.abs(y_true - y_pred))
    ### END SOLUTION


def rmse(y_true, y_pred):
    """Compute rmse."""
    ### BEGIN SOLUTION
    return np.sqrt(np.mean(np.square(y_true - y_pred)))
    ### END SOLUTION


def log_cosh(y_true, y_pred):
    """Compute log_cosh."""
    ### BEGIN SOLUTION
    return np.mean(np.logaddexp(y_pred - y_true, y_true - y_pred) - np.log(2))
    ### END SOLUTION


def pinball(y_true, y_pred, q=0.5):
    """Compute pinball."""
    ### BEGIN SOLUTION
    return np.mean(np.maximum(q * (y_true - y_pred), (q - 1) * (y_true - y_pred)))
    ### END SOLUTION


def poisson(y_true, y_pred):
    """Compute poisson."""
    ### BEGIN SOLUTION
    return np.mean(y_pred - y_true * np.log(y_pred + 1e-12))
    ### END SOLUTION


def brier(y_true, y_pred):
    """Compute brier."""
    ### BEGIN SOLUTION
    return np.mean(np.square(y_true - y_pred))
    ### END SOLUTION


def focal(y_true, y_pred, gamma=2.0):
    """Compute focal."""
    ### BEGIN SOLUTION
    hit = np.clip(np.where(y_true == 1, y_pred, 1 - y_pred), 1e-7, 1 - 1e-7)
    return np.mean(-((1 - hit) ** gamma) * np.log(hit))
    ### END SOLUTION


def divergence(y_true, y_pred):
    """Compute divergence."""
    ### BEGIN SOLUTION
    return np.mean(np.sum(y_true * np.log((y_true + 1e-7) / (y_pred + 1e-7)), axis=-1))
    ### END SOLUTION


def ce_from_logits(logits, y_true):
    """Compute ce_from_logits."""
    ### BEGIN SOLUTION
    logs = logits - np.logaddexp.reduce(logits * 1.0, axis=-1, keepdims=True)
    return -np.mean(np.sum(y_true * logs, axis=-1))
    ### END SOLUTION


def gaussian_nll(y_true, y_pred, variance):
    """Compute gaussian_nll."""
    ### BEGIN SOLUTION
    return np.mean(np.log(variance) + np.square(y_true - y_pred) / variance) / 2
    ### END SOLUTION
