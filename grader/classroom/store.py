"""A class's output folder: its seed, and each student's reports, written so a run can resume."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any, NamedTuple

from grader.classroom.lms.intake import Student
from grader.classroom.marking import WorkerGrader
from grader.course import fresh_seed
from grader.course.paths import PACKAGE
from grader.errors import KitError, Unreadable
from grader.results import SCHEMA
from grader.storage import write_whole
from grader.submissions.reader import read_uploads

FORMAT = 1
SUMMARY_FILES = ("grades.csv", "index.html", "gradebook.csv")
_TEMPLATE = Path(__file__).with_name("templates") / "not_graded.html"


class Outcome(NamedTuple):
    """As much of one student's result as the class's summary needs."""

    student: Student
    # None if the submission was not graded. Then the first note says why.
    score: float | None
    sections: dict[str, float]
    passed: frozenset[str]
    # Each exercise's leading mistake.
    mistakes: dict[str, str]
    notes: list[str]
    was_kept: bool


class Store(NamedTuple):
    folder: Path

    @property
    def staging(self) -> Path:
        return self.folder / ".partial"

    def open(self, seed: int | None) -> int:
        """Prepare the folder, and give the class's seed: the one asked for, or the one it has."""
        record = self.folder / "class.json"
        if record.exists():
            stored = _stored_seed(record)
            seed = stored if seed is None else seed
        elif taken := [name for name in SUMMARY_FILES if (self.folder / name).exists()]:
            raise KitError(f"{self.folder / taken[0]} was not written by `grade class`. Move it.")
        shutil.rmtree(self.staging, ignore_errors=True)
        for folder in (self.staging, self.folder / "students"):
            folder.mkdir(parents=True, exist_ok=True)
        seed = fresh_seed() if seed is None else seed
        self.write(record.name, json.dumps({"format": FORMAT, "seed": seed}) + "\n")
        return seed

    def close(self) -> None:
        shutil.rmtree(self.staging, ignore_errors=True)

    def write(self, name: str, content: str | bytes) -> None:
        write_whole(self.folder / name, content, self.staging)

    def write_reports(self, stem: str, page: str, data: str) -> None:
        """The JSON vouches for the page, so an old one is never left beside a new page."""
        html, record = (self.folder / f"{stem}.{suffix}" for suffix in ("html", "json"))
        for path, content in ((html, page), (record, data)):
            write_whole(self.staging / path.name, content)
        record.unlink(missing_ok=True)
        for path in (html, record):
            (self.staging / path.name).replace(path)


def _stored_seed(record: Path) -> int:
    try:
        stored = json.loads(record.read_bytes())
        if stored["format"] > FORMAT:
            raise KitError(f"{record} was written by a newer activation-kit. Upgrade this one.")
        return int(stored["seed"])
    except (ValueError, TypeError, KeyError) as error:
        raise KitError(f"{record} is damaged. Restore it, or choose another --output.") from error


def rules_digest(marking: WorkerGrader) -> str:
    """Changes with the checks, the code that runs them, the points, the limits or the seed."""
    digest = hashlib.sha256(ascii((marking.course.digest, marking.seed)).encode())
    for path in sorted(PACKAGE.rglob("*")):
        if path.suffix in (".py", ".toml", ".html"):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def grade_student(store: Store, marking: WorkerGrader, rules: str, student: Student) -> Outcome:
    """In a worker: write the student's two reports, unless they are there and current."""
    from grader.reports import html_report, json_report, pages

    stem = f"students/{student.file_stem}"
    about = {"student": student.id, "name": student.name, "late": student.late}
    try:
        if student.problem:
            raise Unreadable(student.problem)
        submission = read_uploads(student.name, student.uploads, marking.course)
        submission = submission._replace(notes=[*student.notes, *submission.notes])
        key = hashlib.sha256(ascii((rules, about, submission.digest)).encode()).hexdigest()
        if kept := _kept(store.folder / stem, key, student):
            return kept
        report = marking.grade(submission)
        data = about | {"status": "graded", "fingerprint": key} | json_report.as_data(report)
        page = html_report.render(report)
    except Unreadable as error:
        cause = str(error)
        data = about | {"status": "not_graded", "schema": SCHEMA, "score": None, "notes": [cause]}
        page = pages.render_page(
            _TEMPLATE, title=marking.course.title, student=student, cause=cause
        )
    store.write_reports(stem, page, json.dumps(data) + "\n")
    return _outcome(student, data, was_kept=False)


def _kept(stem: Path, fingerprint: str, student: Student) -> Outcome | None:
    try:
        data = json.loads(Path(f"{stem}.json").read_bytes())
        is_current = data["fingerprint"] == fingerprint and Path(f"{stem}.html").is_file()
        return _outcome(student, data, was_kept=True) if is_current else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _outcome(student: Student, data: dict[str, Any], was_kept: bool) -> Outcome:
    sections = data.get("sections", [])
    exercises = [exercise for section in sections for exercise in section["exercises"]]
    return Outcome(
        student,
        data["score"],
        {section["id"]: section["score"] for section in sections},
        frozenset(exercise["id"] for exercise in exercises if exercise["status"] == "passed"),
        {exercise["id"]: exercise["mistakes"][0] for exercise in exercises if exercise["mistakes"]},
        data["notes"],
        was_kept,
    )
