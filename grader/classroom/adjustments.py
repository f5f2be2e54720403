"""Reading adjustments.csv, in which the instructor keeps decisions, as spreadsheets save it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from grader.classroom.lms.intake import Student
from grader.classroom.lms.sheet import Row, readings
from grader.course import Course
from grader.errors import KitError
from grader.text import points, printable, suggestion

FILE = "adjustments.csv"
COLUMNS = ("student", "item", "value", "comment")
TOTAL, LATE, EXTENSION = "total", "late", "extension"
_MOST_DAYS = 366
_MOST_COMPLAINTS = 10
_NUMBER = re.compile(r"([0-9]*[.,]?[0-9]+|[0-9]+\.)([eE][+-]?[0-9]{1,2})?")
# The mark that keeps a spreadsheet from running a cell, and control characters.
_NOT_MEANT = re.compile(r"^'(?=[=+@-])|[\x00-\x08\x0b-\x1f\x7f]")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")


class Decision(NamedTuple):
    # An exercise, a section, TOTAL, LATE or EXTENSION. Empty for a comment alone.
    item: str
    value: float
    comment: str


class Adjustments(NamedTuple):
    by_student: dict[str, tuple[Decision, ...]]
    notes: list[str]


def covered_by(course: Course) -> dict[str, list[str]]:
    """The exercises whose points each item replaces. An id that names both is the section.

    A written answer is left out of its section, so that an appeal does not pass for its mark.
    """
    sections = defaultdict(list)
    for exercise in course.exercises:
        if not exercise.is_written:
            sections[exercise.section.id].append(exercise.id)
    return {name: [name] for name in course.points} | sections | {TOTAL: list(course.points)}


def read_adjustments(
    path: Path, students: Sequence[Student], course: Course, enrolled: Sequence[str] = ()
) -> Adjustments:
    """Every row is understood, or the error names those that are not.

    A row may wait for the submission of one of the `enrolled`, as an extension does.
    """
    if not path.exists():
        return Adjustments({}, [])
    try:
        reader, complaints = _Reader(students, course, enrolled), []
        header, rows = _table(path.read_bytes())
        for row in rows:
            try:
                reader.add(row, header)
            except KitError as error:
                complaints.append(f"line {row.line}: {error}")
        if len(complaints) > _MOST_COMPLAINTS:
            complaints[_MOST_COMPLAINTS:] = [f"and {len(complaints) - _MOST_COMPLAINTS} more."]
        if complaints:
            raise KitError("\n  ".join(complaints))
    except KitError as error:
        raise KitError(f"No mark has changed. {path}, {error}") from error
    notes = reader.notes + [
        f"{printable(other.name)} is not read. Save it as {FILE}."
        for other in sorted(path.parent.iterdir())
        # Not the lock files of spreadsheets and editors, which start with a sign.
        if re.match(rf"(?i)[\w ]*{path.stem}", other.name)
        and other.lstat().st_mtime > path.stat().st_mtime
    ]
    return Adjustments({id: tuple(made) for id, made in reader.decisions.items()}, notes)


def _table(content: bytes) -> tuple[list[str], list[Row]]:
    """The columns' names, and the rows below them."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise KitError(f"line {line}: it is not UTF-8 text. Save it as CSV UTF-8.") from error
    for sheet in readings(text):
        rows = [Row(line, [cell.strip() for cell in cells]) for line, cells in sheet.rows]
        for index, row in enumerate(rows):
            header = [cell.lower() for cell in row.cells]
            if all(header.count(column) == 1 for column in COLUMNS):
                if line := sheet.bad_quote_line:
                    raise KitError(f"line {line}: put quotes around a whole cell, in pairs.")
                # A title may stand above the header, and after sorting so may decisions.
                above = [row for row in rows[:index] if sum(map(bool, row.cells)) > 2]
                return header, above + rows[index + 1 :]
    raise KitError(f"line 1: the header must be {','.join(COLUMNS)}, in a file saved as CSV UTF-8.")


