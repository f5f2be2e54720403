"""Likely wrong answers to an exercise without a formula, derived from its solutions' code."""

import contextlib
import copy
import io
import sys
import time
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from types import FrameType
from typing import Any

import numpy as np

from grader.course import Course
from grader.course.exercises import CodeExercise
from grader.formulas import calls
from grader.formulas.code_trees import defined, mutated, of_the_arguments, parsed
from grader.formulas.code_words import LIKELY, RARE, UNLIKELY, Edit, Scope
from grader.formulas.mutants import SAMPLE_SEED, Mutant
from grader.probes import Probe, as_numbers

_FILE = "<mutant>"
_MOST_TRIED = 1_500
_MOST_PAIRED = 20
# A mutant may run this many times as many lines as the solution, and take this much more time.
_PATIENCE = 20
_SPARE_SECONDS = 0.2

# With what it returns for each probe.
Outcome = tuple[Mutant, list[Any]]


class _Endless(BaseException):
    """Not an Exception, which the mutant itself might catch."""


class _Meter:
    """A trace function that counts a mutant's lines, and stops it when they run out."""

    def __init__(self, lines: float, seconds: float) -> None:
        self.lines, self._most, self._end = 0, lines, time.process_time() + seconds

    def __call__(self, frame: FrameType, event: str, arg: Any) -> Any:
        if frame.f_code.co_filename != _FILE:
            return None
        self.lines += 1
        if self.lines > self._most or time.process_time() > self._end:
            raise _Endless
        return self


def results(
    course: Course, name: str, source: str, probes: Sequence[Probe], meter: _Meter | None = None
) -> list[Any]:
    """What the definition of `name` returns for each probe, with None where it raises."""
    names: dict[str, Any] = {"np": np, **calls.solutions(course)}
    values: list[Any] = [None] * len(probes)
    before = sys.gettrace()
    # An edit may make any nonsense.
    quietly = contextlib.suppress(Exception, SystemExit)
    with (
        warnings.catch_warnings(action="ignore"),
        contextlib.redirect_stdout(io.StringIO()),
        quietly,
    ):
        exec(compile(source, _FILE, "exec"), names)
        for at, each in enumerate(probes):
            args = copy.deepcopy(each.call.args)
            with quietly:
                try:
                    sys.settrace(meter)
                    value = names[name](*args)
                finally:
                    sys.settrace(before)
                values[at] = calls.plain(value)
    return values


def _behaviour(value: Any) -> Any:
    """The same for results that differ only by rounding."""
    if isinstance(value, list):
        return tuple(map(_behaviour, value))
    return (
        None if value is None else (value.shape, (value.clip(-1e99, 1e99).round(8) + 0).tobytes())
    )


def _holds(probes: Sequence[Probe], values: Sequence[Any]) -> bool:
    return all(each.holds(each.numbers(value)) for each, value in zip(probes, values, strict=True))


def _solutions(exercise: CodeExercise) -> list[str]:
    return [exercise.source, *(defined(exercise, body) for body in exercise.spellings)]


def wrong_spellings(course: Course, exercise: CodeExercise) -> list[int]:
    """Their numbers, from 1. They are not mutated."""
    probes = calls.batch(course, exercise, "values", None).probes
    return [
        number
        for number, source in enumerate(_solutions(exercise)[1:], 1)
        if not _holds(probes, results(course, exercise.id, source, probes))
    ]


class _Solution:
    """One right solution, and the running of its mutants."""

    def __init__(
        self, course: Course, exercise: CodeExercise, source: str, probes: Sequence[Probe]
    ) -> None:
        self._probes, self._run = probes, partial(results, course, exercise.id, probes=probes)
        meter, start = _Meter(np.inf, np.inf), time.process_time()
        self._right = self._run(source, meter=meter)
        seconds = _PATIENCE * (time.process_time() - start) + _SPARE_SECONDS
        self._limits = (_PATIENCE * meter.lines, seconds)
        # With the whole definition as their code.
        self.edits: list[Edit] = []
        if _holds(probes, self._right):
            function = parsed(source)
            self.scope = Scope(course, exercise, function, probes[0].call.args)
            self.edits = [
                *mutated(function, self.scope, RARE),
                *of_the_arguments(function, exercise),
            ]

    def outcome(self, edit: Edit, seen: set[Any]) -> Outcome | None:
        """None if it is right, endless or `seen`, or if only chance could make an answer match."""
        if edit.code in seen:
            return None
        seen.add(edit.code)
        try:
            values = self._run(edit.code, meter=_Meter(*self._limits))
        except _Endless:
            return None
        is_slight = edit.rank >= UNLIKELY and 2 * sum(v is None for v in values) > len(values)
        if is_slight or (behaviour := _behaviour(values)) in seen:
            return None
        seen.add(behaviour)
        if _holds(self._probes, values):
            return None
        part = _changed_part(self._probes, self._right, values)
        where = f", in working out {part}" if part not in ("", *edit.words.split()) else ""
        return Mutant(edit.mistake, edit.code, edit.words + where), values


def outcomes(course: Course, exercise: CodeExercise, probes: Sequence[Probe]) -> Iterator[Outcome]:
    """One mutant for each way of being wrong at these probes. The likeliest come first."""
    sources = _solutions(exercise) if probes and exercise.arguments else []
    solutions = [_Solution(course, exercise, source, probes) for source in sources]
    singles = [(solution, edit) for solution in solutions for edit in solution.edits]
    seen: set[Any] = set()
    likely = []
    for solution, edit in sorted(singles, key=lambda each: each[1].rank)[:_MOST_TRIED]:
        if outcome := solution.outcome(edit, seen):
            likely += [(solution, edit)] * (edit.rank < 1)
            yield outcome
    paired: set[tuple[_Solution, str]] = set()
    for solution, first in likely[:_MOST_PAIRED]:
        paired.add((solution, first.words))
        for second in mutated(parsed(first.code), solution.scope, LIKELY):
            both = Edit(first.mistake, second.code, f"{first.words}; and also {second.words}", RARE)
            if (solution, second.words) not in paired and (outcome := solution.outcome(both, seen)):
                yield outcome


def mutants(course: Course, exercise: CodeExercise) -> list[Mutant]:
    """Fresh inputs are tried too, or an audit could never fail."""
    batches = (calls.batch(course, exercise, "values", seed) for seed in (None, SAMPLE_SEED))
    probes = [each for batch in batches for each in batch.probes]
    return [mutant for mutant, _ in outcomes(course, exercise, probes)]


def _changed_part(probes: Sequence[Probe], right: list[Any], values: list[Any]) -> str:
    """An effect does not show which of the results it comes from."""
    form = probes[0].form
    if not form or not form.effect or len(form.parts) == 1:
        return ""
    changed = {
        name
        for ours, theirs in zip(right, values, strict=True)
        for name, a, b in zip(form.parts, form.items(ours), form.items(theirs), strict=False)
        if not np.array_equal(as_numbers(a), as_numbers(b))  # type: ignore[arg-type]
    }
    return changed.pop() if len(changed) == 1 else ""
