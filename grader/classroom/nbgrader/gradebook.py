"""One notebook's rows in nbgrader's gradebook, written in bulk through nbgrader's own models."""

import os
from collections.abc import Callable, Collection, Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from nbgrader import api
from sqlalchemy import JSON, Column, MetaData, String, Table, bindparam, case, func, select

from grader.classroom.nbgrader.graded_notebook import NO_RESPONSE, Marks
from grader.classroom.nbgrader.released import checked_exercise
from grader.course import Late

# From the student, the score and the seconds late.
LatePolicy = Callable[[str, float, float], float | None]
Row = dict[str, Any]
_GRADES, _COMMENTS = api.Grade.__table__, api.Comment.__table__
_SUBMISSIONS, _NOTEBOOKS = api.SubmittedAssignment.__table__, api.SubmittedNotebook.__table__
# What nbgrader has no column for, by the id of its row. Kept here, it is committed with the marks.
_FACTS = Table(
    "activation_kit", MetaData(), Column("id", String(32), primary_key=True), Column("facts", JSON)
)


class Total(NamedTuple):
    score: float
    penalty: float
    # How many of the kit's exercises have neither an automatic nor a manual mark.
    unmarked: int
    for_review: int
    is_graded: bool

    @property
    def final(self) -> float:
        return max(self.score - self.penalty, 0.0)


def is_kit_notebook(notebook: Any) -> bool:
    graded = {cell.name for cell in notebook.grade_cells}
    return any(checked_exercise(c.source or "") for c in notebook.source_cells if c.name in graded)


def percentage_policy(late: Late) -> LatePolicy:
    def penalty(student: str, score: float, seconds: float) -> float:
        return round(score * late.percent(seconds / 86_400) / 100, 6)

    return penalty


