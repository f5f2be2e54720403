"""An nbgrader course, through nbgrader's own configuration and models."""

import contextlib
import glob
import logging
import re
import sys
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from nbgrader import api
from nbgrader.apps.baseapp import NbGrader
from nbgrader.converters import Autograde
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import find_all_files, parse_utc
from sqlalchemy import insert, select, update
from sqlalchemy.exc import SQLAlchemyError

from grader.classroom.nbgrader.graded_notebook import checked_exercise
from grader.classroom.nbgrader.staging import Layout, Marked
from grader.errors import GraderFault, KitError, Unreadable
from grader.text import listing, printable

_NO_RESPONSE = "No response."


def is_kit_notebook(notebook: Any) -> bool:
    return any(checked_exercise(cell.source or "") for cell in notebook.source_cells)


@contextlib.contextmanager
def open_course(root: Path, assignment: str | None) -> Iterator["NbgraderCourse"]:
    app = NbGrader(log_level=logging.ERROR)
    # nbgrader finds its configuration, and a course's plugins, in the working folder.
    sys.path.append(str(root))
    with contextlib.chdir(root):
        app.load_config_file()
        coursedir = CourseDirectory(parent=app)
        url = coursedir.db_url
        if url.startswith("sqlite:///") and not Path(url.removeprefix("sqlite:///")).is_file():
            raise KitError(f"{root} has no gradebook. Run `nbgrader generate_assignment` there.")
        try:
            with api.Gradebook(url, coursedir.course_id) as gradebook:
                yield NbgraderCourse(app, coursedir, gradebook, assignment)
        except SQLAlchemyError as error:
            cause = printable(str(getattr(error, "orig", error)))
            raise GraderFault(f"The gradebook could not be used ({cause}). It is whole.") from error


