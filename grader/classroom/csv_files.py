"""The class's tables: grades.csv, exercises.csv and alike.csv."""

import csv
import io
from collections.abc import Iterable, Sequence

from grader.classroom.alike import Pair
from grader.classroom.student_task import StudentResult
from grader.course import Course
from grader.text import printable

_YES_NO = {True: "yes", False: "no", None: ""}


def grades_csv(results: list[StudentResult], course: Course) -> str:
    sections = [section.id for section in course.sections]
    header = ["student", "status", "score", *sections, "max_score", "name", "late", "notes"]
    rows = (
        [
            id_cell(each.student.id),
            each.mark.status,
            each.mark.score,
            *each.mark.sections.values(),
            course.max_score,
            _as_text(each.student.name),
            _YES_NO[each.mark.late],
            _as_text(" ".join([*each.notes, *["It is a draft."] * each.student.hand_in.draft])),
            each.mark.automatic,
            None if each.mark.so_far is None else each.mark.penalty,
        ]
        for each in results
    )
    return _table([*header, "automatic", "penalty"], rows)


def exercises_csv(results: list[StudentResult], course: Course) -> str:
    rows = ([id_cell(each.student.id), *each.mark.exercises.values()] for each in results)
    return _table(["student", *course.points], rows)


def alike_csv(pairs: list[Pair]) -> str:
    rows = ([id_cell(pair.a), id_cell(pair.b), _as_text(pair.evidence)] for pair in pairs)
    return _table(["student_a", "student_b", "evidence"], rows)


def id_cell(id: str) -> str:
    return _as_text(printable(id))


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from running the cell, even one that splits the line at semicolons."""
    parts = cell.split(";")
    return ";".join(f"'{p}" if p.lstrip(' "').startswith(tuple("=+-@")) else p for p in parts)


def _table(header: list[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return text.getvalue()
