"""What the audit needs to know of an exercise's spellings and mutants."""

import copy
import warnings
from typing import Any

import numpy as np

from grader.course import Course, Exercise
from grader.course.exercises import CodeExercise, FormulaExercise
from grader.course.tables import table
from grader.formulas import calls, numeric
from grader.formulas.values import reference

_LIKELIEST = 3


def wrong_spellings(course: Course, exercise: CodeExercise | FormulaExercise) -> list[int]:
    from grader.formulas import code_mutants, forms, mutants, symbolic

    if isinstance(exercise, CodeExercise):
        return list(filter(None, code_mutants.wrong_spellings(course, exercise)))
    right, formula, found = reference(course, exercise.id), exercise.formula, []
    probes = table(course, "practice", exercise.id).batches["values"].probes
    for number, text in enumerate(exercise.spellings, 1):
        written = forms.written_out(course, symbolic.as_written(course, text, formula), formula)
        source = symbolic.source(written)
        given = (
            right.shaped(mutants.try_evaluate(source, right.named(p.call.args))) for p in probes
        )
        if not all(
            each.widened(1e-4).holds(value) for each, value in zip(probes, given, strict=True)
        ):
            found.append(number)
    return found


def doubtful_mutants(course: Course, exercise: Exercise) -> list[str]:
    """The likeliest few, and any that the practice values do not plainly refuse."""
    from grader.formulas import code_mutants, mutants

    def result(source: str, args: tuple[Any, ...]) -> Any:
        if isinstance(exercise, FormulaExercise):
            right = reference(course, exercise.id)
            return right.shaped(numeric.evaluate(source, right.named(args)))
        names: dict[str, Any] = {"np": np} | calls.solutions(course)
        exec(source, names)
        return calls.plain(names[exercise.id](*copy.deepcopy(args)))

    def is_refused(source: str) -> bool:
        try:
            with warnings.catch_warnings(action="ignore"):
                given = ((each, each.numbers(result(source, each.call.args))) for each in probes)
                return any(each.fits(got) and not each.holds(got) for each, got in given)
        except Exception:  # A mutant may do anything, and the grader may make allowance for it.
            return False

    def differs_only_at_kinks(source: str) -> bool:
        """There either side's value is right, and any between."""
        if not isinstance(exercise, FormulaExercise):
            return False
        right = reference(course, exercise.id)
        try:
            return bool(right.conditions) and all(
                each.holds(got := result(source, each.call.args))
                and np.all(np.isclose(got, each.expected, 1e-9, 0) | right.breaks(*each.call.args))
                for each in probes
            )
        except Exception:
            return False

    evidence = table(course, "practice", exercise.id).evidence
    probes = [each for batch in evidence for each in batch.probes]
    if isinstance(exercise, FormulaExercise):
        sources = [each.source for each in mutants.mutants(course, exercise)]
    else:
        assert isinstance(exercise, CodeExercise)
        sources = [each.source for each in code_mutants.mutants(course, exercise)]
    doubtful = [each for at, each in enumerate(sources) if at < _LIKELIEST or not is_refused(each)]
    return [each for each in doubtful if not differs_only_at_kinks(each)]
