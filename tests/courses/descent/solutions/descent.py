"""Gradient descent."""

import numpy as np


def momentum_step(weights, velocity, gradient, learning_rate, momentum):
    """Return the new (weights, velocity)."""
    ### BEGIN SOLUTION
    new_velocity = momentum * velocity - learning_rate * gradient
    return weights + new_velocity, new_velocity
    ### END SOLUTION


def numerical_gradient(f, point, h):
    """The gradient of f at the point, by central differences."""
    ### BEGIN SOLUTION
    slopes = np.zeros(len(point))
    for i, nudge in enumerate(h * np.eye(len(point))):
        slopes[i] = (f(point + nudge) - f(point - nudge)) / (2 * h)
    return slopes
    ### END SOLUTION


def step_decay(initial, factor, every, epoch):
    """The learning rate, which is multiplied by the factor after every so many epochs."""
    ### BEGIN SOLUTION
    return initial * factor ** (epoch // every)
    ### END SOLUTION


def steps_to_converge(start, learning_rate, tolerance):
    """How many steps of descent on w^2 bring |w| under the tolerance."""
    ### BEGIN SOLUTION
    position, steps = start, 0
    while abs(position) >= tolerance:
        position -= learning_rate * 2 * position
        steps += 1
    return steps
    ### END SOLUTION
