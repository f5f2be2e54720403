"""Sampling a wrong function's curve beside the right one, for the HTML report."""

from typing import Any

import numpy as np

from grader.checks.mismatch import BadReply
from grader.checks.probes import Probe, probe
from grader.course.exercises import EXERCISES
from grader.grading.matching import evidence
from grader.grading.trial import Trial
from grader.reference import values
from grader.reference.cache import on_disk
from grader.results import Curve


def curve(trial: Trial, failure: BadReply) -> Curve | None:
    """The student's curve beside the right one, for a wrong function of one number."""
    formula = trial.answer.exercise.formula
    if not formula or not failure.probe or not trial.is_wrong:
        return None
    plotted = curve_probe(trial.answer.exercise.id, "values" not in trial.lost)
    if plotted is None:
        return None
    (reply,) = trial.answer.replies([plotted.call])
    given = trial.answer.read(plotted, reply)[0]
    if given is None:
        return None
    is_slope_of_loss = formula.is_loss
    inputs = plotted.call.args[1 if is_slope_of_loss else 0]
    arguments = ["1", "y_pred"] if is_slope_of_loss else ["z", *map(str, plotted.call.args[1:])]
    return Curve(
        call=f"{failure.name}({', '.join(arguments)})",
        variable="y_pred" if is_slope_of_loss else "z",
        inputs=inputs.tolist(),
        given=[float(f"{y:.5g}") if abs(y) < 1e300 else None for y in given.tolist()],
        expected=[float(f"{y:.5g}") for y in plotted.expected.tolist()],
    )


@on_disk
def curve_probe(name: str, with_parameter: bool) -> Probe | None:
    """Evenly spaced inputs for a plot, none of them on a kink."""
    exercise = EXERCISES[name]
    assert exercise.formula
    args: tuple[Any, ...]
    if exercise.formula.kind == "elementwise":
        setting = evidence(name)[-1].probes[0].call.args[1:] if with_parameter else ()
        args = (np.linspace(-5.95, 5.95, 120).round(2), *setting)
    elif exercise.is_derivative and exercise.formula.kind in ("regression", "binary"):
        args = (np.ones(46), np.linspace(0.05, 0.95, 46).round(2))
    else:
        return None
    return probe(args, values.value(name, *args))
