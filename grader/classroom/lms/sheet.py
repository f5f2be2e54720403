"""The rows of a CSV file, each with the line that it starts on."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_BOM = "\ufeff"


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        """Without padding. Spreadsheets may leave out a row's last empty cells."""
        return self.cells[column].strip() if column is not None and column < len(self.cells) else ""


class Sheet:
    def __init__(self, text: str, delimiter: str) -> None:
        self.text, self.delimiter = text, delimiter
        self._start = _BOM * text.startswith(_BOM)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        # Only those that hold something.
        self.rows: list[Row] = []
        self.bad_quote_line = 0
        # A Moodle comment may hold a whole picture.
        csv.field_size_limit(max(csv.field_size_limit(), len(text)))
        lines = io.StringIO(text.removeprefix(_BOM), newline="")
        reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True), 1
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    self.rows.append(Row(line, cells))
                line = reader.line_num + 1
        except csv.Error:
            self.bad_quote_line = line

    def write(self, rows: Iterable[list[str]], delimiter: str) -> bytes:
        """Other rows, with this file's byte order mark and line endings."""
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter, lineterminator=self._newline).writerows(rows)
        return (self._start + text.getvalue()).encode(errors="surrogateescape")


def readings(text: str) -> Iterator[Sheet]:
    """With each delimiter that a spreadsheet may have saved it with."""
    return (Sheet(text, delimiter) for delimiter in ",;\t|")
