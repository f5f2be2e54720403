"""From the names that a student chose to the functions that they wrote. Nothing is marked here."""

import numpy as np

from grader.checks.keyed import read_choice
from grader.checks.mismatch import Mismatch
from grader.course.exercises import Formula
from grader.course.questions import ChoiceQuestion
from grader.probes import Array
from grader.study.lab import Halted, StudentFunctions


def chosen(
    student: StudentFunctions, call: tuple[str, ...], outputs: int
) -> tuple[Formula, Formula]:
    """The activation and the loss named by `call`, which is a function and its arguments."""
    name, args = call[0], call[1:]
    (reply,) = student.replies(name, [args])
    question = student.course.catalogue[name]
    assert isinstance(question, ChoiceQuestion)
    try:
        choice = read_choice(student.course, question, args, reply)
    except Mismatch as mismatch:
        raise Halted(f"{mismatch} {mismatch.failure.advice}".strip()) from mismatch
    formulas = dict(student.course.formulas)
    # Cross-entropy is one idea, whose formula depends on how many outputs there are.
    formulas["cross_entropy"] = formulas["nll"] = formulas[
        f"{'binary' if outputs == 1 else 'categorical'}_cross_entropy"
    ]
    activations, losses = (names & formulas.keys() for names in choice.terms)
    if not activations or not losses:
        raise Halted(
            f"{choice.as_given} That {'loss' if activations else 'activation'} is not among the"
            " functions in the exercises. That says nothing about your answer, but the lab can"
            " train only with those."
        )
    activation, loss = formulas[min(activations)], formulas[min(losses)]
    for formula in (activation, loss):
        if formula.has_rows and outputs == 1:
            raise Halted(
                f"{formula.title} needs one output for each of several classes, and the lab's"
                " network for this task has a single output. With only one, the loss would say"
                " nothing about the predictions. The lab does not mark your choice."
            )
    return activation, loss


def require_fit(activation: Formula, loss: Formula, y_true: Array, y_pred: Array) -> None:
    """A loss that is given nonsense can still come out low, and look like success."""
    sources = ((y_true, "the targets include"), (y_pred, f"{activation.title} gave"))
    for (_, domain), (values, source) in zip(loss.inputs, sources, strict=True):
        rules = []
        if domain == "positive":
            rules = [("numbers above 0", "", values[values <= 0])]
        elif domain == "sign":
            rules = [("labels of -1 and 1", "", values[np.abs(values) != 1])]
        elif domain != "real":
            rules = [("numbers from 0 to 1", "", values[(values < 0) | (values > 1)])]
        if domain in ("one-hot", "distribution"):
            sums = values.sum(axis=1)
            rules.append(("rows that add up to 1", "a sum of ", sums[np.abs(sums - 1) > 1e-6]))
        for wanted, what, others in rules:
            if others.size:
                raise Halted(
                    f"{loss.title}, as the exercises define it, takes {wanted}, but {source}"
                    f" {what}{others[0]:.3g}. The lab does not mark your choice."
                )
