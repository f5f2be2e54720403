"""Reading one table of a course file, so that any mistake in it names its file and key."""

import keyword
import math
from collections.abc import Collection, Iterator
from typing import Any

from grader.errors import KitError
from grader.text import printable, suggestion

_LARGEST_NUMBER = 100_000
REQUIRED: Any = object()


class Entry:
    def __init__(self, values: dict[str, Any], file: str, key: str = "") -> None:
        self.values, self.file, self.key = values, file, key

    @property
    def origin(self) -> str:
        return f"{self.file}: '{printable(self.key)}'"

    def _path(self, key: str) -> str:
        return ".".join(filter(None, (self.key, key)))

    def error(self, key: str, complaint: str) -> KitError:
        return KitError(f"{self.file}: '{printable(self._path(key))}' {complaint}")

    def refuse_misplaced(self, top_keys: Collection[str]) -> None:
        for key in self.values:
            if key in top_keys:
                raise KitError(f"{self.file}: '{key}' must come before the first [table].")

    def allow(self, *known: str) -> None:
        for key in self.values:
            if key not in known:
                path = printable(self._path(key))
                raise KitError(f"{self.file}: unknown key '{path}'.{suggestion(key, known)}")

    def _get(self, key: str, default: Any, kinds: tuple[type, ...], wanted: str) -> Any:
        if key not in self.values and default is REQUIRED:
            raise self.error(key, f"is missing. It must be {wanted}.")
        if key in self.values and type(self.values[key]) not in kinds:
            raise self.error(key, f"must be {wanted}.")
        return self.values.get(key, default)

    def text(self, key: str, default: str = "") -> str:
        text: str = self._get(key, default, (str,), "some text in quotes")
        if default is REQUIRED and not text.strip():
            raise self.error(key, "must be some text in quotes.")
        return text.strip()

    def name(self, key: str, name: str) -> str:
        """Insist that `name`, which is given at `key`, can be a name in Python."""
        if not (name.isascii() and name.isidentifier()) or keyword.iskeyword(name):
            raise self.error(key, "must be a name that Python allows: letters, digits and _.")
        return name

    def flag(self, key: str, default: bool = False) -> bool:
        return bool(self._get(key, default, (bool,), "true or false, with no quotes"))

    def number(self, key: str, default: Any = REQUIRED) -> Any:
        number = self._get(key, default, (int, float), "a number")
        if key in self.values and not math.isfinite(number):
            raise self.error(key, "must be a number.")
        return number

    def amount(self, key: str, default: Any = None) -> Any:
        """Points, seconds and the like."""
        wanted = f"a number from 0.01 to {_LARGEST_NUMBER}"
        amount = self._get(key, default, (int, float), wanted)
        if key in self.values and not 0.01 <= amount <= _LARGEST_NUMBER:
            raise self.error(key, f"must be {wanted}.")
        return amount if amount is None else float(amount)

    def texts(self, key: str, default: Any = ()) -> tuple[str, ...]:
        wanted = 'a list of texts in quotes, such as ["one", "two"]'
        texts = self._get(key, default, (list,), wanted)
        if not all(isinstance(text, str) for text in texts) or (default is REQUIRED and not texts):
            raise self.error(key, f"must be {wanted}.")
        return tuple(texts)

    def with_values(self, values: dict[str, Any]) -> "Entry":
        return Entry(self.values | values, self.file, self.key)

    def table(self, key: str) -> "Entry":
        wanted = f"a table: write [{self._path(key)}] and its keys below it"
        return Entry(self._get(key, {}, (dict,), wanted), self.file, self._path(key))

    def tables(self, key: str) -> Iterator[tuple[str, "Entry"]]:
        """The tables within the table `key`, by name."""
        outer = self.table(key)
        return ((name, outer.table(name)) for name in outer.values)

    def rows(self, key: str) -> list["Entry"]:
        wanted = "a list of tables, such as [{ ... }, { ... }]"
        rows = self._get(key, [], (list,), wanted)
        if not all(isinstance(row, dict) for row in rows):
            raise self.error(key, f"must be {wanted}.")
        return [Entry(row, self.file, f"{self._path(key)}[{n}]") for n, row in enumerate(rows, 1)]
