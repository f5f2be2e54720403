"""The rows of the other tables that grading reads."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from grader.probes.probe import Array, Probe
from grader.probes.reading import as_numbers

Shapes = tuple[tuple[int, ...] | None, ...]


def shapes_of(results: Iterable[Array | None]) -> Shapes:
    """Lengths of 1 are left out, since keepdims makes no difference to the mistake."""
    return tuple(
        None if result is None else tuple(length for length in result.shape if length != 1)
        for result in results
    )


def parts_of(probe: Probe, value: Any) -> list[tuple[Array | None, Probe]]:
    """What is compared of a returned value, part by part, each with a probe of its own."""
    form = probe.form
    if not form or form.effect:
        return [(probe.numbers(value), probe)]
    items = form.items(value) if len(form.items(value)) == len(form.parts) else []
    given = map(as_numbers, items or [None] * len(form.parts))
    bands = zip(
        *(form.split(a).values() for a in (probe.expected, probe.low, probe.high)), strict=True
    )
    return [
        (
            n.reshape(()) if n is not None and n.size == 1 and not band[0].ndim else n,
            Probe(probe.call, *band),
        )
        for n, band in zip(given, bands, strict=True)
    ]


def fingerprint(given: Array | None, probe: Probe) -> float:
    """One number for the way in which a result is wrong: 0 if it is not, and nan if it has none."""
    if given is None or not np.isfinite(given).all():
        return np.nan
    given, right = np.squeeze(np.asarray(given)), np.squeeze(probe.expected)
    shape = 0.0
    if given.shape == right.shape:
        given = np.where(
            np.squeeze(probe.accepts(given.reshape(probe.expected.shape))), 0, given - right
        )
    else:
        shape = 1 + sum(np.sqrt(length + axis / 3) for axis, length in enumerate(given.shape))
    errors = np.arcsinh(given.ravel() / (np.abs(right).max(initial=0) or 1))
    return float(shape + errors @ (1.5 + np.cos(np.arange(errors.size) ** 1.5)))


class Mutants(NamedTuple):
    """Some that are compared in the same way, with a row of values or fingerprints for each."""

    # Each one's mistake and message.
    verdicts: list[tuple[str, str]]
    # Which of the results' numbers, end to end, the rows hold.
    columns: Any
    # With nan where a mutant sits on a kink or takes log(0), so that a student's may differ.
    rows: Any


class Diagnoses(NamedTuple):
    # Of a formula, by the shapes of their results. Else by the number of the part that is wrong.
    mutants: dict[Shapes | int, Mutants]
    # Those that a right result depends on.
    arguments: tuple[str, ...]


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
    # The least and the most that any value of its function can be, and the same in words.
    bounds: tuple[float, float, str]
