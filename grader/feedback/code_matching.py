"""Matching a wrong answer to an exercise without a formula against its solution's mutants."""

from typing import Any

import numpy as np

from grader.checks.answer import Answer
from grader.checks.mismatch import BadReply
from grader.course.exercises import CodeExercise
from grader.course.tables import table
from grader.feedback import patterns
from grader.mistakes import Verdict
from grader.probes import Array, Probe
from grader.probes.tables import Mutants, fingerprint, parts_of
from grader.sandbox.calls import Reply
from grader.text import listing


def best_match(answer: Answer, failure: BadReply, habit: Verdict | None) -> Verdict | None:
    """With no name, if all that is known is where the answer goes wrong."""
    exercise, batch = answer.exercise, answer.practice.batches.get("values")
    if not batch or not isinstance(exercise, CodeExercise):
        return habit
    probes, replies = batch.probes, failure.replies_to(batch) or answer.replies_to(batch)
    values = [_value(answer, *each, failure) for each in zip(probes, replies, strict=True)]
    if verdict := patterns.in_another_order(probes, values):
        return verdict
    form, by_call = probes[0].form, list(map(parts_of, probes, values))
    names = list(form.parts) if form and not form.effect else [""]
    if any(len(parts) != len(names) for parts in by_call):
        return habit
    mutants = table(answer.course, "mutants", exercise.id).mutants
    # By mistake, words and whether those are a mutant's: the parts that have it.
    found: dict[tuple[str, str, bool], list[str]] = {}
    steps, right = [], []
    for number, (name, *results) in enumerate(zip(names, *by_call, strict=True)):
        row = np.array([fingerprint(*result) for result in results])
        if not np.nan_to_num(row, nan=1).any():
            right.append(name)
            continue
        starts = patterns.starts_of(exercise, name, results)
        steps += patterns.wrong_step(name, results, starts, failure)
        verdict = patterns.by_a_rule(exercise, results, starts)
        is_matched = False
        if not verdict or verdict[0] not in ("sign", "hard-coded", "unchanged"):
            matched = _matched(mutants.get(number), row, results)
            # Which constant of the solution's it is says less than how far off the values are.
            if matched and (
                not verdict or matched[0] != "wrong-constant" or patterns.is_yes_or_no(results)
            ):
                verdict, is_matched = matched, True
        if verdict:
            found.setdefault((*verdict, is_matched), []).append(name)
    # The code is surer than the values. But "never used" says less than where it is left out.
    if habit and not (found and all(advice.startswith("leaving out") for _, advice, _ in found)):
        return habit
    told = [
        _told(words, is_matched, parts, exercise) for (_, words, is_matched), parts in found.items()
    ]
    fallback = patterns.for_some_inputs_only(exercise, probes, values) or ("", exercise.advice)
    mistake, advice = (next(iter(found))[0], " ".join(told)) if found else fallback
    praise = [f"For {listing(right)}, your values are right."] if any(right) else []
    return mistake, " ".join([*praise, *steps[:1], advice]).strip()


def _value(answer: Answer, probe: Probe, reply: Reply, failure: BadReply) -> Any:
    """Example by example, if that is how the failure was found."""
    numbers = answer.read(probe, reply)[0] if failure.preface and reply.error else None
    if numbers is None or (probe.form and probe.form.effect):
        return reply.value
    return list(probe.form.split(numbers).values()) if probe.form else numbers


def _told(advice: str, is_matched: bool, parts: list[str], exercise: CodeExercise) -> str:
    """A mutant's words end a sentence."""
    which = f" for {listing(parts)}" if all(parts) else ""
    if not is_matched:
        return f"For {listing(parts)}: {advice[0].lower()}{advice[1:]}" if which else advice
    subject = (
        f"The values of {exercise.effect.meaning}" if exercise.effect else f"Your values{which}"
    )
    return f"{subject} match {'these slips' if '; ' in advice else 'this slip'}: {advice}."


def _matched(mutants: Mutants | None, row: Array, results: patterns.Results) -> Verdict | None:
    if not mutants:
        return None
    rows, row = mutants.rows.astype(float), row[mutants.columns]
    agrees = np.abs(rows - row) <= 2e-4 * np.abs(row) + 1e-6
    # An answer may be fragile too, and so fail where the mutant does not.
    is_possible = (agrees | np.isnan(row)).all(axis=1)
    fails_alike = (np.isnan(rows) == np.isnan(row)).all(axis=1)
    # One call that goes wrong in the same way may be chance, if results are only yes or no.
    borne_out = (agrees & (np.abs(row) > 1e-4)).sum(axis=1)
    least = 2 if patterns.is_yes_or_no(results) else 1
    for is_clear in (fails_alike & (borne_out >= least), borne_out > least):
        if (is_clear := is_clear & is_possible).any():
            return mutants.verdicts[int(is_clear.argmax())]
    return None
