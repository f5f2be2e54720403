"""One run of `grade class`, from a download to a results folder in which everything is current."""

import io
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from grader.classroom import (
    adjustments,
    alike,
    attention,
    class_settings,
    csv_files,
    overview,
    pool,
)
from grader.classroom.lms.feedback import UPLOAD_STEPS, Page, write_feedback_zip
from grader.classroom.lms.gradebook import Gradebook, Mark
from grader.classroom.lms.intake import Student, find_students
from grader.classroom.lms.opening import open_gradebook
from grader.classroom.overview import Findings
from grader.classroom.store import LastRun, Store
from grader.classroom.student_task import StudentResult, StudentTask, rules_digest
from grader.classroom.unchanged import LastResults
from grader.classroom.worker_grader import WorkerGrader
from grader.course import Course
from grader.errors import KitError
from grader.storage import OWNER_ONLY, write_whole
from grader.text import listing

Progress = Callable[[Iterable[StudentResult], int], Iterable[StudentResult]]


class Request(NamedTuple):
    submissions: Path
    output: Path
    course: Path | None
    gradebook: Path | None
    column: str | None
    layout: str | None
    seed: int | None
    jobs: int | None
    unconfined: bool


class Outcome(NamedTuple):
    findings: Findings
    # Where the course is kept. None for the built-in one.
    home: Path | None
    # A line on each file that is ready to be uploaded.
    uploads: list[str]


def grade_class(request: Request, progress: Progress) -> Outcome:
    output, gradebook, store = request.output, request.gradebook, Store.at(request.output)
    if output.resolve() == request.submissions.resolve():
        raise KitError("--output must be another folder than the submissions.")
    if gradebook and gradebook.resolve() == (output / "gradebook.csv").resolve():
        raise KitError(f"{gradebook} is where the filled copy goes. Move your own elsewhere.")
    notes: list[str] = []
    course, home = class_settings.course(store, request.course, notes)
    settings = class_settings.read(store)
    column = settings.get("column", "")
    book = known = open_gradebook(gradebook, request.column, course, column) if gradebook else None
    if book:
        column = book.column if book.lms == "canvas" else column
    elif store.gradebook_copy.exists():
        # A run without the gradebook must not forget who was late, and so drop the penalty.
        known = open_gradebook(store.gradebook_copy, None, course, column)
        notes.append("Names, lateness and drafts are those of the gradebook last given.")
    layout = request.layout or settings.get("layout")
    names = known.canvas_names if known else {}
    roster = find_students(request.submissions, course, output, layout, canvas_names=names)
    notes += roster.notes
    with store.held():
        last = store.last_run()
        students, absent = known.roll_call(roster.students) if known else (roster.students, [])
        ids = [student.id for student in students] + [person.id for person in absent]
        enrolled = sorted({*last.enrolled, *last.marks, *ids})
        decided = adjustments.read_adjustments(
            output / adjustments.FILE, students, course, enrolled
        )
        notes += decided.notes
        seed = class_settings.remember(
            store, request.seed, course, home, layout=layout, column=column
        )
        if book:
            write_whole(store.gradebook_copy, book.content, store.staging, OWNER_ONLY)
        if not (output / adjustments.FILE).exists():
            write_whole(output / adjustments.FILE, ",".join(adjustments.COLUMNS) + "\n")

        grader = WorkerGrader(course, seed, request.unconfined, (request.submissions, output))
        task = StudentTask(store, grader, rules_digest(course, seed), decided.by_student)
        results = _results(task, students, request, progress)
        notes += _notes_on_lateness(results, decided, course)

        prints = {r.student.id: r.fingerprints for r in results if r.fingerprints is not None}
        findings = Findings(
            results,
            attention.concerns(results, course),
            [person.label for person in absent],
            alike.alike_pairs(prints),
            attention.changes(last.marks, results),
            notes + [note for each in results for note in each.file_notes],
        )
        marks = {r.student.id: (str(r.mark.status), r.mark.so_far) for r in results}
        run = LastRun(last.checksums, marks, last.filled, enrolled)
        return Outcome(findings, home, _publish(findings, course, store, book, run))


def _results(
    task: StudentTask, students: list[Student], request: Request, progress: Progress
) -> list[StudentResult]:
    last = LastResults(task, students)
    done = last.still_current()
    if to_do := [student for student in students if student.id not in done]:
        jobs = min(request.jobs or pool.cores(), len(to_do))
        with pool.workers(jobs, request.unconfined, warm=False) as workers:
            for result in progress(workers.each(task, to_do), len(to_do)):
                done[result.student.id] = result
                last.add(result)
        last.save()
    return [done[student.id] for student in students]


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
        "grades.csv": csv_files.grades_csv(results, course).encode(),
        "exercises.csv": csv_files.exercises_csv(results, course).encode(),
        "alike.csv": csv_files.alike_csv(findings.pairs).encode(),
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
        uploads.append(f"{filled.marks} marks under '{book.column}' in {where}")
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
