"""When work was handed in, as Moodle's worksheet and nbgrader's course folder tell it."""

import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from grader.classroom.lms.entries import Entry

_DAY = timedelta(days=1)
_SECONDS = {"year": 365 * 86_400, "day": 86_400, "hour": 3_600, "min": 60, "sec": 1}
_AMOUNT = re.compile(rf"(\d{{1,9}}) ({'|'.join(_SECONDS)})[a-z]* ")
_DEADLINES = """
    SELECT duedate, student_id, extension FROM assignment
    LEFT JOIN submitted_assignment ON assignment_id = assignment.id
    WHERE name = ?
"""


class HandIn(NamedTuple):
    # None if that is not known.
    late: bool | None = None
    # Past the deadline and any extension. None if on time, or if only `late` is known.
    days_late: float | None = None
    draft: bool = False


def moodle_hand_in(status: str) -> HandIn:
    """Only a state that is recognised shows that the lack of the word "late" means on time."""
    phrases = [" ".join(phrase.split()) for phrase in re.split(r"[-–—]", status.casefold())]
    is_draft = phrases[0].startswith("draft")
    for phrase in phrases:
        if phrase.rpartition(" ")[2] == "late":
            seconds = sum(int(count) * _SECONDS[unit] for count, unit in _AMOUNT.findall(phrase))
            is_exact = seconds and _AMOUNT.sub("", phrase) == "late"
            return HandIn(True, seconds / _SECONDS["day"] if is_exact else None, is_draft)
    return HandIn(False if is_draft or phrases[0].startswith("submitted") else None, None, is_draft)


class Deadlines:
    """One assignment's due date and extensions in nbgrader's database, which is only read."""

    def __init__(self, database: Entry | None, assignment: str, notes: list[str]) -> None:
        self._due: datetime | None = None
        self._extensions: dict[str, timedelta] = {}
        try:
            for due, student, extension in _deadline_rows(database, assignment) if database else []:
                self._due = datetime.fromisoformat(due) if due else None
                if extension:
                    # SQLAlchemy keeps a length of time as a date after this one.
                    length = datetime.fromisoformat(extension) - datetime(1970, 1, 1)
                    self._extensions[student] = length
        except (sqlite3.Error, OSError, ValueError, TypeError) as error:
            self._due = None
            notes.append(f"gradebook.db cannot be read ({error}), so lateness is not known.")

    def hand_in(self, student: str, work: Entry) -> HandIn:
        stamp = work.child("timestamp.txt", "file") if self._due else None
        if not (self._due and stamp and (time := _utc_time(stamp))):
            return HandIn()
        days = (time - self._due - self._extensions.get(student, timedelta())) / _DAY
        return HandIn(True, days) if days > 0 else HandIn(False)


def _deadline_rows(database: Entry, assignment: str) -> list[tuple[str, str, str]]:
    is_zipped = database.members is not None
    address = ":memory:" if is_zipped else f"{database.path.as_uri()}?mode=ro"
    with closing(sqlite3.connect(address, uri=True)) as connection:
        if is_zipped:
            connection.deserialize(database.read() or b"empty")
        return connection.execute(_DEADLINES, [assignment]).fetchall()


def _utc_time(stamp: Entry) -> datetime | None:
    """Of text like "2027-01-02 10:00:00.000000 UTC". nbgrader takes a time with no zone as UTC."""
    try:
        text = stamp.read(200).decode("utf-8-sig").strip()
        clock, _, zone = text.rpartition(" ")
        if zone[:1].isalpha():
            tzinfo = UTC if zone == "UTC" else ZoneInfo(zone)
            time = datetime.fromisoformat(clock).replace(tzinfo=tzinfo)
        else:
            time = datetime.fromisoformat(text)
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    except (OSError, ValueError, KeyError, OverflowError):
        return None
