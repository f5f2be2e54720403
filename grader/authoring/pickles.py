"""Writing the pickles of a release, and looking into them."""

import io
import pickle
import sys
from collections.abc import Iterator
from typing import Any

from grader.course.cache import reduced


class _Repeatable(pickle._Pickler):
    """A pickle usually records which equal values are one object, and the order of a set.

    Those vary with the cache and the hash seed. Only the pickler in Python can ignore them.
    """

    def reducer_override(self, value: Any) -> Any:
        if type(value) in (set, frozenset):
            return type(value), (sorted(value),)
        return reduced(value)

    def save(self, value: Any, save_persistent_id: bool = True) -> None:
        super().save(sys.intern(value) if type(value) is str else value)  # type: ignore[misc]

    def memoize(self, value: Any) -> None:
        if isinstance(value, (str, type)):
            super().memoize(value)  # type: ignore[misc]


def repeatably(value: Any) -> bytes:
    """Like `cache.packed`, but equal values always give the same bytes."""
    stream = io.BytesIO()
    _Repeatable(stream, protocol=5).dump(value)
    return stream.getvalue()


def everything_in(value: Any) -> Iterator[Any]:
    """The value and all that it holds, at any depth."""
    waiting = [value]
    while waiting:
        yield (value := waiting.pop())
        if isinstance(value, dict):
            waiting += [*value, *value.values()]
        elif isinstance(value, (list, tuple, set, frozenset)):
            waiting += value
        elif not callable(value):
            waiting += getattr(value, "__dict__", {}).values()
