"""Finding the students, the mark column and its maximum in Canvas's and Moodle's CSV files."""

import re
from typing import NamedTuple

from grader.classroom.lms.file_names import Lms, squashed, words
from grader.classroom.lms.lateness import HandIn, moodle_hand_in
from grader.classroom.lms.sheet import Row, Sheet
from grader.course import Course
from grader.errors import KitError
from grader.text import listing, printable

_NUMBER = re.compile(r"\d(?:[\d.,' \xa0\u202f]*\d)?")
_ASSIGNMENT = re.compile(r"(?s)(.*?)\s*(?:\((\d+)\))?")
_PARTICIPANT = re.compile(r"(\D*)(\d+)")
_NUMBERING = re.compile(r"\b(hw|homework|assignment|lab|ps|pset|problem set|week)? ?\d*\b")
_ALIAS_HEADERS = {"sisuserid", "sisloginid", "integrationid", "idnumber", "username"}
_ALIAS_HEADERS |= {"email", "emailaddress"}
NOT_ASSIGNED = "is not assigned this work"
_CANVAS_CLOSED = {"ex": "is excused", "excused": "is excused", "n/a": NOT_ASSIGNED}
_NO = {"no", "nein", "non", "nee", "não", "nej", "nei", "nie", "ne", "ei", "нет", "いいえ", "否"}


class Person(NamedTuple):
    row: Row
    id: str
    # Empty under blind marking.
    name: str
    # The ways to write it. Moodle's "Participant 12" comes last.
    names: list[str]
    # Logins, SIS ids and e-mail addresses.
    aliases: list[str]
    maximum: str
    # Why no mark may be written, as in "is excused".
    closed: str
    # Whether work is due from this person.
    is_expected: bool = True
    # Canvas's SIS user id, login and section.
    enrolment: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    hand_in: HandIn = HandIn()
    # It has a mark that Moodle did not have at the download.
    is_filled_offline: bool = False

    @property
    def label(self) -> str:
        return printable(f"{self.name} ({self.id})" if self.name else self.names[-1])


class Table(NamedTuple):
    lms: Lms
    header: Row
    column: int
    people: list[Person]
    comments: int | None = None
    is_translated: bool = False


def read_table(sheet: Sheet, column: str | None, course: Course, filled: str) -> Table | None:
    """None if these are neither system's rows. A title may stand above the header."""
    for position, header in enumerate(sheet.rows[:20]):
        at = {squashed(cell): index for index, cell in reversed(list(enumerate(header.cells)))}
        body = sheet.rows[position + 1 :]
        if "id" in at and ("student" in at or at.keys() >= {"lastname", "firstname"}):
            return _canvas(header, at, _aligned(sheet, header, body), column, course, filled)
        if at.keys() >= {"identifier", "grade"}:
            return _moodle(header, at, _aligned(sheet, header, body))
        if table := _translated_moodle(header, body):
            _aligned(sheet, header, body)
            return table
    return None


def _aligned(sheet: Sheet, header: Row, body: list[Row]) -> list[Row]:
    """Refuse a row that a stray delimiter has shifted: its mark would land in another column."""
    if line := sheet.bad_quote_line:
        raise KitError(f"line {line} has an unmatched quote. Export it again.")
    width = max(len(header.cells), min((len(row.cells) for row in body), default=0))
    for row in body:
        if len(row.cells) > width or "".join(row.cells[len(header.cells) :]).strip():
            raise KitError(f"line {row.line} has more cells than the header. Export it again.")
    return body


def _canvas(
    header: Row,
    at: dict[str, int],
    body: list[Row],
    wanted: str | None,
    course: Course,
    filled: str,
) -> Table:
    points = next((row for row in body if "pointspossible" in map(squashed, row.cells)), None)
    if points is None:
        raise KitError("it has no 'Points Possible' row to scale the marks to. Export it again.")
    students = [row for row in body if row.line > points.line or row.cell(at["id"])]
    column = _canvas_column(header, points, students, wanted, course, filled)
    name_columns = [at["student"]] if "student" in at else [at["lastname"], at["firstname"]]
    people = []
    for row in body:
        name = " ".join(", ".join(map(row.cell, name_columns)).split())
        last, _, first = name.partition(",")
        # A data frame saves a column that has blanks as floats.
        id = re.sub(r"[.,]0+$", "", row.cell(at["id"]))
        aliases = [row.cell(at[key]) for key in at.keys() & _ALIAS_HEADERS]
        closed = _CANVAS_CLOSED.get(row.cell(column).lower(), "")
        if row is not points and (id or words(name) or any(aliases)):
            names = [name, f"{first} {last}"]
            is_expected = bool(id) and not closed and words(name) != ["student", "test"]
            enrolment = tuple(row.cell(at.get(k)) for k in ("sisuserid", "sisloginid", "section"))
            person = Person(row, id, name, names, aliases, points.cell(column), closed)
            people.append(person._replace(is_expected=is_expected, enrolment=enrolment))
    return Table("canvas", header, column, people)


