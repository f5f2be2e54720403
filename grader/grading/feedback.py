"""Putting a failed trial into words: what happened, where, and what to try."""

import re
from contextlib import suppress

from grader.checks.mismatch import BadReply, Mismatch, show_error
from grader.course.exercises import Exercise
from grader.grading import diagnosis
from grader.grading.counterexample import smallest
from grader.grading.curves import curve
from grader.grading.loading import explain_absence
from grader.grading.trial import Failure, Trial
from grader.results import ExerciseResult
from grader.sandbox.session import Raised, Session, Stopped
from grader.submissions.reader import Submission
from grader.text import listing, printable, printable_lines

_BAD_SIGNATURE = re.compile(r"(?:positional|keyword|keyword-only) argument|values for argument")
_ADVICE_ON_ERRORS = {
    "RecursionError": "The function calls itself without end.",
    "MemoryError": "It asked for more memory than a submission may use.",
    "SystemExit": "Return the result, and do not exit.",
    "EOFError": "There is nobody to answer input() during grading. Use the arguments.",
    "PermissionError": "Graded code cannot reach files, the network or other programs.",
}


def _first_error(trial: Trial) -> Raised | None:
    first = trial.failures[0][1] if trial.failures else None
    return first.error if isinstance(first, BadReply) else None


def is_untouched(trial: Trial) -> bool:
    error = _first_error(trial)
    raised = error and (error.kind, error.function)
    return raised == ("NotImplementedError", trial.answer.exercise.id)


def explain(result: ExerciseResult, trial: Trial, session: Session, submission: Submission) -> None:
    """Fill in everything but the score, from the open checks alone."""
    exercise, error = trial.answer.exercise, _first_error(trial)
    result.output = printable_lines(trial.output)
    is_missing = error is not None and (error.kind, error.text) == ("MissingFunction", exercise.id)
    if is_missing or is_untouched(trial):
        absence = explain_absence(exercise, session, submission, is_missing)
        result.status, result.mistakes = absence.status, list(absence.mistakes)
        result.location = absence.location or result.location
        result.add(absence.message)
        return
    failures: list[Failure] = [failure for _, failure in trial.failures]
    # Wrong numbers come first; for right ones, a slip is the cause of what fails after it.
    findings = failures if trial.is_wrong else [*trial.slips, *failures]
    if trial.borrowed:
        result.add(f"With a right {listing(sorted(trial.borrowed))} in place of yours:")
    for failure in findings:
        _explain_failure(result, trial, failure, is_first=failure is findings[0])
    if trial.is_wrong and (error or isinstance(failures[0], Stopped)):
        result.status = "error"


def _explain_failure(
    result: ExerciseResult, trial: Trial, failure: Failure, is_first: bool
) -> None:
    exercise = trial.answer.exercise
    if isinstance(failure, Stopped):
        mistake = "timeout" if failure.timed_out else "crash"
        advice = "Look for a loop that never ends." if failure.timed_out else ""
        failure = Mismatch(f"A call of {exercise.id} {failure}.", mistake, advice)
    elif not isinstance(failure, Mismatch):
        failure = Mismatch(printable(str(failure)) or "A practice check failed.")
    elif isinstance(failure, BadReply):
        # A diagnosis makes further calls and computes with whatever they return. If that goes
        # wrong, the failure is told without one.
        with suppress(Stopped, ArithmeticError, LookupError, TypeError, ValueError):
            failure = _diagnosed(result, trial, failure)
        if is_first and failure.error and failure.error.place:
            result.location = printable(failure.error.place)
    elif not failure.advice and not exercise.is_keyed:
        failure.mistake, failure.advice = diagnosis.by_category(trial, failure)
    if exercise.is_keyed and failure.mistake == "misconception" and not result.mistakes:
        result.add("Think again about these statements.")
    is_repeat = failure.mistake in result.mistakes
    # One cause is told once, however many checks it fails. The parts of a key are all told.
    if exercise.is_keyed or is_first or (failure.mistake and not is_repeat):
        if is_first or not _repeats_an_error(failure, result):
            result.add(str(failure))
        if failure.advice not in result.message:
            result.add(failure.advice)
    if failure.mistake and not is_repeat:
        result.mistakes.append(failure.mistake)


def _repeats_an_error(failure: Mismatch, result: ExerciseResult) -> bool:
    error = failure.error if isinstance(failure, BadReply) else None
    return error is not None and show_error(error.kind, error.text) in result.message


def _diagnosed(result: ExerciseResult, trial: Trial, failure: BadReply) -> BadReply:
    exercise, error = trial.answer.exercise, failure.error
    mistake, advice = failure.mistake, failure.advice
    if not advice and error and not mistake:
        mistake, advice = _by_error(exercise, error, failure)
    if not advice:
        mistake, advice = diagnosis.diagnose(trial, failure, mistake)
    if not trial.was_stopped:
        result.curve = result.curve or curve(trial, failure)
        failure = smallest(trial.answer, failure)
    failure.mistake, failure.advice = mistake, advice
    return failure


def _by_error(exercise: Exercise, error: Raised, failure: BadReply) -> tuple[str, str]:
    if error.kind in ("MissingFunction", "NotImplementedError"):
        other = printable(error.text if error.kind == "MissingFunction" else error.function)
        failure.reply = failure.reply._replace(
            error=error._replace(kind="NotImplementedError", text="")
        )
        if other == exercise.id:
            return "", "One of its cases is not written yet."
        return "", f"It calls {other or 'a function'}, which is not written yet."
    if error.kind == "TypeError" and not error.place and _BAD_SIGNATURE.search(error.text):
        takes_no_parameter = len(failure.call.args) > 1 and "positional" in error.text
        is_ignored = takes_no_parameter and exercise.formula and exercise.formula.parameter
        return "ignored-parameter" if is_ignored else "signature", (
            f"Keep the signature of the stub: {exercise.signature}."
        )
    if "bitwise_xor" in error.text or "for ^:" in error.text:
        return "", "In Python, ^ is not a power. Write a ** b, or np.exp(a) for a power of e."
    if error.kind == "NameError":
        return "undefined-name", "Check its spelling, and that you have imported or defined it."
    return "", _ADVICE_ON_ERRORS.get(error.kind, "")


def add_hidden_outcome(result: ExerciseResult, trial: Trial) -> None:
    """Say that a secret check failed, in words that hold nothing from it or from the child."""
    for check, failure in trial.failures:
        if not check.is_secret:
            continue
        if isinstance(failure, Stopped):
            result.add("It timed out or crashed on an input of the hidden checks.")
        elif check.advice:
            result.add(f"A hidden check failed. {check.advice}")
        elif check.category in ("values", "variants"):
            result.mistakes.insert(0, "hard-coded")
            result.add(
                "It is right at the practice inputs, but far off at others of the same kind."
                " Compute the result from the formula, so that it holds for every input."
            )
        else:
            result.add(
                f"It passes the practice checks for {check.category}, but not the hidden ones."
            )
    if result.status == "pending":
        result.add("In the right form. Your instructor's key will mark it.")
    elif trial.is_faulty and not result.message:
        result.add("It changes the array that it is given, or fails on some of the hidden inputs.")
