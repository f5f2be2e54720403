"""Matching a wrong answer to an exercise without a formula against its solution's mutants."""

from collections.abc import Sequence
from itertools import islice, permutations
from typing import Any

import numpy as np

from grader.checks.answer import Answer
from grader.checks.causes import HARD_CODED, Verdict, by_a_factor
from grader.checks.mismatch import BadReply, show
from grader.course.exercises import CodeExercise
from grader.course.tables import table
from grader.feedback import fitting
from grader.probes import Array, Probe, distinct
from grader.probes.tables import Mutants, fingerprint, parts_of
from grader.sandbox.calls import Reply
from grader.text import listing

# One part of the result, call by call.
Results = Sequence[tuple[Array | None, Probe]]


def best_match(answer: Answer, failure: BadReply, habit: Verdict | None) -> Verdict | None:
    """With no name, if all that is known is where the answer goes wrong."""
    exercise, batch = answer.exercise, answer.practice.batches.get("values")
    if not batch or not isinstance(exercise, CodeExercise):
        return habit
    probes, replies = batch.probes, failure.replies_to(batch) or answer.replies_to(batch)
    values = [_value(answer, *each, failure) for each in zip(probes, replies, strict=True)]
    if verdict := _in_another_order(probes, values):
        return verdict
    form, by_call = probes[0].form, list(map(parts_of, probes, values))
    names = list(form.parts) if form and not form.effect else [""]
    if any(len(parts) != len(names) for parts in by_call):
        return habit
    mutants = table(answer.course, "mutants", exercise.id).mutants
    found: dict[Verdict, list[str]] = {}
    steps, right = [], []
    for number, (name, *results) in enumerate(zip(names, *by_call, strict=True)):
        row = np.array([fingerprint(*result) for result in results])
        if not np.nan_to_num(row, nan=1).any():
            right.append(name)
            continue
        starts = _starts(exercise, name, results)
        steps += _step(name, results, starts, failure)
        verdict = _by_a_rule(exercise, results, starts)
        if not verdict or verdict[0] not in ("sign", "hard-coded", "unchanged"):
            matched = _matched(mutants.get(number), row, results)
            # Which constant of the solution's it is says less than how far off the values are.
            if matched and (matched[0] != "wrong-constant" or _is_yes_or_no(results)):
                verdict = matched
            else:
                verdict = verdict or matched
        if verdict:
            found.setdefault(verdict, []).append(name)
    # The code is surer than the values. But "never used" says less than where it is left out.
    if habit and not (found and all(advice.startswith("leaving out") for _, advice in found)):
        return habit
    told = [_told(advice, parts, exercise) for (_, advice), parts in found.items()]
    fallback = _for_some_inputs_only(exercise, probes, values) or ("", exercise.advice)
    mistake, advice = (next(iter(found))[0], " ".join(told)) if found else fallback
    praise = [f"For {listing(right)}, your values are right."] if any(right) else []
    return mistake, " ".join([*praise, *steps[:1], advice]).strip()


def _value(answer: Answer, probe: Probe, reply: Reply, failure: BadReply) -> Any:
    """Example by example, if that is how the failure was found."""
    numbers = answer.read(probe, reply)[0] if failure.preface and reply.error else None
    if numbers is None or (probe.form and probe.form.effect):
        return reply.value
    return list(probe.form.split(numbers).values()) if probe.form else numbers


def _told(advice: str, parts: list[str], exercise: CodeExercise) -> str:
    """A mutant's words end a sentence."""
    which = f" for {listing(parts)}" if all(parts) else ""
    if advice[0].isupper():
        return f"For {listing(parts)}: {advice[0].lower()}{advice[1:]}" if which else advice
    subject = (
        f"The values of {exercise.effect.meaning}" if exercise.effect else f"Your values{which}"
    )
    return f"{subject} match {'these slips' if '; ' in advice else 'this slip'}: {advice}."


