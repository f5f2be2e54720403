"""Calls on their way to the child, and what comes back."""

import pickle
from collections.abc import Sequence
from functools import cache
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from grader.sandbox.wire import Malformed, Message, texts

_ALIGNMENT = 16


class Function:
    """An argument that is a function. It travels as text."""

    def __init__(self, source: str, /, **constants: Any) -> None:
        self.source, self.constants = source, constants

    def __call__(self, *args: Any) -> Any:
        return evaluated(self.source, self.constants)(*args)


def evaluated(expression: str, names: dict[str, Any]) -> Any:
    """The value of some Python from a course's entry, which may use NumPy."""
    return eval(_compiled(expression), {"np": np, "array": np.array} | names)


@cache
def _compiled(expression: str) -> CodeType:
    return compile(expression.lstrip(), "<course>", "eval")


class Call(NamedTuple):
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] | None = None
    # Call once for each entry of the array arguments, with Python floats, and stack the results.
    entrywise: bool = False


class Raised(NamedTuple):
    kind: str
    text: str
    place: str
    function: str


class Reply(NamedTuple):
    value: Any
    error: Raised | None
    mutated: bool


class _View(NamedTuple):
    """Arrives as an array."""

    shape: tuple[int, ...]
    kind: str
    memory: bytearray
    offset: int

    def __reduce__(self) -> Any:
        return np.ndarray, tuple(self)


class Calls:
    """Calls that travel together, packed once however many submissions get them.

    Each array gets its own stretch of one block of memory, so that the child can tell with one
    comparison whether any has been changed.
    """

    def __init__(self, calls: Sequence[Call]) -> None:
        memory, packed = bytearray(), []
        for args, kwargs, entrywise in calls:
            keywords = {name: _placed(value, memory) for name, value in (kwargs or {}).items()}
            is_nested = any(type(arg) in (list, tuple) for arg in args)
            packed.append((_placed(args, memory), keywords, entrywise, is_nested, len(memory)))
        self.count = len(calls)
        self.payload = pickle.dumps((memory, packed), protocol=5)


def _placed(value: Any, memory: bytearray) -> Any:
    if type(value) in (list, tuple):
        return type(value)([_placed(item, memory) for item in value])
    if not isinstance(value, np.ndarray) or value.dtype.hasobject:
        return value
    view = _View(value.shape, value.dtype.str, memory, len(memory))
    memory.extend(value.tobytes() + bytes(-value.nbytes % _ALIGNMENT))
    return view


def read_replies(message: Message, calls: int) -> list[Reply]:
    values = message.field("values", list)
    errors, mutated = message.field("errors", dict), message.field("mutated", list)
    if len(values) != calls:
        raise Malformed
    raised = {index: Raised(*texts(error, count=4)) for index, error in errors.items()}
    return [
        Reply(message.decode(value), raised.get(str(index)) if raised else None, index in mutated)
        for index, value in enumerate(values)
    ]


def is_exhausted(error: Raised) -> bool:
    """What the call took may still be held, and the next exercise must not go short."""
    return error.kind == "MemoryError" or "Too many open files" in error.text
