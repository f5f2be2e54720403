"""Proving the kit sound. Each audit yields what is wrong, and nothing if all is well."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from grader.authoring.leaks import leaks
from grader.authoring.notebook import notebook_text
from grader.authoring.release import student_files
from grader.authoring.stubs import stub_files
from grader.course import fresh_seed, paths
from grader.course.exercises import FormulaExercise
from grader.formulas import numeric
from grader.formulas.mutants import mutants
from grader.formulas.values import reference
from grader.grading.engine import Grader
from grader.results import Report
from grader.study.hints import hints_for
from grader.submissions.reader import from_source
from grader.text import points

Audit = Callable[[Grader], Iterator[str]]
_SEEDS = 5


def _grade_files(grader: Grader, files: dict[str, str]) -> Report:
    return grader.grade(from_source("the audit", files, grader.course))


def _short_of_full(report: Report, where: str) -> Iterator[str]:
    for exercise in report.exercises:
        if exercise.status != ("pending" if exercise.is_written else "passed"):
            score = f"{points(exercise.score)} of {points(exercise.max_score)}"
            cause = exercise.message.partition("\n")[0]
            yield f"{exercise.id} scores {score} {where}. {cause}"


def solutions_earn_full_marks(grader: Grader) -> Iterator[str]:
    for _ in range(_SEEDS):
        seed = fresh_seed()
        report = replace(grader, seed=seed).grade_solutions()
        if faults := list(_short_of_full(report, f"with seed {seed}")):
            yield from faults
            return
    notebook = {f"{grader.course.name}.ipynb": notebook_text(grader.course, solved=True)}
    yield from _short_of_full(_grade_files(grader, notebook), "in the notebook")


def stubs_earn_nothing(grader: Grader) -> Iterator[str]:
    notebook = {f"{grader.course.name}.ipynb": notebook_text(grader.course, solved=False)}
    for files in (stub_files(grader.course), notebook):
        for exercise in _grade_files(grader, files).exercises:
            if exercise.status != "not_started":
                yield f"The stub of {exercise.id} is graded as {exercise.status}."


def generated_files_are_current(grader: Grader) -> Iterator[str]:
    """Only the built-in course keeps its stubs in a repository."""
    assert paths.CHECKOUT
    for name, stub in (
        stub_files(grader.course).items()
        if grader.course.folders == (paths.BUILT_IN_COURSE,)
        else ()
    ):
        path = paths.CHECKOUT / "exercises" / name
        if not path.exists() or path.read_text(encoding="utf-8", errors="replace") != stub:
            yield f"exercises/{name} is out of date or edited. Run `grade init .` without it."


def every_exercise_has_hints(grader: Grader) -> Iterator[str]:
    for exercise in grader.course.exercises:
        if len([hint for hint in hints_for(exercise) if hint.strip()]) < 2:
            yield f"{exercise.id} has fewer than two hints."


def every_mutant_loses_points(grader: Grader) -> Iterator[str]:
    exercises = [
        exercise for exercise in grader.course.exercises if isinstance(exercise, FormulaExercise)
    ]
    # The formula itself must pass, or mutants could be losing their points to the harness.
    originals = {e: reference(grader.course, e.id).source for e in exercises}
    for result in _grade_sources(grader, originals).exercises if exercises else ():
        if not result.categories["values"]:
            yield f"The formula of {result.id} fails its own checks. {result.message}"
    for round_ in itertools.zip_longest(*(mutants(grader.course, e) for e in exercises)):
        sources = {e: mutant.source for e, mutant in zip(exercises, round_, strict=True) if mutant}
        results = {result.id: result for result in _grade_sources(grader, sources).exercises}
        for exercise, source in sources.items():
            if results[exercise.id].status == "passed":
                yield f"{exercise.id} earns full marks as {source}"


def _grade_sources(grader: Grader, sources: dict[FormulaExercise, str]) -> Report:
    text = "from numeric import evaluate\n" + "".join(
        f"def {exercise.signature}:\n    return evaluate({source!r}, dict(locals()))\n"
        for exercise, source in sources.items()
    )
    files = {"mutants.py": text, "numeric.py": Path(numeric.__file__).read_text(encoding="utf-8")}
    return grader.grade(from_source("mutants", files, grader.course), list(sources), explain=False)


def the_release_leaks_nothing(grader: Grader) -> Iterator[str]:
    return (f"{leak}." for leak in leaks(grader.course, student_files(grader.course)))


BEFORE_A_RELEASE: tuple[Audit, ...] = (solutions_earn_full_marks, the_release_leaks_nothing)
AUDITS: tuple[Audit, ...] = (
    *BEFORE_A_RELEASE,
    stubs_earn_nothing,
    # An installed kit stores no generated files: it makes them on demand.
    *([generated_files_are_current] if paths.CHECKOUT else []),
    every_exercise_has_hints,
    every_mutant_loses_points,
)
