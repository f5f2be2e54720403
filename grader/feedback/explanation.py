"""The message of an exercise's result."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from grader.checks.answer import Answer
from grader.checks.mismatch import BadReply, Failure, show_error
from grader.checks.trial import Trial
from grader.course.exercises import FormulaExercise
from grader.course.questions import StatementQuestion
from grader.course.tables import table
from grader.feedback import diagnosis, habits
from grader.feedback.counterexample import smallest
from grader.feedback.curves import curve
from grader.feedback.student_code import Code
from grader.mistakes import NO_RETURN
from grader.results import ExerciseResult
from grader.sandbox.connection import Stopped
from grader.text import listing, printable


def explained(result: ExerciseResult, trial: Trial, answer: Answer) -> ExerciseResult:
    """With everything but the score, from the open checks alone. `answer` is for further calls."""
    exercise, found = trial.exercise, [finding.failure for finding in trial.findings]
    # Wrong numbers come first; for right ones, a fragility is the cause of what fails after it.
    first, *others = found if trial.is_wrong else [*trial.fragilities, *found]
    paragraphs, plotted, code = [], None, Code(result.answer, exercise)
    mistakes: list[str] = []
    if trial.borrowed:
        paragraphs.append(f"With a right {listing(sorted(trial.borrowed))} in place of yours:")
    if isinstance(first, BadReply) and trial.is_wrong and not (trial.was_stopped or first.error):
        with suppress(Stopped):
            plotted = curve(answer)
    for number, each in enumerate((first, *others)):
        failure = _diagnosed(trial, answer, code, each)
        error = failure.error if isinstance(failure, BadReply) else None
        if not number and error and error.place:
            result = replace(result, location=printable(error.place))
        if failure.mistake == "misconception" and not mistakes:
            paragraphs.append("Think again about these statements.")
        is_new = bool(failure.mistake) and failure.mistake not in mistakes
        mistakes += [failure.mistake] * is_new
        # One cause is told once, however many checks it fails. The parts of a key are all told.
        if exercise.is_keyed or not number or is_new:
            told = "\n".join(paragraphs)
            if not error or show_error(error.kind, error.text) not in told:
                paragraphs.append(str(failure))
            paragraphs += [failure.advice] * (failure.advice not in told)
    did_not_run = trial.is_wrong and (trial.first_error or found[0].was_stopped)
    return replace(
        result,
        status="error" if did_not_run else "failed",
        message="\n".join(paragraphs),
        mistakes=mistakes,
        curve=plotted,
        missed=_missed(trial),
        formula=_formula(answer),
    )


def _diagnosed(trial: Trial, answer: Answer, code: Code, failure: Failure) -> Failure:
    if failure.was_stopped:
        advice = "Look for a loop that never ends." if failure.mistake == "timeout" else ""
        return Failure(f"A call of {trial.exercise.id} {failure}.", failure.mistake, advice)
    if not isinstance(failure, BadReply):
        # A keyed answer's check could not see why there is no result.
        is_blank = (failure.mistake, failure.advice) == NO_RETURN
        return replace(failure, advice=habits.without_a_result(code)[1]) if is_blank else failure
    # These make further calls. If one of them hangs, the failure is told as it is.
    with suppress(Stopped):
        failure = diagnosis.diagnosed(trial, answer, code, failure)
        if code.is_entrywise and not trial.was_stopped:
            return smallest(answer, failure)
    return failure


def _missed(trial: Trial) -> list[str]:
    question = trial.exercise
    if not isinstance(question, StatementQuestion):
        return []
    wrong = (check for check, failure in trial.findings if failure.mistake == "misconception")
    return [question.statements[str(check.item.callspec.params["part"])].text for check in wrong]


def _formula(answer: Answer) -> tuple[str, str] | None:
    """A derivative shows its function, and not the answer."""
    exercise = answer.exercise
    if not isinstance(exercise, FormulaExercise):
        return None
    typeset = table(answer.course, "typeset", exercise.formula.name)
    if not exercise.is_derivative:
        return "The formula", typeset["mathml"]
    if "one_example" in typeset:
        return "The function to differentiate: one example's loss", typeset["one_example"]
    return "The function to differentiate", typeset["mathml"]


def blocked(
    result: ExerciseResult, trial: Trial, prerequisites: list[str], are_attempted: bool
) -> ExerciseResult:
    names, is_one = listing(prerequisites), len(prerequisites) == 1
    message = f"It calls {names}, which {'is' if is_one else 'are'} not written yet. Start there."
    if are_attempted:
        message = (
            f"It calls your {names}, which {'needs' if is_one else 'need'} work. Mend that first:"
            " until then, this one cannot be judged here. Your instructor's grader charges each"
            " mistake only once."
        )
    return replace(result, status="error" if trial.first_error else "failed", message=message)


def forbidden(result: ExerciseResult, libraries: Collection[str]) -> ExerciseResult:
    message = f"It uses {listing(sorted(libraries))}, which this course forbids. Write it yourself."
    return replace(result, status="failed", mistakes=["forbidden-library"], message=message)


def concluded(result: ExerciseResult, trial: Trial) -> ExerciseResult:
    """Adds how the secret checks went, in words that hold nothing from them or from the child."""
    paragraphs, mistakes = [result.message], result.mistakes
    for check, failure in (finding for finding in trial.findings if finding.check.is_secret):
        if failure.was_stopped:
            paragraphs.append("It timed out or crashed on an input of the hidden checks.")
        elif check.advice or not check.is_built_in:
            paragraphs.append(f"A hidden check failed. {check.advice}".strip())
        elif check.category in ("values", "variants"):
            mistakes = ["hard-coded", *mistakes]
            paragraphs.append(
                "It is right at the practice inputs, but far off at others of the same kind."
                " Compute the result from the formula, so that it holds for every input."
            )
        else:
            paragraphs.append(
                f"It passes the practice checks for {check.category}, but not the hidden ones."
            )
    if result.status == "pending":
        paragraphs.append("In the right form. Your instructor's key will mark it.")
    elif trial.is_faulty and not any(paragraphs):
        paragraphs.append("It changes what it is given, or fails on some of the hidden inputs.")
    if names := result.credited_for:
        needs = "needs" if len(names) == 1 else "need"
        paragraphs.append(
            f"This calls your {listing(names)}, which {needs} work. You lose no points for that"
            " here."
        )
    if paragraphs == [result.message]:
        return result
    return replace(result, message="\n".join(filter(None, paragraphs)), mistakes=mistakes)
