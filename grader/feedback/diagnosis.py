"""Naming the mistake behind a failed call. No name is better than a wrong one."""

import re
from dataclasses import replace

import numpy as np

from grader.checks.answer import Answer
from grader.checks.causes import NO_RETURN, OVERFLOW, by_a_factor
from grader.checks.mismatch import BadReply
from grader.checks.trial import Trial
from grader.course import Exercise
from grader.course.exercises import FormulaExercise
from grader.feedback import matching
from grader.probes import Probe, as_numbers
from grader.sandbox.program import Call
from grader.sandbox.session import Raised
from grader.text import printable

Verdict = tuple[str, str]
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
    "Far from 0 a value rounds to exactly 0 or 1, and a guard then takes over. Simplify the"
    " formula on paper first, so that you need none.",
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


_BAD_SIGNATURE = re.compile(r"(?:positional|keyword|keyword-only) argument|values for argument")
_ADVICE_ON_ERRORS = {
    "RecursionError": "The function calls itself without end.",
    "MemoryError": "It asked for more memory than a submission may use.",
    "SystemExit": "Return the result, and do not exit.",
    "EOFError": "There is nobody to answer input() during grading. Use the arguments.",
    "PermissionError": "Graded code cannot reach files, the network or other programs.",
}


def diagnosed(trial: Trial, answer: Answer, failure: BadReply) -> BadReply:
    """With the mistake's name and the advice. The check may have found the name already."""
    mistake, advice, error = failure.mistake, "", failure.error
    if error and not mistake:
        mistake, advice = _by_error(trial.exercise, error, failure.call)
    if not advice:
        mistake, advice = _by_values(trial, answer, failure, mistake)
    if error and error.kind == "MissingFunction":
        unwritten = error._replace(kind="NotImplementedError", text="")
        failure = replace(failure, reply=failure.reply._replace(error=unwritten))
    return replace(failure, mistake=mistake, advice=advice)


def _by_error(exercise: Exercise, error: Raised, call: Call) -> Verdict:
    if error.kind in ("MissingFunction", "NotImplementedError"):
        other = printable(error.text if error.kind == "MissingFunction" else error.function)
        if other == exercise.id:
            return "", "One of its cases is not written yet."
        return "", f"It calls {other or 'a function'}, which is not written yet."
    if error.kind == "TypeError" and not error.place and _BAD_SIGNATURE.search(error.text):
        is_ignored = (
            isinstance(exercise, FormulaExercise)
            and len(call.args) > len(exercise.formula.inputs)
            and "positional" in error.text
        )
        advice = f"Keep the signature of the stub: {exercise.signature}."
        return "ignored-parameter" if is_ignored else "signature", advice
    if "bitwise_xor" in error.text or "for ^:" in error.text:
        return "", "In Python, ^ is not a power. Write a ** b, or np.exp(a) for a power of e."
    if error.kind == "NameError":
        return "undefined-name", "Check its spelling, and that you have imported or defined it."
    return "", _ADVICE_ON_ERRORS.get(error.kind, "")


def _by_values(trial: Trial, answer: Answer, failure: BadReply, mistake: str) -> Verdict:
    exercise, probe = trial.exercise, failure.probe
    if not mistake and (trial.is_wrong or not probe):
        if failure.reply.value is None and not failure.error:
            return NO_RETURN
        if not probe:
            return UNKNOWN
        if not isinstance(exercise, FormulaExercise):
            return _without_a_formula(exercise, probe, failure) or UNKNOWN
        if exercise.formula.is_entrywise and _took_the_largest_entry(answer):
            return _NP_MAX
        return matching.best_match(answer, exercise.formula) or UNKNOWN
    mistake = mistake or _fragility(trial, answer, failure)
    if mistake == "signature":
        return mistake, f"Keep the signature of the stub: {exercise.signature}."
    if mistake == "overflow":
        return OVERFLOW
    if mistake == "coarse-guard" and probe and probe.feature == "large":
        return _CUT_OFF if isinstance(exercise, FormulaExercise) else _SATURATED
    return mistake, _FRAGILE.get(mistake, "")


def _without_a_formula(exercise: Exercise, probe: Probe, failure: BadReply) -> Verdict | None:
    given, form = failure.numbers, probe.form
    if not probe.fits(given):
        return None
    if not np.isfinite(given).all():
        return OVERFLOW if not form or not form.effect else None
    if not form or form.effect:
        return by_a_factor(given, probe.expected) if not form else None
    if probe.holds(probe.numbers(form.items(failure.reply.value)[::-1])):
        return "swapped-arguments", f"Each part is right. Return {next(iter(form.parts))} first."
    args, right = (
        dict(zip(exercise.arguments, probe.call.args, strict=False)),
        form.split(probe.expected),
    )
    accepted = form.split(probe.accepts(given))
    name, part = next(each for each in form.split(given).items() if not accepted[each[0]].all())
    # A part with an argument's name is that argument after a change.
    start, first = args.get(name, 0.0), probe.call.args[0]
    examples = len(first) if isinstance(first, np.ndarray) and first.ndim else 0
    return by_a_factor(part - start, right[name] - start, examples)


def _took_the_largest_entry(answer: Answer) -> bool:
    (reply,) = answer.replies([Call((np.array([-0.7, -0.2, -0.4]),))])
    given = as_numbers(reply.value)
    return given is not None and given.shape == () and given.item() == -0.2


def _fragility(trial: Trial, answer: Answer, failure: BadReply) -> str:
    """What a failure means in an answer whose ordinary values are right."""
    probe, given = failure.probe, failure.numbers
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
    if trial.fragilities:
        return ""  # Whatever else fails on odd inputs is most likely the same mistake.
    fragility = answer.read(probe, failure.reply)[1]
    if probe.feature == "number" and failure.error:
        return "array-only"
    if fragility in ("integer-truncation", "fixed-rank"):
        return fragility
    return _BY_FEATURE.get(probe.feature, fragility)
