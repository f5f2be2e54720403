"""Mistakes that any kind of result can show, each as a name and its advice."""

import numpy as np

from grader.probes import Array

Verdict = tuple[str, str]

NO_RETURN = ("no-return", "Your function returns nothing. End it with `return` and the result.")
OVERFLOW = (
    "overflow",
    "An intermediate value is too large or too small for a float, and turns into inf or nan."
    " Rearrange the formula so that this cannot happen, or so that it does no harm.",
)
HARD_CODED = (
    "hard-coded",
    "Your result is fixed, or comes from a short list of cases. Compute it from the input, so that"
    " it holds for every input.",
)


def other_shape(given: Array, expected: Array) -> str:
    ours, theirs = (
        f"an array of shape {each.shape}" if each.ndim else "one number"
        for each in (given, expected)
    )
    return f"Your result is {ours}, where {theirs} is due."


def by_a_factor(given: Array, expected: Array, what: str = "values") -> Verdict | None:
    """If the values are the right ones times a constant."""
    given, expected = np.ravel(given), np.ravel(expected)
    if not expected.any():
        return None
    factor = given[np.abs(expected).argmax()] / expected[np.abs(expected).argmax()]
    fits = np.isfinite(factor) and np.allclose(given, factor * expected, rtol=3e-3, atol=1e-7)
    if not fits or abs(factor) < 1e-6 or abs(factor - 1) < 0.01:
        return None
    if abs(factor + 1) < 1e-3:
        return "sign", f"Your {what} have the right size and the wrong sign. Check each minus."
    if len(set(expected[expected != 0].tolist())) < 2 and factor not in (2, 0.5):
        return None  # One number is a multiple of anything.
    return (
        "constant-factor",
        f"Your {what} are {factor:.4g} times the right ones. Look for a constant that is missing,"
        " or one too many.",
    )
