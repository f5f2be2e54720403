"""Calls together with the results that are accepted for them."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, TypeGuard

import numpy as np

from grader.reference.values import Array, tolerance
from grader.sandbox.program import Call
from grader.sandbox.session import Calls

# What is special about a probe's input, which says what a failure on it alone means.
Feature = Literal["", "number", "integers", "shape", "keyword", "large", "certain", "guard"]


class Probe(NamedTuple):
    call: Call
    expected: Array
    low: Array
    high: Array
    feature: Feature = ""
    # Said in place of the expected value, where a wide range is right.
    wanted: str = ""

    def accepts(self, given: Array) -> Any:
        """Entry by entry. A nan is never accepted."""
        return (self.low <= given) & (given <= self.high)

    def widened(self, leeway: float) -> "Probe":
        extra = leeway * (1 + np.abs(self.expected))
        return self._replace(low=self.low - extra, high=self.high + extra)

    def holds(self, given: Array | None) -> bool:
        return self.fits(given) and bool(self.accepts(given).all())

    def fits(self, given: Array | None) -> TypeGuard[Array]:
        return given is not None and given.shape == self.expected.shape


def probe(args: tuple[Any, ...], expected: Any, feature: Feature = "") -> Probe:
    """A probe for a result that is known, with the usual tolerance."""
    right = np.asarray(expected, float)
    return Probe(Call(args), right, right - tolerance(right), right + tolerance(right), feature)


class Batch:
    """Probes that are sent in one message and judged in one comparison."""

    def __init__(self, probes: Iterable[Probe]) -> None:
        self.probes = list(probes)
        self.calls = Calls([each.call for each in self.probes])
        self.shapes = [each.expected.shape for each in self.probes]
        self.low = np.concatenate([each.low.ravel() for each in self.probes])
        self.high = np.concatenate([each.high.ravel() for each in self.probes])