class NbgraderCourse:
    def __init__(self, app: Any, coursedir: Any, gradebook: Any, assignment: str | None) -> None:
        self._coursedir, self._db = coursedir, gradebook.db
        self._settings = Autograde(coursedir=coursedir, parent=app)
        self._late_policy = AssignLatePenalties(parent=app)
        self._late_policy.init_plugin()
        self._assignment = _find_assignment(gradebook, assignment)
        (self._notebook,) = self._assignment.notebooks
        self.name: str = self._assignment.name

    def path(self, step: str, student: str = ".") -> Path:
        folder = getattr(self._coursedir, f"{step}_directory")
        return Path(self._coursedir.format_path(folder, student, self.name))

    def layout(self) -> Layout:
        source, ignored = self.path("source"), [*self._coursedir.ignore, "*.ipynb"]
        own = self._settings.exclude_overwriting.get(self.name, [])
        files = [Path(name).relative_to(source) for name in find_all_files(str(source), ignored)]
        tasks = {cell.name for cell in self._notebook.task_cells}
        return Layout(
            release=self.path("release") / f"{self._notebook.name}.ipynb",
            staging=Path(self._coursedir.root, self._coursedir.autograded_directory, ".partial"),
            source_files={name: source / name for name in files if str(name) not in own},
            ignored=ignored,
            task_texts={c.name: c.source for c in self._notebook.source_cells if c.name in tasks},
            mode=int(str(self._settings.permissions), 8),
            is_group_shared=self._coursedir.groupshared,
        )

    def students(self) -> list[str]:
        before, after = str(self.path("submitted", "\0")).split("\0")
        pattern = re.compile(f"{re.escape(before)}(.+){re.escape(after)}", re.DOTALL)
        found = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")  # noqa: PTH207
        names = {match[1] for path in found if (match := pattern.fullmatch(path))}
        return sorted(names.difference(self._coursedir.student_id_exclude.split(",")))

    def admit(self, student: str) -> datetime | None:
        """When the student submitted. Raises if the course's rules keep them from being graded."""
        if not self._settings.create_student and not self._db.get(api.Student, student):
            raise Unreadable("The gradebook has no such student, and create_student is off.")
        stamp = self.path("submitted", student) / "timestamp.txt"
        try:
            text = stamp.read_text(encoding="utf-8")[:100].strip() if stamp.is_file() else ""
            return parse_utc(text) if text else None
        except (ValueError, OverflowError) as error:
            raise Unreadable("Its timestamp.txt holds no date.") from error

    def record(self, batch: Sequence[Marked], timestamps: dict[str, datetime | None]) -> None:
        """One transaction. Only the automatic columns are written, so a marker's work survives."""
        notebooks = self._submitted_notebooks([marked.student for marked in batch])
        resubmitted = set()
        for student, notebook in notebooks.items():
            if timestamps[student] and notebook.assignment.timestamp != timestamps[student]:
                notebook.assignment.timestamp = timestamps[student]
                resubmitted.add(student)
        self._db.flush()
        marked_by_notebook = {notebooks[marked.student].id: marked for marked in batch}
        self._write_grades(marked_by_notebook, resubmitted)
        self._write_comments(marked_by_notebook)
        for student, notebook in notebooks.items():
            notebook.late_submission_penalty = self._penalty(student, notebook)
        self._db.commit()

    def _submitted_notebooks(self, students: list[str]) -> dict[str, Any]:
        known = set(self._db.scalars(select(api.Student.id).where(api.Student.id.in_(students))))
        self._db.add_all(api.Student(id=student) for student in students if student not in known)
        query = select(api.SubmittedAssignment).where(
            api.SubmittedAssignment.assignment_id == self._assignment.id,
            api.SubmittedAssignment.student_id.in_(students),
        )
        submissions = {row.student_id: row for row in self._db.scalars(query)}
        notebooks = {student: row.notebooks[:1] for student, row in submissions.items()}
        for student in students:
            if not notebooks.get(student):
                submission = submissions.get(student) or api.SubmittedAssignment(
                    assignment=self._assignment, student_id=student
                )
                notebook = api.SubmittedNotebook(notebook=self._notebook, assignment=submission)
                self._db.add(notebook)
                notebooks[student] = [notebook]
        return {student: notebook for student, (notebook,) in notebooks.items()}

    def _write_grades(self, batch: dict[str, Marked], resubmitted: set[str]) -> None:
        cells = [*self._notebook.grade_cells, *self._notebook.task_cells]
        grade = api.Grade
        rows = self._rows(grade, batch, grade.auto_score, grade.manual_score)
        new, changed = [], []
        for notebook, marked in batch.items():
            for cell, name in ((cell.id, cell.name) for cell in cells):
                row, score = rows.get((notebook, cell)), marked.scores.get(name)
                # As in nbgrader, a manual mark is flagged for review; but only if its basis moved.
                is_flagged = score is None or (row is not None and row.manual_score is not None)
                values = {"auto_score": score, "needs_manual_grade": is_flagged}
                if row is None:
                    new.append(values | {"notebook_id": notebook, "cell_id": cell})
                elif row.auto_score != score or marked.student in resubmitted:
                    changed.append(values | {"id": row.id})
        self._write(grade, new, changed)

    def _write_comments(self, batch: dict[str, Marked]) -> None:
        cells = [*self._notebook.solution_cells, *self._notebook.task_cells]
        rows = self._rows(api.Comment, batch, api.Comment.auto_comment)
        new, changed = [], []
        for notebook, marked in batch.items():
            for cell, name in ((cell.id, cell.name) for cell in cells):
                values = {"auto_comment": _NO_RESPONSE if name in marked.unanswered else None}
                if (row := rows.get((notebook, cell))) is None:
                    new.append(values | {"notebook_id": notebook, "cell_id": cell})
                elif row.auto_comment != values["auto_comment"]:
                    changed.append(values | {"id": row.id})
        self._write(api.Comment, new, changed)

    def _rows(self, model: Any, notebooks: Any, *columns: Any) -> dict[tuple[str, str], Any]:
        query = select(model.id, model.notebook_id, model.cell_id, *columns)
        found = self._db.execute(query.where(model.notebook_id.in_(list(notebooks))))
        return {(row.notebook_id, row.cell_id): row for row in found}

    def _write(self, model: Any, new: list[Any], changed: list[Any]) -> None:
        for statement, rows in ((insert(model), new), (update(model), changed)):
            if rows:
                self._db.execute(statement, rows, execution_options={"render_nulls": True})

    def _penalty(self, student: str, notebook: Any) -> float | None:
        if not (seconds_late := notebook.assignment.total_seconds_late):
            return None
        self._db.expire(notebook, ["score"])
        policy = self._late_policy.plugin_inst
        penalty = policy.late_submission_penalty(student, notebook.score, seconds_late)
        return None if penalty is None else min(max(penalty, 0), notebook.score)


def _find_assignment(gradebook: Any, name: str | None) -> Any:
    ours = {a.name: a for a in gradebook.assignments if any(map(is_kit_notebook, a.notebooks))}
    if not ours:
        raise KitError("The gradebook lacks this assignment. Run `nbgrader generate_assignment`.")
    if name not in ours and (name or len(ours) > 1):
        raise KitError(f"Choose with --assignment from: {printable(listing(ours))}.")
    assignment = ours[name or next(iter(ours))]
    if len(assignment.notebooks) > 1:
        raise KitError(f"{assignment.name} has other notebooks too. Use `nbgrader autograde`.")
    return assignment
