"""A CSV file whose cells can be changed while every other byte stays as it was."""

import re
from collections.abc import Mapping
from typing import NamedTuple

_BOM = "\ufeff"
_QUOTED = r'"([^"]*(?:""[^"]*)*)"'


class Row(NamedTuple):
    line: int
    # Without quotes or padding.
    cells: list[str]
    # Where each cell is in the text, which the csv module does not tell.
    spans: list[tuple[int, int]]

    def cell(self, column: int) -> str:
        """Spreadsheets may leave out a row's last empty cells."""
        return self.cells[column] if column < len(self.cells) else ""


class Sheet:
    def __init__(self, content: bytes, delimiter: str) -> None:
        # Bytes that are not UTF-8 come back out unchanged.
        self._text = content.decode(errors="surrogateescape")
        self.delimiter = delimiter
        # Only those that hold something.
        self.rows: list[Row] = []
        self.unclosed_quote_line = 0
        cell_pattern = re.compile(
            rf"( *{_QUOTED} *|[^{delimiter}\r\n]*)(?P<end>{delimiter}|\r\n|\r|\n|\Z)"
        )
        row, line = Row(1, [], []), 1
        for match in cell_pattern.finditer(self._text, int(self._text.startswith(_BOM))):
            raw, quoted, end = match.groups()
            if quoted is None and raw.lstrip().startswith('"'):
                self.unclosed_quote_line = self.unclosed_quote_line or line
            row.cells.append((raw if quoted is None else quoted.replace('""', '"')).strip())
            row.spans.append(match.span(1))
            line += raw.count("\n")
            if end != delimiter:
                if any(row.cells):
                    self.rows.append(row)
                line += 1
                row = Row(line, [], [])

    def with_column(self, column: int, values: Mapping[int, str]) -> bytes:
        """The file with these values, given by the line that their row starts on, in `column`."""
        pieces, copied = [], 0
        for row in self.rows:
            if (value := values.get(row.line)) is None:
                continue
            if missing := max(0, column + 1 - len(row.cells)):
                start = end = row.spans[-1][1]
            else:
                start, end = row.spans[column]
            if self.delimiter in value or '"' in self._text[start:end]:
                value = f'"{value}"'
            pieces += [self._text[copied:start], self.delimiter * missing, value]
            copied = end
        return "".join([*pieces, self._text[copied:]]).encode(errors="surrogateescape")
