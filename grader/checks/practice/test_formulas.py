"""Every activation, derivative and loss, at fixed inputs."""

import pytest

from grader.checks.answer import Answer
from grader.checks.practice.inputs import practice_batches


@pytest.mark.checks("formulas", category="values")
def test_values(answer: Answer) -> None:
    answer.expect(practice_batches()[answer.exercise.id, "values"])


@pytest.mark.checks("formulas", category="variants")
def test_other_parameters_and_batches(answer: Answer) -> None:
    answer.expect(practice_batches()[answer.exercise.id, "variants"])


@pytest.mark.checks("formulas", category="inputs")
def test_inputs(answer: Answer) -> None:
    answer.expect(practice_batches()[answer.exercise.id, "inputs"], strict=True)


@pytest.mark.checks("formulas", category="stability")
def test_stability(answer: Answer) -> None:
    answer.expect(practice_batches()[answer.exercise.id, "stability"])
