"""Finding the students, the assignment and its maximum in a Canvas export."""

import re

from grader.classroom.lms.file_names import squashed, words
from grader.classroom.lms.sheet import Row
from grader.classroom.lms.table import ALIAS_HEADERS, NUMBER, Person, Table
from grader.course import Course
from grader.errors import KitError
from grader.text import listing, printable

NOT_ASSIGNED = "is not assigned this work"
_CLOSED = {"ex": "is excused", "excused": "is excused", "n/a": NOT_ASSIGNED}
_ASSIGNMENT = re.compile(r"(?s)(.*?)\s*(?:\((\d+)\))?")
_NUMBERING = re.compile(r"\b(hw|homework|assignment|lab|ps|pset|problem set|week)? ?\d*\b")


def read_export(
    header: Row,
    at: dict[str, int],
    body: list[Row],
    wanted: str | None,
    course: Course,
    remembered: str,
) -> Table:
    """`at` gives each column by its squashed name."""
    points = next((row for row in body if "pointspossible" in map(squashed, row.cells)), None)
    if points is None:
        raise KitError("it has no 'Points Possible' row to scale the marks to. Export it again.")
    students = [row for row in body if row.line > points.line or row.cell(at["id"])]
    column = _column(header, points, students, wanted, course, remembered)
    name_columns = [at["student"]] if "student" in at else [at["lastname"], at["firstname"]]
    people = []
    for row in body:
        name = " ".join(", ".join(map(row.cell, name_columns)).split())
        last, _, first = name.partition(",")
        # A data frame saves a column that has blanks as floats.
        id = re.sub(r"[.,]0+$", "", row.cell(at["id"]))
        aliases = [row.cell(at[key]) for key in at.keys() & ALIAS_HEADERS]
        closed = _CLOSED.get(row.cell(column).lower(), "")
        if row is not points and (id or words(name) or any(aliases)):
            names = [name, f"{first} {last}"]
            is_expected = bool(id) and not closed and words(name) != ["student", "test"]
            enrolment = tuple(row.cell(at.get(k)) for k in ("sisuserid", "sisloginid", "section"))
            maximum = points.cell(column)
            people.append(
                Person(row, id, name, names, aliases, maximum, closed, is_expected, enrolment)
            )
    return Table("canvas", header, column, people)


def _column(
    header: Row,
    points: Row,
    students: list[Row],
    wanted: str | None,
    course: Course,
    remembered: str,
) -> int:
    assignments = {}
    for index, cell in enumerate(map(str.strip, header.cells)):
        match, possible = _ASSIGNMENT.fullmatch(cell), points.cell(index)
        # Totals have "(read only)" for their points, and notes have neither points nor an id.
        if match and cell and (NUMBER.fullmatch(possible) or (match[2] and not possible)):
            assignments[index] = (cell, match[1], match[2] or cell)
    if not assignments:
        raise KitError("it has no assignment column. Create the assignment, and export it again.")
    if wanted is not None:
        chosen = [i for i, names in assignments.items() if words(wanted) in map(words, names)]
    elif remembered:
        # Its title may have been changed since, but not its id.
        id = re.sub(r"(?s).*\((\d+)\)$", r"\1", remembered)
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
                if all(row.cell(i).lower() in ("", "-", *_CLOSED) for row in students)
            ]
    if len(chosen) != 1:
        choices = listing(f"'{printable(header.cells[i])}'" for i in chosen or assignments)
        count = "more than one" if chosen else "no"
        raise KitError(
            f"{count} column matches '{printable(wanted or remembered or course.title)}'. "
            f"Give --column the title or id of the one to fill: {choices}."
        )
    return chosen[0]


def _topic(title: str) -> str:
    """The same for "HW 3: Loss & more" and "loss and more"."""
    return squashed(_NUMBERING.sub(" ", " ".join(words(title.replace("&", " and ")))))
