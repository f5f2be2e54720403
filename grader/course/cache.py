"""Keeping what is derived from a course on disk. A stale or damaged entry costs only time."""

import contextlib
import hashlib
import io
import os
import pickle
import sys
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar, cast

from grader.course.paths import PACKAGE
from grader.storage import write_whole

T = TypeVar("T")
_SEAL_BYTES = hashlib.sha256().digest_size
_DERIVED_BY = ("compiler", "course", "formulas", "probes", "sandbox")


def reduced(value: Any) -> Any:
    """For a pickler. NumPy's own pickles name modules that its other versions lack."""
    if type(value).__module__ != "numpy" or not hasattr(value, "tobytes"):
        return NotImplemented
    if type(value).__name__ != "ndarray":
        return type(value.item()), (value.item(),)
    return type(value), (value.shape, value.dtype.str, bytearray(value.tobytes()))


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        return reduced(value)


def packed(value: Any) -> bytes:
    """For `pickle.loads`, under any Python and NumPy that the kit runs on."""
    stream = io.BytesIO()
    _Pickler(stream, protocol=5).dump(value)
    return stream.getvalue()


def cached(folder: str, name: str, derive: Callable[[], T]) -> T:
    path = cache_folder().joinpath(_kit_version(), folder[:20], name)
    with contextlib.suppress(OSError):
        stored = path.read_bytes()
        seal, payload = stored[:_SEAL_BYTES], stored[_SEAL_BYTES:]
        if seal == hashlib.sha256(payload).digest():
            return cast("T", pickle.loads(payload))
    payload = packed(value := derive())
    with contextlib.suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
        cache_folder().chmod(0o700)  # It holds keys and solutions.
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, hashlib.sha256(payload).digest() + payload)
    return value


@cache
def cache_folder() -> Path:
    import platformdirs

    return platformdirs.user_cache_path("activation-kit")


@cache
def _kit_version() -> str:
    """Changes with our code and with the libraries, none of which it has to import."""
    key = hashlib.sha256(sys.version.encode())
    for library, file in (("numpy", "version.py"), ("sympy", "release.py")):
        spec = find_spec(library)
        assert spec and spec.origin
        key.update(Path(spec.origin).with_name(file).read_bytes())
    for package in _DERIVED_BY:
        for name in sorted(os.listdir(PACKAGE / package)):  # noqa: PTH208 - several times as fast
            if name.endswith(".py"):
                key.update((PACKAGE / package / name).read_bytes())
    return key.hexdigest()[:20]
