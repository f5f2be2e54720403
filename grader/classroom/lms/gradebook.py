"""Filling marks into a copy of the instructor's own Canvas export or Moodle worksheet."""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from grader.classroom.lms.intake import Student
from grader.classroom.lms.sheet import Sheet
from grader.classroom.lms.tables import Person, Table, read_table, squashed, words
from grader.course import Course
from grader.errors import KitError
from grader.text import listing, printable

_DECIMAL = re.compile(r"\d+([.,])\d\d?")
_MAXIMUM = re.compile(r"(?P<whole>\d+|\d{1,3}(?:\D\d{3})+)(?:[.,](?P<fraction>\d{1,5}))?")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


class Mark(NamedTuple):
    student: Student
    # Of full marks. None, for work that is not finally marked, leaves the cell as it was.
    share: float | None
    comment: str = ""


class RollCall(NamedTuple):
    students: list[Student]
    # Those in the gradebook for whom nothing was handed in.
    absent: list[str]


class Filled(NamedTuple):
    content: bytes
    filled: int
    column: str
    problems: list[str]


class Gradebook:
    def __init__(self, sheet: Sheet, table: Table) -> None:
        self._sheet, self._table = sheet, table
        self.digest = hashlib.sha256(ascii(sheet.rows).encode()).hexdigest()
        self.column = printable(table.header.cells[table.column])
        if not table.people:
            raise KitError("it has no student rows.")
        self._maxima = {p.maximum: _maximum(p.maximum, self.column) for p in table.people}
        self._decimal_mark = _decimal_mark(sheet, table)
        self._by_id = self._index(lambda person: [person.id])
        self._by_name = self._index(lambda person: person.names)
        self._by_anything = self._index(lambda person: [person.id, *person.names, *person.aliases])
        # Moodle drops punctuation from a group's name to make a folder name of it.
        self._by_team = self._index(lambda person: map(squashed, person.teams))

    def roll_call(self, students: Sequence[Student]) -> RollCall:
        seen = {p.row.line for student in students for p in self._match(student)[0]}
        absent = [p for p in self._table.people if p.row.line not in seen]
        return RollCall(list(students), [printable(f"{p.names[0]} ({p.id})") for p in absent])

    def fill(self, marks: Sequence[Mark], again: bool = False) -> Filled:
        matches = [self._match(mark[0]) for mark in marks]
        claims = Counter(p.row.line for people, sure in matches if sure for p in people)
        values, problems = {}, []
        for (student, share, *_), (people, sure) in zip(marks, matches, strict=True):
            faults = []
            if not sure:
                lines = [str(person.row.line) for person in people]
                faults.append(f"matches lines {listing(lines)}" if lines else "matches no row")
            for person in people if sure else []:
                line = person.row.line
                if claims[line] > 1:
                    faults.append(f"shares line {line} with another submission")
                elif person.closed:
                    faults.append(f"{person.closed} (line {line})")
                elif share is not None:
                    values[line] = self._scaled(share, self._maxima[person.maximum])
            if faults:
                who = student.id if student.name == student.id else f"{student.name} ({student.id})"
                problems.append(f"{printable(who)} {listing(faults)}; no mark was filled in there.")
        content = self._sheet.with_column(self._table.column, values)
        return Filled(content, len(values), self.column, problems)

    def _match(self, student: Student) -> tuple[list[Person], bool]:
        """The rows that fit, and whether they are the student's beyond doubt."""
        if not student.lms:
            people = self._by_anything.get(_key(student.id), [])
        elif student.lms != self._table.lms:
            people = self._by_name.get(_key(student.name), [])
        elif team := self._by_team.get(_key(squashed(student.name))):
            return team, True
        else:
            # A group's folder carries the group's number, which may also be some participant's.
            people = [
                person
                for person in self._by_id.get(_key(student.id), [])
                if not person.teams or set(words(student.name)) & set(words(" ".join(person.names)))
            ]
        return people, len(people) == 1

    def _index(self, labels: Callable[[Person], Iterable[str]]) -> dict[str, list[Person]]:
        index = defaultdict(list)
        for person in self._table.people:
            for key in set(map(_key, labels(person))) - {""}:
                index[key].append(person)
        return index

    def _scaled(self, share: float, maximum: Decimal) -> str:
        # With fewer places than the maximum has, full marks could be rounded to above it.
        places = max(2, len(str(maximum).partition(".")[2].rstrip("0")))
        return f"{share * float(maximum):.{places}f}".replace(".", self._decimal_mark)


def open_gradebook(path: Path, column: str | None, course: Course) -> Gradebook:
    """`column` is a Canvas assignment's title or id. Without it, the course's is looked for."""
    try:
        content = path.read_bytes()
        if b"\0" in content:
            raise KitError("it is a workbook or UTF-16 text. Save it as CSV UTF-8.")
        for delimiter in ",;\t|":
            sheet = Sheet(content, delimiter)
            if table := read_table(sheet.rows, column, course):
                if line := sheet.unclosed_quote_line:
                    raise KitError(f"line {line} has an unmatched quote. Export it again.")
                return Gradebook(sheet, table)
        raise KitError(
            "it is neither a Canvas export (columns Student and ID) nor a Moodle grading "
            "worksheet (Identifier, Grade and Maximum Grade; in another language, as downloaded)."
        )
    except OSError as error:
        raise KitError(f"Cannot read {printable(str(path))}: {error.strerror}.") from error
    except KitError as error:
        raise KitError(f"{printable(str(path))}: {error}") from error


def _key(label: str) -> str:
    """Letter case does not count, and a file name may have "_" for a space or a comma."""
    return re.sub(r"[\s_,]+", " ", unicodedata.normalize("NFC", label).casefold()).strip()


def _maximum(text: str, column: str) -> Decimal:
    complaint = f"the maximum of '{column}' is '{printable(text)}'"
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        raise KitError(f"{complaint}, which can be read in two ways. Write it with two decimals.")
    match = _MAXIMUM.fullmatch(text)
    if not match or not re.search("[1-9]", text):
        raise KitError(f"{complaint}, not a plain number above 0. Set its points in the LMS.")
    return Decimal(re.sub(r"\D", "", match["whole"]) + "." + (match["fraction"] or "0"))


def _decimal_mark(sheet: Sheet, table: Table) -> str:
    """That of the maximum or else of any other number; failing both, the delimiter's usual."""
    if match := re.search(r"([.,])\d+$", table.people[0].maximum):
        return match[1]
    cells = (cell for row in sheet.rows for cell in row.cells)
    marks = (match[1] for cell in cells if (match := _DECIMAL.fullmatch(cell)))
    return next(marks, "," if sheet.delimiter == ";" else ".")
