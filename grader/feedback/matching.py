"""Matching a wrong answer's values against the mutants of its formula, and fitted mistakes."""

from collections.abc import Iterator

import numpy as np

from grader.checks.answer import Answer
from grader.checks.mismatch import BadReply
from grader.course.exercises import Formula
from grader.course.tables import table
from grader.feedback import fitting
from grader.mistakes import Verdict
from grader.probes import Array, Probe, distinct
from grader.probes.tables import Mutants, shapes_of

# Scaled, these would match anything that is nearly right, or that has just a few values.
_NOT_TO_SCALE = ("constant-factor", "coarse-guard", "other-function")


def best_match(
    answer: Answer, formula: Formula, failure: BadReply, habit: Verdict | None
) -> Verdict | None:
    """A habit that shows in the code says less than an exact match, and more than a fitted one."""
    practice = answer.practice
    probes, results = zip(*_observe(answer, failure), strict=True)
    shapes = shapes_of(results)
    if not any(result is not None and result.size for result in results):
        return habit
    given = np.concatenate([result for result in results if result is not None], axis=None)
    group = table(answer.course, "mutants", answer.exercise.id).mutants.get(shapes)
    # A student's own guard moves a logarithm by up to 0.1%, in a wrong answer too.
    slack = 3e-3 if practice.is_guarded else 2e-6
    expected = np.concatenate([each.expected for each in probes], axis=None)
    has_right_shapes = shapes == shapes_of(each.expected for each in probes)
    if has_right_shapes and (rounded := fitting.rounded(given, expected)):
        return rounded
    if group and (match := _first_match(group, given, slack, scaled=False)):
        return match
    if habit:
        return habit
    if has_right_shapes:
        fitted = fitting.fit(formula, practice.has_kinks, probes, given, expected)
        if fitted := fitted or fitting.by_a_factor(given, expected):
            return fitted
    if practice.is_guarded and failure.probe and _is_right_when_swapped(answer, failure.probe):
        names = " and ".join(formula.input_names)
        return "swapped-arguments", f"You have {names} in each other's places."
    if not group:
        return None
    # A multiple of the right values would also match a multiple of the mutant that negates them.
    is_multiple = has_right_shapes and abs(np.corrcoef(given, expected)[0, 1]) > 1 - 1e-6
    if not is_multiple and (match := _first_match(group, given, slack, scaled=True)):
        return match
    # A second mistake may show only in batches, or with other parameters.
    is_plain = group.columns < practice.batches["values"].low.size
    plain = Mutants(group.verdicts, group.columns[is_plain], group.rows[:, is_plain])
    if has_right_shapes and not np.allclose(given[plain.columns], expected[plain.columns], 0.01):
        return _first_match(plain, given, slack, scaled=False)
    return None


def _is_right_when_swapped(answer: Answer, each: Probe) -> bool:
    """No mutant can match this one, since the logarithm of a label depends on the guard."""
    swapped = each._replace(call=each.call._replace(args=each.call.args[::-1]))
    return each.holds(answer.read(swapped, answer.replies([swapped.call])[0])[0])


def _observe(answer: Answer, failure: BadReply) -> Iterator[tuple[Probe, Array | None]]:
    for batch in answer.practice.evidence:
        replies = failure.replies_to(batch) or answer.replies_to(batch)
        for each, reply in zip(batch.probes, replies, strict=True):
            as_read, fragility = answer.read(each, reply, as_called=True)
            # A mutant that fails on some shapes is matched by an answer that fails on the same.
            is_detour = fragility == "fixed-rank" and reply.error and each.expected.ndim == 2
            yield (
                each,
                each.numbers(reply.value) if as_read is None or is_detour else np.asarray(as_read),
            )


def _first_match(group: Mutants, given: Array, slack: float, scaled: bool) -> Verdict | None:
    rows, unsure, given = group.rows.astype(float), np.isnan(group.rows), given[group.columns]
    if scaled:
        products = np.where(unsure, 0, rows * given)
        factors = products.sum(axis=1) / np.where(unsure, 0, rows**2).sum(axis=1)
        rows = rows * factors[:, None]
    agrees = (np.abs(rows - given) <= slack * np.abs(rows) + slack / 100) | unsure
    # The more freedom a match has, the more of the values must bear it out.
    is_clear = agrees.all(axis=1) & ((~unsure).mean(axis=1) >= (0.9 if scaled else 0.5))
    if scaled:
        may_scale = np.array([mistake not in _NOT_TO_SCALE for mistake, _ in group.verdicts])
        is_clear &= (may_scale & (np.abs(factors) > 1e-4)) | (np.abs(factors + 1) < slack)
    if not is_clear.any() or (scaled and distinct(given) < 4):
        return None
    mistake, message = group.verdicts[is_clear.argmax()]
    return mistake, message + (" A constant factor or a sign is off as well." if scaled else "")
