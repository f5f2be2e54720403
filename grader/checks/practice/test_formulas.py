"""Every activation, derivative and loss, at fixed inputs."""

import pytest

from grader.checks.answer import Answer
from grader.checks.mismatch import Mismatch
from grader.checks.practice.inputs import practice_batches
from grader.course.exercises import EXERCISES

_CROSS_ENTROPIES = [e.id for e in EXERCISES.values() if e.formula and e.formula.takes_probabilities]


@pytest.mark.checks("formulas", category="values")
def test_values(answer: Answer) -> None:
    answer.expect(practice_batches()[answer.exercise.id, "values"])


@pytest.mark.checks(*_CROSS_ENTROPIES, category="values")
def test_only_a_coarse_guard_excuses_coarse_values(answer: Answer) -> None:
    try:
        answer.expect(practice_batches()[answer.exercise.id, "fine_guard"])
    except Mismatch:
        return  # There is such a guard, and the checks of stability charge for it.
    answer.expect(practice_batches()[answer.exercise.id, "fine_values"])


@pytest.mark.checks("formulas", category="variants")
def test_other_parameters_and_batches(answer: Answer) -> None:
    answer.expect(practice_batches()[answer.exercise.id, "variants"])


@pytest.mark.checks("formulas", category="inputs")
def test_inputs(answer: Answer) -> None:
    answer.expect(practice_batches()[answer.exercise.id, "inputs"], strict=True)


@pytest.mark.checks("formulas", category="stability")
def test_stability(answer: Answer) -> None:
    answer.expect(practice_batches()[answer.exercise.id, "stability"])
