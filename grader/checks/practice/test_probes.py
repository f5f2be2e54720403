"""Every function that has a formula or calls, at fixed inputs."""

import pytest

from grader.checks.answer import Answer
from grader.checks.mismatch import Mismatch

checks = pytest.mark.checks


@checks("probed", category="values")
def test_values(answer: Answer) -> None:
    answer.expect(answer.practice.batches["values"])


@checks("probed", category="values", batch="fine_guard")
def test_only_a_coarse_guard_excuses_coarse_values(answer: Answer) -> None:
    try:
        answer.expect(answer.practice.batches["fine_guard"])
    except Mismatch:
        return  # There is such a guard, and the checks of stability charge for it.
    answer.expect(answer.practice.batches["fine_values"])


@checks("probed", category="variants")
def test_other_parameters_and_batches(answer: Answer) -> None:
    answer.expect(answer.practice.batches["variants"])


@checks("probed", category="inputs")
def test_inputs(answer: Answer) -> None:
    answer.expect(answer.practice.batches["inputs"], strict=True)


@checks("probed", category="stability")
def test_stability(answer: Answer) -> None:
    answer.expect(answer.practice.batches["stability"])
