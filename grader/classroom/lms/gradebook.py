"""Making the file that takes marks into Canvas or Moodle from the instructor's own export."""

import html
import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from grader.classroom.lms import canvas
from grader.classroom.lms.intake import Student, groups_note
from grader.classroom.lms.lateness import HandIn
from grader.classroom.lms.matching import Match, Matcher
from grader.classroom.lms.sheet import Row, Sheet
from grader.classroom.lms.table import Person, Table
from grader.errors import KitError
from grader.storage import checksum
from grader.text import listing, printable

_NUMBER = re.compile(r"(?P<whole>\d+|\d{1,3}(?:\D\d{3})+)(?:(?P<mark>[.,])(?P<fraction>\d{1,5}))?")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_HIDDEN_COLUMN = (
    "Canvas shows N/A for everyone under '{}', as it does until anonymous grades are posted, and "
    "it imports no marks there until then. Post the grades, then export and download again."
)
_STALE_WORKSHEET = (
    "This worksheet was filled before. If you have uploaded marks or feedback since you downloaded "
    "it, download a fresh worksheet and run again: Moodle skips rows that were graded since."
)
_TRANSLATED = (
    "The worksheet is not in English, so lateness and drafts are not known and no comments are "
    "filled in. For those, switch Moodle to English for the download and the upload."
)


class Mark(NamedTuple):
    student: Student
    # Of full marks. None, for work that is not finally marked, changes nothing in the LMS.
    share: float | None
    comment: str = ""


class RollCall(NamedTuple):
    students: list[Student]
    # Those in the gradebook for whom nothing was handed in.
    absent: list[Person]


class Filled(NamedTuple):
    content: bytes
    marks: int
    problems: list[str]


