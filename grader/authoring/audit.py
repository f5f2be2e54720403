"""Proving a course sound. Each claim yields what is wrong, and nothing if all is well."""

import ast
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from grader.authoring import wrong_answers
from grader.authoring.leaks import leaks
from grader.authoring.notebook import notebook_text
from grader.authoring.release import Files, student_files
from grader.authoring.stubs import stub_files
from grader.checks.alone import child_for
from grader.checks.answer import Answer
from grader.checks.suite import suite_of
from grader.checks.trial import Trial, carried_on
from grader.compiler import released_tables
from grader.course import fresh_seed, paths
from grader.course.cache import cached
from grader.course.sources import module_files
from grader.course.tables import table
from grader.errors import GraderFault, KitError
from grader.grading.engine import Grader
from grader.results import Report
from grader.storage import digest, write_files
from grader.study.hints import hints_for
from grader.submissions.reader import from_source
from grader.text import points, printable

_SEEDS = 5


class Audit:
    def __init__(self, grader: Grader) -> None:
        self.grader, self.course = grader, grader.course

    @cached_property
    def student_files(self) -> Files:
        return student_files(self.course)

    def verdicts(self, is_whole: bool) -> Iterator[tuple[str, list[str]]]:
        """Each claim with its faults. Unless `is_whole`, only those that a release waits for."""
        yield (first := _verdict(self.the_course_compiles))
        if first[1]:
            return  # All the others would say the same.
        claims = [
            self.solutions_earn_full_marks,
            self.every_exercise_can_be_failed,
            self.the_release_leaks_nothing,
        ]
        if any(name.startswith("checks/practice/") for name in self.course.own_files):
            claims.append(self.practice_checks_work_in_the_release)
        if is_whole:
            claims += [
                self.stubs_earn_nothing,
                self.spellings_are_right,
                self.every_exercise_has_hints,
            ]
            # Only the built-in course keeps its stubs in a repository.
            if paths.CHECKOUT and self.course.folders == (paths.BUILT_IN_COURSE,):
                claims.append(self.generated_files_are_current)
            claims.append(self.every_mutant_loses_points)
        yield from map(_verdict, claims)

    def notes(self) -> list[str]:
        """On entries that do no harm, and no good."""

        def derive() -> list[str]:
            from grader.formulas.vetting import unused_entries

            return list(unused_entries(self.course))

        # They name the course's files, and the subject does not change with where those are.
        return cached(digest(self.course.subject, self.course.path), "notes", derive)

    def the_course_compiles(self) -> Iterator[str]:
        faults: dict[str, str] = {}
        for kind, name in released_tables(self.course):
            origin = each.origin if (each := self.course.catalogue.get(name)) else name
            try:
                if origin not in faults:
                    table(self.course, kind, name)
            except KitError as error:
                faults[origin] = str(error)
        yield from dict.fromkeys(faults.values())
        for name, content in self.course.own_files.items():
            try:
                if name.endswith(".py"):
                    ast.parse(content)
            except SyntaxError as error:
                yield f"{self.course.folders[-1] / name}, line {error.lineno}: {error.msg}."
                return
        if not faults:
            suite_of(self.course)

    def solutions_earn_full_marks(self) -> Iterator[str]:
        for _ in range(_SEEDS):
            seed = fresh_seed()
            report = replace(self.grader, seed=seed).grade_solutions()
            if faults := list(self._short_of_full(report, f"with seed {seed}")):
                yield from (*faults, *self._own_checks_that_fail(report, seed))
                return
        yield from self._short_of_full(self._grade(self._notebook(True)), "in the notebook")

    def every_exercise_can_be_failed(self) -> Iterator[str]:
        return wrong_answers.unguarded(self.grader)

    def the_release_leaks_nothing(self) -> Iterator[str]:
        yield from (f"{leak}." for leak in leaks(self.course, self.student_files))
        yield from wrong_answers.answers_in_public_code(self.grader)

    def practice_checks_work_in_the_release(self) -> Iterator[str]:
        """There they have no hidden helper or fixture, and only part of the grader."""
        solved = module_files(self.course, solved=True)
        files = self.student_files | {f"solved/{n}": text.encode() for n, text in solved.items()}
        with tempfile.TemporaryDirectory() as folder:
            write_files(Path(folder), files)
            program = "from grader.cli import main; main()"
            done = subprocess.run(
                [sys.executable, "-c", program, "run", "solved", "--format", "json"],
                cwd=folder,
                env=os.environ | {"PYTHONPATH": folder},
                capture_output=True,
                encoding="utf-8",
                check=False,
            )
        if done.returncode:
            cause = done.stderr.strip().rpartition("checks" + os.sep + "practice")[2]
            yield f"Students get checks/practice/ alone, and it fails: checks/practice{cause}"
            return
        for section in json.loads(done.stdout)["sections"]:
            for each in section["exercises"]:
                if each["status"] not in ("passed", "pending"):
                    yield f"The student's grader faults the solution of {each['id']}."

    def stubs_earn_nothing(self) -> Iterator[str]:
        for files in (stub_files(self.course), self._notebook(False)):
            for result in self._grade(files).exercises:
                if result.status != "not_started":
                    origin = self.course.catalogue[result.id].origin
                    yield (
                        f"{origin}: the stub of {result.id} is graded as {result.status}. Students"
                        " get whatever lies outside its solution markers."
                    )

    def spellings_are_right(self) -> Iterator[str]:
        return wrong_answers.wrong_spellings(self.grader)

    def every_exercise_has_hints(self) -> Iterator[str]:
        for exercise in self.course.exercises:
            if len([hint for hint in hints_for(exercise) if hint.strip()]) < 2:
                yield f"{exercise.origin}: {exercise.id} has fewer than two hints."

    def generated_files_are_current(self) -> Iterator[str]:
        for name, stub in stub_files(self.course).items():
            path = paths.BUILT_IN_COURSE.with_name("exercises") / name
            if not path.exists() or path.read_text(encoding="utf-8", errors="replace") != stub:
                yield f"exercises/{name} is out of date or edited. Run `grade init .` without it."

    def every_mutant_loses_points(self) -> Iterator[str]:
        return wrong_answers.surviving_mutants(self.grader)

    def _own_checks_that_fail(self, report: Report, seed: int) -> Iterator[str]:
        """A report never says which hidden check it was."""
        suite = suite_of(self.course)
        with child_for(self.course) as child:
            for result in (each for each in report.exercises if each.needs_work):
                exercise = self.course.catalogue[result.id]
                for check in (each for each in suite.checks[result.id] if not each.is_built_in):
                    answer = Answer(self.course, exercise, child, seed, check.is_secret)
                    trial = carried_on(Trial(exercise, [check]), suite, answer, check.is_secret)
                    if trial.findings:
                        yield f"{check.item.path}: the solution fails {check.item.name}."

    def _notebook(self, solved: bool) -> dict[str, str]:
        return {f"{self.course.name}.ipynb": notebook_text(self.course, solved)}

    def _grade(self, files: dict[str, str]) -> Report:
        return self.grader.grade(from_source("the audit", files, self.course))

    def _short_of_full(self, report: Report, where: str) -> Iterator[str]:
        for result in report.exercises:
            if result.status != ("pending" if result.is_written else "passed"):
                score = f"{points(result.score)} of {points(result.max_score)}"
                cause = printable(" ".join(result.message.split("\n")[:2]), 500)
                origin = self.course.catalogue[result.id].origin
                yield f"{origin}: the solution of {result.id} scores {score} {where}. {cause}"


def _verdict(claim: Callable[[], Iterator[str]]) -> tuple[str, list[str]]:
    title = claim.__name__.replace("_", " ").capitalize()
    try:
        return title, list(dict.fromkeys(claim()))
    except KitError as error:
        if error.exit_status == GraderFault.exit_status:
            raise
        return title, [str(error)]
