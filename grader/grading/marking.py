"""The marking of one submission.

All feedback is written before the first secret input is sent, and no text or number from the child
is shown afterwards. So student code cannot pass a hidden input on, even later.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from grader.checks.mismatch import Mismatch
from grader.checks.trial import Trial
from grader.course import Course, Exercise
from grader.feedback import explanation, questions
from grader.grading import scoring
from grader.grading.candidates import Chosen
from grader.grading.loading import explain_absence, notes_on_loading
from grader.grading.trials import Trials
from grader.results import ExerciseResult
from grader.sandbox.connection import Stopped
from grader.sandbox.program import outside_libraries
from grader.sandbox.session import Session
from grader.submissions.reader import Submission
from grader.text import listing, printable, printable_lines


class Marking:
    def __init__(self, course: Course, seed: int, submission: Submission, session: Session) -> None:
        self._course, self._submission, self._session = course, submission, session
        self._trials = Trials(course, seed, submission.program, session)
        self._chosen: dict[str, Chosen] = {}
        self.notes: list[str] = []
        self.flags: list[str] = []

    def mark(self, exercises: Sequence[Exercise], explain: bool) -> dict[str, ExerciseResult]:
        in_order, asked = self._course.with_prerequisites(exercises), {e.id for e in exercises}
        trials, results = self._trials, {}
        # Until an answer has been chosen among several, what its dependants call is not settled.
        if all(
            sum(each.kind != "stub" for each in found) < 2
            for found in self._session.candidates.values()
        ):
            trials.likely_calls.make(in_order, is_secret=False)
        for exercise in in_order:
            chosen = self._chosen[exercise.id] = trials.practise(exercise)
            self.notes += chosen.notes
            self.flags += chosen.flags
            if exercise.id in asked:
                results[exercise.id] = self._result_so_far(exercise, explain)
        self.notes += notes_on_loading(self._session)
        # Time that later exercises have wasted must not cost earlier ones their hidden checks.
        self._session.renew_time(self._course.submission_seconds)
        plain = (t for t in trials.latest.values() if not (t.is_wrong or t.lent or t.was_stopped))
        trials.likely_calls.make((trial.exercise for trial in plain), is_secret=True)
        for exercise in in_order:
            trial = trials.examine(exercise)
            if exercise.id in asked and not exercise.is_written:
                results[exercise.id] = self._concluded(results[exercise.id], trial)
        return results

    def _result_so_far(self, exercise: Exercise, explain: bool) -> ExerciseResult:
        trial, chosen = self._trials.latest[exercise.id], self._chosen[exercise.id]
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
            return self._written(result, trial)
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
        if waiting := self._trials.waits_for(trial):
            are_attempted = self._trials.unattempted.isdisjoint(waiting)
            return explanation.blocked(result, trial, waiting, are_attempted)
        return explanation.explained(result, trial, self._trials.answer(trial))

    def _written(self, result: ExerciseResult, trial: Trial) -> ExerciseResult:
        text = self._submission.written.get(result.id, "")
        with suppress(Mismatch, Stopped):
            given = text or self._trials.answer(trial)()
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
        credited = sorted(trial.borrowed) if result.id in self._trials.credited else []
        result = replace(
            result, status=status, share=share, categories=categories, credited_for=credited
        )
        return explanation.concluded(result, trial)
