"""Evaluating a printed expression on arrays. It stands alone, so the audit can submit it."""

import math
from collections.abc import Callable
from functools import cache, reduce
from types import CodeType
from typing import Any

import numpy as np

_ARRAY_OPERATIONS: dict[str, Any] = {
    "where": np.where,
    "ITE": np.where,
    "Eq": np.equal,
    "Ne": np.not_equal,
    "Abs": np.abs,
    "Max": lambda *values: reduce(np.maximum, values),
    "Min": lambda *values: reduce(np.minimum, values),
    "Mean": lambda x: np.sum(x) / np.size(x),
    "RowMax": lambda x: np.max(x, axis=-1, keepdims=True),
    # The rest appear only in mistakes.
    "Sum": np.sum,
    "ColumnTotal": lambda x: np.sum(x, axis=0, keepdims=True),
    "FlatTotal": lambda x: np.sum(x, axis=-1),
    "RowMean": lambda x: np.mean(x, axis=-1, keepdims=True),
    "ColumnMax": lambda x: np.max(x, axis=0, keepdims=True),
    "E": math.e,
    "pi": math.pi,
    "nan": math.nan,
    "zoo": math.inf,
    "oo": math.inf,
}


def in_floats(name: str) -> Any:
    name = name.removesuffix("ing")
    if hasattr(np, name):
        return getattr(np, name)

    def of_numbers(*args: float) -> Any:
        try:
            return getattr(math, name)(*args)
        except (OverflowError, ValueError):
            return math.nan

    return np.vectorize(of_numbers, [float])


@cache
def _compiled(source: str) -> CodeType:
    return compile(source, "<formula>", "eval")


def evaluate(
    source: str, arguments: dict[str, Any], functions: Callable[[str], Any] = in_floats
) -> Any:
    """`functions` supplies exp, log and the like by name."""
    code, names = _compiled(source), _ARRAY_OPERATIONS | arguments
    shape = np.shape(next(iter(arguments.values())))
    names["_n"], names["_k"] = (shape[0], shape[-1]) if shape else (1, 1)
    names["Total"] = lambda x: np.sum(np.broadcast_to(x, shape), axis=-1, keepdims=True)
    for name in code.co_names:
        if name == "_same":
            names[name] = np.eye(shape[0], dtype=int)
        elif name not in names and name.endswith("_i"):
            names[name] = np.asarray(arguments[name[:-2]])[:, None]
    with np.errstate(all="ignore"):
        value = eval(code, {n: names[n] if n in names else functions(n) for n in code.co_names})
        if np.ndim(value) == 0 and not {"Mean", "Sum"}.intersection(code.co_names):
            return np.full(shape, value, dtype=float)
        return np.asarray(value).astype(float)
