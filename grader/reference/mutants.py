"""Likely wrong answers to an exercise, derived from its formula."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from grader.course.exercises import Exercise
from grader.reference import edits, forms, printers, slips, symbolic
from grader.reference.edits import Edit
from grader.reference.numeric import evaluate

# Of two equally likely mutants with the same values, the earlier name explains them better.
_PRECEDENCE = (
    "expects-output",
    "not-reduced",
    "missing-mean",
    "extra-mean",
    "sign",
    "swapped-arguments",
    "log-base",
    "wrong-axis",
    "ignored-parameter",
    "other-function",
    "constant-factor",
    "missing-term",
    "wrong-branch",
    "precedence",
    "coarse-guard",
)
_LONGEST_SHOWN = 70


class Mutant(NamedTuple):
    mistake: str
    # For `numeric.evaluate`.
    source: str
    message: str


def mutants(exercise: Exercise) -> list[Mutant]:
    """One mutant for each distinct wrong behaviour, under its likeliest name."""
    assert exercise.formula
    samples = _samples(exercise)
    right = _behaviour(symbolic.source(symbolic.answer(exercise)), samples)
    seen, tried, found = {right, None}, set(), []
    for edit in _likeliest_first(exercise):
        if edit.expression in tried:
            continue
        tried.add(edit.expression)
        source = symbolic.source(forms.written_out(edit.expression, exercise.formula))
        if (behaviour := _behaviour(source, samples)) not in seen:
            seen.add(behaviour)
            found.append(Mutant(edit.mistake, source, _message(edit)))
    return found


def _likeliest_first(exercise: Exercise) -> Iterator[Edit]:
    formula, texts = exercise.formula, forms.spellings(exercise)
    assert formula
    written = [symbolic.answer(exercise), *(symbolic.parse_as_written(t, formula) for t in texts)]
    written, derived = list(dict.fromkeys(written)), forms.rearrangements(exercise)
    tiers = (
        [
            slips.of_the_whole(exercise),
            slips.relatives(exercise, near=True),
            *(slips.without_brackets(text, formula) for text in texts),
        ],
        [*map(slips.in_other_bases, written), *map(edits.of_each_node, written)],
        [
            slips.outsiders(exercise),
            slips.relatives(exercise, near=False),
            slips.less_likely(exercise),
            *map(edits.of_each_node, derived),
        ],
    )
    for tier in tiers:
        candidates = [edit for source in tier for edit in source]
        yield from sorted(candidates, key=lambda edit: _PRECEDENCE.index(edit.mistake))


def _samples(exercise: Exercise) -> list[dict[str, Any]]:
    """Inputs for telling mutants apart. Not the checks' own, or the audit could never fail."""
    formula = exercise.formula
    assert formula
    spread = np.sin(np.arange(1.0, 61) ** 2)
    if formula.kind == "elementwise":
        values = formula.parameter[1:] if formula.parameter else (None,)
        return [dict(zip(exercise.arguments, (9 * spread**3, v), strict=False)) for v in values]
    is_flat = formula.kind in ("regression", "binary") or exercise.id.endswith("_jacobian")
    samples = []
    for shape in ((5,), (8,)) if is_flat else ((4, 4), (5, 3)):
        numbers = spread[: np.prod(shape)].reshape(shape)
        labels = np.eye(shape[-1])[np.arange(shape[0]) % 3] if len(shape) == 2 else numbers > 0
        chances = 0.5 + 0.4 * np.cos(7 * numbers)
        chances.flat[0] = 2e-4
        arguments = (labels * 1.0, chances) if formula.is_loss else (3 * numbers,)
        samples.append(dict(zip(exercise.arguments, arguments, strict=True)))
    return samples


def _behaviour(source: str, samples: list[dict[str, Any]]) -> bytes | None:
    """Rounded values on the samples; None for a mutant that gives no finite value on any."""
    results = np.concatenate([try_evaluate(source, arguments) for arguments in samples], axis=None)
    if not np.isfinite(results).any():
        return None
    return bytes((np.nan_to_num(results, nan=1e9).clip(-1e9, 1e9).round(7) + 0).tobytes())


def try_evaluate(source: str, arguments: dict[str, Any]) -> Any:
    """A mutant's values; none at all where it fails, as one with a wrong axis may."""
    try:
        return evaluate(source, arguments)
    except (ArithmeticError, AttributeError, TypeError, ValueError):
        return np.empty(0)


def _message(edit: Edit) -> str:
    if edit.advice[0].isupper():
        return edit.advice
    shown = printers.plain(edit.expression)
    if len(shown) > _LONGEST_SHOWN or edit.expression.has(symbolic.z_i):
        shown = "the formula with one slip"
    return f"Your values match {shown}: {edit.advice}"