class Gradebook:
    def __init__(self, sheet: Sheet, table: Table) -> None:
        if not table.people:
            raise KitError("it has no student rows.")
        self._sheet, self._table, self._match = sheet, table, Matcher(table).match
        self.column = printable(table.header.cell(table.column))
        self.lms, self.content = table.lms, sheet.text.encode(errors="surrogateescape")
        self.digest = checksum(ascii([row.cells for row in sheet.rows]).encode())
        self.canvas_names = {p.id: p.name for p in table.people if table.lms == "canvas"}
        self._maxima = {p.maximum: _maximum(p.maximum, self.column) for p in table.people}
        # What a spreadsheet has made of the file is undone. Both systems always read "," and ".".
        is_as_exported = sheet.delimiter in (",;" if table.lms == "canvas" else ",")
        number = _NUMBER.fullmatch(table.people[0].maximum) if is_as_exported else None
        self._delimiter = sheet.delimiter if is_as_exported else ","
        self._decimal_mark = (number and number["mark"]) or "."

    def roll_call(self, students: Sequence[Student]) -> RollCall:
        """The students with what the gradebook knows of them, and who is missing."""
        matches = list(map(self._match, students))
        seen = {person.row.line for match in matches for person in match.people}
        absent = [p for p in self._table.people if p.row.line not in seen and p.is_expected]
        return RollCall(list(map(_informed, students, matches)), absent)

    def fill(self, marks: Sequence[Mark], again: bool = False) -> Filled:
        """`again` says that an earlier run filled the same export."""
        table = self._table
        if all(person.closed == canvas.NOT_ASSIGNED for person in table.people):
            return Filled(self._upload({}), 0, [_HIDDEN_COLUMN.format(self.column)])
        matches = [self._match(mark.student) for mark in marks]
        claims = Counter(p.row.line for match in matches if not match.doubt for p in match.people)
        rows: dict[int, list[str]] = {}
        problems, replaced, left, groups, commented = [], [], [], [], []
        for (student, share, comment), match in zip(marks, matches, strict=True):
            faults = [match.doubt] if match.doubt else []
            for person in [] if match.doubt else match.people:
                line, old = person.row.line, person.row.cell(table.column)
                if claims[line] > 1:
                    faults.append(f"shares line {line} with another submission")
                elif person.closed:
                    faults.append(f"{person.closed} (line {line})")
                elif share is not None:
                    rows[line] = cells = self._cells(person.row)
                    cells[table.column] = new = self._scaled(share, self._maxima[person.maximum])
                    if old not in ("", "-") and _number(old) != _number(new):
                        replaced.append(f"{person.label} from {printable(old)} to {new}")
                    if comment and table.comments is not None:
                        if not person.row.cell(table.comments):
                            cells[table.comments] = _as_html(comment)
                        elif person.row.cell(table.comments) != _as_html(comment):
                            commented.append(person.label)
                    if match.is_group and table.lms == "canvas":
                        groups.append(f"{student.name} to {person.label}")
                elif old not in ("", "-"):
                    left.append(f"{person.label} keeps {printable(old)}")
            if faults:
                problems.append(f"{student.label} {listing(faults)}; no mark was filled in there.")
        if replaced:
            problems.append(f"The upload changes marks under '{self.column}': {listing(replaced)}.")
        if left:
            problems.append(f"With no final mark here, the LMS's stays: {listing(left)}.")
        if commented:
            problems.append(f"The comment already in Moodle stays for {listing(commented)}.")
        if groups:
            problems.append(groups_note(groups))
        if table.lms == "moodle" and (again or any(p.is_filled_offline for p in table.people)):
            problems.append(_STALE_WORKSHEET)
        if table.is_translated:
            problems.append(_TRANSLATED)
        return Filled(self._upload(rows), len(rows), problems)

    def _upload(self, filled: dict[int, list[str]]) -> bytes:
        """Canvas imports every cell that differs, even a blank one, so it gets only our own."""
        table = self._table
        header = [cell.strip() for cell in table.header.cells]
        if table.lms == "moodle":
            rows = [header, *(filled.get(p.row.line) or self._cells(p.row) for p in table.people)]
            return self._sheet.write(rows, self._delimiter)
        maximum = self._scaled(1, self._maxima[table.people[0].maximum])
        rows = [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", header[table.column]],
            ["    Points Possible", "", "", "", "", maximum],
        ]
        for person in table.people:
            if cells := filled.get(person.row.line):
                rows.append([person.name, person.id, *person.enrolment, cells[table.column]])
        return self._sheet.write(rows, self._delimiter)

    def _cells(self, row: Row) -> list[str]:
        """As many as the header has. A comment that differs by a space would be imported."""
        table = self._table
        cells = [row.cell(column) for column in range(len(table.header.cells))]
        cells[table.column] = re.sub(r"[.,](?=\d\d?$)", self._decimal_mark, cells[table.column])
        if table.comments is not None and table.comments < len(row.cells):
            cells[table.comments] = row.cells[table.comments]
        return cells

    def _scaled(self, share: float, maximum: Decimal) -> str:
        # With fewer places than the maximum has, full marks could be rounded to above it.
        places = max(2, len(str(maximum).partition(".")[2].rstrip("0")))
        return f"{share * float(maximum):.{places}f}".replace(".", self._decimal_mark)


def _informed(student: Student, match: Match) -> Student:
    if match.doubt:
        return student
    name = match.people[0].name
    if not match.is_group and name and name.isprintable():
        student = student._replace(name=printable(name))
    if match.is_group and student.lms == "moodle":
        student = student._replace(members=tuple((p.id, printable(p.name)) for p in match.people))
    # A group has one mark, so an extension for any of its members counts for all.
    known = [person.hand_in for person in match.people if person.hand_in != HandIn()]
    least = min(known, key=lambda h: (bool(h.late), h.days_late or 0), default=None)
    return student._replace(hand_in=least) if least else student


def _as_html(comment: str) -> str:
    """In ASCII, which is right in a file of any encoding, and not a spreadsheet's formula."""
    lines = "<br>".join(html.escape(comment, quote=False).strip().splitlines())
    return f"<p>{lines}</p>".encode("ascii", "xmlcharrefreplace").decode()


def _number(text: str) -> Decimal | None:
    match = _NUMBER.fullmatch(text)
    return match and Decimal(re.sub(r"\D", "", match["whole"]) + "." + (match["fraction"] or "0"))


def _maximum(text: str, column: str) -> Decimal:
    complaint = f"the maximum of '{column}' is '{printable(text)}'"
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        raise KitError(f"{complaint}, which can be read in two ways. Write it with two decimals.")
    if not (number := _number(text)):
        raise KitError(f"{complaint}, not a plain number above 0. Set its points in the LMS.")
    return number
