"""`grade autograde`: workers grade and stage, and this process records and publishes."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from grader.classroom.nbgrader import staging
from grader.classroom.nbgrader.assignment import Assignment
from grader.classroom.nbgrader.gradebook import Total
from grader.classroom.nbgrader.staging import Staged
from grader.classroom.nbgrader.terms import Terms
from grader.classroom.pool import Workers
from grader.classroom.worker_grader import WorkerGrader
from grader.errors import Unreadable
from grader.storage import make_folder
from grader.text import listing, points, printable

# How many students go into one transaction of the gradebook.
_BATCH = 50
_MOST_NAMES = 11


class Run:
    def __init__(self, assignment: Assignment, terms: Terms, before: dict[str, Total]) -> None:
        self._assignment, self._terms, self._before = assignment, terms, before
        self._settings = assignment.staging_settings()
        self._timestamps: dict[str, datetime | None] = {}
        self._flags: dict[str, list[str]] = {}
        self._renamed: list[str] = []
        self.ungraded: dict[str, str] = {}

    def grade(self, students: list[str], workers: Workers, unconfined: bool) -> Iterator[Staged]:
        assignment, settings = self._assignment, self._settings
        batch: list[Staged] = []
        for student in students:
            if cause := assignment.why_unrecordable(student):
                self.ungraded[student] = cause
                continue
            assignment.run_hook("pre", student)
            try:
                self._timestamps[student] = assignment.timestamp(student)
            except Unreadable as error:
                batch.append(Staged(student, str(error)))
        folders = [(student, assignment.path("submitted", student)) for student in self._timestamps]
        grader = WorkerGrader(self._terms.course, self._terms.seed, unconfined, (assignment.root,))
        staging.clear(settings.staging)
        make_folder(settings.staging, settings.folder_mode)
        try:
            for each in workers.each(partial(staging.stage, settings, grader), folders):
                batch.append(each)
                if len(batch) >= _BATCH:
                    self._store(batch)
                    batch = []
                yield each
            self._store(batch)
        finally:
            staging.clear(settings.staging)

    def _store(self, batch: list[Staged]) -> None:
        assignment, gradebook = self._assignment, self._assignment.gradebook
        marks = {each.student: each.marks for each in batch}
        gradebook.record(marks, self._timestamps)
        gradebook.penalise(self._terms.late_policy, marks)
        for each in batch:
            assignment.withdraw_feedback(each.student)
        # First, since nbgrader takes a folder in autograded/ to mean recorded marks.
        gradebook.commit()
        for student, result, folder in batch:
            destination = assignment.path("autograded", student)
            if isinstance(result, str):
                stands = " The earlier marks still stand." if destination.exists() else ""
                self.ungraded[student] = result + stands
            elif folder:
                self._flags[student] = result.flags
                staging.publish(folder, destination, assignment.folder_mode)
                if assignment.forward_feedback(student):
                    self._renamed.append(student)
                assignment.run_hook("post", student)

    def summary(self) -> tuple[list[str], list[float]]:
        """What the instructor is told, and the final mark of each student who was graded."""
        assignment = self._assignment
        totals = assignment.gradebook.totals()
        lines = [
            f"Check: {printable(student)}: {printable(flag, 1_000)}"
            for student, flags in sorted(self._flags.items())
            for flag in flags
        ]
        for student, old in sorted(self._before.items()):
            change = round(totals[student].final - old.final, 2)
            if change and old.is_graded:
                lines.append(
                    f"Changed: {printable(student)}: {points(old.final)} ->"
                    f" {points(totals[student].final)} ({'+' * (change > 0)}{points(change)})"
                )
        if any(line.startswith("Changed") for line in lines):
            lines.append("Feedback that was released, and any export, still have the old marks.")
        graded = sorted(self._flags)
        for students, remark in (
            ([s for s in graded if totals[s].penalty], "Penalised for lateness"),
            (
                [s for s in graded if assignment.gradebook.duedate and not self._timestamps[s]],
                "Has no timestamp, so lateness is unknown",
            ),
            ([s for s in graded if totals[s].for_review], "Needs manual grading in formgrader"),
            (
                sorted(set(totals).difference(assignment.all_students())),
                "Has marks in the gradebook, but no submission any more",
            ),
            (
                sorted(s for s in totals if totals[s].unmarked and not assignment.has_our_export),
                "With this configuration, `nbgrader export` gives 0 for the unmarked work of",
            ),
            (assignment.gradebook.outdated(), "Not yet regraded since the course changed"),
            (
                sorted(self._renamed),
                "Renamed the notebook, so run this again after marking by hand, or the feedback"
                " will not show it",
            ),
        ):
            if students:
                lines.append(f"{remark}: {some_of(students)}.")
        return lines, [totals[student].final for student in graded]


def some_of(students: list[str]) -> str:
    return listing(map(printable, students), _MOST_NAMES)
