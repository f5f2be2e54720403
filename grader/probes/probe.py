"""One call with the band of results that is accepted, and batches of them."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeGuard

import numpy as np

from grader.probes.reading import Array as Array
from grader.probes.reading import Form, as_numbers
from grader.sandbox.calls import Call, Calls
from grader.sandbox.wire import array_node

RELATIVE_TOLERANCE = 1e-6
ABSOLUTE_TOLERANCE = 1e-9

# What is special about a probe's input, which says what a failure on it alone means.
Feature = Literal["", "number", "integers", "shape", "keyword", "large", "certain", "guard"]


def tolerance(expected: Any) -> Array:
    return np.asarray(RELATIVE_TOLERANCE * np.abs(expected) + ABSOLUTE_TOLERANCE)


class Probe(NamedTuple):
    call: Call
    expected: Array
    low: Array
    high: Array
    feature: Feature = ""
    # Said in place of the expected value, where a wide range is right.
    wanted: str = ""
    form: Form | None = None

    def numbers(self, value: Any) -> Array | None:
        """What to compare, of a value that the call returned."""
        return self.form.numbers(value, self.call.args) if self.form else as_numbers(value)

    @property
    def node(self) -> Any:
        """How the child announces a result that can be compared as it comes. None if none can."""
        if not self.form:
            return array_node(self.expected.shape)
        return None if self.form.effect else ["list", *map(array_node, self.form.parts.values())]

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


def probe(args: tuple[Any, ...], expected: Any, feature: Feature = "", slack: Any = 0.0) -> Probe:
    """A probe for a result that is known, with the usual tolerance."""
    right = np.asarray(expected, float)
    allowed = tolerance(right) + slack
    return Probe(
        Call(args), right, np.asarray(right - allowed), np.asarray(right + allowed), feature
    )


class Batch:
    """Probes that are sent in one message and judged in one comparison."""

    def __init__(self, probes: Iterable[Probe]) -> None:
        self.probes = list(probes)
        nodes = [each.node for each in self.probes]
        self.nodes = nodes if all(nodes) else None
        self.low = np.concatenate([[], *(each.low for each in self.probes)], axis=None)
        self.high = np.concatenate([[], *(each.high for each in self.probes)], axis=None)

    def __getstate__(self) -> dict[str, Any]:
        """The packed calls would double its size."""
        return {name: value for name, value in vars(self).items() if name != "calls"}

    def accepts(self, numbers: Array) -> bool:
        """Of all its results, end to end."""
        if len(numbers) != len(self.low):
            return False
        return bool(
            np.count_nonzero((self.low <= numbers) & (numbers <= self.high)) == len(numbers)
        )

    @cached_property
    def calls(self) -> Calls:
        return Calls([each.call for each in self.probes])


class Practice(NamedTuple):
    """The table of one exercise's practice checks."""

    # By category; and "fine_guard" and "fine_values" where a guard against log(0) is allowed.
    batches: dict[str, Batch]
    has_kinks: bool = False
    # A call whose results are large enough to tell truncated values from wrong ones.
    witness: Probe | None = None

    @property
    def is_guarded(self) -> bool:
        return "fine_guard" in self.batches

    @property
    def evidence(self) -> list[Batch]:
        """The calls on which a wrong answer is compared with mutants."""
        return [self.batches[key] for key in ("values", "variants") if key in self.batches]
