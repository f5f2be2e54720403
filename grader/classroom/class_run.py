"""One run of `grade class`, from a download to a results folder in which everything is current."""

import io
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from grader.classroom import adjustments, alike, attention, overview, pool, summary
from grader.classroom.lms import LAYOUTS
from grader.classroom.lms.feedback import UPLOAD_STEPS, Page, write_feedback_zip
from grader.classroom.lms.gradebook import Gradebook, Mark, open_gradebook
from grader.classroom.lms.intake import Student, find_students
from grader.classroom.marking import WorkerGrader
from grader.classroom.overview import Findings
from grader.classroom.store import LastRun, Store
from grader.classroom.student_task import StudentResult, StudentTask, rules_digest
from grader.course import Course
from grader.errors import KitError
from grader.storage import write_whole

_FROM_GRADEBOOK = ("name", "late", "days_late", "draft")


class Request(NamedTuple):
    submissions: Path
    output: Path
    course: Path | None = None
    gradebook: Path | None = None
    column: str | None = None
    layout: str | None = None
    seed: int | None = None
    jobs: int | None = None
    unconfined: bool = False


def grade_class(
    request: Request, progress: Callable[[Iterable[StudentResult], int], Iterable[StudentResult]]
) -> tuple[Findings, list[str]]:
    """What was found, and a line on each file that is ready to be uploaded."""
    output, gradebook, store = request.output, request.gradebook, Store.at(request.output)
    if output.resolve() == request.submissions.resolve():
        raise KitError("--output must be another folder than the submissions.")
    if gradebook and gradebook.resolve() == (output / "gradebook.csv").resolve():
        raise KitError(f"{gradebook} is where the filled copy goes. Move your own elsewhere.")
    notes: list[str] = []
    course, home = store.course(request.course, notes)
    book = open_gradebook(gradebook, request.column, course) if gradebook else None
    settings = store.settings()
    layout = request.layout or settings.get("layout")
    if layout and layout not in LAYOUTS:
        raise KitError(f"--layout must be one of {', '.join(LAYOUTS)}.")
    names = book.canvas_names if book else settings.get("canvas_names", {})
    roster = find_students(request.submissions, course, output, layout, canvas_names=names)
    notes += roster.notes
    with store.held():
        last = store.last_run()
        students, absent, roll = _roll_call(roster.students, book, last, notes)
        expected = (id for label in absent for id in re.findall(r"\(([^()]+)\)$", label))
        enrolled = sorted({*last.enrolled, *last.marks, *expected, *(s.id for s in students)})
        decided = adjustments.read_adjustments(
            output / adjustments.FILE, students, course, enrolled
        )
        notes += decided.notes + _unused_lateness(decided, course)
        seed = store.remember(request.seed, course, home, layout=layout, canvas_names=names)
        if not (output / adjustments.FILE).exists():
            write_whole(output / adjustments.FILE, ",".join(adjustments.COLUMNS) + "\n")

        grader = WorkerGrader(course, seed, request.unconfined, (request.submissions, output))
        task = StudentTask(store, grader, rules_digest(course, seed), decided.by_student)
        jobs = min(request.jobs or pool.cores(), len(students))
        with pool.workers(jobs, request.unconfined, warm=False) as workers:
            done = {r.student.id: r for r in progress(workers.each(task, students), len(students))}
        results = [done[student.id] for student in students]

        prints = {r.student.id: r.fingerprints for r in results if r.fingerprints is not None}
        findings = Findings(
            results,
            attention.concerns(results, course),
            absent,
            alike.alike_pairs(prints),
            attention.changes(last.marks, results),
            notes + [note for each in results for note in each.file_notes],
        )
        marks = {r.student.id: (str(r.mark.status), r.mark.so_far) for r in results}
        run = LastRun(last.checksums, marks, roll, last.filled, enrolled)
        return findings, _publish(findings, course, store, book, run)


def _roll_call(
    students: list[Student], book: Gradebook | None, last: LastRun, notes: list[str]
) -> tuple[list[Student], list[str], dict[str, dict[str, object]]]:
    """A run without the gradebook must not forget who was late, and so drop the penalty."""
    if book is None:
        if last.roll:
            notes.append("Names, lateness and drafts are those of the gradebook last given.")
        return [s._replace(**last.roll.get(s.id, {})) for s in students], [], last.roll
    called, absent = book.roll_call(students)
    roll = {
        new.id: {
            key: getattr(new, key)
            for key in _FROM_GRADEBOOK
            if getattr(new, key) != getattr(old, key)
        }
        for old, new in zip(students, called, strict=True)
        if new != old
    }
    return called, absent, roll


def _unused_lateness(decided: adjustments.Adjustments, course: Course) -> list[str]:
    made = (decision for each in decided.by_student.values() for decision in each)
    if not course.late and any(d.item == adjustments.LATE and d.value for d in made):
        return ["The course has no [late] table, so lateness costs nothing."]
    return []


def _publish(
    findings: Findings, course: Course, store: Store, book: Gradebook | None, run: LastRun
) -> list[str]:
    results, uploads = findings.results, []
    files = {
        "grades.csv": summary.grades_csv(results, course).encode(),
        "exercises.csv": summary.exercises_csv(results, course).encode(),
        "alike.csv": summary.alike_csv(findings.pairs).encode(),
    }
    if book:
        marks = [
            Mark(r.student, r.mark.score and r.mark.score / course.max_score, r.comment)
            for r in results
        ]
        filled = book.fill(marks, again=book.digest in run.filled)
        run.filled = list(dict.fromkeys([*run.filled, book.digest]))
        files["gradebook.csv"] = filled.content
        findings.notes.extend(filled.problems)
        where = store.folder / "gradebook.csv"
        uploads.append(f"{filled.filled} marks under '{filled.column}' in {where}")
    elif (store.folder / "gradebook.csv").exists():
        findings.notes.append("gradebook.csv was out of date. Give --gradebook for a new one.")
    if lms := next((r.student.lms for r in results if r.student.lms), ""):
        pages = (
            Page(r.student, store.report(r.student.file_stem, "html").read_text("utf-8"), r.text)
            for r in results
        )
        findings.notes.extend(write_feedback_zip(archive := io.BytesIO(), pages))
        files["feedback.zip"] = archive.getvalue()
        uploads.append(f"Feedback: {store.folder / 'feedback.zip'}. {UPLOAD_STEPS[lms]}")
    findings.notes.extend(store.set_aside_edits(run.checksums))
    files |= {name: page.encode() for name, page in overview.pages(findings, course, store)}
    store.publish(files, run, {r.student.file_stem for r in results})
    return uploads
