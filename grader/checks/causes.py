"""Mistakes that any kind of result can show, each as a name and its advice."""

import numpy as np

from grader.probes import Array

NO_RETURN = ("no-return", "Your function returns nothing. End it with `return` and the result.")
OVERFLOW = (
    "overflow",
    "An intermediate value is too large or too small for a float, and turns into inf or nan."
    " Rearrange the formula so that this cannot happen, or so that it does no harm.",
)


def by_a_factor(given: Array, expected: Array, examples: int = 0) -> tuple[str, str] | None:
    """The mistake and the advice, if the values are the right ones times a constant."""
    given, expected = np.ravel(given), np.ravel(expected)
    if not expected.any():
        return None
    factor = given[np.abs(expected).argmax()] / expected[np.abs(expected).argmax()]
    fits = np.isfinite(factor) and np.allclose(given, factor * expected, rtol=3e-3, atol=1e-7)
    if not fits or abs(factor) < 1e-6 or abs(factor - 1) < 0.01:
        return None
    if abs(factor + 1) < 1e-3:
        return "sign", "The size is right and the sign is wrong. Find the stray minus."
    if examples > 1 and abs(factor - examples) < 1e-3:
        return "missing-mean", "You add up over the examples, where the loss takes their mean."
    if examples > 1 and abs(factor * examples - 1) < 1e-3:
        return "extra-mean", "You divide by the number of examples once too often."
    if len(set(expected[expected != 0].tolist())) < 2 and factor not in (2, 0.5):
        return None  # One number is a multiple of anything.
    return (
        "constant-factor",
        f"Your values are {factor:.4g} times the right ones. Look for a constant that is missing,"
        " or one too many.",
    )
