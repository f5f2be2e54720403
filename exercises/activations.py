# Yours to edit: `grade init` never replaces a file that you have changed. (aa9b6aa9)
"""Activation functions.

Replace each `raise NotImplementedError()` with your own code, then check it with
`grade run exercises/`. Stuck? Try `grade hint sigmoid` or `grade explain sigmoid`.

A function earns full marks when it gives the right values, takes all the inputs
that its docstring lists without changing them, and stays right for z up to ±1000.
"""

import numpy as np


def step(z, threshold=0.0):
    """The perceptron's switch: 1 where z is above the threshold, 0 where it is below.

    Exactly at the threshold, either value is accepted.

    z is a number or an array of any shape, of floats or integers. The result has
    the same shape.

    >>> step(np.array([-1.0, 0.5, 2.0]), threshold=1.0)
    array([0., 0., 1.])
    """
    # YOUR CODE HERE
    raise NotImplementedError()


def linear(z):
    """The activation that changes nothing: linear(z) = z.

    z is a number or an array of any shape, of floats or integers. The result has
    the same shape.

    >>> linear(np.array([-1.5, 2.0]))
    array([-1.5,  2. ])
    """
    # YOUR CODE HERE
    raise NotImplementedError()


def sigmoid(z):
    """Squeeze z into (0, 1): sigmoid(z) = 1 / (1 + e^(-z)).

    z is a number or an array of any shape, of floats or integers, as large as
    ±1000. The result has the same shape. An overflow warning costs nothing as long
    as the values are right.

    >>> sigmoid(np.array([-1.0, 1.0]))
    array([0.26894142, 0.73105858])
    """
    # YOUR CODE HERE
    raise NotImplementedError()


def tanh(z):
    """Squeeze z into (-1, 1): tanh(z) = (e^z - e^(-z)) / (e^z + e^(-z)).

    z is a number or an array of any shape, of floats or integers, as large as
    ±1000. The result has the same shape. Take care: e^1000 is too large for a float.

    >>> tanh(np.array([-1.0, 0.5]))
    array([-0.76159416,  0.46211716])
    """
    # YOUR CODE HERE
    raise NotImplementedError()


def relu(z):
    """Keep what is positive and zero the rest: relu(z) = max(0, z).

    z is a number or an array of any shape, of floats or integers. The result has
    the same shape. Leave the caller's array as it was.

    >>> relu(np.array([-2.0, 0.0, 1.5]))
    array([0. , 0. , 1.5])
    """
    # YOUR CODE HERE
    raise NotImplementedError()


def leaky_relu(z, alpha=0.01):
    """A ReLU that leaks: z where z > 0, and alpha * z elsewhere.

    z is a number or an array of any shape, of floats or integers. The result has
    the same shape. alpha lies between 0 and 1.

    >>> leaky_relu(np.array([-2.0, 3.0]), alpha=0.1)
    array([-0.2,  3. ])
    """
    # YOUR CODE HERE
    raise NotImplementedError()


def elu(z, alpha=1.0):
    """The exponential linear unit: z where z > 0, and alpha * (e^z - 1) elsewhere.

    z is a number or an array of any shape, of floats or integers, as large as
    ±1000. The result has the same shape. alpha lies between 0.1 and 3.

    >>> elu(np.array([-1.0, 3.0]), alpha=2.0)
    array([-1.26424112,  3.        ])
    """
    # YOUR CODE HERE
    raise NotImplementedError()


def softplus(z):
    """A smooth ReLU: softplus(z) = ln(1 + e^z).

    z is a number or an array of any shape, of floats or integers, as large as
    ±1000. The result has the same shape. Take care: softplus(1000) is about 1000,
    although e^1000 is too large for a float.

    >>> softplus(np.array([-1.0, 3.0]))
    array([0.31326169, 3.04858735])
    """
    # YOUR CODE HERE
    raise NotImplementedError()


def softmax(z):
    """Turn scores into probabilities: softmax(z)_i = e^(z_i) / (sum over j of e^(z_j)).

    z is a vector of scores, or a 2-D array with one such vector in each row, of
    floats or integers. The result has the same shape, and each row adds up to 1.
    Scores may be as large as ±1000, and rows may differ greatly in size.

    >>> softmax(np.array([[1.0, 2.0], [5.0, 5.0]]))
    array([[0.26894142, 0.73105858],
           [0.5       , 0.5       ]])
    """
    # YOUR CODE HERE
    raise NotImplementedError()
