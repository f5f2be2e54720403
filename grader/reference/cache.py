"""Keeping what SymPy derives on disk. A missing, stale or damaged entry costs only time."""

import contextlib
import hashlib
import importlib.util
import pickle
import sys
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

import numpy as np
import platformdirs

from grader.course.paths import PACKAGE
from grader.storage import write_whole

P = ParamSpec("P")
T = TypeVar("T")
_SEAL_BYTES = hashlib.sha256().digest_size
_INPUTS = ("course", "reference", "checks", "checks/practice", "grading", "sandbox", "study")


def on_disk(derive: Callable[P, T]) -> Callable[P, T]:
    """Remember a function of plain names, in this process and across runs."""

    @cache
    def remembered(*args: P.args, **kwargs: P.kwargs) -> T:
        path = _folder() / "-".join([derive.__name__.strip("_"), *map(str, args)])
        with contextlib.suppress(OSError):
            stored = path.read_bytes()
            seal, payload = stored[:_SEAL_BYTES], stored[_SEAL_BYTES:]
            if seal == hashlib.sha256(payload).digest():
                found: T = pickle.loads(payload)
                return found
        value = derive(*args, **kwargs)
        payload = pickle.dumps(value)
        with contextlib.suppress(OSError):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_whole(path, hashlib.sha256(payload).digest() + payload)
        return value

    return wraps(derive)(remembered)  # type: ignore[return-value]


@cache
def _folder() -> Path:
    """Named after all that an entry depends on: the formulas, our code, and the libraries."""
    key = hashlib.sha256(f"{sys.version} {np.__version__}".encode())
    sympy = importlib.util.find_spec("sympy")
    assert sympy and sympy.origin
    sources = [path for name in _INPUTS for path in sorted((PACKAGE / name).glob("*.py"))]
    # Reading SymPy's version from its file saves importing it.
    for path in (*sources, Path(sympy.origin).with_name("release.py")):
        key.update(path.read_bytes())
    return platformdirs.user_cache_path("activation-kit") / key.hexdigest()[:20]
