"""Matching a wrong answer's values against the mutants of its formula, and against fitted slips."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from grader.checks.answer import Answer
from grader.checks.causes import by_a_factor
from grader.checks.mismatch import as_numbers
from grader.checks.practice.inputs import practice_batches
from grader.checks.probes import Batch, Probe
from grader.course.exercises import EXERCISES
from grader.grading import fitting
from grader.reference import values
from grader.reference.cache import on_disk
from grader.reference.values import Array

Shapes = tuple[tuple[int, ...] | None, ...]

# Scaled, these would match anything that is nearly right, or that has just a few values.
_NOT_TO_SCALE = ("constant-factor", "coarse-guard", "other-function")


class Group(NamedTuple):
    """The mutants whose results have the same shapes, with a row of values for each."""

    verdicts: list[tuple[str, str]]
    rows: Array
    # Where a mutant sits on a kink or takes log(0), so that a student's version may differ.
    unsure: Any


def evidence(name: str) -> list[Batch]:
    batches = practice_batches()
    return [batches[name, key] for key in ("values", "variants") if (name, key) in batches]


def best_match(answer: Answer) -> tuple[str, str] | None:
    exercise = answer.exercise
    probes, results = zip(*_observe(answer), strict=True)
    shapes = _shapes(results)
    if all(shape is None for shape in shapes):
        return None
    given = np.concatenate([result for result in results if result is not None], axis=None)
    group = mutant_table(exercise.id).get(shapes)
    # A student's own guard moves a cross-entropy by up to 0.1%, in a wrong answer too.
    slack = 3e-3 if exercise.formula and exercise.formula.takes_probabilities else 2e-6
    expected = np.concatenate([each.expected for each in probes], axis=None)
    has_right_shapes = shapes == _shapes([each.expected for each in probes])
    if has_right_shapes and (rounded := fitting.rounded(given, expected)):
        return rounded
    if group and (match := _first_match(group, given, slack, scaled=False)):
        return match
    if has_right_shapes:
        fitted = fitting.fit(exercise, probes, given, expected) or by_a_factor(given, expected)
        if fitted:
            return fitted
    if _is_right_when_swapped(answer, probes[0]):
        return "swapped-arguments", "You have y_true and y_pred in each other's places."
    # A multiple of the right values would also match a multiple of the mutant that negates them.
    is_multiple = has_right_shapes and abs(np.corrcoef(given, expected)[0, 1]) > 1 - 1e-6
    return _first_match(group, given, slack, scaled=True) if group and not is_multiple else None


def _is_right_when_swapped(answer: Answer, each: Probe) -> bool:
    """No mutant can match this one, since the logarithm of a label depends on the guard."""
    if not answer.exercise.formula or not answer.exercise.formula.takes_probabilities:
        return False
    swapped = each._replace(call=each.call._replace(args=each.call.args[::-1]))
    return each.holds(answer.read(swapped, answer.replies([swapped.call])[0])[0])


def _observe(answer: Answer) -> Iterator[tuple[Probe, Array | None]]:
    for batch in evidence(answer.exercise.id):
        replies = answer.replies([each.call for each in batch.probes], batch.calls)
        for each, reply in zip(batch.probes, replies, strict=True):
            as_given, (as_read, fragility) = as_numbers(reply.value), answer.read(each, reply)
            # A mutant that fails on some shapes is matched by an answer that fails on the same.
            is_detour = fragility == "fixed-rank" and reply.error and each.expected.ndim == 2
            yield each, as_given if as_read is None or is_detour else np.asarray(as_read)


def _shapes(results: Any) -> Shapes:
    """Lengths of 1 are left out, since keepdims makes no difference to the mistake."""
    return tuple(
        None if result is None else tuple(length for length in result.shape if length != 1)
        for result in results
    )


def _first_match(group: Group, given: Array, slack: float, scaled: bool) -> tuple[str, str] | None:
    rows, unsure = group.rows, group.unsure
    if scaled:
        products = np.where(unsure, 0, rows * given)
        rows = rows * (products.sum(axis=1) / np.where(unsure, 0, rows**2).sum(axis=1))[:, None]
    agrees = (np.abs(rows - given) <= slack * np.abs(rows) + slack / 100) | unsure
    # The more freedom a match has, the more of the values must bear it out.
    is_clear = agrees.all(axis=1) & ((~unsure).mean(axis=1) >= (0.9 if scaled else 0.5))
    if scaled:
        is_clear &= [mistake not in _NOT_TO_SCALE for mistake, _ in group.verdicts]
    if not is_clear.any() or (scaled and len(np.unique(given)) < 4):
        return None
    mistake, message = group.verdicts[is_clear.argmax()]
    return mistake, message + (" A constant factor or a sign is off as well." if scaled else "")


@on_disk
def mutant_table(name: str) -> dict[Shapes, Group]:
    from grader.reference.mutants import mutants, try_evaluate

    exercise = EXERCISES[name]
    probes = [each for batch in evidence(name) for each in batch.probes]
    cases = [values.named(exercise, each.call.args) for each in probes]
    by_shapes: dict[Shapes, list[tuple[tuple[str, str], Array, Any]]] = {}
    for mutant in mutants(exercise):
        results = [try_evaluate(mutant.source, arguments) for arguments in cases]
        row = np.concatenate(results, axis=None)
        unsure = ~np.isfinite(row)
        if exercise.formula and exercise.formula.kind == "elementwise":
            for nudge in (1e-12, -1e-12):
                nudged = [try_evaluate(mutant.source, a | {"z": a["z"] + nudge}) for a in cases]
                unsure |= ~np.isclose(np.concatenate(nudged, axis=None), row, atol=1e-7)
        shapes = _shapes([result if result.size else None for result in results])
        by_shapes.setdefault(shapes, []).append(((mutant.mistake, mutant.message), row, unsure))
    return {
        shapes: Group(list(verdicts), np.array(rows), np.array(unsure))
        for shapes, members in by_shapes.items()
        for verdicts, rows, unsure in [zip(*members, strict=True)]
    }
