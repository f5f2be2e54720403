"""In a worker: one student's reports. Code is run only if it or the rules have changed."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from grader.classroom import alike, outdated, student_feedback
from grader.classroom.adjustments import Decision
from grader.classroom.final_mark import FinalMark, final_mark
from grader.classroom.lms.intake import Student
from grader.classroom.store import Store
from grader.classroom.worker_grader import WorkerGrader
from grader.course import Course
from grader.course.paths import PACKAGE
from grader.errors import Unreadable
from grader.reports import json_report
from grader.results import SCHEMA, ExerciseResult, Report
from grader.storage import checksum, digest
from grader.submissions.reader import read_uploads
from grader.text import listing


class Fault(NamedTuple):
    """An answer with named mistakes or wrongly marked statements."""

    exercise: str
    mistakes: list[str]
    missed: list[str]
    # Of the code, so that the overview can choose a short one as its example.
    length: int


class StudentResult(NamedTuple):
    """As much of one student's result as the class's files need."""

    student: Student
    mark: FinalMark
    # If the submission was not graded, the first says why.
    notes: list[str]
    # What the instructor has to see. The other notes are routine.
    flags: list[str]
    # The items that were decided when the work was another.
    outdated: list[str]
    is_adjusted: bool
    passed: frozenset[str]
    faults: list[Fault]
    written: dict[str, str]
    fingerprints: alike.Fingerprints | None
    # For an LMS: a few lines, and the whole feedback as plain text.
    comment: str
    text: str
    was_kept: bool
    # About the student's files in the results folder.
    file_notes: list[str]


def rules_digest(course: Course, seed: int) -> str:
    """Changes with the course, the seed, the kit's code, or the libraries that answers can use."""
    sources = sorted(p for p in PACKAGE.rglob("*.*") if p.suffix in (".py", ".toml", ".html"))
    kit = [checksum(path.read_bytes()) for path in sources]
    libraries = sorted(
        each.name for folder in sys.path for each in Path(folder).glob("*.dist-info")
    )
    return digest(course.digest, seed, kit, sys.version, libraries)


@dataclass
class StudentTask:
    store: Store
    grader: WorkerGrader
    rules: str
    decisions: dict[str, tuple[Decision, ...]]

    def __call__(self, student: Student) -> StudentResult:
        course, earlier = self.grader.course, self.store.record(student.file_stem)
        decisions = self.decisions.get(student.id, ())
        data: dict[str, Any]
        try:
            report, fingerprint, was_kept = self._report(student, earlier)
            data = {"fingerprint": fingerprint} | json_report.as_data(report, whole=True)
        except Unreadable as error:
            report, was_kept = None, False
            data = {"schema": SCHEMA, "notes": [str(error)], "flags": []}
        mark = final_mark(report, decisions, student.hand_in, course)
        made, changed = outdated.with_work(decisions, earlier, data, course)
        record = data | {
            "student": student.id,
            "name": student.name,
            "late": mark.late,
            "status": mark.status,
            "score": mark.score,
            "automatic": mark.automatic,
            "penalty": mark.penalty,
            "decisions": made,
        }
        notes, is_canvas = data["notes"], student.lms == "canvas"
        page = student_feedback.page(report, mark, student.name, course, notes)
        file_notes = self.store.write_reports(student.file_stem, page.encode(), record, earlier)
        results = report.exercises if report else []
        return StudentResult(
            student,
            mark,
            notes,
            data["flags"] + _missing_files(results, course),
            changed,
            is_adjusted=bool(decisions),
            passed=frozenset(e.id for e in results if e.status == "passed"),
            faults=[
                Fault(e.id, e.mistakes, e.missed, len(e.answer))
                for e in results
                if e.mistakes or e.missed
            ],
            written={e.id: e.answer for e in results if e.is_written and e.answer},
            fingerprints=alike.fingerprints(results) if report else None,
            comment=student_feedback.comment(results, mark),
            text=student_feedback.text(report, mark, course, notes) if is_canvas else "",
            was_kept=was_kept,
            file_notes=file_notes,
        )

    def _report(self, student: Student, earlier: dict[str, Any]) -> tuple[Report, str, bool]:
        """The automatic result, what it depends on, and whether it is the stored one."""
        if student.problem:
            raise Unreadable(student.problem)
        submission = read_uploads(student.id, student.uploads, self.grader.course)
        submission = submission._replace(notes=[*student.notes, *submission.notes])
        fingerprint = digest(self.rules, submission.digest)
        kept = json_report.from_data(earlier) if earlier.get("fingerprint") == fingerprint else None
        report = kept or self.grader.grade(submission)
        return replace(report, submission=student.name), fingerprint, bool(kept)


def _missing_files(results: list[ExerciseResult], course: Course) -> list[str]:
    """A stub has a location, so a file with none was left out, and not merely left undone."""
    found: dict[str, bool] = {}
    for result in results:
        module = f"{course.catalogue[result.id].section.module}.py"
        found[module] = found.get(module, False) or bool(result.location)
    missing = [module for module, is_found in found.items() if not is_found]
    return [f"Nothing was handed in for {listing(missing)}."] if missing else []
