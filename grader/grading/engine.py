"""The one grading path: a submission in, a report out."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property

import numpy as np

from grader.course import Course, fresh_seed
from grader.course.exercises import EXERCISES, Exercise
from grader.course.paths import SOLUTIONS
from grader.errors import GraderFault
from grader.grading import candidates, feedback
from grader.grading.loading import notes_on_loading
from grader.grading.suite import Suite
from grader.grading.trial import Trial
from grader.results import ExerciseResult, Report, SectionResult, Status
from grader.sandbox.launcher import Launcher
from grader.sandbox.session import Session, Stopped
from grader.submissions.reader import Submission, read_path
from grader.text import listing, printable_lines


@cache
def _suite() -> Suite:
    return Suite()


class Grader:
    def __init__(
        self,
        course: Course,
        launcher: Launcher,
        seed: int | None = None,
        suite: Suite | None = None,
    ) -> None:
        self.course, self.launcher = course, launcher
        self.seed = fresh_seed() if seed is None else seed
        if suite:
            self.suite = suite

    @cached_property
    def suite(self) -> Suite:
        return _suite()

    def warm_up(self) -> None:
        """Do now what the first submission would otherwise wait for."""
        self.suite  # noqa: B018

    def prove(self) -> None:
        """Raise unless this machine gives the solutions full marks."""
        report = self.grade(read_path(SOLUTIONS, self.course))
        for result in report.exercises:
            if result.needs_work:
                cause = result.message.partition("\n")[0]
                raise GraderFault(f"This machine fails a right answer to {result.id}. {cause}")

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
            has_hidden_checks = self.suite.hidden
            with suppress(Stopped):
                session.load()
            output = printable_lines(session.output)
            sitting = _Sitting(self, submission, session)
            results = sitting.mark(exercises, explain)
            notes = list(dict.fromkeys(submission.notes + sitting.notes))
        sections = [
            SectionResult(s.id, s.title, [results[e.id] for e in exercises if e.section == s])
            for s in dict.fromkeys(exercise.section for exercise in exercises)
        ]
        return Report(
            title=self.course.title,
            submission=submission.name,
            sections=sections,
            hidden_checks=has_hidden_checks,
            confinement=session.confinement,
            notes=notes,
            flags=list(submission.flags),
            output=output,
        )


class _Sitting:
    """The marking of one submission.

    All feedback is written before the first secret input is sent, and no text or number from the
    child is shown afterwards. So student code cannot pass a hidden input on, even later.
    """

    def __init__(self, grader: Grader, submission: Submission, session: Session) -> None:
        self._grader, self._submission, self._session = grader, submission, session
        self._trials: dict[str, Trial] = {}
        self._faulty: list[str] = []
        self._credited: set[str] = set()
        self.notes: list[str] = []

    def mark(self, exercises: Sequence[Exercise], explain: bool) -> dict[str, ExerciseResult]:
        asked = {exercise.id for exercise in exercises}
        needed = asked.union(*(exercise.needs for exercise in exercises))
        in_order = [exercise for name, exercise in EXERCISES.items() if name in needed]
        results = {}
        for exercise in in_order:
            tried: list[Trial] = []

            def practise(exercise: Exercise = exercise, tried: list[Trial] = tried) -> float:
                tried.append(self._run(self._first_trial(exercise), secret=False))
                return tried[-1].share

            chosen = candidates.choose(exercise, self._submission, self._session, practise)
            trial = self._trials[exercise.id] = tried[chosen.attempt]
            self._faulty = [name for name in self._faulty if name != exercise.id]
            self._faulty += [exercise.id] * trial.is_faulty
            self.notes += chosen.notes
            if exercise.id in asked:
                worth = self._grader.course.points[exercise.id]
                result = results[exercise.id] = ExerciseResult(exercise.id, "failed", 0.0, worth)
                result.location, result.answer = chosen.location, chosen.source
                if trial.is_faulty and explain:
                    trial.attach(self._session, self._grader.seed)
                    feedback.explain(result, trial, self._session, self._submission)
        self.notes += notes_on_loading(self._session)
        # Time that later exercises have wasted must not cost earlier ones their hidden checks.
        self._session.renew_time(self._grader.course.submission_seconds)
        for exercise in in_order:
            trial = self._run(self._trials[exercise.id], secret=True)
            if exercise.id in asked:
                self._conclude(results[exercise.id], trial)
        return results

    def _first_trial(self, exercise: Exercise) -> Trial:
        suite = self._grader.suite
        # A prerequisite that hangs is not waited for again in each of its dependants.
        hung = tuple(name for name in exercise.needs if self._trials[name].was_stopped)
        return Trial(suite.answers[exercise.id], suite.checks[exercise.id], lent=hung)

    def _run(self, trial: Trial, secret: bool) -> Trial:
        """Run the checks; if they fail, again with right values for the faulty prerequisites."""
        exercise, seed = trial.answer.exercise, self._grader.seed
        faulty = [name for name in exercise.needs if name in self._faulty]
        second = trial.carried_on(faulty) if len(faulty) > len(trial.lent) else None
        trial.run(self._session, seed, secret)
        # A stub cannot gain by it, and an answer that hung is not waited for twice.
        is_hopeless = trial.was_stopped or feedback.is_untouched(trial)
        if (
            second
            and not is_hopeless
            and (trial.lost, trial.failures) != (second.lost, second.failures)
        ):
            second.run(self._session, seed, secret)
            if second.borrowed and second.share > trial.share:
                self._credited.add(exercise.id)
            if second.borrowed and second.share >= trial.share:
                trial = second
        if any(self._trials[name].was_stopped for name in trial.borrowed) and trial.share:
            self._credited.add(exercise.id)
        if trial.is_faulty:
            self._faulty.append(exercise.id)
        self._trials[exercise.id] = trial
        return trial

    def _conclude(self, result: ExerciseResult, trial: Trial) -> None:
        result.share = trial.share
        result.categories = trial.categories
        result.status = self._status(result.status, trial)
        feedback.add_hidden_outcome(result, trial)
        if result.id in self._credited:
            result.credited_for = sorted(trial.borrowed)
            names = listing(result.credited_for)
            result.add(
                f"This calls your {names}, which needs work. You lose no points for that here."
            )

    def _status(self, so_far: Status, trial: Trial) -> Status:
        if not trial.is_faulty:
            is_pending = trial.answer.exercise.is_keyed and not self._grader.suite.hidden
            return "pending" if is_pending else "passed"
        return "partial" if trial.share else so_far
