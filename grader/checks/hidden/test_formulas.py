"""Every activation, derivative and loss, at seeded inputs."""

import pytest

from grader.checks.answer import Answer
from grader.checks.hidden.inputs import hidden_batch


@pytest.mark.checks("formulas", category="values")
def test_values(answer: Answer) -> None:
    answer.expect(hidden_batch(answer.exercise, "values", answer.seed))


@pytest.mark.checks("formulas", category="variants")
def test_other_parameters_and_batches(answer: Answer) -> None:
    answer.expect(hidden_batch(answer.exercise, "variants", answer.seed))


@pytest.mark.checks("formulas", category="inputs")
def test_inputs(answer: Answer) -> None:
    answer.expect(hidden_batch(answer.exercise, "inputs", answer.seed), strict=True)


@pytest.mark.checks("formulas", category="stability")
def test_stability(answer: Answer) -> None:
    answer.expect(hidden_batch(answer.exercise, "stability", answer.seed))
