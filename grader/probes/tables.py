"""The rows of the other tables that grading reads."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from grader.probes.probe import Array, Probe

Shapes = tuple[tuple[int, ...] | None, ...]


def shapes_of(results: Iterable[Array | None]) -> Shapes:
    """Lengths of 1 are left out, since keepdims makes no difference to the mistake."""
    return tuple(
        None if result is None else tuple(length for length in result.shape if length != 1)
        for result in results
    )


class Mutants(NamedTuple):
    """Those whose results have the same shapes, with a row of values for each."""

    # Each one's mistake and message.
    verdicts: list[tuple[str, str]]
    # Which of the results' numbers, end to end, the rows hold.
    columns: Any
    # With nan where a mutant sits on a kink or takes log(0), so that a student's may differ.
    rows: Any


class Plotted(NamedTuple):
    probe: Probe
    # Of the argument that runs along the axis.
    position: int
    # The call, as the caption shows it.
    call: str


class NumberKey(NamedTuple):
    value: float
    # What it is the value of.
    label: str
    # Wrong values that have a name, each with the name and advice.
    mistakes: list[tuple[float, str, str]]
    within: float
    # The least and the most that any value of its function can be, and advice that says so.
    bounds: tuple[float, float, str]
