"""How a check fails: what was called, what came back, and what was wanted."""

import re
from typing import Any

import numpy as np

from grader.checks.probes import Probe
from grader.reference.values import Array
from grader.sandbox.program import Call
from grader.sandbox.session import Raised, Reply
from grader.sandbox.wire import Other, Whole
from grader.text import printable

_MOST_SHOWN = 12
_LINE = 78


class Mismatch(AssertionError):
    """An answer is not right. All of this is shown, unless the check draws on the seed."""

    def __init__(self, text: str, mistake: str = "", advice: str = "") -> None:
        super().__init__(text)
        self.mistake, self.advice = mistake, advice


class BadReply(Mismatch):
    """One call's outcome is not right. It is put into words only if someone reads it."""

    def __init__(self, name: str, call: Call, reply: Reply, probe: Probe | None = None) -> None:
        super().__init__("")
        self.name, self.call, self.reply, self.probe = name, call, reply, probe
        # Says so, if the reply was not had by making the call as it is shown.
        self.preface = ""

    @property
    def error(self) -> Raised | None:
        return self.reply.error

    def __str__(self) -> str:
        call = self.preface + show_call(self.name, self.call)
        if self.mistake == "mutates-input":
            return f"{call} changed the array that it was given."
        if self.error:
            return f"{call} raised {show_error(self.error.kind, self.error.text)}"
        given, probe = self.reply.value, self.probe
        if probe is None:
            return f"{call} gave {show(given)}."
        numbers = as_numbers(given)
        if numbers is not None and numbers.size > _MOST_SHOWN:
            if numbers.shape != probe.expected.shape:
                return f"{call} gave shape {numbers.shape}; expected {probe.expected.shape}."
            at = tuple(np.argwhere(~probe.accepts(numbers))[0].tolist())
            return f"{call} gave {contrast(numbers[at], probe.expected[at])} at index {list(at)}."
        if probe.wanted:
            return f"{call} gave {show(given)}; expected {probe.wanted}."
        text = f"{call} gave {contrast(given, probe.expected)}."
        # Long arrays are easier to compare when one stands above the other.
        return text if len(text) < _LINE else re.sub(r" (?=gave |expected )", "\n", text)


def as_numbers(value: Any) -> Array | None:
    """The value as an array, if it is a number or a regular nest of lists of them."""
    if isinstance(value, np.ndarray):
        return value
    if not isinstance(value, list):
        return None
    parts = [as_numbers(item) for item in value]
    if len({None if part is None else part.shape for part in parts}) > 1:
        return None
    return None if parts and parts[0] is None else np.array(parts, float)


def contrast(given: Any, expected: Any) -> str:
    """Both values, with more digits if the usual number would hide the difference."""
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
    if isinstance(value, list):
        return f"[{', '.join(map(_as_code, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(_as_code, value))})"
    return f"np.array({show(value, 9)})" if isinstance(value, np.ndarray) else show(value, 9)


def show_error(kind: str, text: str) -> str:
    return printable(f"{kind}: {text}" if text else kind, 200).rstrip(". ") + "."
