"""Evaluating a printed expression on arrays. It stands alone, so the audit can submit it."""

import math
from collections.abc import Callable
from functools import cache
from types import CodeType
from typing import Any

import numpy as np

_ARRAY_OPERATIONS: dict[str, Any] = {
    "where": np.where,
    "Abs": np.abs,
    "Max": np.maximum,
    "Min": np.minimum,
    "Total": lambda x: np.sum(x, axis=-1, keepdims=True),
    "Mean": lambda x: np.sum(x) / np.size(x),
    # The rest appear only in mistakes.
    "Sum": np.sum,
    "ColumnTotal": lambda x: np.sum(x, axis=0, keepdims=True),
    "FlatTotal": lambda x: np.sum(x, axis=-1),
    "RowMean": lambda x: np.mean(x, axis=-1, keepdims=True),
    "RowMax": lambda x: np.max(x, axis=-1, keepdims=True),
    "ColumnMax": lambda x: np.max(x, axis=0, keepdims=True),
    "E": math.e,
    "pi": math.pi,
    "nan": math.nan,
    "zoo": math.inf,
    "oo": math.inf,
}


def in_floats(name: str) -> Any:
    return getattr(np, name) if hasattr(np, name) else np.vectorize(getattr(math, name))


@cache
def _compiled(source: str) -> CodeType:
    return compile(source, "<formula>", "eval")


def evaluate(
    source: str, arguments: dict[str, Any], functions: Callable[[str], Any] = in_floats
) -> Any:
    """`functions` supplies exp, log and the like by name."""
    code, names = _compiled(source), _ARRAY_OPERATIONS | arguments
    first = np.asarray(next(iter(arguments.values())))
    names["n"], names["k"] = (first.shape[0], first.shape[-1]) if first.ndim else (1, 1)
    if "z_i" in code.co_names:
        names["z_i"], names["same"] = first[:, None], np.eye(len(first), dtype=int)
    with np.errstate(all="ignore"):
        value = eval(code, {n: names[n] if n in names else functions(n) for n in code.co_names})
        if np.ndim(value) == 0 and not {"Mean", "Sum"}.intersection(code.co_names):
            return np.full(first.shape, value, dtype=float)
        return np.asarray(value).astype(float)
