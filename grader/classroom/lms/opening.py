"""Telling which LMS's gradebook a file is, however a spreadsheet has saved it."""

from pathlib import Path

from grader.classroom.lms import canvas, moodle
from grader.classroom.lms.file_names import squashed
from grader.classroom.lms.gradebook import Gradebook
from grader.classroom.lms.sheet import Row, Sheet, readings
from grader.classroom.lms.table import Table
from grader.course import Course
from grader.errors import KitError
from grader.text import printable


def open_gradebook(
    path: Path, column: str | None, course: Course, remembered: str = ""
) -> Gradebook:
    """`column` is a Canvas assignment's title or id.

    Without it, the one `remembered` from the last run is looked for, or else the course's.
    """
    try:
        text = path.read_bytes().decode(errors="surrogateescape")
        if "\0" in text:
            raise KitError("it is a workbook or UTF-16 text. Save it as CSV UTF-8.")
        for sheet in readings(text):
            if table := _table(sheet, column, course, remembered):
                return Gradebook(sheet, table)
        raise KitError(
            "it is neither a Canvas export (columns Student and ID) nor a Moodle grading "
            "worksheet (Identifier, Grade and Maximum Grade; in another language, as downloaded)."
        )
    except OSError as error:
        raise KitError(f"Cannot read {printable(str(path))}: {error.strerror}.") from error
    except KitError as error:
        raise KitError(f"{printable(str(path))}: {error}") from error


def _table(sheet: Sheet, column: str | None, course: Course, remembered: str) -> Table | None:
    """None if these are neither system's rows. A title may stand above the header."""
    for position, header in enumerate(sheet.rows[:20]):
        at = {squashed(cell): index for index, cell in reversed(list(enumerate(header.cells)))}
        body = sheet.rows[position + 1 :]
        if "id" in at and ("student" in at or at.keys() >= {"lastname", "firstname"}):
            _require_aligned(sheet, header, body)
            return canvas.read_export(header, at, body, column, course, remembered)
        if at.keys() >= {"identifier", "grade"}:
            _require_aligned(sheet, header, body)
            return moodle.read_worksheet(header, at, body)
        if table := moodle.read_translated(header, body):
            _require_aligned(sheet, header, body)
            return table
    return None


def _require_aligned(sheet: Sheet, header: Row, body: list[Row]) -> None:
    """Refuse a row that a stray delimiter has shifted: its mark would land in another column."""
    if line := sheet.bad_quote_line:
        raise KitError(f"line {line} has an unmatched quote. Export it again.")
    width = max(len(header.cells), min((len(row.cells) for row in body), default=0))
    for row in body:
        if len(row.cells) > width or "".join(row.cells[len(header.cells) :]).strip():
            raise KitError(f"line {row.line} has more cells than the header. Export it again.")
