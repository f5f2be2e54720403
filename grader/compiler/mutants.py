"""The values of an exercise's likely wrong answers at its practice inputs, with their messages."""

import sys
from typing import Any

import numpy as np

from grader.course import Course
from grader.course.exercises import CodeExercise, FormulaExercise
from grader.course.tables import table
from grader.formulas import code_mutants, code_trees, symbolic
from grader.formulas.mutants import mutants, try_evaluate
from grader.formulas.values import reference
from grader.probes import Probe
from grader.probes.tables import Diagnoses, Mutants, Shapes, fingerprint, parts_of, shapes_of

# Enough to tell them apart, and few enough to keep a release small.
_MOST_COLUMNS = 64
_MOST_ROWS = 300

_Groups = dict[Shapes | int, Mutants]
# A mutant's mistake and message, and its row.
_Member = tuple[tuple[str, str], Any]


def compile(course: Course, name: str) -> Diagnoses:
    exercise, evidence = course.catalogue[name], table(course, "practice", name).evidence
    probes = [each for batch in evidence for each in batch.probes]
    if isinstance(exercise, CodeExercise):
        needed = code_trees.used_arguments(exercise)
        return Diagnoses(_of_code(course, exercise, probes), tuple(sorted(needed)))
    assert isinstance(exercise, FormulaExercise)
    needed = {each.name for each in symbolic.answer(course, exercise).free_symbols}
    return Diagnoses(_of_formula(course, exercise, probes), tuple(sorted(needed)))


def _of_code(course: Course, exercise: CodeExercise, probes: list[Probe]) -> _Groups:
    by_part: dict[int, dict[str, _Member]] = {}
    for mutant, values in code_mutants.outcomes(course, exercise, probes):
        for part, results in enumerate(zip(*map(parts_of, probes, values), strict=True)):
            with np.errstate(all="ignore"):
                row = np.array([fingerprint(*result) for result in results])
            numbers = np.concatenate([[], *(n for n, _ in results if n is not None)], axis=None)
            # Any number of slips end in one value for every input.
            if np.nan_to_num(row).any() and len(np.unique(numbers)) > 1:
                member = ((mutant.mistake, sys.intern(mutant.message)), row)
                by_part.setdefault(part, {}).setdefault(" ".join(f"{n:.4g}" for n in row), member)
    return {part: _group([*found.values()][:_MOST_ROWS]) for part, found in by_part.items()}


def _of_formula(course: Course, exercise: FormulaExercise, probes: list[Probe]) -> _Groups:
    right, z = reference(course, exercise.id), exercise.formula.variable
    cases = [right.named(each.call.args) for each in probes]
    by_shapes: dict[Shapes, list[_Member]] = {}
    for mutant in mutants(course, exercise):
        results = [try_evaluate(mutant.source, arguments) for arguments in cases]
        row = np.concatenate(results, axis=None)
        is_sure = np.abs(row) < 1e30
        for nudge in (1e-12, -1e-12) if "where" in mutant.source or "sign" in mutant.source else ():
            nudged = [try_evaluate(mutant.source, a | {z: a[z] + nudge}) for a in cases]
            is_sure &= np.isclose(np.concatenate(nudged, axis=None), row, atol=1e-7)
        shapes = shapes_of(result if result.size else None for result in results)
        verdict = (mutant.mistake, mutant.message)
        by_shapes.setdefault(shapes, []).append((verdict, np.where(is_sure, row, np.nan)))
    return {shapes: _group(members) for shapes, members in by_shapes.items()}


def _group(members: list[_Member]) -> Mutants:
    verdicts, rows = zip(*members, strict=True)
    count = len(rows[0])
    columns = np.unique(
        np.linspace(0, count - 1, min(count, _MOST_COLUMNS)).round().astype(np.int32)
    )
    return Mutants(list(verdicts), columns, np.array(rows)[:, columns].astype(np.float32))
