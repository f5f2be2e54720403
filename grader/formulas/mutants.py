"""Likely wrong answers to an exercise, derived from its formula."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from grader.course import Course
from grader.course.exercises import FormulaExercise
from grader.formulas import edits, forms, other_functions, printers, symbolic, whole_edits
from grader.formulas.batches import builder
from grader.formulas.edits import Edit
from grader.formulas.inputs import drawn
from grader.formulas.numeric import evaluate
from grader.formulas.values import reference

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
    "missing-operator",
    "coarse-guard",
)
_LONGEST_SHOWN = 70
SAMPLE_SEED = -1


class Mutant(NamedTuple):
    mistake: str
    # Of a formula, for `numeric.evaluate`. Else a whole definition, which may use NumPy and the
    # course's other solutions.
    source: str
    message: str


def mutants(course: Course, exercise: FormulaExercise) -> list[Mutant]:
    """One mutant for each distinct wrong behaviour, under its likeliest name."""
    samples = _samples(course, exercise)
    right = _behaviour(reference(course, exercise.id).source, samples)
    seen, tried, found = {right, None}, set(), []
    for edit in _likeliest_first(course, exercise):
        if edit.expression in tried:
            continue
        tried.add(edit.expression)
        with contextlib.suppress(*edits.NONSENSE):
            source = symbolic.source(forms.written_out(course, edit.expression, exercise.formula))
            if (behaviour := _behaviour(source, samples)) not in seen:
                seen.add(behaviour)
                found.append(Mutant(edit.mistake, source, _message(edit)))
    return found


def _likeliest_first(course: Course, exercise: FormulaExercise) -> Iterator[Edit]:
    formula, texts = exercise.formula, forms.spellings(exercise)
    spelled = (symbolic.as_written(course, text, formula) for text in texts)
    written = list(dict.fromkeys([symbolic.answer(course, exercise), *spelled]))
    z = symbolic.variable(formula)
    near, far = other_functions.relatives(course, exercise)
    tiers: tuple[list[Iterable[Edit]], ...] = (
        [
            whole_edits.of_the_whole(course, exercise),
            near,
            *(whole_edits.without_brackets(course, text, formula) for text in texts),
        ],
        [
            *map(whole_edits.in_other_bases, written),
            *(edits.of_each_node(form, z) for form in written),
        ],
        [
            other_functions.lookalikes(course, exercise),
            far,
            whole_edits.less_likely(course, exercise),
            *(edits.of_each_node(form, z) for form in forms.rearrangements(course, exercise)),
        ],
    )
    for tier in tiers:
        candidates = [edit for source in tier for edit in _while_sympy_can(source)]
        yield from sorted(candidates, key=lambda edit: _PRECEDENCE.index(edit.mistake))


def _while_sympy_can(source: Iterable[Edit]) -> Iterator[Edit]:
    with contextlib.suppress(*edits.NONSENSE):
        yield from source


def _samples(course: Course, exercise: FormulaExercise) -> list[dict[str, Any]]:
    """Inputs for telling mutants apart. Not the practice ones, or the audit could never fail."""
    right, function = (reference(course, name) for name in (exercise.id, exercise.formula.name))
    source = builder(exercise, right, function, drawn(SAMPLE_SEED))
    probes = [each for kind in ("values", "variants") for each in source.batch(kind).probes]
    return [right.named(each.call.args) for each in probes]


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
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        return np.empty(0)


def _message(edit: Edit) -> str:
    if edit.advice[0].isupper():
        return edit.advice
    names = [each.name for each in edit.expression.free_symbols]
    has_own_names = any(name.endswith("_i") or name.startswith("_") for name in names)
    if has_own_names or len(shown := printers.plain(edit.expression)) > _LONGEST_SHOWN:
        shown = "the formula with one slip"
    return f"Your values match {shown}: {edit.advice}"
