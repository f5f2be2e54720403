"""A small network whose every activation and slope is computed by the student's functions."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from grader.course.exercises import Formula
from grader.probes import Array
from grader.study.lab import StudentFunctions, Topic

SEED = 4
LEARNING = Topic("How networks learn")


class Network:
    """`activations` has a name for each layer, and `widths` starts with the number of inputs."""

    def __init__(
        self,
        student: StudentFunctions,
        widths: Sequence[int],
        activations: Sequence[str],
        spread: float = 1.0,
        setting: tuple[float, ...] = (),
    ) -> None:
        self._student, self._setting = student, setting
        self._formulas = [student.course.formulas[name] for name in activations]
        random = np.random.default_rng(SEED)
        self.weights = [random.normal(0, spread / n**0.5, (n, m)) for n, m in pairwise(widths)]
        self.biases = [np.zeros(width) for width in widths[1:]]
        # From the last pass forwards: what went into each layer, its z, and what came out.
        self._inputs: list[Array] = []
        self.zs: list[Array] = []
        self.output: Array = np.empty(0)

    def __call__(self, x: Array) -> Array:
        self._inputs, self.zs = [], []
        for formula, weights, bias in zip(self._formulas, self.weights, self.biases, strict=True):
            self._inputs.append(x)
            self.zs.append(x @ weights + bias)
            x = self._apply(formula.name, formula, self.zs[-1])
        self.output = x
        return x

    def backward(self, gradient: Array) -> list[Array]:
        """From the gradient at the last output to that at each layer's z, first layer first."""
        gradients: list[Array] = []
        layers = list(zip(self._formulas, self.weights, self.zs, strict=True))
        for formula, weights, z in reversed(layers):
            name = formula.derivative_name
            if formula.has_jacobian:
                jacobians = self._student.each(name, [(row,) for row in z], (z.shape[1],) * 2)
                gradient = np.einsum("ni,nij->nj", gradient, jacobians)
            else:
                gradient = gradient * self._apply(name, formula, z)
            gradients.insert(0, gradient)
            gradient = gradient @ weights.T
        return gradients

    def train(self, x: Array, y_true: Array, loss: str, rate: float) -> list[Array]:
        """One step of gradient descent. Gives the gradients at each layer's z."""
        slope = self._student.course.formulas[loss].derivative_name
        gradients = self.backward(self._student(slope, y_true, self(x)))
        for layer, gradient in enumerate(gradients):
            self.weights[layer] -= rate * self._inputs[layer].T @ gradient / len(x)
            self.biases[layer] -= rate * gradient.mean(axis=0)
        return gradients

    def _apply(self, name: str, formula: Formula, z: Array) -> Array:
        return self._student(name, z, *(self._setting if formula.parameters else ()))
