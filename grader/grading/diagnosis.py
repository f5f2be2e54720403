"""Naming the mistake behind a failed call. No name is better than a wrong one."""

import numpy as np

from grader.checks.causes import NO_RETURN, OVERFLOW, by_a_factor
from grader.checks.mismatch import BadReply, Mismatch, as_numbers
from grader.grading import matching
from grader.grading.trial import Trial
from grader.sandbox.program import Call

UNKNOWN = ("", "")
_FRAGILE = {
    "scalar-only": "It works on one number but not on an array. `if`, `max`, `float` and the math"
    " module take single numbers; NumPy has versions that work entry by entry. The result needs"
    " one entry for each entry of the input.",
    "array-only": "It works on arrays but not on a single number, which has no length, index or"
    " array methods. Turn the input into an array first, or use NumPy's functions.",
    "mutates-input": "The caller still needs that array. `+=`, `*=` and assigning to entries all"
    " work in place, and np.asarray does not copy. Build a new array.",
    "integer-truncation": "Your result takes an integer type from the input or from its first"
    " entry, so fractions are lost. Make sure that you compute in floats.",
    "fixed-rank": "It works for one shape of input and not for another. Avoid naming a fixed axis,"
    " flattening, and looping over a set number of dimensions.",
    "log-zero": "The logarithm of 0 is -inf, and 0 times that is nan. Keep whatever goes into a"
    " logarithm away from 0, by a guard that is large enough to survive in 1 - guard.",
    "coarse-guard": "Your guard or cut-off is so coarse that it changes the result. Make it finer:"
    " a guard on a probability belongs between 1e-15 and 1e-7.",
}
_CUT_OFF = (
    "coarse-guard",
    "A clip or cut-off in your code changes the result for large inputs. Find a form that needs"
    " none, or move it out to where it makes no difference.",
)
_SATURATED = (
    "coarse-guard",
    "Far from 0 the sigmoid rounds to exactly 0 or 1, and a guard then takes over. Simplify the"
    " product on paper first, so that you need none.",
)
_NP_MAX = (
    "wrong-axis",
    "You return the largest entry of the array. np.max(a, 0) reads its 0 as an axis; np.maximum"
    " compares entry by entry.",
)
_BY_FEATURE = {
    "number": "array-only",
    "integers": "integer-truncation",
    "shape": "fixed-rank",
    "keyword": "signature",
    "guard": "coarse-guard",
}


def diagnose(trial: Trial, failure: BadReply, mistake: str) -> tuple[str, str]:
    """The mistake's name and the advice. `mistake` is the name, if the check has found it."""
    exercise, probe = trial.answer.exercise, failure.probe
    if not mistake and probe and trial.is_wrong:
        if failure.reply.value is None and not failure.error:
            return NO_RETURN
        if exercise.formula:
            return (
                _NP_MAX
                if _took_the_largest_entry(trial)
                else matching.best_match(trial.answer) or UNKNOWN
            )
        given = as_numbers(failure.reply.value)
        return (by_a_factor(given, probe.expected) if probe.fits(given) else None) or UNKNOWN
    if not mistake and not probe:
        return by_category(trial, failure)
    mistake = mistake or _fragility(trial, failure)
    if mistake == "signature":
        return mistake, f"Keep the signature of the stub: {exercise.signature}."
    if mistake == "overflow":
        return OVERFLOW
    if mistake == "coarse-guard" and probe and probe.feature == "large":
        return _CUT_OFF
    return mistake, _FRAGILE.get(mistake, "")


def _took_the_largest_entry(trial: Trial) -> bool:
    formula = trial.answer.exercise.formula
    if not formula or formula.kind != "elementwise":
        return False
    (reply,) = trial.answer.replies([Call((np.array([-0.7, -0.2, -0.4]),))])
    given = as_numbers(reply.value)
    return given is not None and given.shape == () and given.item() == -0.2


def _fragility(trial: Trial, failure: BadReply) -> str:
    """What a failure means in an answer whose ordinary values are right."""
    probe, given = failure.probe, as_numbers(failure.reply.value)
    assert probe
    is_finite = given is not None and bool(np.all(np.abs(given) < 1e300))
    if probe.feature == "certain":
        # Too small a loss for a wrong prediction is a coarse guard; none at all is no guard.
        return (
            "coarse-guard"
            if is_finite and given is not None and given.max(initial=0) > 1e-7
            else "log-zero"
        )
    if probe.feature == "large":
        # A value that collapses to 0 has met inf on the way. One that levels off has met a clip.
        if not probe.fits(given) or not is_finite:
            return "overflow"
        has_collapsed = np.any((np.abs(given) < 1e-12) & (np.abs(probe.expected) > 0.5))
        return "overflow" if has_collapsed else "coarse-guard"
    if trial.slips:
        return ""  # Whatever else fails on odd inputs is most likely the same slip.
    fragility = trial.answer.read(probe, failure.reply)[1]
    if probe.feature == "number" and failure.error:
        return "array-only"
    if fragility in ("integer-truncation", "fixed-rank"):
        return fragility
    return _BY_FEATURE.get(probe.feature, fragility)


def by_category(trial: Trial, failure: Mismatch) -> tuple[str, str]:
    """For results that no probe describes, where little is known but which check failed."""
    category = next(check.category for check, each in trial.failures if each is failure)
    error = failure.error if isinstance(failure, BadReply) else None
    if category == "stability":
        return OVERFLOW if error else _SATURATED
    if category == "inputs" and error and "cast" in error.text:
        return "integer-truncation", _FRAGILE["integer-truncation"]
    return UNKNOWN
