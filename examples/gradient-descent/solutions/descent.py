import numpy as np


def decay(w, strength=0.1):
    """The penalty strength * w**2 / 2 on each weight, for a number or an array of any shape."""
    ### BEGIN SOLUTION
    return strength * np.square(w) / 2
    ### END SOLUTION


def decay_derivative(w, strength=0.1):
    """The slope of that penalty with respect to w, for the same inputs."""
    ### BEGIN SOLUTION
    return np.multiply(strength, w)
    ### END SOLUTION


def line_gradient(x, y, slope, intercept):
    """The gradient of mean((slope * x + intercept - y)**2), for arrays x and y of shape (n,).

    Return two numbers: the derivative by the slope, and that by the intercept.
    """
    ### BEGIN SOLUTION
    errors = slope * x + intercept - y
    return 2 * np.mean(errors * x), 2 * np.mean(errors)
    ### END SOLUTION


def descend(gradient, w, rate, count):
    """Take `count` steps from the array w, and return where they end. Leave w itself unchanged.

    `gradient` is a function of w. Each step goes against it, scaled by `rate`.
    """
    ### BEGIN SOLUTION
    for _ in range(count):
        w = w - rate * gradient(w)
    return w
    ### END SOLUTION


def momentum_update(weights, velocity, gradient, rate, keep):
    """One step. The new velocity is `keep` times the old one, less `rate` times the gradient.

    The weights then move by the new velocity. Return (weights, velocity) as new arrays.
    """
    ### BEGIN SOLUTION
    velocity = keep * velocity - rate * gradient
    return weights + velocity, velocity
    ### END SOLUTION


def safe_rate(curvatures):
    """A learning rate for the loss sum(curvatures * w**2) / 2, where w starts as all ones.

    `curvatures` is an array of positive numbers, the largest at most 10 times the smallest. Any
    rate is right that brings every weight within 0.01 of 0 in 200 steps.
    """
    ### BEGIN SOLUTION
    return 1 / np.max(curvatures)
    ### END SOLUTION
