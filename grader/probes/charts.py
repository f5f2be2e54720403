"""The rows of the table that `grade plot` draws."""

from typing import Any, NamedTuple


class Line(NamedTuple):
    # Each is an array of float32, with a row of (x, y) for each point. A nan lifts the pen.
    points: Any
    # At jumps: the values that are only approached, and those that are taken.
    hollow: Any
    filled: Any


class Panel(NamedTuple):
    up: str
    lines: list[Line]


class FormulaChart(NamedTuple):
    across: str
    # One for each line of a panel. The first line has the default parameters.
    labels: list[str]
    # The function, and its derivative if it has one.
    panels: list[Panel]
    # Whether the first line stays between two values. None if that is not known.
    is_bounded: bool | None
