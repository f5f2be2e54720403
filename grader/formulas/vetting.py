"""What the audit needs to know of a course's spellings, lookalikes and mutants."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.course import Course
from grader.course.exercises import CodeExercise, FormulaExercise
from grader.course.questions import NumberQuestion
from grader.course.tables import table
from grader.errors import KitError
from grader.formulas import by_hand, code_mutants, mutants, other_functions, symbolic
from grader.formulas.values import reference
from grader.probes import Probe
from grader.text import printable

_LIKELIEST = 3


def wrong_spellings(course: Course, exercise: CodeExercise | FormulaExercise) -> list[int]:
    """Their numbers, from 1."""
    if isinstance(exercise, CodeExercise):
        return code_mutants.wrong_spellings(course, exercise)
    probes, found = table(course, "practice", exercise.id).batches["values"].probes, []
    for number, text in enumerate(exercise.spellings, 1):
        source = symbolic.source(symbolic.as_written(course, text, exercise.formula))
        if not all(
            p.widened(1e-4).holds(got) for p, got in _tried(course, exercise, source, probes)
        ):
            found.append(number)
    return found


def doubtful_mutants(course: Course, exercise: CodeExercise | FormulaExercise) -> list[str]:
    """The likeliest few, and any that the practice values do not plainly refuse."""
    evidence = table(course, "practice", exercise.id).evidence
    probes, doubtful = [each for batch in evidence for each in batch.probes], []
    if isinstance(exercise, CodeExercise):
        found = code_mutants.mutants(course, exercise)
    else:
        found = mutants.mutants(course, exercise)
    for at, (_, source, _) in enumerate(found):
        tried = _tried(course, exercise, source, probes)
        # Where a mutant fails or has another shape, the grader may make allowance for it.
        is_refused = any(each.fits(got) and not each.holds(got) for each, got in tried)
        if (at < _LIKELIEST or not is_refused) and not _differs_only_at_kinks(
            course, exercise, source, probes
        ):
            doubtful.append(source)
    return doubtful


def _tried(
    course: Course, exercise: CodeExercise | FormulaExercise, source: str, probes: list[Probe]
) -> Iterator[tuple[Probe, Any]]:
    """Each probe, with the numbers that this answer gives for it."""
    if isinstance(exercise, CodeExercise):
        values = code_mutants.results(course, exercise.id, source, probes)
        return ((each, each.numbers(value)) for each, value in zip(probes, values, strict=True))
    right = reference(course, exercise.id)
    return (
        (p, right.shaped(mutants.try_evaluate(source, right.named(p.call.args)))) for p in probes
    )


def _differs_only_at_kinks(
    course: Course, exercise: CodeExercise | FormulaExercise, source: str, probes: list[Probe]
) -> bool:
    """There either side's value is right, and any between."""
    if (
        isinstance(exercise, CodeExercise)
        or not (right := reference(course, exercise.id)).conditions
    ):
        return False
    return all(
        each.holds(got)
        and np.all(np.isclose(got, each.expected, 1e-9, 0) | right.breaks(*each.call.args))
        for each, got in _tried(course, exercise, source, probes)
    )


def unused_entries(course: Course) -> Iterator[str]:
    """Each lookalike and `by_hand` value that can never name a mistake, with the reason."""
    yield from _unused_lookalikes(course)
    questions = (each for each in course.catalogue.values() if isinstance(each, NumberQuestion))
    numbers = [text for each in questions for text in each.numbers]
    numbers += [row.text("value") for e in course.practice.values() for row in e.rows("numbers")]
    asked = {called.id for text in numbers if (called := by_hand.one_call(course, text)[0])}
    for name, formula in course.formulas.items():
        origin = f"{formula.origin}, under 'by_hand',"
        for each in formula.by_hand:
            try:
                by_hand.for_one_example(course, each.value, formula.arguments, origin)
            except KitError as error:
                yield str(error)
        if formula.by_hand and name not in asked:
            yield (
                f"{formula.origin} has a 'by_hand' list that is never used, since no number of a"
                f" question or of the quiz is one call of {name}. Ask for one, or empty the list."
            )


def _unused_lookalikes(course: Course) -> Iterator[str]:
    for sort, titles in course.lookalikes.items():
        formulas = (f for f in course.formulas.values() if sort in other_functions.sorts_of(f))
        signatures = dict.fromkeys(formula.arguments for formula in formulas)
        for title in titles:
            faults = []
            for arguments in signatures:
                try:
                    other_functions.lookalike(course, sort, title, arguments)
                    break
                except KitError as error:
                    faults.append(str(error))
            else:
                entry = f"[lookalikes.{sort}] '{printable(title)}'"
                yield (
                    faults[0] if faults else f"{entry} is never tried: no formula is of that sort."
                )
