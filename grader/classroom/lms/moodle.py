"""Finding the participants, the grade and its maximum in a Moodle grading worksheet."""

import re

from grader.classroom.lms.lateness import moodle_hand_in
from grader.classroom.lms.sheet import Row
from grader.classroom.lms.table import ALIAS_HEADERS, NUMBER, Person, Table
from grader.errors import KitError

_PARTICIPANT = re.compile(r"(\D*)(\d+)")
_NO = {"no", "nein", "non", "nee", "não", "nej", "nei", "nie", "ne", "ei", "нет", "いいえ", "否"}


def read_worksheet(header: Row, at: dict[str, int], body: list[Row]) -> Table:
    """`at` gives each column by its squashed name."""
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
            [cell(key, "") for key in ALIAS_HEADERS],
            cell("maximumgrade", ""),
            [cell("gradecanbechanged", "")],
            [cell("group", "")],
        )
        is_filled = bool(cell("grade")) and cell("lastmodifiedgrade") == "-"
        hand_in = moodle_hand_in(cell("status", ""))
        people.append(person._replace(hand_in=hand_in, is_filled_offline=is_filled))
    return Table("moodle", header, at["grade"], people, comments)


def read_translated(header: Row, body: list[Row]) -> Table | None:
    """Whatever the language, the grade is just before a maximum that every row repeats."""
    prefixes = {match and match[1] for match in (_PARTICIPANT.fullmatch(r.cell(0)) for r in body)}
    if len(prefixes) != 1 or not all(prefixes) or _PARTICIPANT.fullmatch(header.cell(0)):
        return None
    maxima = [
        index
        for index in range(3, len(header.cells) - 2)
        if all(
            NUMBER.fullmatch(row.cell(index))
            and row.cell(index) == body[0].cell(index)
            and NUMBER.fullmatch(row.cell(index - 1) or "0")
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
    id, known = re.sub(r"^\D+", "", identifier), tuple(filter(None, groups))
    return Person(row, id, name, [name, identifier], aliases, maximum, closed, groups=known)
