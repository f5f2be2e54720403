"""Reading what a function returned as numbers."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grader.sandbox.calls import evaluated

Array = NDArray[np.float64]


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


def distinct(numbers: Array) -> int:
    """How many different ones there are. np.unique would import numpy.ma, which is slow."""
    return len(set(numbers.ravel().tolist()))


def unpacked(value: Any) -> list[Any]:
    """The items of a returned tuple, list or array; none for anything else."""
    if isinstance(value, np.ndarray) and value.ndim:
        return [value[index, ...] for index in range(len(value))]
    return value if isinstance(value, list) else []


def fits(numbers: Array, shape: tuple[int, ...]) -> bool:
    """A length of -1 is any. One number may come in an array, and stand for a vector of one."""
    if not shape:
        return numbers.size == 1
    if numbers.ndim == 0 and shape == (-1,):
        return True
    lengths = zip(shape, numbers.shape, strict=False)
    return numbers.ndim == len(shape) and all(wanted in (-1, given) for wanted, given in lengths)


class Form(NamedTuple):
    """A result that is not simply compared as one array."""

    # The name and shape of each item of the tuple, or of the one result.
    parts: dict[str, tuple[int, ...]]
    is_tuple: bool
    # Python in the parts and `arguments`, whose value is compared in place of the parts.
    effect: str = ""
    meaning: str = ""
    arguments: tuple[str, ...] = ()
    # What each entry of the effect belongs to.
    at: tuple[str, ...] = ()

    def items(self, value: Any) -> list[Any]:
        return unpacked(value) if self.is_tuple else [value]

    def misfit(self, value: Any) -> str | None:
        """The first part that has another shape; "" if the number of parts is wrong."""
        items = self.items(value)
        if len(items) != len(self.parts):
            return ""
        for item, (name, shape) in zip(items, self.parts.items(), strict=True):
            if (numbers := as_numbers(item)) is None or not fits(numbers, shape):
                return name
        return None

    def numbers(self, value: Any, args: tuple[Any, ...]) -> Array | None:
        """The effect, or else the parts end to end."""
        if self.misfit(value) is not None:
            return None
        parts = [np.asarray(as_numbers(item)) for item in self.items(value)]
        if not self.effect:
            return np.concatenate(parts, axis=None)
        names: dict[str, Any] = dict(zip(self.arguments, args, strict=False))
        for part, (name, shape) in zip(parts, self.parts.items(), strict=True):
            names[name] = np.atleast_1d(part) if shape else part.reshape(())
        try:
            with np.errstate(all="ignore"):
                return np.asarray(evaluated(self.effect, names), float)
        except (ArithmeticError, LookupError, MemoryError, ValueError):
            return None

    def split(self, numbers: Array) -> dict[str, Array]:
        """Undo `numbers`, where there is no effect."""
        ends = np.cumsum([np.prod(shape, dtype=int) for shape in self.parts.values()])
        pieces = zip(self.parts.items(), np.split(np.asarray(numbers), ends[:-1]), strict=True)
        return {name: piece.reshape(shape) for (name, shape), piece in pieces}
