"""Inputs drawn from the seed. They stay inside the ranges that the practice checks span."""

import random
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

import numpy as np

from grader.checks.batches import Numbers, batch
from grader.checks.probes import Batch
from grader.course.exercises import Exercise
from grader.reference.values import Array

T = TypeVar("T")


class Draw(random.Random):
    def floats(self, low: float, high: float, *shape: int) -> Array:
        count = int(np.prod(shape))
        return np.array([self.uniform(low, high) for _ in range(count)]).reshape(shape)

    def signed(self, low: float, high: float, *shape: int) -> Array:
        """Sizes from `low` to `high`, alternately negative and positive."""
        sizes = self.floats(low, high, *shape)
        return np.asarray(sizes * (-1.0) ** np.arange(1, sizes.size + 1).reshape(shape))

    def labels(self, count: int) -> Array:
        return np.array(self.sample([0.0, 1.0] * count, count))


def seeded(build: Callable[[Draw], T]) -> Callable[[int], T]:
    """Turn a function of a generator into one of the seed, built once for a whole class."""

    @lru_cache(maxsize=1)
    @wraps(build)
    def from_seed(seed: int) -> T:
        return build(Draw(f"{seed} {build.__name__}"))

    return from_seed


@seeded
def numbers(draw: Draw) -> Numbers:
    near_zero = np.array([-1, 1]) * 10 ** draw.floats(-5, -1, 2)
    return Numbers(
        few=draw.signed(0.1, 5, 6),
        integers=draw.signed(1, 7, 6).round().astype(int),
        many=np.concatenate([draw.signed(0, 3, 12), draw.signed(3, 10, 8), near_zero]),
        large=draw.signed(40, 1000, 6),
        probabilities=draw.floats(0.02, 0.98, 22),
        fractions=(draw.uniform(0.05, 0.95),),
        per_kind=1,
    )


@lru_cache(maxsize=256)
def hidden_batch(exercise: Exercise, category: str, seed: int) -> Batch:
    return batch(exercise, category, numbers(seed))
