"""In a worker: one student's reports. Code is run only if it, the course or the kit has changed."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from click import unstyle

from grader.classroom import alike
from grader.classroom.adjustments import EXTENSION, LATE, TOTAL, Decision, covered_by
from grader.classroom.final_mark import FinalMark, final_mark
from grader.classroom.lms.intake import Student
from grader.classroom.marking import WorkerGrader
from grader.classroom.store import Store
from grader.course import Course
from grader.course.paths import PACKAGE
from grader.errors import Unreadable
from grader.reports import html_report, json_report, pages, terminal
from grader.results import SCHEMA, ExerciseResult, Report
from grader.submissions.reader import read_uploads
from grader.text import listing, points

_TEMPLATES = Path(__file__).with_name("templates")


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
    """Changes with the course, the seed, the checks or the code that runs them."""
    digest = hashlib.sha256(ascii((course.digest, seed)).encode())
    for path in sorted(PACKAGE.rglob("*")):
        if path.suffix in (".py", ".toml"):
            digest.update(path.read_bytes())
    return digest.hexdigest()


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
        mark = final_mark(report, decisions, student, course)
        made, outdated = _dated(decisions, earlier, data, course)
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
        page = _page(report, mark, student, course, data["notes"])
        file_notes = self.store.write_reports(student.file_stem, page.encode(), record, earlier)
        results = report.exercises if report else []
        return StudentResult(
            student,
            mark,
            data["notes"],
            data["flags"] + _missing_files(results, course),
            outdated,
            is_adjusted=bool(decisions),
            passed=frozenset(e.id for e in results if e.status == "passed"),
            faults=[
                Fault(e.id, e.mistakes, e.missed, len(e.answer))
                for e in results
                if e.mistakes or e.missed
            ],
            written={e.id: e.answer for e in results if e.is_written and e.answer},
            fingerprints=alike.fingerprints(results) if report else None,
            comment=_comment(results, mark),
            text=_text(report, mark, course, data["notes"]) if student.lms == "canvas" else "",
            was_kept=was_kept,
            file_notes=file_notes,
        )

    def _report(self, student: Student, earlier: dict[str, Any]) -> tuple[Report, str, bool]:
        """The automatic result, what it depends on, and whether it is the stored one."""
        if student.problem:
            raise Unreadable(student.problem)
        submission = read_uploads(student.id, student.uploads, self.grader.course)
        submission = submission._replace(notes=[*student.notes, *submission.notes])
        fingerprint = _digest(self.rules, submission.digest)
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


def _dated(
    decisions: tuple[Decision, ...], earlier: dict[str, Any], now: dict[str, Any], course: Course
) -> tuple[list[dict[str, Any]], list[str]]:
    """Each decision with the work that it was made on, and the items whose work is now another.

    A new or edited row was made on what the instructor could see, which is the earlier report.
    """
    known = {
        Decision(made["item"], made["value"], made["comment"]): made["work"]
        for made in earlier.get("decisions", ())
    }
    dated, outdated = [], []
    for decision in decisions:
        work = _work(decision.item, now, course)
        # The first release's reports do not hold the answers.
        seen = _work(decision.item, earlier, course) if "decisions" in earlier else work
        then = known.get(decision, seen)
        dated.append(decision._asdict() | {"work": then})
        has_changed = bool(then) != bool(work) or any(then.get(k, v) != v for k, v in work.items())
        if has_changed and decision.item != EXTENSION:
            outdated.append(decision.item or "comment")
    return dated, list(dict.fromkeys(outdated))


def _work(item: str, record: dict[str, Any], course: Course) -> dict[str, str]:
    """A digest of each answer that an item is about and, if it sets points, of their marks."""
    covered = covered_by(course)
    names, sets_points = covered.get(item, covered[TOTAL]), item not in ("", LATE)
    work = {
        e["id"]: _digest(e.get("answer"), sets_points and (e["score"], e["max_score"]))[:8]
        for section in record.get("sections", ())
        for e in section["exercises"]
        if e["id"] in names
    }
    return work | {"": str(len(names))} if work and sets_points else work


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _page(
    report: Report | None, mark: FinalMark, student: Student, course: Course, notes: list[str]
) -> str:
    if report is None:
        template = _TEMPLATES / "not_graded.html"
        return pages.render_page(template, course=course, student=student, mark=mark, notes=notes)
    waiting = sum(course.points[name] for name in mark.waiting)
    marks = html_report.Marks(
        html_report.Tally(mark.so_far or 0.0, report.max_score - waiting, waiting),
        mark.sections_so_far,
        mark.exercises,
    )
    return html_report.render(report, _TEMPLATES / "feedback.html", marks, steps=mark.steps)


def _comment(results: list[ExerciseResult], mark: FinalMark) -> str:
    """It has to stay true, since a comment that is in Moodle is not replaced after a regrade."""
    faulty = (e for e in results if e.status not in ("passed", "pending"))
    lost = [e.id for e in faulty if (mark.exercises[e.id] or 0) < e.max_score]
    found = f"these needed work: {listing(lost)}" if lost else "nothing needed more work"
    lines = [f"At the time of this comment, {found}. The feedback file has the details."]
    said = (": ".join(filter(None, (s.about, s.comment))) for s in mark.steps if s.comment)
    return "\n".join([*(lines if results else []), *said])


def _text(report: Report | None, mark: FinalMark, course: Course, notes: list[str]) -> str:
    lines = [course.title]
    if mark.so_far is not None:
        waits = f" so far. Not marked yet: {listing(mark.waiting)}" if mark.waiting else ""
        lines.append(f"{points(mark.so_far)} of {points(course.max_score)} points{waits}.")
    lines += [] if report else terminal.wrap(f"The grader could not grade this. {notes[0]}")
    blocks = [lines, [line for step in mark.steps for line in terminal.wrap(str(step))]]
    if report:
        blocks += map(terminal.details, filter(terminal.is_worth_telling, report.exercises))
        blocks.append(terminal.notes(report))
    return unstyle("\n\n".join("\n".join(block) for block in blocks if block)) + "\n"
