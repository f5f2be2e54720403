import numpy as np
import pytest


@pytest.fixture(params=[0.01, 1, 100])
def curvatures(request, answer):
    return request.param * np.random.default_rng(answer.seed).uniform(1, 10, size=5)


@pytest.mark.checks("safe_rate", advice="The rate must suit gentle bowls and steep ones alike.")
def test_descent_settles(answer, curvatures):
    rate, weights = answer.values(curvatures, shape=()), np.ones(5)
    for _ in range(200):
        weights -= rate * curvatures * weights
    assert np.abs(weights).max() < 0.01
