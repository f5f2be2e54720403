"""A small network whose every activation and slope is computed by the student's functions."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from grader.course.exercises import EXERCISES
from grader.course.formulas import Formula
from grader.reference.values import Array
from grader.study.lab.findings import SEED
from grader.study.lab.student import Student, numbers


def formula_of(name: str) -> Formula:
    formula = EXERCISES[name].formula
    assert formula
    return formula


class Network:
    """`activations` has a name for each layer, and `widths` starts with the number of inputs."""

    def __init__(
        self,
        student: Student,
        widths: Sequence[int],
        activations: Sequence[str],
        spread: float = 1.0,
        setting: tuple[float, ...] = (),
    ) -> None:
        self._student, self._setting = student, setting
        self._formulas = [formula_of(name) for name in activations]
        random = np.random.default_rng(SEED)
        self.weights = [random.normal(0, spread / n**0.5, (n, m)) for n, m in pairwise(widths)]
        self.biases = [np.zeros(width) for width in widths[1:]]
        # From the last pass forwards: what went into each layer, and its weighted inputs.
        self._inputs: list[Array] = []
        self.zs: list[Array] = []

    def __call__(self, x: Array) -> Array:
        self._inputs, self.zs = [], []
        for formula, weights, bias in zip(self._formulas, self.weights, self.biases, strict=True):
            self._inputs.append(x)
            self.zs.append(x @ weights + bias)
            x = self._apply(formula.name, formula, self.zs[-1])
        return x

    def backward(self, gradient: Array) -> list[Array]:
        """From the gradient at the last output to that at each layer's z, first layer first."""
        gradients: list[Array] = []
        layers = list(zip(self._formulas, self.weights, self.zs, strict=True))
        for formula, weights, z in reversed(layers):
            name = formula.derivative_name
            if formula.kind == "vector":
                replies = self._student.replies(name, [(row,) for row in z])
                jacobians = [numbers(name, reply, (z.shape[1],) * 2) for reply in replies]
                gradient = np.einsum("ni,nij->nj", gradient, jacobians)
            else:
                gradient = gradient * self._apply(name, formula, z)
            gradients.insert(0, gradient)
            gradient = gradient @ weights.T
        return gradients

    def train(self, x: Array, y_true: Array, loss: str, rate: float) -> list[Array]:
        """One step of gradient descent. Gives the gradients at each layer's z."""
        at_output = self._student(formula_of(loss).derivative_name, y_true, self(x))
        gradients = self.backward(at_output)
        for layer, gradient in enumerate(gradients):
            self.weights[layer] -= rate * self._inputs[layer].T @ gradient / len(x)
            self.biases[layer] -= rate * gradient.mean(axis=0)
        return gradients

    def _apply(self, name: str, formula: Formula, z: Array) -> Array:
        return self._student(name, z, *(self._setting if formula.parameter else ()))
