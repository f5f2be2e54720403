"""The one grading path: a submission in, a report out."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from grader.course import Course, Exercise, fresh_seed
from grader.course.cache import cache_folder
from grader.course.sources import module_files
from grader.errors import GraderFault
from grader.grading.marking import Marking
from grader.results import Report, SectionResult
from grader.sandbox.connection import Stopped
from grader.sandbox.launcher import Launcher
from grader.sandbox.session import Session
from grader.submissions.reader import Submission, from_source


@dataclass(frozen=True)
class Grader:
    course: Course
    launcher: Launcher
    seed: int = field(default_factory=fresh_seed)

    def __post_init__(self) -> None:
        if self.course.has_keys:
            self.launcher.hide([*self.course.secrets, cache_folder()])

    def prove(self) -> None:
        """Raise unless this machine gives the solutions full marks."""
        for result in self.grade_solutions().exercises:
            if result.needs_work:
                cause = result.message.partition("\n")[0]
                raise GraderFault(f"The solution of {result.id} loses marks here. {cause}")

    def grade_solutions(self) -> Report:
        files = module_files(self.course, solved=True)
        return self.grade(from_source("the solutions", files, self.course))

    def open(self, submission: Submission) -> Session:
        limits = (self.course.call_seconds, self.course.submission_seconds)
        return Session(self.launcher, submission.program, *limits)

    def grade(
        self, submission: Submission, exercises: Sequence[Exercise] = (), explain: bool = True
    ) -> Report:
        exercises = exercises or self.course.exercises
        with self.open(submission) as session, np.errstate(all="ignore"):
            # The first time, the checks are collected while the student's modules load.
            session.begin()
            marking = Marking(self.course, self.seed, submission, session)
            with suppress(Stopped):
                session.load()
            results = marking.mark(exercises, explain)
        sections = [
            SectionResult(s.id, s.title, [results[e.id] for e in exercises if e.section.id == s.id])
            for s in dict.fromkeys(exercise.section for exercise in exercises)
        ]
        return Report(
            title=self.course.title,
            submission=submission.name,
            sections=sections,
            hidden_checks=self.course.has_keys,
            confinement=session.confinement,
            notes=list(dict.fromkeys([*submission.notes, *marking.notes])),
            flags=list(dict.fromkeys([*submission.flags, *marking.flags])),
            lesson=[each.id for taught in self.course.lesson.values() for each in taught],
        )
