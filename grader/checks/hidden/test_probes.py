"""Every function that has a formula or calls, at seeded inputs."""

import pytest

from grader.checks.answer import Answer
from grader.formulas.batches import drawn_batch

checks = pytest.mark.checks


@checks("probed", category="values")
def test_values(answer: Answer) -> None:
    answer.expect(drawn_batch(answer.course, answer.exercise.id, "values", answer.seed))


@checks("probed", category="variants")
def test_other_parameters_and_batches(answer: Answer) -> None:
    answer.expect(drawn_batch(answer.course, answer.exercise.id, "variants", answer.seed))


@checks("probed", category="inputs")
def test_inputs(answer: Answer) -> None:
    answer.expect(
        drawn_batch(answer.course, answer.exercise.id, "inputs", answer.seed), strict=True
    )


@checks("probed", category="stability")
def test_stability(answer: Answer) -> None:
    answer.expect(drawn_batch(answer.course, answer.exercise.id, "stability", answer.seed))
