"""The values of an exercise's likely wrong answers at its practice inputs, with their messages."""

from typing import Any

import numpy as np

from grader.course import Course
from grader.course.exercises import FormulaExercise
from grader.course.tables import table
from grader.formulas.mutants import mutants, try_evaluate
from grader.formulas.values import reference
from grader.probes.tables import Mutants, Shapes, shapes_of

# Enough to tell them apart, and few enough to keep a release small.
_MOST_COLUMNS = 64


def released(course: Course) -> list[str]:
    return [each.id for each in course.exercises if isinstance(each, FormulaExercise)]


def compile(course: Course, name: str) -> dict[Shapes, Mutants]:
    exercise = course.catalogue[name]
    assert isinstance(exercise, FormulaExercise)
    right, z = reference(course, name), exercise.formula.variable
    evidence = table(course, "practice", name).evidence
    cases = [right.named(each.call.args) for batch in evidence for each in batch.probes]
    by_shapes: dict[Shapes, list[tuple[tuple[str, str], Any]]] = {}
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
    return {shapes: group(members) for shapes, members in by_shapes.items()}


def group(members: list[tuple[tuple[str, str], Any]]) -> Mutants:
    verdicts, rows = zip(*members, strict=True)
    count = len(rows[0])
    columns = np.unique(
        np.linspace(0, count - 1, min(count, _MOST_COLUMNS)).round().astype(np.int32)
    )
    return Mutants(list(verdicts), columns, np.array(rows)[:, columns].astype(np.float32))
