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
from grader.classroom.lms.intake import find_students
from grader.classroom.marking import WorkerGrader
from grader.classroom.overview import Findings
from grader.classroom.store import LastRun, Store
from grader.classroom.student_task import StudentResult, StudentTask, rules_digest
from grader.course import Course
from grader.errors import KitError
from grader.storage import OWNER_ONLY, write_whole
from grader.text import listing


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
    settings = store.settings()
    filled = settings.get("column", "")
    book = known = open_gradebook(gradebook, request.column, course, filled) if gradebook else None
    if book:
        filled = book.column if book.lms == "canvas" else filled
    elif store.gradebook_copy.exists():
        # A run without the gradebook must not forget who was late, and so drop the penalty.
        known = open_gradebook(store.gradebook_copy, None, course, filled)
        notes.append("Names, lateness and drafts are those of the gradebook last given.")
    layout = request.layout or settings.get("layout")
    if layout and layout not in LAYOUTS:
        raise KitError(f"--layout must be one of {', '.join(LAYOUTS)}.")
    names = known.canvas_names if known else {}
    roster = find_students(request.submissions, course, output, layout, canvas_names=names)
    notes += roster.notes
    with store.held():
        last = store.last_run()
        students, absent = known.roll_call(roster.students) if known else (roster.students, [])
        expected = (id for label in absent for id in re.findall(r"\(([^()]+)\)$", label))
        enrolled = sorted({*last.enrolled, *last.marks, *expected, *(s.id for s in students)})
        decided = adjustments.read_adjustments(
            output / adjustments.FILE, students, course, enrolled
        )
        notes += decided.notes
        seed = store.remember(request.seed, course, home, layout=layout, column=filled)
        if book:
            write_whole(store.gradebook_copy, book.content, store.staging, OWNER_ONLY)
        if not (output / adjustments.FILE).exists():
            write_whole(output / adjustments.FILE, ",".join(adjustments.COLUMNS) + "\n")

        grader = WorkerGrader(course, seed, request.unconfined, (request.submissions, output))
        task = StudentTask(store, grader, rules_digest(course, seed), decided.by_student)
        jobs = min(request.jobs or pool.cores(), len(students))
        with pool.workers(jobs, request.unconfined, warm=False) as workers:
            done = {r.student.id: r for r in progress(workers.each(task, students), len(students))}
        results = [done[student.id] for student in students]
        notes += _notes_on_lateness(results, decided, course)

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
        run = LastRun(last.checksums, marks, last.filled, enrolled)
        return findings, _publish(findings, course, store, book, run)


def _notes_on_lateness(
    results: list[StudentResult], decided: adjustments.Adjustments, course: Course
) -> list[str]:
    """Where a penalty may be expected, and none is taken."""
    made = (decision for each in decided.by_student.values() for decision in each)
    if not course.late and any(d.item == adjustments.LATE and d.value for d in made):
        return ["The course has no [late] table, so lateness costs nothing."]
    if course.late and (unknown := [r.student.label for r in results if r.mark.late is None]):
        who = "anyone" if len(unknown) == len(results) else listing(unknown)
        return [
            f"It is not known whether {who} handed in late, so nothing is deducted. The days come"
            f" from a fresh Moodle worksheet, or from rows of the item late in {adjustments.FILE}."
        ]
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
