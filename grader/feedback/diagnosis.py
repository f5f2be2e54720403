"""Naming the mistake behind a failed call. No name is better than a wrong one."""

from dataclasses import replace

import numpy as np

from grader.checks.answer import Answer
from grader.checks.mismatch import BadReply
from grader.checks.trial import Trial
from grader.course.exercises import FormulaExercise
from grader.course.tables import table
from grader.feedback import code_matching, exceptions, fragility, habits, matching
from grader.feedback.student_code import Code
from grader.mistakes import Verdict
from grader.probes import Probe, as_numbers


def diagnosed(trial: Trial, answer: Answer, code: Code, failure: BadReply) -> BadReply:
    """With the mistake's name and the advice. The check may have found the name already."""
    error, verdict = failure.error, None
    # In right mathematics, an error that follows a known fragility most likely comes from it.
    if error and not failure.mistake and (trial.is_wrong or not trial.fragilities):
        verdict = exceptions.of_the_code(answer.course, code, error, failure.call)
    if not verdict and (failure.mistake or (failure.probe and not trial.is_wrong)):
        verdict = fragility.verdict(trial, answer, code, failure)
    mistake, advice = verdict or _of_a_wrong_answer(answer, code, failure) or ("", "")
    if error and error.kind == "MissingFunction":
        unwritten = error._replace(kind="NotImplementedError", text="")
        failure = replace(failure, reply=failure.reply._replace(error=unwritten))
    return replace(failure, mistake=mistake, advice=advice)


def _of_a_wrong_answer(answer: Answer, code: Code, failure: BadReply) -> Verdict | None:
    """From the surest sign to the vaguest."""
    exercise, probe, error = answer.exercise, failure.probe, failure.error
    if failure.reply.value is None and not error:
        return habits.without_a_result(code)
    if not probe:
        return exceptions.of_the_input(code, error) if error else None
    if verdict := habits.largest_for_larger(code) or _with_extras(code, probe, failure):
        return verdict
    if not error and not probe.form and failure.numbers is None:
        return "wrong-type", "The result has to be a number, or a regular array of numbers."
    if verdict := habits.in_the_flow(code):
        return verdict
    habit = habits.unused_argument(code, table(answer.course, "mutants", exercise.id).arguments)
    if isinstance(exercise, FormulaExercise):
        verdict = matching.best_match(answer, exercise.formula, failure, habit)
    else:
        verdict = code_matching.best_match(answer, failure, habit)
    if verdict and verdict[0]:
        return verdict
    return (
        exceptions.of_the_input(code, error) if error else _misshapen(probe, failure)
    ) or verdict


def _with_extras(code: Code, probe: Probe, failure: BadReply) -> Verdict | None:
    items = failure.reply.value
    if probe.form or not isinstance(items, list) or not habits.returns_a_tuple(code):
        return None
    advice = f"You return a tuple of {len(items)} things, where one result is due."
    right = [number for number, item in enumerate(items, 1) if probe.holds(as_numbers(item))]
    if right:
        return (
            "returns-tuple",
            f"{advice} Item {right[0]} is right for this input: return it alone.",
        )
    return ("returns-tuple", advice) if not probe.fits(failure.numbers) else None


def _misshapen(probe: Probe, failure: BadReply) -> Verdict | None:
    value, given, form, due = failure.reply.value, failure.numbers, probe.form, probe.expected
    if probe.fits(given) and not np.isfinite(given).all():
        return "not-finite", (
            "An ordinary input gives nan or inf. That comes from dividing by 0, or from a number"
            " that a logarithm or a root cannot take. Print the values on the way."
        )
    if form:
        misfit = form.misfit(value)
        if misfit == "" or (misfit and form.is_tuple and not isinstance(value, list)):
            names = ", ".join(form.parts)
            return "wrong-shape", f"Return {len(form.parts)} things, as in `return {names}`."
        if misfit:
            return "wrong-shape", f"{misfit} does not have the shape that the docstring gives it."
        if given is None:
            pairs = zip(form.parts, map(as_numbers, form.items(value)), strict=True)
            sizes = (
                f"{name} has {n.size}" for name, n in pairs if n is not None and form.parts[name]
            )
            return "shape-mismatch", f"Count the entries of each part: {', '.join(sizes)}."
        return None
    if given is None or given.shape == due.shape:
        return None
    if due.ndim == 1 and given.shape == due.shape * 2 and probe.holds(np.diagonal(given)):
        return "wrong-shape", (
            "You return a square matrix with the right values on its diagonal. Return just those,"
            " one for each entry of the input."
        )
    return "wrong-shape", fragility.other_shape(given, due)
