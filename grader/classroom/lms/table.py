"""What a Canvas export and a Moodle worksheet have in common: people, and a column for marks."""

import re
from typing import NamedTuple

from grader.classroom.lms.file_names import Lms
from grader.classroom.lms.lateness import HandIn
from grader.classroom.lms.sheet import Row
from grader.text import printable

NUMBER = re.compile(r"\d(?:[\d.,' \xa0\u202f]*\d)?")
ALIAS_HEADERS = {"sisuserid", "sisloginid", "integrationid", "idnumber", "username"}
ALIAS_HEADERS |= {"email", "emailaddress"}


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
