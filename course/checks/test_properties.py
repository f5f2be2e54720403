"""What must hold whatever the values are. Precision is for the other checks to judge."""

import numpy as np
import pytest

from grader.checks.answer import Answer
from grader.formulas.inputs import drawn

checks = pytest.mark.checks
_SLACK = 2e-4
_RANGES = {
    "step": (0, 1),
    "sigmoid": (0, 1),
    "tanh": (-1, 1),
    "relu": (0, np.inf),
    "elu": (-1, np.inf),
    "softplus": (0, np.inf),
    "sigmoid_derivative": (0, 0.25),
    "tanh_derivative": (0, 1),
}
# f(-z) = offset + sign * f(z)
_SYMMETRIES = {
    "sigmoid": (1, -1),
    "tanh": (0, -1),
    "sigmoid_derivative": (0, 1),
    "tanh_derivative": (0, 1),
}


@checks(*_RANGES, category="values")
def test_range(answer: Answer) -> None:
    low, high = _RANGES[answer.exercise.id]
    outputs = answer.values(-drawn(answer.seed).many)
    assert low - _SLACK <= outputs.min() and outputs.max() <= high + _SLACK


@checks(*_SYMMETRIES, category="values")
def test_symmetry(answer: Answer) -> None:
    offset, sign = _SYMMETRIES[answer.exercise.id]
    z = drawn(answer.seed).few
    at_z, mirrored = answer.all_values([(z,), (-z,)])
    assert np.abs(mirrored - offset - sign * at_z).max() <= _SLACK


@checks("softmax", category="variants")
def test_rows_sum_to_one_and_ignore_a_shift(answer: Answer) -> None:
    few = drawn(answer.seed).few
    scores = few.reshape(2, 3)
    plain, shifted = answer.all_values([(scores,), (scores + few[:2, None] / 2,)])
    assert np.abs(plain.sum(axis=1) - 1).max() <= _SLACK
    assert np.abs(plain - shifted).max() <= _SLACK


@checks("softmax_jacobian", category="values")
def test_jacobian_is_symmetric_with_rows_that_sum_to_zero(answer: Answer) -> None:
    jacobian = answer.values(drawn(answer.seed).few[1:5], shape=(4, 4))
    assert np.abs(jacobian - jacobian.T).max() <= _SLACK
    assert np.abs(jacobian.sum(axis=1)).max() <= _SLACK


@checks("mse", category="values")
def test_error_is_zero_only_when_perfect(answer: Answer) -> None:
    y_true = drawn(answer.seed).few
    one_miss = y_true + np.eye(6)[2] / 10
    perfect, nearly = answer.all_values([(y_true, y_true.copy()), (y_true, one_miss)], shape=())
    assert abs(perfect) <= _SLACK < nearly


@checks("binary_cross_entropy", "categorical_cross_entropy", category="stability")
def test_cross_entropy_is_zero_only_when_perfect(answer: Answer) -> None:
    y_true = (drawn(answer.seed).probabilities[:5] > 0.5) * 1.0
    if answer.exercise.id == "categorical_cross_entropy":
        y_true = np.column_stack([y_true, 1 - y_true])
    hedged = 0.01 + 0.98 * y_true
    perfect, nearly = answer.all_values([(y_true, y_true.copy()), (y_true, hedged)], shape=())
    assert abs(perfect) < 1e-5 < nearly
