"""Derivatives of the activations and the losses.

Each docstring gives the function; you differentiate it. An activation's derivative
takes z, the same input as the activation, and not the activation's output.

You may use your own earlier work, for example `from activations import sigmoid`.
A mistake there is charged only there.
"""

import numpy as np


def step_derivative(z, threshold=0.0):
    """The slope of the step function, which is 1 above the threshold and 0 below it.

    z is a number or an array of any shape, of floats or integers, and never exactly
    at the threshold. The result has the same shape.

    >>> step_derivative(np.array([3.0]))
    array([0.])
    """
    ### BEGIN SOLUTION
    return np.zeros_like(z, dtype=float)
    ### END SOLUTION


def linear_derivative(z):
    """The slope of linear(z) = z.

    z is a number or an array of any shape, of floats or integers. The result has
    the same shape: one slope for each entry.

    >>> linear_derivative(np.array([3.0]))
    array([1.])
    """
    ### BEGIN SOLUTION
    return np.ones_like(z, dtype=float)
    ### END SOLUTION


def sigmoid_derivative(z):
    """The slope of sigmoid(z) = 1 / (1 + e^(-z)).

    z is a number or an array of any shape, of floats or integers, as large as
    ±1000. The result has the same shape.

    >>> sigmoid_derivative(np.array([-1.0, 3.0]))
    array([0.19661193, 0.04517666])
    """
    ### BEGIN SOLUTION
    output = np.exp(-np.logaddexp(0.0, np.negative(z)))
    return output * (1 - output)
    ### END SOLUTION


def tanh_derivative(z):
    """The slope of tanh(z) = (e^z - e^(-z)) / (e^z + e^(-z)).

    z is a number or an array of any shape, of floats or integers, as large as
    ±1000. The result has the same shape.

    >>> tanh_derivative(np.array([-1.0, 0.5]))
    array([0.41997434, 0.78644773])
    """
    ### BEGIN SOLUTION
    return 1 - np.square(np.tanh(z))
    ### END SOLUTION


def relu_derivative(z):
    """The slope of relu(z) = max(0, z).

    At the corner z = 0, the slope of either side is accepted, or anything between.

    z is a number or an array of any shape, of floats or integers. The result has
    the same shape.

    >>> relu_derivative(np.array([-2.0, 3.0]))
    array([0., 1.])
    """
    ### BEGIN SOLUTION
    return np.where(np.asarray(z) > 0, 1.0, 0.0)
    ### END SOLUTION


def leaky_relu_derivative(z, alpha=0.01):
    """The slope of the leaky ReLU, which is z where z > 0, and alpha * z elsewhere.

    At the corner z = 0, the slope of either side is accepted, or anything between.

    z is a number or an array of any shape, of floats or integers. The result has
    the same shape. alpha lies between 0 and 1.

    >>> leaky_relu_derivative(np.array([-2.0, 3.0]), alpha=0.1)
    array([0.1, 1. ])
    """
    ### BEGIN SOLUTION
    return np.where(np.asarray(z) > 0, 1.0, alpha)
    ### END SOLUTION


def elu_derivative(z, alpha=1.0):
    """The slope of the ELU, which is z where z > 0, and alpha * (e^z - 1) elsewhere.

    At z = 0, the slope of either side is accepted, or anything between.

    z is a number or an array of any shape, of floats or integers, as large as
    ±1000. The result has the same shape. alpha lies between 0.1 and 3.

    >>> elu_derivative(np.array([-1.0, 3.0]), alpha=2.0)
    array([0.73575888, 1.        ])
    """
    ### BEGIN SOLUTION
    z = np.asarray(z, dtype=float)
    return np.where(z > 0, 1.0, alpha * np.exp(np.minimum(z, 0.0)))
    ### END SOLUTION


def softplus_derivative(z):
    """The slope of softplus(z) = ln(1 + e^z).

    z is a number or an array of any shape, of floats or integers, as large as
    ±1000. The result has the same shape. Take care: e^1000 is too large for a float.

    >>> softplus_derivative(np.array([-1.0, 3.0]))
    array([0.26894142, 0.95257413])
    """
    ### BEGIN SOLUTION
    return np.exp(-np.logaddexp(0.0, np.negative(z)))
    ### END SOLUTION


def softmax_jacobian(z):
    """All the slopes of softmax(z)_i = e^(z_i) / (sum over j of e^(z_j)).

    z is a vector of k scores, floats or integers, as large as ±1000. The result is
    a k-by-k array whose entry [i, j] is the slope of output i with respect to z_j.

    >>> softmax_jacobian(np.array([1.0, 2.0]))
    array([[ 0.19661193, -0.19661193],
           [-0.19661193,  0.19661193]])
    """
    ### BEGIN SOLUTION
    powers = np.exp(z - np.max(z))
    output = powers / np.sum(powers)
    return np.diag(output) - np.outer(output, output)
    ### END SOLUTION


def mse_derivative(y_true, y_pred):
    """The slope of one example's loss (y_true - y_pred)^2 with respect to y_pred.

    The inputs are two numbers, or two arrays of the same shape, of floats or
    integers. The result has that shape: one slope per example, with no 1/n.

    >>> mse_derivative(np.array([1.0, 2.0]), np.array([1.5, 0.0]))
    array([ 1., -4.])
    """
    ### BEGIN SOLUTION
    return 2.0 * np.subtract(y_pred, y_true)
    ### END SOLUTION


def binary_cross_entropy_derivative(y_true, y_pred):
    """The slope of one example's binary cross-entropy with respect to y_pred.

    The loss is -(y_true * ln(y_pred) + (1 - y_true) * ln(1 - y_pred)).

    The inputs are two numbers, or two arrays of the same shape. Labels are 0 or 1,
    and predictions lie strictly between 0 and 1. The result has the inputs' shape:
    one slope per example, with no 1/n. You may add a guard of 1e-7 or less.

    >>> binary_cross_entropy_derivative(np.array([1, 0]), np.array([0.8, 0.6]))
    array([-1.25,  2.5 ])
    """
    ### BEGIN SOLUTION
    safe = np.clip(y_pred, 1e-12, 1 - 1e-12)
    return (safe - y_true) / (safe * (1 - safe))
    ### END SOLUTION


def categorical_cross_entropy_derivative(y_true, y_pred):
    """The slopes of one example's categorical cross-entropy with respect to y_pred.

    The loss of one row is -(sum over classes of y_true * ln(y_pred)).

    The inputs are 2-D arrays with a row per example and a column per class. Labels
    are one-hot, and predictions lie strictly between 0 and 1. The result has the
    inputs' shape, with no 1/n. You may add a guard of 1e-7 or less.

    >>> categorical_cross_entropy_derivative(np.array([[0, 1]]), np.array([[0.2, 0.8]]))
    array([[ 0.  , -1.25]])
    """
    ### BEGIN SOLUTION
    return (0.0 - y_true) / np.clip(y_pred, 1e-12, None)
    ### END SOLUTION
