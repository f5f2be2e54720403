"""From single neurons to small networks.

A batch x has one row per example and one column per feature. Leave the caller's
arrays as they were. You may use your own earlier work, for example
`from activations import step`.
"""

import numpy as np


def weighted_input(x, weights, bias):
    """What a neuron computes before its activation: z = w·x + b, for each example.

    x has shape (n, d), weights has shape (d,), and bias is a number; any of them may
    hold integers. The result has shape (n,).

    >>> weighted_input(np.array([[1.0, 2.0], [0.0, 1.0]]), np.array([3.0, -1.0]), 0.5)
    array([ 1.5, -0.5])
    """
    ### BEGIN SOLUTION
    return np.dot(x, weights) + bias
    ### END SOLUTION


def perceptron(x, weights, bias):
    """A neuron with a step activation: 1 for an example with w·x + b > 0, else 0.

    Where w·x + b is exactly 0, either value is accepted. The inputs are those of
    weighted_input, and the result has shape (n,).

    >>> perceptron(np.array([[1.0, 2.0], [0.0, 1.0]]), np.array([3.0, -1.0]), 0.5)
    array([1., 0.])
    """
    ### BEGIN SOLUTION
    return np.where(np.dot(x, weights) + bias > 0, 1.0, 0.0)
    ### END SOLUTION


def nand_gate():
    """Return (weights, bias) that make a perceptron with two inputs a NAND gate.

    NAND gives 0 for the input (1, 1), and 1 for (0, 0), (0, 1) and (1, 0). The
    perceptron gives 1 where w·x + b > 0, and 0 elsewhere. Any numbers that work are
    right. For example, an OR gate would be `return [1, 1], -0.5`.
    """
    ### BEGIN SOLUTION
    return np.array([-2.0, -2.0]), 3.0
    ### END SOLUTION


def collapse_layers(layers):
    """Return (W, b): one linear layer that does the work of a whole stack of them.

    layers is a list of one or more pairs (W, b), first layer first. A layer turns a
    vector v into W @ v + b, so its W has shape (outputs, inputs) and its b has shape
    (outputs,). There is no activation between the layers.

    >>> first = (np.array([[2.0]]), np.array([1.0]))
    >>> second = (np.array([[3.0]]), np.array([-1.0]))
    >>> collapse_layers([first, second])
    (array([[6.]]), array([2.]))
    """
    ### BEGIN SOLUTION
    merged_matrix, merged_bias = layers[0]
    for next_matrix, next_bias in layers[1:]:
        merged_matrix = next_matrix @ merged_matrix
        merged_bias = next_matrix @ merged_bias + next_bias
    return merged_matrix, merged_bias
    ### END SOLUTION


def relu_layer_through(xs, ys):
    """Build a network with one hidden ReLU layer that passes through the given points.

    Return (w, b, v, c), where w, b and v are vectors with one entry per hidden unit
    and c is a number. They define the network

        f(x) = c + sum over units of v * relu(w * x + b)

    which must give f(xs[i]) = ys[i] at every point. xs and ys are vectors of two or
    more floats or integers, and xs is strictly increasing. Use as many units as you
    like, up to 1,000. For example, one answer for xs = [0, 1] and ys = [5, 7] is
    w = [1], b = [0], v = [2], c = 5.
    """
    ### BEGIN SOLUTION
    # Each unit wakes up at one point and corrects the slope from there on.
    slopes = np.diff(ys) / np.diff(xs)
    changes_of_slope = np.diff(slopes, prepend=0.0)
    return np.ones(len(slopes)), -xs[:-1], changes_of_slope, ys[0]
    ### END SOLUTION


def gradient_step(x, y_true, weights, bias, learning_rate):
    """Train a sigmoid neuron by one step of gradient descent. Return (weights, bias).

    The neuron predicts sigmoid(w·x + b), and its loss is the binary cross-entropy,
    averaged over the n examples. Each weight, and the bias, becomes

        old value - learning_rate * (slope of that loss with respect to it)

    x has shape (n, d), y_true has shape (n,) and holds 0s and 1s, weights has shape
    (d,), and bias is a number; any of them may hold integers.

    >>> weights, bias = gradient_step(np.array([[2.0]]), np.array([1]), np.array([0.0]), 0.0, 0.1)
    >>> weights, float(bias)
    (array([0.1]), 0.05)
    """
    ### BEGIN SOLUTION
    errors = 1 / (1 + np.exp(-(np.dot(x, weights) + bias))) - y_true
    weight_slopes = np.dot(errors, x) / len(errors)
    return weights - learning_rate * weight_slopes, bias - learning_rate * np.mean(errors)
    ### END SOLUTION


def output_design(task):
    """Choose a network's last activation and its loss. Return them as two strings.

    task is one of:

        "return"      tomorrow's return of a stock, which may be positive or negative
        "direction"   the probability that the stock goes up tomorrow
        "risk level"  low, medium or high
        "sector"      which one of 11 sectors a company belongs to

    An answer looks like ("tanh", "mean absolute error"). Spelling is forgiving.
    """
    ### BEGIN SOLUTION
    if task == "return":
        return "linear", "mean squared error"
    if task == "direction":
        return "sigmoid", "binary cross-entropy"
    return "softmax", "categorical cross-entropy"
    ### END SOLUTION
