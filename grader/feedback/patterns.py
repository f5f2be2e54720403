"""What the values of a wrong answer without a formula show, whatever its solution is."""

from collections.abc import Sequence
from itertools import islice, permutations
from typing import Any

import numpy as np

from grader.checks.mismatch import BadReply, show
from grader.course.exercises import CodeExercise
from grader.feedback import fitting
from grader.mistakes import Verdict
from grader.probes import Array, Probe, distinct

# One part of the result, call by call.
Results = Sequence[tuple[Array | None, Probe]]


def for_some_inputs_only(
    exercise: CodeExercise, probes: Sequence[Probe], values: list[Any]
) -> Verdict | None:
    """What the calls that go right have in common, and no other call has."""
    right, wrong = [], []
    for each, value in zip(probes, values, strict=True):
        facts = []
        for name, arg in zip(exercise.arguments, each.call.args, strict=False):
            if isinstance(arg, str):
                facts.append(("wrong-branch", f"{name} is {arg!r}"))
            elif isinstance(arg, list) or getattr(arg, "ndim", 0) == 1:
                facts.append(("fixed-size", f"the length of {name} is {len(arg)}"))
            elif getattr(arg, "ndim", 0) == 2:
                facts.append(("fixed-size", f"{name} has {arg.shape[1]} columns"))
        if each.holds(each.numbers(value)):
            right.append(facts)
        else:
            wrong += facts
    for mistake, fact in right[0] if len(right) > 1 else ():
        if all((mistake, fact) in facts for facts in right) and (mistake, fact) not in wrong:
            return mistake, f"In the practice calls, it is right only where {fact}."
    return None


def in_another_order(probes: Sequence[Probe], values: list[Any]) -> Verdict | None:
    form = probes[0].form
    if not form or any(len(form.items(value)) != len(form.parts) for value in values):
        return None
    for order in islice(permutations(range(len(form.parts))), 1, 24):
        turned = ([form.items(value)[at] for at in order] for value in values)
        if all(each.holds(each.numbers(v)) for each, v in zip(probes, turned, strict=True)):
            advice = f"Each part is right. Return them in the order {', '.join(form.parts)}."
            return "swapped-arguments", advice
    return None


def is_yes_or_no(results: Results) -> bool:
    return all(np.isin(each.expected, (0, 1)).all() for _, each in results)


def starts_of(exercise: CodeExercise, name: str, results: Results) -> list[Array] | None:
    """A part with an argument's name is that argument after a step."""
    at = exercise.arguments.index(name) if name in exercise.arguments else None
    if at is None or any(len(each.call.args) <= at for _, each in results):
        return None
    starts = [np.asarray(each.call.args[at], float) for _, each in results]
    is_alike = all(
        s.shape == each.expected.shape for s, (_, each) in zip(starts, results, strict=True)
    )
    return starts if is_alike else None


def wrong_step(
    name: str, results: Results, starts: list[Array] | None, failure: BadReply
) -> list[str]:
    for start, (given, each) in zip(starts or (), results, strict=False):
        if each.call is failure.call and each.fits(given) and not each.holds(given):
            ours, theirs = (show(np.asarray(end - start)) for end in (given, each.expected))
            return [f"You change {name} by {ours}, where the right step is {theirs}."]
    return []


def by_a_rule(
    exercise: CodeExercise, results: Results, starts: list[Array] | None
) -> Verdict | None:
    """One that holds over all the calls."""
    if not all(each.fits(given) and np.isfinite(given).all() for given, each in results):
        return None
    given = np.concatenate([np.ravel(given) for given, _ in results if given is not None])
    expected = np.concatenate([each.expected for _, each in results], axis=None)
    if exercise.arguments and distinct(given) == 1 < distinct(expected):
        return "hard-coded", f"Every input gets the same result, {show(given[0])}."
    if is_yes_or_no(results):
        return _of_yes_or_no(exercise, given, expected)
    if np.array_equal(given, np.trunc(expected)):
        return "integer-truncation", "Your values have lost their fractions. Compute in floats."
    shifts = [np.ravel(given - each.expected) for given, each in results if given is not None]
    if exercise.effect and all(len(s) > 1 and np.ptp(s) < 1e-5 * (1 + abs(s[0])) for s in shifts):
        return "missing-term", (
            f"All values of {exercise.effect.meaning} are off by the same amount in each call."
            " Look at what is added to them all."
        )
    if starts is None:
        return (
            fitting.by_a_factor(given, expected)
            or fitting.rounded(given, expected)
            or fitting.offset(given, expected)
        )
    start = np.concatenate(starts, axis=None)
    if np.array_equal(given, start):
        return "unchanged", "It comes back as it went in. It has to take a step too."
    verdict = fitting.by_a_factor(given - start, expected - start, "steps")
    if verdict and verdict[0] == "sign":
        return "sign", "Your step has the right size, and goes the wrong way. Check each minus."
    return verdict or fitting.rounded(given, expected)


def _of_yes_or_no(exercise: CodeExercise, given: Array, expected: Array) -> Verdict | None:
    if not np.isin(given, (0, 1)).all():
        return "wrong-type", "Each result has to be 0 or 1, or False or True. Yours are not."
    is_wrong = given != expected
    if is_wrong.all():
        return "sign", f"Every result is the opposite of the right one. {exercise.advice}".strip()
    if len(missed := list(set(expected[is_wrong].tolist()))) == 1:
        advice = f"Wherever it is wrong, it gives {1 - missed[0]:g} where {missed[0]:g} is due."
        return "wrong-threshold", f"{advice} {exercise.advice}".strip()
    if not exercise.arguments:
        advice = (
            f"It is wrong in {is_wrong.sum()} of the {is_wrong.size} cases, in both directions."
        )
        return "other-function", f"{advice} {exercise.advice}".strip()
    return None
