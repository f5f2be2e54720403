"""Guessing what the checks will ask of a submission, so that it can all be sent at once."""

from collections.abc import Iterable
from contextlib import suppress

from grader.checks.plugin import CODE_CATEGORIES
from grader.checks.suite import suite_of
from grader.checks.trial import Trial
from grader.course import Course, Exercise
from grader.course.tables import table
from grader.sandbox.calls import Calls
from grader.sandbox.connection import Stopped
from grader.sandbox.session import Session


class LikelyCalls:
    """Those that were made of the last answer that passed; before there is one, its probes."""

    def __init__(self, course: Course, seed: int, session: Session) -> None:
        self._course, self._seed, self._session = course, seed, session
        self._scripts = suite_of(course).scripts

    def make(self, exercises: Iterable[Exercise], is_secret: bool) -> None:
        script = [(e.id, calls) for e in exercises for calls in self._of(e, is_secret)]

        def draw_secret_inputs() -> None:
            """It takes longer than the child does over the open ones. None of them is sent."""
            for name in dict(script):
                if (candidate := self._session.candidate(name)) and candidate.kind == "written":
                    self._of(self._course.catalogue[name], is_secret=True)

        with suppress(Stopped):
            self._session.call_ahead(script, None if is_secret else draw_secret_inputs)

    def learn(self, trial: Trial, asked: list[Calls], is_secret: bool) -> None:
        # A course's own check may ask what depends on this answer, which no other student may see.
        if not trial.is_faulty and (
            is_secret or all(check.is_secret or check.is_built_in for check in trial.checks)
        ):
            self._scripts[trial.exercise.id, is_secret] = (self._seed, asked)

    def _of(self, exercise: Exercise, is_secret: bool) -> list[Calls]:
        seed, asked = self._scripts.get((exercise.id, is_secret), (None, []))
        if seed == self._seed or (asked and not is_secret):
            return asked
        if exercise.is_keyed or exercise.is_written or (is_secret and not self._course.has_keys):
            return []
        batches = table(self._course, "practice", exercise.id).batches
        if is_secret:
            from grader.formulas.batches import drawn_batch

            kinds = (kind for kind in CODE_CATEGORIES if kind in batches)
            batches = {k: drawn_batch(self._course, exercise.id, k, self._seed) for k in kinds}
        return [batch.calls for batch in batches.values()]
