import numpy as np
import pytest


@pytest.mark.checks("safe_rate", advice="Each step multiplies a weight by 1 - rate * curvature.")
def test_one_bowl(answer):
    curvatures = np.array([2.0, 5.0, 20.0])
    rate = answer.values(curvatures, shape=())
    weights = (1 - rate * curvatures) ** 200
    assert np.abs(weights).max() < 0.01, f"For {curvatures}, a rate of {rate:g} ends at {weights}."
