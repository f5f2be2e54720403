"""The raw numbers of the probes, fixed or drawn from a seed, and their forms in each domain."""

import math
import random
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from grader.course.exercises import Domain
from grader.probes import Array

NEAR_ZERO = 1e-4


class Numbers(NamedTuple):
    # Six each, with |z| <= 10, starting with a negative and a positive one.
    few: Array
    integers: Any
    # At least 22, with |z| <= 10.
    many: Array
    # With 10 < |z| <= 1000.
    large: Array
    # At least 22, from 0.01 to 0.99.
    probabilities: Array
    # Positions in a parameter's range, from 0 to 1.
    fractions: tuple[float, ...]
    # Drawn numbers only have to catch memorised answers, so fewer probes are made of them.
    is_drawn: bool


class Pool(NamedTuple):
    """`Numbers` within one domain. None where the domain has no such numbers."""

    few: Array
    many: Array
    # Both ends of the ordinary range.
    edges: Array
    integers: Any = None
    large: Array | None = None


def pool(domain: Domain, numbers: Numbers) -> Pool:
    few, many, chances = numbers.few, numbers.many, numbers.probabilities
    if domain == "real":
        return Pool(few, many, np.array([10.0, -10.0]), numbers.integers, numbers.large)
    if domain == "positive":
        sizes = np.maximum(np.abs(many), 0.01)
        whole = np.abs(numbers.integers) + 1
        return Pool(np.abs(few), sizes, np.array([10.0, 0.01]), whole, np.abs(numbers.large))
    if domain in ("probability", "distribution"):
        edges = np.array([NEAR_ZERO, 1 - NEAR_ZERO])
        return Pool(np.roll(chances[:6], 3), np.resize(chances, len(many)), edges)
    no = -1.0 if domain == "sign" else 0.0
    labels = np.array([1, no, 1, no, no, 1])
    return Pool(labels, np.where(many > 0, 1, no), labels[:2], labels.astype(int))


def _both_signs(*sizes: float) -> list[float]:
    return [signed for size in sizes for signed in (size, -size)]


# Round numbers come first, because the first failure is the one that is shown. The rest are dense,
# and reach further than any seed does, so that no verdict turns on the seed.
PRACTICE = Numbers(
    few=np.array([-1.5, 1.0, 3.5, -0.7, 1.4, 0.1]),
    integers=np.array([-3, 4, 0, -1, 1, 7]),
    many=np.array(
        [
            *_both_signs(1, 0.5, 3, 1.9),
            0,
            *_both_signs(0.1, 1.5, 0.25, 4, 5, 10, 6, 7, 8, 9, 0.75, 2.5, 0.01, 0.001),
            *_both_signs(0.05, 0.37, 0.93, 1.17, 1.83, 3.41, 4.59, 5.63, 7.37, 9.71, 1e-4, 1e-6),
        ],
        float,
    ),
    # Among them: just past the usual cut-offs, and where e^z, its square and cosh(z) overflow.
    large=np.array(
        _both_signs(1000, 750, 500, 100, 50, 10.1, 12.1, 15.1, 20.1, 30.1, 37, 90, 200, 355.2)
        + _both_signs(360, 400, 600, 700, 709.9, 720, 744),
        float,
    ),
    probabilities=np.array([80, 30, 60, 15, 75, 20, 99, 1, 50, 45, 85] * 2) / 100,
    fractions=(0.75, 0.0, 1.0),
    is_drawn=False,
)


class Draw(random.Random):
    """Random inputs. A course's `calls` use these methods by their bare names."""

    decimals = 15

    def real(self, *shape: int, low: float = -2, high: float = 2) -> Any:
        numbers = [self.uniform(low, high) for _ in range(math.prod(shape))]
        drawn = np.reshape(numbers, shape).round(self.decimals)
        return drawn if shape else drawn.item()

    def signed(self, *shape: int, low: float = 0.3, high: float = 2) -> Any:
        """Sizes from `low` to `high`, alternately negative and positive."""
        sizes = self.real(*shape, low=low, high=high)
        return sizes * (-1.0) ** np.arange(1, np.size(sizes) + 1).reshape(shape)

    def integers(self, *shape: int, low: int = -2, high: int = 2) -> Any:
        numbers = [self.randint(low, high) for _ in range(math.prod(shape))]
        return np.reshape(numbers, shape) if shape else numbers[0]

    def labels(self, count: int) -> Array:
        return np.array(self.sample([0.0, 1.0] * count, count))


@lru_cache(maxsize=4)
def drawn(seed: int) -> Numbers:
    """They stay inside the ranges that the practice numbers span."""
    draw = Draw(f"{seed} numbers")
    near_zero = np.array([-1, 1]) * 10 ** draw.real(2, low=-5, high=-1)
    inner, outer = draw.signed(12, low=0, high=3), draw.signed(8, low=3, high=10)
    return Numbers(
        few=draw.signed(6, low=0.1, high=5),
        integers=draw.signed(6, low=1, high=7).round().astype(int),
        many=np.concatenate([inner, outer, near_zero]),
        large=draw.signed(6, low=40, high=1000),
        probabilities=draw.real(22, low=0.02, high=0.98),
        fractions=(draw.uniform(0.05, 0.95),),
        is_drawn=True,
    )