class Gradebook:
    """Nothing is stored until `commit`."""

    def __init__(self, db: Any, notebook: Any) -> None:
        self._db, self._notebook, self._id = db, notebook, notebook.id
        self._assignment_id, self.duedate = notebook.assignment_id, notebook.assignment.duedate
        self._graded = {c.name: c.id for c in (*notebook.grade_cells, *notebook.task_cells)}
        self._commented = {c.name: c.id for c in (*notebook.solution_cells, *notebook.task_cells)}
        _FACTS.create(db.connection(), checkfirst=True)
        # How the notebook was last graded: its seed, points and late policy.
        self.terms: Row = self._recall([self._id]).get(self._id, {})

    def commit(self) -> None:
        self._db.commit()

    def has_student(self, student: str) -> bool:
        return self._db.get(api.Student, student) is not None

    def points_in_force(self) -> dict[str, float]:
        """What the marks are out of. A new `generate_assignment` changes only the maxima."""
        maxima = {cell.name: cell.max_score for cell in self._notebook.grade_cells}
        return maxima | dict(self.terms.get("points", {}))

    def set_terms(self, points: Mapping[str, float], **terms: Any) -> int:
        """Each mark keeps its share of a cell's new points. Return how many manual marks moved."""
        before, moved = self.points_in_force(), 0
        aside = dict(self.terms.get("set_aside", {}))
        for cell in (cell for cell in self._notebook.grade_cells if cell.name in points):
            cell.max_score = points[cell.name]
            if before[cell.name] != cell.max_score:
                moved += self._rescale(cell, before[cell.name], aside)
        self.terms = self.terms | terms | {"points": dict(points), "set_aside": aside}
        self._remember({self._id: self.terms})
        self._db.flush()
        return moved

    def _rescale(self, cell: Any, old: float, aside: Row) -> int:
        """The manual marks of a cell that is left out are set aside, in case it is put back."""
        new = cell.max_score
        rows = self._db.execute(select(_GRADES).where(_GRADES.c.cell_id == cell.id)).all()
        shares = aside.pop(cell.name, {})
        if old:
            shares = {r.id: r.manual_score / old for r in rows if r.manual_score is not None}
        if not new:
            aside[cell.name] = shares
        changes = []
        for row in rows:
            auto = (
                round(row.auto_score / old * new, 6) if old and row.auto_score is not None else None
            )
            manual = round(shares[row.id] * new, 6) if new and row.id in shares else None
            is_open = row.needs_manual_grade or (auto is None and manual is None)
            changes.append(
                {"row": row.id, "auto_score": auto if new else 0.0, "manual_score": manual}
                | {"needs_manual_grade": bool(new and is_open)}
            )
        self._update(_GRADES, changes)
        return len(shares)

    def refresh(self, students: Collection[str] | None = None) -> None:
        """Follow what was done since the last run: manual marks, extensions, a new release."""
        if self.terms.get("is_mended"):
            self.set_terms(self.terms["points"])
        if self.terms.get("late"):
            self.penalise(percentage_policy(Late(*self.terms["late"])), students)
        self.commit()

    def record(
        self, batch: Mapping[str, Marks | str], timestamps: Mapping[str, datetime | None]
    ) -> None:
        """Each student's marks, or why there are none. A marker's own columns are left alone."""
        rows = self._submissions(batch, timestamps)
        ids = [row.id for row in rows.values()]
        earlier, facts = self._recall(ids), {}
        grades = self._cell_rows(_GRADES, self._graded, ids)
        comments = self._cell_rows(_COMMENTS, self._commented, ids)
        grade_rows, comment_rows, flagged, stamped = [], [], [], []
        for student, marks in batch.items():
            row, known = rows[student], earlier.get(rows[student].id, {})
            now = _facts_of(marks, known, self.terms["course"])
            if now != known:
                facts[row.id] = now
            if now["flags"] != known.get("flags", []):
                flagged.append({"row": row.id, "flagged": bool(now["flags"])})
            is_new = timestamps.get(student) not in (None, row.timestamp)
            if is_new and not isinstance(marks, str):
                stamped.append({"row": row.submission_id, "timestamp": timestamps[student]})
            for name, cell in self._graded.items():
                old = grades.get((row.id, cell))
                if values := _grade(name, marks, old, known, is_new):
                    grade_rows.append(values | _key(old, row.id, cell))
            for name, cell in self._commented.items():
                old = comments.get((row.id, cell))
                is_blank = not isinstance(marks, str) and name in marks.unanswered
                text = NO_RESPONSE if is_blank else None
                if old is None or (old.auto_comment != text and not isinstance(marks, str)):
                    comment_rows.append({"auto_comment": text} | _key(old, row.id, cell))
        for table, written in ((_GRADES, grade_rows), (_COMMENTS, comment_rows)):
            self._insert(table, [values for values in written if "row" not in values])
            self._update(table, [values for values in written if "row" in values])
        self._update(_NOTEBOOKS, flagged)
        self._update(_SUBMISSIONS, stamped)
        self._remember(facts)

    def penalise(self, policy: LatePolicy, students: Collection[str] | None = None) -> None:
        rows = self._db.execute(self._submitted(students)).all()
        late = {row.student_id: s for row in rows if (s := self._seconds_late(row)) > 0}
        totals = self.totals(late if students else None) if late else {}
        changes = []
        for row in rows:
            penalty = None
            if row.student_id in late and row.student_id in totals:
                score = totals[row.student_id].score
                penalty = policy(row.student_id, score, late[row.student_id])
                penalty = None if penalty is None else min(max(penalty, 0), score)
            if penalty != row.late_submission_penalty:
                changes.append({"row": row.id, "late_submission_penalty": penalty})
        self._update(_NOTEBOOKS, changes)

    def _seconds_late(self, row: Any) -> float:
        if not (row.timestamp and self.duedate):
            return 0
        late: timedelta = row.timestamp - self.duedate - (row.extension or timedelta())
        return late.total_seconds()

    def totals(self, students: Collection[str] | None = None) -> dict[str, Total]:
        grade, submitted = api.Grade, self._submitted(students).subquery()
        kit_cells = [self._graded[name] for name in self.terms.get("points", self._graded)]
        is_unmarked = grade.auto_score.is_(None) & grade.manual_score.is_(None)
        query = (
            select(
                submitted.c.student_id,
                func.sum(grade.score),
                func.coalesce(func.max(submitted.c.late_submission_penalty), 0.0),
                func.count(case((is_unmarked & grade.cell_id.in_(kit_cells), 1))),
                func.count(case((grade.needs_manual_grade, 1))),
                func.count(grade.auto_score) > 0,
            )
            .join_from(submitted, grade, grade.notebook_id == submitted.c.id)
            .where(grade.cell_id.in_(self._graded.values()))
            .group_by(submitted.c.student_id)
        )
        return {student: Total(*rest) for student, *rest in self._db.execute(query)}

    def outdated(self) -> list[str]:
        """The students whose marks were given before the course was last mended."""
        query = self._submitted(None).add_columns(_FACTS.c.facts)
        rows = self._db.execute(query.outerjoin(_FACTS, _FACTS.c.id == query.selected_columns.id))
        current = self.terms.get("course")
        # The first release kept no facts.
        unknown = {"course": None if self.terms.get("is_mended") else current}
        return sorted(
            row.student_id
            for row in rows
            if (row.facts or unknown).get("course", current) != current
        )

    def unmarked_cells(self, student: str) -> set[str]:
        ids = [row.id for row in self._db.execute(self._submitted([student]))]
        rows = self._cell_rows(_GRADES, self._graded, ids).values()
        cells = {row.cell_id for row in rows if row.auto_score is None and row.manual_score is None}
        return {name for name, cell in self._graded.items() if cell in cells}

    def _submitted(self, students: Collection[str] | None) -> Any:
        whole, notebook = _SUBMISSIONS, _NOTEBOOKS
        query = (
            select(whole.c.id.label("submission_id"), notebook.c.id)
            .add_columns(whole.c.student_id, whole.c.timestamp, whole.c.extension)
            .add_columns(notebook.c.late_submission_penalty)
            .outerjoin_from(
                whole,
                notebook,
                (notebook.c.assignment_id == whole.c.id) & (notebook.c.notebook_id == self._id),
            )
            .where(whole.c.assignment_id == self._assignment_id)
        )
        return query if students is None else query.where(whole.c.student_id.in_(list(students)))

    def _submissions(
        self, students: Collection[str], timestamps: Mapping[str, datetime | None]
    ) -> dict[str, Any]:
        """Each student's row, made if need be."""

        def found() -> dict[str, Any]:
            return {row.student_id: row for row in self._db.execute(self._submitted(students))}

        roll = api.Student.__table__
        known = set(self._db.scalars(select(roll.c.id).where(roll.c.id.in_(list(students)))))
        self._insert(roll, [{"id": student} for student in students if student not in known])
        rows = found()
        new = [
            {"assignment_id": self._assignment_id, "student_id": s, "timestamp": timestamps.get(s)}
            for s in students
            if s not in rows
        ]
        self._insert(_SUBMISSIONS, new)
        new = [
            {"assignment_id": row.submission_id, "notebook_id": self._id}
            for row in found().values()
            if row.id is None
        ]
        self._insert(_NOTEBOOKS, new)
        return found()

    def _cell_rows(self, table: Any, cells: dict[str, str], ids: list[str]) -> dict[Any, Any]:
        # With both columns named, nbgrader's one index is used.
        wanted = table.c.cell_id.in_(cells.values()) & table.c.notebook_id.in_(ids)
        rows = self._db.execute(select(table).where(wanted))
        return {(row.notebook_id, row.cell_id): row for row in rows}

    def _recall(self, ids: list[str]) -> dict[str, Row]:
        return dict(self._db.execute(select(_FACTS).where(_FACTS.c.id.in_(ids))).all())

    def _remember(self, facts: dict[str, Row]) -> None:
        if facts:
            self._db.execute(_FACTS.delete().where(_FACTS.c.id.in_(list(facts))))
            self._insert(_FACTS, [{"id": key, "facts": value} for key, value in facts.items()])

    def _insert(self, table: Any, rows: list[Row]) -> None:
        if rows:
            self._db.execute(table.insert(), rows)

    def _update(self, table: Any, rows: list[Row]) -> None:
        """Each of the `rows` has the id of the one that it changes as "row"."""
        if rows:
            self._db.execute(table.update().where(table.c.id == bindparam("row")), rows)


