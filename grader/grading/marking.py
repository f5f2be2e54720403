"""The marking of one submission.

All feedback is written before the first secret input is sent, and no text or number from the child
is shown afterwards. So student code cannot pass a hidden input on, even later.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any

from grader.checks.answer import Answer
from grader.checks.mismatch import Mismatch
from grader.checks.plugin import CODE_CATEGORIES
from grader.checks.suite import suite_of
from grader.checks.trial import Trial, carried_on
from grader.course import Course, Exercise
from grader.course.tables import table
from grader.feedback import explanation, questions
from grader.grading import attempts, candidates, scoring
from grader.grading.loading import explain_absence, notes_on_loading
from grader.results import ExerciseResult
from grader.sandbox.calls import Calls
from grader.sandbox.program import outside_libraries
from grader.sandbox.session import Session, Stopped
from grader.submissions.reader import Submission
from grader.text import listing, printable, printable_lines


class Marking:
    def __init__(self, course: Course, seed: int, submission: Submission, session: Session) -> None:
        self._course, self._seed, self._suite = course, seed, suite_of(course)
        self._submission, self._session = submission, session
        self._trials: dict[str, Trial] = {}
        self._chooser = candidates.Chooser(submission.program, session)
        self._chosen: dict[str, candidates.Chosen] = {}
        self._is_real: dict[str, bool] = {}
        self._credited: set[str] = set()
        self.notes: list[str] = []
        self.flags: list[str] = []

    def mark(self, exercises: Sequence[Exercise], explain: bool) -> dict[str, ExerciseResult]:
        in_order, asked = self._course.with_prerequisites(exercises), {e.id for e in exercises}
        results = {}
        # Until an answer has been chosen among several, what its dependants call is not settled.
        if all(
            sum(each.kind != "stub" for each in found) < 2
            for found in self._session.candidates.values()
        ):
            self._call_ahead(in_order, False, meanwhile=partial(self._draw_ahead, in_order))
        for exercise in in_order:
            self._practise(exercise)
            if exercise.id in asked:
                results[exercise.id] = self._result_so_far(exercise, explain)
        self.notes += notes_on_loading(self._session)
        # Time that later exercises have wasted must not cost earlier ones their hidden checks.
        self._session.renew_time(self._course.submission_seconds)
        is_plain = (not (t.is_wrong or t.lent or t.was_stopped) for t in self._trials.values())
        self._call_ahead(compress(in_order, is_plain), is_secret=True)
        for exercise in in_order:
            trial, is_credited = self._run(self._trials[exercise.id], is_secret=True)
            self._keep(trial, is_credited)
            if exercise.id in asked and not exercise.is_written:
                results[exercise.id] = self._concluded(results[exercise.id], trial)
        return results

    def _call_ahead(
        self,
        exercises: Iterable[Exercise],
        is_secret: bool,
        meanwhile: Callable[[], None] | None = None,
    ) -> None:
        script = [(e.id, calls) for e in exercises for calls in self._likely_calls(e, is_secret)]
        with suppress(Stopped):
            self._session.call_ahead(script, meanwhile)

    def _draw_ahead(self, exercises: Iterable[Exercise]) -> None:
        """The secret inputs take about as long to draw as the child takes over the open ones."""
        for exercise in exercises:
            if (candidate := self._session.candidate(exercise.id)) and candidate.kind == "written":
                self._likely_calls(exercise, is_secret=True)

    def _likely_calls(self, exercise: Exercise, is_secret: bool) -> list[Calls]:
        """What was asked of the last answer that passed; before there is one, its probes."""
        seed, asked = self._suite.scripts.get((exercise.id, is_secret), (None, []))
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

    def _practise(self, exercise: Exercise) -> None:
        # A prerequisite that hangs is not waited for again in each of its dependants.
        hung = tuple(name for name in exercise.needs if self._trials[name].was_stopped)
        fresh, tried = Trial(exercise, self._suite.checks[exercise.id], lent=hung), []

        def practise() -> float:
            tried.append(self._run(fresh, is_secret=False))
            return scoring.share(tried[-1][0])

        chosen = self._chooser.choose(exercise, practise)
        self._chosen[exercise.id] = chosen
        self.notes += chosen.notes
        self.flags += chosen.flags
        trial, is_credited = tried[chosen.attempt]
        self._keep(trial, is_credited)
        if trial.is_wrong and any(exercise.id in e.needs for e in self._course.exercises):
            answer = self._answer(exercise, trial.lent, set())
            self._is_real[exercise.id] = attempts.is_real(trial, chosen.source, answer)

    def _keep(self, trial: Trial, is_credited: bool) -> None:
        self._trials[trial.exercise.id] = trial
        if is_credited:
            self._credited.add(trial.exercise.id)

    def _run(self, before: Trial, is_secret: bool) -> tuple[Trial, bool]:
        """The checks; and if they fail, again with right values for the faulty prerequisites.

        Also gives whether the answer gained by those values.
        """
        trial = self._carried_on(before, is_secret)
        is_credited = bool(trial.borrowed) and any(
            self._trials[name].was_stopped for name in trial.borrowed
        )
        has_failed = (trial.lost, trial.findings) != (before.lost, before.findings)
        # A stub cannot gain by it, and an answer that hung is not waited for twice.
        if has_failed and self._course.has_keys and not (trial.was_stopped or trial.is_untouched):
            lent = tuple(filter(self._was_attempted, self._faulty_needs(trial.exercise)))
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
        # A course's own check may ask what depends on this answer, which no other student may see.
        if not trial.is_faulty and (
            is_secret or all(c.is_secret or c.is_built_in for c in trial.checks)
        ):
            self._suite.scripts[trial.exercise.id, is_secret] = (self._seed, answer.asked)
        return trial._replace(borrowed=trial.borrowed | borrowed) if borrowed else trial

    def _answer(
        self, exercise: Exercise, lent: Collection[str], borrowed: set[str], is_secret: bool = False
    ) -> Answer:
        def lend(name: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
            borrowed.add(name)
            if not self._course.has_keys or not self._was_attempted(name):
                return None
            from grader.formulas.lending import right_value

            return right_value(self._course, name, args, kwargs)

        lenders = {name: partial(lend, name) for name in lent}
        return Answer(self._course, exercise, self._session, self._seed, is_secret, lenders)

    def _faulty_needs(self, exercise: Exercise) -> list[str]:
        return [name for name in exercise.needs if self._trials[name].is_faulty]

    def _was_attempted(self, name: str) -> bool:
        return self._is_real.get(name, True)

    def _result_so_far(self, exercise: Exercise, explain: bool) -> ExerciseResult:
        trial, chosen = self._trials[exercise.id], self._chosen[exercise.id]
        result = ExerciseResult(
            exercise.id,
            "failed",
            0.0,
            self._course.points.get(exercise.id, 0.0),
            location=chosen.location,
            answer=chosen.source,
            is_keyed=exercise.is_keyed,
        )
        if exercise.is_written:
            return self._written(result, exercise)
        if not trial.is_faulty or not explain:
            return result
        result = replace(result, output=printable_lines(trial.output))
        if trial.is_missing or trial.is_untouched:
            absence = explain_absence(
                exercise, self._session, self._submission, trial.is_missing, chosen.source
            )
            return replace(
                result,
                status=absence.status,
                message=absence.message,
                location=absence.location or result.location,
                mistakes=list(absence.mistakes),
            )
        if waiting := self._waits_for(trial):
            is_real = all(map(self._was_attempted, waiting))
            return explanation.blocked(result, trial, waiting, is_real)
        return explanation.explained(result, trial, self._answer(exercise, trial.lent, set()))

    def _waits_for(self, trial: Trial) -> list[str]:
        """The faulty prerequisites that it calls, and that nothing can stand in for."""
        unlent = [
            name
            for name in self._faulty_needs(trial.exercise)
            if not (self._course.has_keys and self._was_attempted(name))
            # One that is only fragile does not make ordinary values wrong.
            and (self._trials[name].is_wrong or not trial.is_wrong)
        ]
        called = trial.borrowed
        if unlent and not trial.was_stopped:
            again = Trial(trial.exercise, trial.checks, lent=(*trial.lent, *unlent))
            called = self._carried_on(again, is_secret=False).borrowed
        return sorted(called.intersection(unlent))

    def _written(self, result: ExerciseResult, exercise: Exercise) -> ExerciseResult:
        text = self._submission.written.get(exercise.id, "")
        with suppress(Mismatch, Stopped):
            given = text or self._answer(exercise, (), set())()
            text = given if isinstance(given, str) else ""
        words = "\n".join(
            printable(line.expandtabs(4), len(line) * 4) for line in text.strip().splitlines()
        )
        result = replace(result, answer=words, is_written=True)
        if not words:
            return replace(
                result, status="not_started", message="Not started: it has no words yet."
            )
        return replace(result, status="pending", message="Your instructor will read and mark it.")

    def _concluded(self, result: ExerciseResult, trial: Trial) -> ExerciseResult:
        share, libraries = scoring.share(trial), self._chosen[result.id].libraries
        if forbidden := {name for name in libraries if name.lower() in self._course.forbid}:
            return explanation.forbidden(result, forbidden)
        if share and (ready_made := outside_libraries(libraries)):
            note = f"{result.id} uses {listing(sorted(ready_made))}, and keeps its points."
            self.notes += [note] * self._course.has_keys
            self.flags += [note] * self._course.has_keys
        unread = questions.flags(trial) * self._course.has_keys
        self.notes += unread
        self.flags += unread
        categories = scoring.categories(trial)
        if trial.is_faulty:
            status = "partial" if share or questions.is_partly_answered(trial) else result.status
        else:
            # In a release, an exercise may have no check but hidden ones.
            is_checked = trial.exercise.is_keyed or categories
            status = "passed" if trial.exercise.can_be_marked and is_checked else "pending"
        credited = sorted(trial.borrowed) if result.id in self._credited else []
        result = replace(
            result, status=status, share=share, categories=categories, credited_for=credited
        )
        return explanation.concluded(result, trial)
