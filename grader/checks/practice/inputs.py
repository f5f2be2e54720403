"""The fixed, public numbers of the practice checks."""

import numpy as np

from grader.checks.batches import Numbers, batch, kinds_of_batch
from grader.checks.probes import Batch
from grader.course.exercises import EXERCISES
from grader.reference.cache import on_disk


def _both_signs(*sizes: float) -> list[float]:
    return [signed for size in sizes for signed in (size, -size)]


# Round numbers come first, because the first failure is the one that is shown. The rest are dense,
# and reach further than any seed does, so that no verdict turns on the seed. Apart from
# z = 0, the inputs of Q1 to Q3 are left out, since a counterexample would give their keys away.
_NUMBERS = Numbers(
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
    per_kind=5,
)


@on_disk
def practice_batches() -> dict[tuple[str, str], Batch]:
    """By exercise and kind of batch."""
    return {
        (exercise.id, category): batch(exercise, category, _NUMBERS)
        for exercise in EXERCISES.values()
        if exercise.formula
        for category in kinds_of_batch(exercise)
    }
