"""Messages from the child: a JSON header and a run of float64s. Nothing in them is trusted.

A value is null, an array, or a list that starts with a tag:

    "f 2 3", "i 4", "f"        an array of floats or of integers, its numbers next in the run
    ["text", string]           a string
    ["list", *items]           a list or a tuple
    ["dict", key, item, ...]   a dictionary with string keys
    ["other", description]     anything else

An array is one string since there are hundreds for each submission, and most are only compared.
"""

import json
import math
import re
import struct
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import IO, Any, NamedTuple

import numpy as np

MAX_NUMBERS = 100_000
MAX_ITEMS = 2_000
MAX_TEXT = 500
# For a string that is the whole result, as a written answer is.
MAX_WRITTEN = 5_000
MAX_DEPTH = 6
MAX_DIMENSIONS = 8
MAX_HEADER_BYTES = 2**20
MAX_DATA_BYTES = 2**25
# For the message that lists the candidates, which is sent before any student code has run.
MAX_TRUSTED_HEADER_BYTES = 2**24

_LENGTHS = struct.Struct("<II")
_ARRAY_NODE = re.compile(rf"[fi]( [0-9]{{1,6}}){{0,{MAX_DIMENSIONS}}}")
_FLOAT = np.dtype(np.float64)
# Bound now, so that a student's changes to these modules do not garble honest replies.
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_asarray = np.asarray
_pack_float = struct.Struct("d").pack
_NDARRAY, _SCALARS = np.ndarray, (float, np.float64)
_ARRAYS = (np.ndarray, np.generic)


class Malformed(Exception):
    """The child sent something that the kit's own code never would."""


class Other(NamedTuple):
    """Stands for a value that is not plain data."""

    description: str


@lru_cache(maxsize=1024)
def array_node(shape: tuple[int, ...], tag: str = "f") -> str:
    return " ".join([tag, *map(str, shape)])


def as_floats(node: Any) -> Any:
    """The node as it would be if its integers were floats."""
    if type(node) is list and node[:1] == ["list"]:
        return ["list", *(f"f{item[1:]}" if _is_whole(item) else item for item in node[1:])]
    return f"f{node[1:]}" if _is_whole(node) else node


def _is_whole(node: Any) -> bool:
    return type(node) is str and node[:1] == "i"


class Writer:
    """Builds one message."""

    def __init__(self) -> None:
        self._data = bytearray()
        self._add = self._data.extend

    @property
    def size(self) -> int:
        """How many numbers it holds."""
        return len(self._data) // 8

    def encode(self, value: Any) -> Any:
        """The node for the header. If the value's own code raises, the message is unchanged."""
        # The usual results come first, as there are hundreds for each submission.
        if type(value) is _NDARRAY and value.dtype is _FLOAT and 0 < value.size <= MAX_NUMBERS:
            self._add(value.tobytes())
            return array_node(value.shape)
        if type(value) in _SCALARS:
            self._add(_pack_float(value))
            return "f"
        finished = len(self._data)
        try:
            return self._node(value, 0)
        except BaseException:
            del self._data[finished:]
            raise

    def _node(self, value: Any, depth: int) -> Any:
        if isinstance(value, str):
            return ["text", str(value[: MAX_TEXT if depth else MAX_WRITTEN])]
        if isinstance(value, _ARRAYS) or type(value) in (float, int, bool):
            return self._array(_asarray(value), depth)
        if value is None:
            return None
        if isinstance(value, (list, tuple, dict)):
            if len(value) > MAX_ITEMS or depth == MAX_DEPTH:
                return ["other", f"a very large {type(value).__name__}"]
            if not isinstance(value, dict):
                return ["list", *(self._node(item, depth + 1) for item in value)]
            pairs = ((str(k)[:MAX_TEXT], self._node(v, depth + 1)) for k, v in value.items())
            return ["dict", *(part for pair in pairs for part in pair)]
        if hasattr(type(value), "__array__"):
            return self._array(_asarray(value), depth)
        try:
            return self._array(_asarray(float(value)), depth)
        except (TypeError, ValueError):
            return ["other", f"an object of type {type(value).__name__[:MAX_TEXT]}"]

    def _array(self, array: Any, depth: int) -> Any:
        if _is_huge(array.shape):
            return ["other", f"a huge array of shape {array.shape}"]
        kind = array.dtype.kind
        if kind in "fiub":
            self._add(array.astype(_FLOAT, copy=False).tobytes())
            return array_node(array.shape, "f" if kind == "f" else "i")
        if kind in "OU" and depth < MAX_DEPTH:
            return self._node(array.tolist(), depth + 1)
        return ["other", f"values of type {array.dtype}"]

    def frame(self, header: dict[str, Any]) -> bytes:
        text, data = _to_json(header).encode(), bytes(self._data)
        return _LENGTHS.pack(len(text), len(data)) + text + data


