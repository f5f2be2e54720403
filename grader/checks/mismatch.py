"""How a check fails: what was called, what came back, and what was wanted."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.probes import Array, Batch, Probe
from grader.sandbox.calls import Call, Function, Raised, Reply
from grader.sandbox.wire import Other, Whole
from grader.text import listing, printable

_MOST_SHOWN = 12
_LINE = 78


@dataclass(frozen=True, eq=False)
class Failure:
    """All of it is shown, unless the check draws on the seed."""

    text: str = ""
    mistake: str = ""
    advice: str = ""
    # Of its part's share, where the check is of one part of a key. It may be negative.
    earned: float = 0.0
    # The child was lost, and the text ends a sentence that starts with the call.
    was_stopped: bool = False

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, eq=False, kw_only=True)
class BadReply(Failure):
    """One call's outcome is not right. It is put into words only if someone reads it."""

    name: str
    call: Call
    reply: Reply
    probe: Probe | None = None
    # The numbers that were compared, and how they were had if not by the call as it is shown.
    numbers: Array | None = None
    preface: str = ""
    # The batch that the call came in, and all replies to it. Diagnosis need not ask again.
    among: tuple[Batch, list[Reply]] | None = None

    def replies_to(self, batch: Batch) -> list[Reply] | None:
        return self.among[1] if self.among and self.among[0] is batch else None

    @property
    def error(self) -> Raised | None:
        return self.reply.error

    def __str__(self) -> str:
        call = self.preface + show_call(self.name, self.call)
        if self.mistake == "mutates-input":
            return f"{call} changed what it was given."
        if self.error:
            return f"{call} raised {show_error(self.error.kind, self.error.text)}"
        if self.probe and self.probe.form:
            return f"{call} gave {self._parts(self.probe)}."
        given, probe = self.reply.value if self.numbers is None else self.numbers, self.probe
        if probe is None:
            return f"{call} gave {show(given)}."
        if probe.wanted:
            return f"{call} gave {show(given)}; expected {probe.wanted}."
        text = f"{call} gave {_difference(given, probe)}."
        # Long arrays are easier to compare when one stands above the other.
        is_short = len(text) < _LINE or probe.expected.size > _MOST_SHOWN
        return text if is_short else re.sub(r" (?=gave |expected )", "\n", text)

    def _parts(self, probe: Probe) -> str:
        form, value = probe.form, self.reply.value
        assert form
        items = dict(zip(form.parts, form.items(value), strict=False))
        if probe.fits(self.numbers) and not form.effect:
            given, right = form.split(self.numbers), form.split(probe.expected)
            accepted = form.split(probe.accepts(self.numbers))
            name = next((name for name in given if not accepted[name].all()), next(iter(given)))
            return f"{name} = {contrast(given[name], right[name])}"
        if (misfit := form.misfit(value)) == "":
            return f"{show(value)}; expected ({', '.join(form.parts)})"
        if misfit:
            shape = form.parts[misfit]
            wanted = "a vector" if shape == (-1,) else f"shape {shape}" if shape else "a number"
            return f"{misfit} = {show(items[misfit])}; expected {wanted.replace('-1', 'any')}"
        shown = ", ".join(f"{name} = {show(item)}" for name, item in items.items())
        if self.numbers is None:
            return f"{shown}, whose shapes do not fit together"
        if not probe.fits(self.numbers) or len(form.at) != self.numbers.size:
            return f"{shown}. Then {form.meaning} is {_difference(self.numbers, probe)}"
        at = int(probe.accepts(self.numbers).argmin())
        ours, theirs = (np.ravel(each)[at] for each in (self.numbers, probe.expected))
        if np.isin([self.numbers, probe.expected], (0, 1)).all():
            ours, theirs = np.int64(ours), np.int64(theirs)
        return f"{shown}. At {form.at[at]}, {form.meaning} is then {contrast(ours, theirs)}"


class Mismatch(AssertionError):
    """What a check raises."""

    def __init__(
        self, failure: Failure | str, mistake: str = "", advice: str = "", earned: float = 0.0
    ) -> None:
        if isinstance(failure, str):
            failure = Failure(failure, mistake, advice, earned)
        self.failure = failure
        super().__init__(self.failure)


def _difference(given: Any, probe: Probe) -> str:
    if not isinstance(given, np.ndarray) or given.size <= _MOST_SHOWN:
        return contrast(given, probe.expected)
    if given.shape != probe.expected.shape:
        return f"shape {given.shape}; expected {probe.expected.shape}"
    at = np.unravel_index(probe.accepts(given).argmin(), given.shape)
    return f"{contrast(given[at], probe.expected[at])} at index {[*map(int, at)]}"


def contrast(given: Any, expected: Any) -> str:
    """Both values, with more digits if the usual number would hide the difference."""
    if isinstance(given, Whole) and np.array_equal(expected, np.trunc(expected)):
        expected = np.asarray(expected).view(Whole)
    digits = 6 if show(given) != show(expected) else 10
    return f"{show(given, digits)}; expected {show(expected, digits)}"


def show(value: Any, digits: int = 6) -> str:
    if isinstance(value, Other):
        return printable(value.description, 80)
    if (isinstance(value, np.ndarray) and value.ndim == 0) or isinstance(value, (float, np.number)):
        if isinstance(value, (Whole, np.integer)) or np.asarray(value).dtype.kind == "i":
            return f"{float(value):.0f}"[:30]
        return repr(float(f"{float(value):.{digits}g}") + 0)
    if isinstance(value, (np.ndarray, list, tuple)):
        most = _MOST_SHOWN if len(value) <= _MOST_SHOWN else 4
        items = [
            show(value[i, ...] if isinstance(value, np.ndarray) else value[i], digits)
            for i in range(min(most, len(value)))
        ]
        return printable(f"[{', '.join(items)}{', ...' if most < len(value) else ''}]", 200)
    if isinstance(value, dict):
        return "a dictionary"
    return printable(repr(value), 80)


def show_call(name: str, call: Call) -> str:
    keywords = [f"{key}={value}" for key, value in (call.kwargs or {}).items()]
    return f"{name}({', '.join([*map(_as_code, call.args), *keywords])})"


def _as_code(value: Any) -> str:
    if isinstance(value, Function):
        constants = (f"{name} = {_as_code(each)}" for name, each in value.constants.items())
        return f"{value.source} with {listing(constants)}" if value.constants else value.source
    if isinstance(value, list):
        return f"[{', '.join(map(_as_code, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(_as_code, value))})"
    return f"np.array({show(value, 9)})" if isinstance(value, np.ndarray) else show(value, 9)


def show_error(kind: str, text: str) -> str:
    """The first line says what happened. Further ones are a library's long advice."""
    line = text.strip().partition("\n")[0]
    shown = printable(f"{kind}: {line}" if line else kind, 200).rstrip(".: ")
    return shown if shown.endswith("?") else f"{shown}."