def _for_some_inputs_only(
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


def _in_another_order(probes: Sequence[Probe], values: list[Any]) -> Verdict | None:
    form = probes[0].form
    if not form or any(len(form.items(value)) != len(form.parts) for value in values):
        return None
    for order in islice(permutations(range(len(form.parts))), 1, 24):
        turned = ([form.items(value)[at] for at in order] for value in values)
        if all(each.holds(each.numbers(v)) for each, v in zip(probes, turned, strict=True)):
            advice = f"Each part is right. Return them in the order {', '.join(form.parts)}."
            return "swapped-arguments", advice
    return None


def _matched(mutants: Mutants | None, row: Array, results: Results) -> Verdict | None:
    if not mutants:
        return None
    rows, row = mutants.rows.astype(float), row[mutants.columns]
    agrees = np.abs(rows - row) <= 2e-4 * np.abs(row) + 1e-6
    # An answer may be fragile too, and so fail where the mutant does not.
    is_possible = (agrees | np.isnan(row)).all(axis=1)
    fails_alike = (np.isnan(rows) == np.isnan(row)).all(axis=1)
    # One call that goes wrong in the same way may be chance, if results are only yes or no.
    borne_out = (agrees & (np.abs(row) > 1e-4)).sum(axis=1)
    least = 2 if _is_yes_or_no(results) else 1
    for is_clear in (fails_alike & (borne_out >= least), borne_out > least):
        if (is_clear := is_clear & is_possible).any():
            return mutants.verdicts[int(is_clear.argmax())]
    return None


def _is_yes_or_no(results: Results) -> bool:
    return all(np.isin(each.expected, (0, 1)).all() for _, each in results)


def _starts(exercise: CodeExercise, name: str, results: Results) -> list[Array] | None:
    """A part with an argument's name is that argument after a step."""
    at = exercise.arguments.index(name) if name in exercise.arguments else None
    if at is None or any(len(each.call.args) <= at for _, each in results):
        return None
    starts = [np.asarray(each.call.args[at], float) for _, each in results]
    is_alike = all(
        s.shape == each.expected.shape for s, (_, each) in zip(starts, results, strict=True)
    )
    return starts if is_alike else None


def _step(name: str, results: Results, starts: list[Array] | None, failure: BadReply) -> list[str]:
    for start, (given, each) in zip(starts or (), results, strict=False):
        if each.call is failure.call and each.fits(given) and not each.holds(given):
            ours, theirs = (show(np.asarray(end - start)) for end in (given, each.expected))
            return [f"You change {name} by {ours}, where the right step is {theirs}."]
    return []


def _by_a_rule(
    exercise: CodeExercise, results: Results, starts: list[Array] | None
) -> Verdict | None:
    """Patterns that hold over all calls, whatever the solution is."""
    if not all(each.fits(given) and np.isfinite(given).all() for given, each in results):
        return None
    given = np.concatenate([np.ravel(given) for given, _ in results if given is not None])
    expected = np.concatenate([each.expected for _, each in results], axis=None)
    if exercise.arguments and distinct(given) == 1 < distinct(expected):
        return HARD_CODED[0], f"Every input gets the same result, {show(given[0])}."
    if _is_yes_or_no(results):
        return _of_verdicts(exercise, given, expected)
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
            by_a_factor(given, expected)
            or fitting.rounded(given, expected)
            or fitting.offset(given, expected)
        )
    start = np.concatenate(starts, axis=None)
    if np.array_equal(given, start):
        return "unchanged", "It comes back as it went in. It has to take a step too."
    verdict = by_a_factor(given - start, expected - start, "steps")
    if verdict and verdict[0] == "sign":
        return "sign", "Your step has the right size, and goes the wrong way. Check each minus."
    return verdict or fitting.rounded(given, expected)


def _of_verdicts(exercise: CodeExercise, given: Array, expected: Array) -> Verdict | None:
    """Where every right result is 0 or 1."""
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
