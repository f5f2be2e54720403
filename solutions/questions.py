"""The lecture's seven practice questions.

A number may be typed in or computed, and must be right to within 0.001. You may use
your own earlier work, for example `from losses import binary_cross_entropy`.

In Q4 to Q6, a rightly marked statement earns a share of the points and a wrongly
marked one takes a share away, down to zero. One marked None does neither.
"""

import numpy as np


def q1():
    """Q1. Return sigmoid(0), sigmoid(2) and sigmoid(-2), as three numbers in that order.

    sigmoid(z) = 1 / (1 + e^(-z)). An answer looks like `return 0.111, 0.222, 0.333`.
    """
    ### BEGIN SOLUTION
    return tuple(1 / (1 + np.exp(-z)) for z in (0, 2, -2))
    ### END SOLUTION


def q2():
    """Q2. The label is 1 and the prediction is 0.9. Return the binary cross-entropy.

    The loss is -(y_true * ln(y_pred) + (1 - y_true) * ln(1 - y_pred)).
    An answer looks like `return 1.234`.
    """
    ### BEGIN SOLUTION
    return -np.log(0.9)
    ### END SOLUTION


def q3():
    """Q3. The prediction is still 0.9, but the label is 0. Return the binary cross-entropy.

    The loss is -(y_true * ln(y_pred) + (1 - y_true) * ln(1 - y_pred)).
    An answer looks like `return 1.234`.
    """
    ### BEGIN SOLUTION
    return -np.log(1 - 0.9)
    ### END SOLUTION


def chain_gradient(zs, weights, activation):
    """Q4, code. How much of a gradient survives the trip back through a deep chain?

    The chain has one neuron per layer. Layer i multiplies its input by weights[i],
    which with its bias gives zs[i], and applies the activation f. Return the slope
    of the chain's last output with respect to its first input: the product over the
    layers of weights[i] * f'(zs[i]).

    zs and weights are vectors of the same length, of floats or integers. No z is
    exactly 0 for ReLU. activation is "sigmoid" or "relu". Try it on 20 layers.

    >>> float(chain_gradient(np.array([0.0, 0.0]), np.array([2.0, 3.0]), "sigmoid"))
    0.375
    """
    ### BEGIN SOLUTION
    if activation == "relu":
        return np.prod(weights * np.where(zs > 0, 1.0, 0.0))
    outputs = 1 / (1 + np.exp(-zs))
    return np.prod(weights * outputs * (1 - outputs))
    ### END SOLUTION


def q4():
    """Q4, statements. Why does ReLU help with vanishing gradients? Mark each True or False.

    a. With one neuron per layer and every weight between -1 and 1, ten sigmoid layers pass
       back less than a millionth of the gradient.
    b. Tanh is centred on zero, so its gradient does not fade for large inputs.
    c. In a chain of ReLUs, the gradient can neither vanish nor explode.
    d. An active ReLU passes a gradient back undiminished, however large its input.
    e. When a neuron's inputs all come from sigmoids, one example pushes all of its
       weights up together or down together, if it moves them.
    f. Step activations would train well, because their outputs never shrink.

    An answer looks like `return {"a": None, "b": None, ..., "f": None}`, with True or
    False in place of each None.
    """
    ### BEGIN SOLUTION
    return {"a": True, "b": False, "c": False, "d": True, "e": True, "f": False}
    ### END SOLUTION


def dead_units(z):
    """Q5, code. Find the ReLU units that no example in a batch switches on.

    z holds the layer's weighted inputs, floats or integers, with a row per example
    and a column per unit. A unit is dead when relu gives 0 for every example. Return
    a vector with one entry per unit: True if it is dead, else False.

    >>> dead_units(np.array([[-1.0, 2.0, 0.0], [-3.0, -1.0, -2.0]]))
    array([ True, False,  True])
    """
    ### BEGIN SOLUTION
    return np.all(np.asarray(z) <= 0, axis=0)
    ### END SOLUTION


def q5():
    """Q5, statements. What is a dead ReLU, and what helps? Mark each True or False.

    a. A ReLU that outputs 0 for one example of a batch is dead.
    b. One oversized update can push a ReLU's weighted input below zero for every
       training example.
    c. A leaky ReLU can recover when its weighted input is negative for every example.
    d. Given enough steps on the same inputs, plain gradient descent on the loss
       revives a dead ReLU.
    e. An ELU with a slightly negative weighted input still learns.
    f. Starting the biases at large negative values protects ReLUs from dying.

    An answer looks like `return {"a": None, "b": None, ..., "f": None}`, with True or
    False in place of each None.
    """
    ### BEGIN SOLUTION
    return {"a": False, "b": True, "c": True, "d": False, "e": True, "f": False}
    ### END SOLUTION


def logit_gradients(z, y_true):
    """Q6, code. How hard does each loss push on a sigmoid neuron's weighted input z?

    The prediction is y_pred = sigmoid(z). Return two slopes with respect to z: first
    that of (y_true - y_pred)^2, then that of the binary cross-entropy.

    The inputs are two numbers, or two vectors of the same length, of floats or
    integers. Labels are 0 or 1, and z may be as large as ±1000. Give one slope per
    example, with no 1/n.

    >>> logit_gradients(np.array([0.0]), np.array([1]))
    (array([-0.25]), array([-0.5]))
    """
    ### BEGIN SOLUTION
    y_pred = np.exp(-np.logaddexp(0.0, np.negative(z)))
    return 2 * (y_pred - y_true) * y_pred * (1 - y_pred), y_pred - y_true
    ### END SOLUTION


def q6():
    """Q6, statements. Why cross-entropy for classification? Mark each True or False.

    All are about one example, with a label of 0 or 1 and the prediction p = sigmoid(z).

    a. Under MSE, the more wrong the prediction, the larger the gradient at z.
    b. Cross-entropy works by changing the sigmoid so that it no longer saturates.
    c. Under cross-entropy, the gradient at z grows in step with the prediction's error.
    d. MSE never charges more than 1 for an example, while cross-entropy has no ceiling.
    e. MSE cannot be used here, because it has no derivative at the sigmoid's output.
    f. Both losses are smallest when the prediction equals the label.

    An answer looks like `return {"a": None, "b": None, ..., "f": None}`, with True or
    False in place of each None.
    """
    ### BEGIN SOLUTION
    return {"a": False, "b": False, "c": True, "d": True, "e": False, "f": True}
    ### END SOLUTION


def q7():
    """Q7. A network is to predict a stock's volatility, which is always positive.

    Return the output activation and the loss that you would use, as two strings.
    More than one answer is right, and spelling is forgiving. An answer looks like
    `return "tanh", "hinge"`.
    """
    ### BEGIN SOLUTION
    return "softplus", "mean squared error"
    ### END SOLUTION