class _Reader:
    def __init__(
        self, students: Sequence[Student], course: Course, enrolled: Sequence[str]
    ) -> None:
        self.decisions: defaultdict[str, list[Decision]] = defaultdict(list)
        self.notes: list[str] = []
        self._students = {student.id: student for student in students}
        self._by_spelling = defaultdict(list)
        self._ids = dict.fromkeys([*self._students, *enrolled])
        for id in self._ids:
            self._by_spelling[_spelling(id)].append(id)
        self._most = {
            item: round(sum(course.points[name] for name in names), 6)
            for item, names in covered_by(course).items()
        } | dict.fromkeys((LATE, EXTENSION), _MOST_DAYS)
        known = (name for e in course.catalogue.values() for name in (e.id, e.section.id))
        self._items = {name.lower(): name for name in (*known, *self._most, "")}
        self._decided: dict[tuple[str, str], tuple[int, float]] = {}

    def add(self, row: Row, header: list[str]) -> None:
        if [cell.lower() for cell in row.cells] == header:
            return
        who, item, value, comment = (row.cell(header.index(column)) for column in COLUMNS)
        is_split = value.isdigit() and comment.isdigit()
        if is_split or any(row.cells[len(header) :]):
            raise KitError("it has too many cells. Put quotes around a cell that holds a comma.")
        student, comment = self._student(who), _NOT_MEANT.sub("", comment)
        if item.lower() not in self._items:
            raise KitError(
                f"'{printable(item)}' is no exercise or section, nor {TOTAL}, {LATE} or"
                f" {EXTENSION}.{suggestion(item, self._most)}"
            )
        item = self._items[item.lower()]
        if not item and value:
            raise KitError(f"the value {printable(value)} has no item.")
        is_left_out = item and item not in self._most
        if is_left_out or student not in self._students:
            why = (
                f"{item} is left out" if is_left_out else f"{printable(student)} has no submission"
            )
            self.notes.append(f"{FILE}, line {row.line}, does not count: {why}.")
            return
        decision = Decision(item, self._value(item, value) if item else 0.0, comment)
        line, first = self._decided.setdefault((student, item), (row.line, decision.value))
        if first != decision.value:
            raise KitError(f"line {line} gives this student another value for {item}. Keep one.")
        if (item or comment) and decision not in self.decisions[student]:
            self.decisions[student].append(decision)

    def _student(self, cell: str) -> str:
        matches = [cell] if cell in self._ids else self._by_spelling.get(_spelling(cell), [])
        if len(matches) == 1:
            return matches[0]
        if not cell:
            raise KitError("it names no student.")
        named = [s.id for s in self._students.values() if _spelling(s.name) == _spelling(cell)]
        for group in self._students.values():
            if any(_spelling(cell) in map(_spelling, member) for member in group.members):
                raise KitError(
                    f"{printable(cell)} is in {group.label}, which has one mark. Write its id."
                )
        ids = " or ".join(map(printable, matches or named))
        hint = f"Write the id, {ids}." if ids else "Use the first column of grades.csv."
        raise KitError(f"no submission has the id '{printable(cell)}'. {hint}")

    def _value(self, item: str, cell: str) -> float:
        most, unit = self._most[item], "days" if item in (LATE, EXTENSION) else "points"
        number = re.sub(rf"(?i)\s*{unit}?$", "", unicodedata.normalize("NFKC", cell))
        if _THOUSANDS.fullmatch(number) and int(re.sub("[.,]", "", number)) <= most:
            raise KitError(f"{number} can be read in two ways. Write it with two decimals.")
        if _NUMBER.fullmatch(number) and (value := float(number.replace(",", "."))) <= most:
            return value
        found = f"not '{printable(cell)}'" if cell else "and has none"
        raise KitError(f"{item} takes a number of {unit} from 0 to {points(most)}, {found}.")


def _spelling(id: str) -> str:
    """Without what a spreadsheet adds to an id or takes from it, such as leading zeros."""
    plain = unicodedata.normalize("NFC", printable(id)).casefold().replace(";'", ";").lstrip("'")
    number = re.fullmatch(r"([0-9]+)([.,]0{1,2})?", plain)
    return number[1].lstrip("0") or "0" if number else plain.strip()
