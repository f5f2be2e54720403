# Yours to edit: `grade init` never replaces a file that you have changed. (8268bb9a)
"""Loss functions.

Each one returns a single number: the mean loss over the examples. Logarithms are
natural ones. Leave the caller's arrays as they were.
"""

import numpy as np


def mse(y_true, y_pred):
    """Mean squared error: the mean over the examples of (y_true - y_pred)^2.

    The inputs are two numbers, or two arrays of the same shape, (n,) or (n, 1), of
    floats or integers.

    >>> float(mse(np.array([1.0, 2.0]), np.array([1.5, 0.0])))
    2.125
    """
    # YOUR CODE HERE
    raise NotImplementedError()


def binary_cross_entropy(y_true, y_pred):
    """The mean over the examples of -(y_true * ln(y_pred) + (1 - y_true) * ln(1 - y_pred)).

    The inputs are two numbers, or two arrays of the same shape, (n,) or (n, 1).
    Labels are 0 or 1. A prediction may be exactly 0 or 1 and the loss must still be
    finite, so choose one small guard, such as 1e-12, and keep predictions between
    guard and 1 - guard. Any guard from 1e-15 to 1e-7 is accepted.

    >>> round(float(binary_cross_entropy(np.array([1, 0]), np.array([0.8, 0.6]))), 6)
    0.569717
    """
    # YOUR CODE HERE
    raise NotImplementedError()


def categorical_cross_entropy(y_true, y_pred):
    """The mean over the examples of -(sum over classes of y_true * ln(y_pred)).

    The inputs are 2-D arrays with a row per example and a column per class. Labels
    are one-hot. A prediction may be exactly 0 and the loss must still be finite, so
    choose one small guard, such as 1e-12, and raise smaller predictions to it. Any
    guard from 1e-15 to 1e-7 is accepted.

    >>> labels = np.array([[0, 1, 0], [1, 0, 0]])
    >>> predictions = np.array([[0.1, 0.8, 0.1], [0.5, 0.3, 0.2]])
    >>> round(float(categorical_cross_entropy(labels, predictions)), 6)
    0.458145
    """
    # YOUR CODE HERE
    raise NotImplementedError()
