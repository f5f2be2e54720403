"""Sampling a wrong function's curve beside the right one."""

from grader.checks.answer import Answer
from grader.checks.trial import Trial
from grader.course.exercises import FormulaExercise
from grader.course.tables import table
from grader.results import Curve


def curve(trial: Trial, answer: Answer) -> Curve | None:
    exercise = trial.exercise
    if not isinstance(exercise, FormulaExercise):
        return None
    if not (choices := table(answer.course, "curves", exercise.id)):
        return None
    probe, position, call = choices[0 if "values" in trial.lost else -1]
    given = answer.read(probe, answer.replies([probe.call])[0])[0]
    if given is None:
        return None
    return Curve(
        call=call,
        variable=exercise.formula.variable,
        inputs=probe.call.args[position].tolist(),
        given=[float(f"{y:.5g}") if abs(y) < 1e300 else None for y in given.tolist()],
        expected=[float(f"{y:.5g}") for y in probe.expected.tolist()],
    )