class Message:
    """One message, read. Decode its values in the order in which they were encoded."""

    def __init__(self, header: Any, numbers: Any) -> None:
        if type(header) is not dict:
            raise Malformed
        self.header, self.numbers, self._position = header, numbers, 0

    @classmethod
    def read(cls, stream: IO[bytes], longest_header: int = MAX_HEADER_BYTES) -> "Message":
        header_bytes, data_bytes = _LENGTHS.unpack(_exactly(stream.read, _LENGTHS.size))
        if header_bytes > longest_header or data_bytes > MAX_DATA_BYTES or data_bytes % 8:
            raise Malformed
        try:
            header = json.loads(_exactly(stream.read, header_bytes).decode())
        except (ValueError, RecursionError) as error:
            raise Malformed from error
        return cls(header, np.frombuffer(_exactly(stream.read, data_bytes), _FLOAT))

    def parts(self) -> Iterator["Message"]:
        """The messages that were joined into this one."""
        start = 0
        for header in self.field("parts", list):
            part = Message(header, None)
            end = part.field("end", int)
            part.numbers, start = self.numbers[start:end], end
            yield part

    def rewind(self) -> None:
        self._position = 0

    def field(self, name: str, kind: type) -> Any:
        value = self.header.get(name, kind())
        if type(value) is not kind:
            raise Malformed
        return value

    def decode(self, node: Any, depth: int = 0) -> Any:
        if type(node) is str:
            return self._array(node)
        if node is None:
            return None
        if type(node) is not list or not node or depth > MAX_DEPTH + 1:
            raise Malformed
        tag, *rest = node
        if tag == "text":
            return texts(rest, count=1)[0]
        if tag == "list":
            return [self.decode(item, depth + 1) for item in rest]
        if tag == "dict" and len(rest) % 2 == 0:
            items = (self.decode(item, depth + 1) for item in rest[1::2])
            return dict(zip(texts(rest[::2]), items, strict=True))
        if tag == "other":
            return Other(*texts(rest, count=1))
        raise Malformed

    def _array(self, node: str) -> Any:
        shape, start = _shape(node), self._position
        self._position += math.prod(shape)
        if self._position > len(self.numbers):
            raise Malformed
        array = self.numbers[start : self._position].reshape(shape)
        return array.view(Whole) if node[0] == "i" else array


class Whole(np.ndarray[Any, np.dtype[np.float64]]):
    """Numbers that had an integer or boolean type in the child."""


def texts(node: Any, count: int | None = None) -> list[str]:
    """Insist on a list of strings."""
    if type(node) is not list or count not in (None, len(node)):
        raise Malformed
    if not all(type(item) is str for item in node):
        raise Malformed
    return node


@lru_cache(maxsize=1024)
def _shape(node: str) -> tuple[int, ...]:
    if not _ARRAY_NODE.fullmatch(node) or _is_huge(shape := tuple(map(int, node.split()[1:]))):
        raise Malformed
    return shape


def _is_huge(shape: Sequence[int]) -> bool:
    """Lengths of 0 are left out: an empty array can still have billions of rows to walk through."""
    return len(shape) > MAX_DIMENSIONS or math.prod(filter(None, shape)) > MAX_NUMBERS


def _exactly(read: Callable[[int], bytes], size: int) -> bytes:
    data = read(size)
    if len(data) < size:
        raise EOFError
    return data
