"""What a failure means in an answer whose ordinary values are right."""

import numpy as np

from grader.checks.answer import Answer
from grader.checks.mismatch import BadReply
from grader.checks.trial import Trial
from grader.course.exercises import FormulaExercise
from grader.feedback import exceptions, habits
from grader.feedback.student_code import Code
from grader.mistakes import Verdict
from grader.probes import Array
from grader.text import listing

_ONE_AT_A_TIME = "It works on one at a time, but not on an array of them."
_ADVICE = {
    "overflow": "An intermediate value is too large or too small for a float, and turns into inf or"
    " nan. Rearrange the formula so that this cannot happen, or so that it does no harm.",
    "scalar-only": f"{_ONE_AT_A_TIME} The result needs an entry for each.",
    "array-only": "It works on arrays but not on a single number, which has no length, index or"
    " array methods. Turn the input into an array first, or use NumPy's functions.",
    "integer-truncation": "Your result takes an integer type from the input or from its first"
    " entry, so fractions are lost. Make sure that you compute in floats.",
    "fixed-rank": "It works for one shape of input and not for another. Avoid naming a fixed axis,"
    " flattening, and looping over a set number of dimensions.",
    "edge-case": "It is right for ordinary inputs, but not for this one. See what is special"
    " about it, and follow your code through by hand.",
    "log-zero": "The logarithm of 0 is -inf, and 0 times that is nan. Keep whatever goes into a"
    " logarithm away from 0, by a guard that is large enough to survive in 1 - guard.",
    "coarse-guard": "Your guard or cut-off is so coarse that it changes the result. Make it finer:"
    " for a guard on a probability, choose one number from 1e-15 to 1e-7.",
}
_CUT_OFF = (
    "A clip or cut-off in your code changes the result for large inputs. Find a form that needs"
    " none, or move it out to where it makes no difference."
)
_SATURATED = (
    "At such extreme inputs a value on the way is rounded off, or meets a guard, and the result is"
    " lost. Simplify the formula on paper first."
)
_PYTHON_OVERFLOW = (
    "With a plain Python float, ** and the math module raise an error where NumPy would give inf"
    " and go on. Use NumPy's functions, or rearrange the formula so that no value grows so large."
)
_BY_FEATURE = {
    "number": "array-only",
    "integers": "integer-truncation",
    "shape": "fixed-rank",
    "keyword": "signature",
    "guard": "coarse-guard",
}


def verdict(trial: Trial, answer: Answer, code: Code, failure: BadReply) -> Verdict:
    mistake = failure.mistake or _name(trial, answer, failure)
    return mistake, _particular(mistake, code, failure) or _ADVICE.get(mistake, "")


def _particular(mistake: str, code: Code, failure: BadReply) -> str:
    """Advice on what this answer does, where that can be told."""
    formula, probe, given, error = code.formula, failure.probe, failure.numbers, failure.error
    if mistake == "mutates-input":
        return habits.in_place(code)
    if mistake == "signature":
        return exceptions.keep_the_signature(code)
    if mistake == "wrong-default" and formula:
        defaults = (f"for {each.name} must be {each.default}" for each in formula.parameters)
        return f"The mathematics is right, but the default {listing(defaults)}."
    if probe and probe.feature == "large" and not formula and probe.fits(given):
        return _SATURATED
    if mistake == "overflow":
        return _PYTHON_OVERFLOW if error and error.kind == "OverflowError" else ""
    if mistake == "coarse-guard" and probe and probe.feature == "large":
        return _CUT_OFF
    if error:
        named, advice = exceptions.of_the_input(code, error) or ("", "")
        if named == mistake == "scalar-only":
            return f"{_ONE_AT_A_TIME} {advice}"
        return advice if named == mistake else ""
    if mistake == "fixed-rank" and probe and probe.form and given is None:
        return "The values are right, but a vector has one axis, and is neither a row nor a column."
    if probe and given is not None and not probe.fits(given) and not probe.form:
        if mistake == "scalar-only" and given.size == 1:
            return (
                "That is one number for a whole array. It is right for one input at a time, but"
                " the result needs an entry for each, in the same shape."
            )
        if mistake == "fixed-rank" and given.size == probe.expected.size:
            if habits.returns_a_tuple(code):
                return "A comma after the result makes a tuple of it. Return the result alone."
            return other_shape(given, probe.expected)
    return ""


def other_shape(given: Array, expected: Array) -> str:
    ours, theirs = (
        f"an array of shape {each.shape}" if each.ndim else "one number"
        for each in (given, expected)
    )
    return f"Your result is {ours}, where {theirs} is due."


def _name(trial: Trial, answer: Answer, failure: BadReply) -> str:
    probe, given = failure.probe, failure.numbers
    assert probe
    if given is not None and not np.all(np.abs(given) < 1e300):
        given = None
    if probe.feature == "certain":
        # Too small a loss for a wrong prediction is a coarse guard; none at all is no guard.
        is_guarded = given is not None and given.max(initial=0) > 1e-7
        return "coarse-guard" if is_guarded else "log-zero"
    if probe.feature == "large":
        # A value that collapses to 0 has met inf on the way. One that levels off has met a clip.
        if not probe.fits(given):
            return "overflow"
        has_collapsed = np.any((np.abs(given) < 1e-12) & (np.abs(probe.expected) > 0.5))
        return "overflow" if has_collapsed else "coarse-guard"
    if trial.fragilities:
        return ""  # Whatever else fails on odd inputs is most likely the same mistake.
    fragility = answer.read(probe, failure.reply)[1]
    if probe.feature == "number" and failure.error:
        return "array-only"
    if fragility in ("integer-truncation", "fixed-rank"):
        return fragility
    if probe.feature == "shape" and not isinstance(trial.exercise, FormulaExercise):
        return "edge-case"
    return _BY_FEATURE.get(probe.feature, fragility)