def _canvas_column(
    header: Row, points: Row, students: list[Row], wanted: str | None, course: Course, filled: str
) -> int:
    assignments = {}
    for index, cell in enumerate(map(str.strip, header.cells)):
        match, possible = _ASSIGNMENT.fullmatch(cell), points.cell(index)
        # Totals have "(read only)" for their points, and notes have neither points nor an id.
        if match and cell and (_NUMBER.fullmatch(possible) or (match[2] and not possible)):
            assignments[index] = (cell, match[1], match[2] or cell)
    if not assignments:
        raise KitError("it has no assignment column. Create the assignment, and export it again.")
    if wanted is not None:
        chosen = [i for i, names in assignments.items() if words(wanted) in map(words, names)]
    elif filled:
        # Its title may have been changed since, but not its id.
        id = re.sub(r"(?s).*\((\d+)\)$", r"\1", filled)
        chosen = [i for i, (_, _, own) in assignments.items() if printable(own) == id]
    else:
        ours = {_topic(course.title), _topic(course.name)} - {""}
        chosen = [
            i for i, (_, name, _) in assignments.items() if words(name) == words(course.title)
        ]
        chosen = chosen or [i for i, (_, name, _) in assignments.items() if _topic(name) in ours]
        # An export that was filtered may hold another assignment alone, whose marks must stay.
        if not chosen and len(assignments) == 1:
            chosen = [
                i
                for i in assignments
                if all(row.cell(i).lower() in ("", "-", *_CANVAS_CLOSED) for row in students)
            ]
    if len(chosen) != 1:
        choices = listing(f"'{printable(header.cells[i])}'" for i in chosen or assignments)
        count = "more than one" if chosen else "no"
        raise KitError(
            f"{count} column matches '{printable(wanted or filled or course.title)}'. "
            f"Give --column the title or id of the one to fill: {choices}."
        )
    return chosen[0]


def _topic(title: str) -> str:
    """The same for "HW 3: Loss & more" and "loss and more"."""
    return squashed(_NUMBERING.sub(" ", " ".join(words(title.replace("&", " and ")))))


def _moodle(header: Row, at: dict[str, int], body: list[Row]) -> Table:
    if "maximumgrade" not in at:
        raise KitError("it has no 'Maximum Grade' column. The assignment must be graded in points.")
    people, comments = [], at.get("feedbackcomments")
    for row in body:
        cell = {key: row.cell(column) for key, column in at.items()}.get
        if not _PARTICIPANT.fullmatch(identifier := cell("identifier", "")):
            continue
        if re.search("[\udc80-\udcff]", row.cell(comments)):
            raise KitError(f"line {row.line} has a comment that is not UTF-8. Save as CSV UTF-8.")
        person = _participant(
            row,
            identifier,
            " ".join(cell("fullname", "").split()),
            [cell(key, "") for key in _ALIAS_HEADERS],
            cell("maximumgrade", ""),
            [cell("gradecanbechanged", "")],
            [cell("group", "")],
        )
        is_filled = bool(cell("grade")) and cell("lastmodifiedgrade") == "-"
        hand_in = moodle_hand_in(cell("status", ""))
        people.append(person._replace(hand_in=hand_in, is_filled_offline=is_filled))
    return Table("moodle", header, at["grade"], people, comments)


def _translated_moodle(header: Row, body: list[Row]) -> Table | None:
    """Whatever the language, the grade is just before a maximum that every row repeats."""
    prefixes = {match and match[1] for match in (_PARTICIPANT.fullmatch(r.cell(0)) for r in body)}
    if len(prefixes) != 1 or not all(prefixes) or _PARTICIPANT.fullmatch(header.cell(0)):
        return None
    maxima = [
        index
        for index in range(3, len(header.cells) - 2)
        if all(
            _NUMBER.fullmatch(row.cell(index))
            and row.cell(index) == body[0].cell(index)
            and _NUMBER.fullmatch(row.cell(index - 1) or "0")
            and row.cell(index + 1)[:1].isalpha()
            for row in body
        )
    ]
    if len(maxima) != 1:
        return None
    maximum = maxima[0]
    people = []
    for row in body:
        identifier, name, *details = map(row.cell, range(maximum - 1))
        emails = [cell for cell in details if "@" in cell]
        # A marking workflow puts one column between the maximum and "Grade can be changed".
        changeable = [row.cell(maximum + 1), row.cell(maximum + 2)]
        people.append(
            _participant(row, identifier, name, emails, row.cell(maximum), changeable, details)
        )
    return Table("moodle", header, maximum - 1, people, is_translated=True)


def _participant(
    row: Row,
    identifier: str,
    name: str,
    aliases: list[str],
    maximum: str,
    changeable: list[str],
    groups: list[str],
) -> Person:
    closed = "has a locked grade" if _NO.intersection(map(str.casefold, changeable)) else ""
    id = re.sub(r"^\D+", "", identifier)
    return Person(
        row,
        id,
        name,
        [name, identifier],
        aliases,
        maximum,
        closed,
        groups=tuple(filter(None, groups)),
    )