def _facts_of(marks: Marks | str, known: Row, course: str) -> Row:
    if isinstance(marks, str):
        return known | {"flags": [marks], "is_ungraded": True}
    return {"flags": marks.flags, "for_review": marks.for_review, "course": course}


def _key(old: Any, notebook: str, cell: str) -> Row:
    if old:
        return {"row": old.id}
    # The models' own default, a UUID, takes as long to make as the row does to insert.
    return {"id": os.urandom(16).hex(), "notebook_id": notebook, "cell_id": cell}


def _grade(name: str, marks: Marks | str, old: Any, known: Row, is_new: bool) -> Row | None:
    """A grade's automatic columns, or None while nothing has moved since a marker last saw it."""
    if isinstance(marks, str):
        values = {"auto_score": old.auto_score if old else None, "needs_manual_grade": True}
        return None if "is_ungraded" in known else values
    score, review = marks.scores.get(name), marks.for_review.get(name)
    has_moved = old is None or is_new or old.auto_score != score
    # The first release kept no facts, so its marked cells count as seen.
    seen = known.get("for_review", {}).get(name, review if score is None and not known else None)
    if not has_moved and review == seen and "is_ungraded" not in known:
        return None
    is_manual = old is not None and old.manual_score is not None
    return {"auto_score": score, "needs_manual_grade": bool(score is None or review or is_manual)}
