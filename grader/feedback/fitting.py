"""Mistakes that have a free number in them: rounding, a clip, a factor, an offset, a moved cut."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from grader.course.exercises import Formula
from grader.mistakes import HARD_CODED, Verdict
from grader.probes import Array, Probe, distinct

_APPROXIMATE = (
    "rounded",
    "Your values are very close, but not exact. Look for a rounded constant, such as 2.718 for e,"
    " or an approximation where the formula itself would do.",
)


def fit(
    formula: Formula, has_kinks: bool, probes: Sequence[Probe], given: Array, expected: Array
) -> Verdict | None:
    if not np.isfinite(given).all():
        return None
    ends = np.cumsum([each.expected.size for each in probes])[:-1]
    pairs = zip(probes, np.split(given, ends), strict=True)
    results = [(each, part.reshape(each.expected.shape)) for each, part in pairs]
    is_right = np.concatenate([each.accepts(part) for each, part in results], axis=None)
    verdict = _hard_coded(given, expected, is_right) or _ignored_parameter(formula, results)
    if not verdict and formula.is_entrywise and len(formula.inputs) == 1 and not is_right.all():
        verdict = _one_region(formula.variable, has_kinks, probes, given, expected, is_right)
    verdict = verdict or offset(given, expected)
    if not verdict and np.allclose(given, expected, rtol=1e-3, atol=1e-5):
        return _APPROXIMATE
    return verdict


def _close(given: Any, expected: Any) -> bool:
    return bool(np.all(np.abs(given - expected) <= 1e-5 * np.abs(expected) + 1e-8))


def rounded(given: Array, expected: Array) -> Verdict | None:
    for decimals in range(9):
        is_round = np.abs(given - given.round(decimals)).max() < 1e-12
        # The margin lets a guard and a rounding tie through together.
        is_near = np.abs(given - expected) <= 0.51 * 10.0**-decimals + 2e-6 * np.abs(expected)
        if is_round and is_near.all() and (decimals or distinct(given) > 2):
            digits = {0: "whole numbers", 1: "1 decimal"}.get(decimals, f"{decimals} decimals")
            return "rounded", f"Your values are rounded to {digits}. Return them in full."
    return None


def _ignored_parameter(formula: Formula, results: list[tuple[Probe, Array]]) -> Verdict | None:
    count = len(formula.inputs)
    # Results for the same inputs under different parameters.
    alike: dict[bytes, list[tuple[Array, Array]]] = {}
    for each, part in results:
        if each.call.args[count:]:
            inputs = np.array(each.call.args[:count]).tobytes()
            alike.setdefault(inputs, []).append((part, each.expected))
    repeats = [(other, first) for first, *rest in alike.values() for other in rest]
    should_vary = any(not _close(other[1], first[1]) for other, first in repeats)
    if should_vary and all(_close(other[0], first[0]) for other, first in repeats):
        names = " or ".join(each.name for each in formula.parameters)
        return "ignored-parameter", f"Your result does not depend on {names}. Use the argument."
    return None


def _hard_coded(given: Array, expected: Array, is_right: Any) -> Verdict | None:
    """One value nearly everywhere, where the right ones vary."""
    _, counts = np.unique(given, return_counts=True)
    varies = distinct(expected.round(6)) > len(expected) / 5
    is_sparse = counts.max() > 0.8 * len(given) and is_right.mean() < 0.6
    return HARD_CODED if varies and is_sparse else None


def _one_region(
    name: str,
    has_kinks: bool,
    probes: Sequence[Probe],
    given: Array,
    expected: Array,
    is_right: Any,
) -> Verdict | None:
    """Right for some inputs and not for others."""
    z = np.concatenate([each.call.args[0] for each in probes])
    wrong_z = z[~is_right]
    plain = np.arange(len(z)) < sum(p.expected.size for p in probes if len(p.call.args) == 1)
    tails = [given[~is_right & plain & side] for side in (z < 0, z > 0)]
    is_flat = max(map(len, tails)) > 1 and all(distinct(tail) <= 1 for tail in tails)
    if is_flat and np.abs(wrong_z).min() > 1:
        first = wrong_z[np.abs(wrong_z).argmin()]
        is_a_third_case = has_kinks and abs(first) <= 3
        return "wrong-branch" if is_a_third_case else "coarse-guard", (
            f"Your values are right near 0, but stop changing by {name} = {first:g}. A clip or"
            " cut-off is set too tight."
        )
    if not has_kinks or np.allclose(given, expected, rtol=1e-3, atol=1e-5):
        return None
    if np.abs(wrong_z).max() <= 2 and is_right[np.abs(z) > 2].all() and not is_right[plain].all():
        low, high = wrong_z.min(), wrong_z.max()
        if low > 0 or high < 0:
            return "wrong-branch", (
                f"Your values are wrong only for {name} from about {low:g} to {high:g}, so the cut"
                " between the cases is in the wrong place."
            )
    for side, where in ((z < 0, "negative"), (z > 0, "positive")):
        if is_right[~side & (z != 0)].all():
            factors = given[side & plain] / expected[side & plain]
            factor = factors[0] if len(factors) else 0
            if factor and _close(factors, factor) and abs(abs(factor) - 1) > 0.01:
                advice = f"For {where} {name}, your values are {factor:.4g} times the right ones."
                return "constant-factor", advice
            advice = f"Only the case for {where} {name} is wrong. Work that one out again."
            return "wrong-branch", advice
    return None


def offset(given: Array, expected: Array) -> Verdict | None:
    shift = given - expected
    if _close(shift, shift[0]) and abs(shift[0]) > 1e-3 and distinct(expected) > 2:
        return "missing-term", (
            f"Every value is off by {shift[0]:.4g}. A constant term is missing, or one too many."
        )
    if distinct(expected.round(6)) > 4:
        factor, constant = np.linalg.lstsq(np.c_[expected, np.ones(len(given))], given, None)[0]
        is_both = min(abs(factor), abs(factor - 1), abs(constant)) > 0.01
        if is_both and _close(given, factor * expected + constant):
            return "constant-factor", (
                f"Your values are {factor:.4g} times the right ones, plus {constant:.4g}. Check"
                " each constant."
            )
    return None


def by_a_factor(given: Array, expected: Array, what: str = "values") -> Verdict | None:
    """If the values are the right ones times a constant."""
    if not expected.any():
        return None
    factor = given[np.abs(expected).argmax()] / expected[np.abs(expected).argmax()]
    fits = np.isfinite(factor) and np.allclose(given, factor * expected, rtol=3e-3, atol=1e-7)
    if not fits or abs(factor) < 1e-6 or abs(factor - 1) < 0.01:
        return None
    if abs(factor + 1) < 1e-3:
        return "sign", f"Your {what} have the right size and the wrong sign. Check each minus."
    if distinct(expected[expected != 0]) < 2 and factor not in (2, 0.5):
        return None  # One number is a multiple of anything.
    return (
        "constant-factor",
        f"Your {what} are {factor:.4g} times the right ones. Look for a constant that is missing,"
        " or one too many.",
    )
