"""Trying a submission's answers, with right values lent for the prerequisites that are faulty."""

from collections.abc import Collection
from functools import partial
from typing import Any

from grader.checks.answer import Answer
from grader.checks.suite import suite_of
from grader.checks.trial import Trial, carried_on
from grader.course import Course, Exercise
from grader.grading import attempts, scoring
from grader.grading.candidates import Chooser, Chosen
from grader.grading.likely_calls import LikelyCalls
from grader.sandbox.program import Program
from grader.sandbox.session import Session


class Trials:
    """An exercise is tried after its prerequisites: first by `practise`, later by `examine`."""

    def __init__(self, course: Course, seed: int, program: Program, session: Session) -> None:
        self._course, self._seed, self._session = course, seed, session
        self._suite, self._chooser = suite_of(course), Chooser(program, session)
        self.likely_calls = LikelyCalls(course, seed, session)
        self.latest: dict[str, Trial] = {}
        # The exercises that gained by what was lent to them.
        self.credited: set[str] = set()
        # Those whose answers are no real attempt, and so are not lent.
        self.unattempted: set[str] = set()

    def practise(self, exercise: Exercise) -> Chosen:
        """Choose its answer by the open checks."""
        # A prerequisite that hangs is not waited for again in each of its dependants.
        hung = tuple(name for name in exercise.needs if self.latest[name].was_stopped)
        fresh, tried = Trial(exercise, self._suite.checks[exercise.id], lent=hung), []

        def practise() -> float:
            tried.append(self._run(fresh, is_secret=False))
            return scoring.share(tried[-1][0])

        chosen = self._chooser.choose(exercise, practise)
        trial = self._keep(*tried[chosen.attempt])
        is_wanted = trial.is_wrong and any(exercise.id in e.needs for e in self._course.exercises)
        if is_wanted and not attempts.is_real(trial, chosen.source, self.answer(trial)):
            self.unattempted.add(exercise.id)
        return chosen

    def examine(self, exercise: Exercise) -> Trial:
        """Go on with the secret checks."""
        return self._keep(*self._run(self.latest[exercise.id], is_secret=True))

    def answer(self, trial: Trial) -> Answer:
        """For further calls, with the same functions lent."""
        return self._answer(trial.exercise, trial.lent, set(), is_secret=False)

    def waits_for(self, trial: Trial) -> list[str]:
        """The faulty prerequisites that it calls, and that nothing can stand in for."""
        unlent = [
            name
            for name in self._faulty_needs(trial.exercise)
            if not self._may_lend(name)
            # One that is only fragile does not make ordinary values wrong.
            and (self.latest[name].is_wrong or not trial.is_wrong)
        ]
        called = trial.borrowed
        if unlent and not trial.was_stopped:
            again = Trial(trial.exercise, trial.checks, lent=(*trial.lent, *unlent))
            called = self._carried_on(again, is_secret=False).borrowed
        return sorted(called.intersection(unlent))

    def _keep(self, trial: Trial, is_credited: bool) -> Trial:
        self.latest[trial.exercise.id] = trial
        if is_credited:
            self.credited.add(trial.exercise.id)
        return trial

    def _run(self, before: Trial, is_secret: bool) -> tuple[Trial, bool]:
        """The checks; and if they fail, again with right values for the faulty prerequisites.

        Also gives whether the answer gained by those values.
        """
        trial = self._carried_on(before, is_secret)
        is_credited = bool(trial.borrowed) and any(
            self.latest[name].was_stopped for name in trial.borrowed
        )
        has_failed = (trial.lost, trial.findings) != (before.lost, before.findings)
        # A stub cannot gain by it, and an answer that hung is not waited for twice.
        if has_failed and not (trial.was_stopped or trial.is_untouched):
            lent = tuple(filter(self._may_lend, self._faulty_needs(trial.exercise)))
            if set(lent) - set(before.lent):
                second = self._carried_on(before._replace(lent=lent), is_secret)
                gain = scoring.share(second) - scoring.share(trial)
                if second.borrowed and gain >= 0:
                    trial, is_credited = second, is_credited or gain > 0
        return trial, is_credited and scoring.share(trial) > 0

    def _carried_on(self, trial: Trial, is_secret: bool) -> Trial:
        borrowed: set[str] = set()
        answer = self._answer(trial.exercise, trial.lent, borrowed, is_secret)
        trial = carried_on(trial, self._suite, answer, is_secret)
        self.likely_calls.learn(trial, answer.asked, is_secret)
        return trial._replace(borrowed=trial.borrowed | borrowed) if borrowed else trial

    def _answer(
        self, exercise: Exercise, lent: Collection[str], borrowed: set[str], is_secret: bool
    ) -> Answer:
        def lend(name: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
            borrowed.add(name)
            if not self._may_lend(name):
                return None
            from grader.formulas.lending import right_value

            return right_value(self._course, name, args, kwargs)

        lenders = {name: partial(lend, name) for name in lent}
        return Answer(self._course, exercise, self._session, self._seed, is_secret, lenders)

    def _faulty_needs(self, exercise: Exercise) -> list[str]:
        return [name for name in exercise.needs if self.latest[name].is_faulty]

    def _may_lend(self, name: str) -> bool:
        return self._course.has_keys and name not in self.unattempted
