"""From the names that a student chose to the functions that they wrote. Nothing is judged here."""

from grader.checks.forms import read_choice
from grader.checks.mismatch import Mismatch
from grader.course.formulas import FORMULAS, Formula
from grader.study.lab.student import Halted, Student


def chosen(student: Student, call: tuple[str, ...], outputs: int) -> tuple[Formula, Formula]:
    """The activation and the loss named by `call`, which is a function and its arguments."""
    name, args = call[0], call[1:]
    (reply,) = student.replies(name, [args])
    try:
        choice = read_choice(name, args, reply)
    except Mismatch as mismatch:
        raise Halted(f"{mismatch} {mismatch.advice}".strip()) from mismatch
    formulas = {formula.name: formula for formula in FORMULAS}
    # Cross-entropy is one idea, whose formula depends on how many outputs there are.
    formulas["cross_entropy"] = formulas[
        f"{'binary' if outputs == 1 else 'categorical'}_cross_entropy"
    ]
    activations, losses = (names & formulas.keys() for names in (choice.activations, choice.losses))
    if not activations or not losses:
        raise Halted(
            f"{choice.as_given} That {'loss' if activations else 'activation'} is not among the"
            " functions in the exercises. That says nothing about your answer, but the lab can"
            " train only with those."
        )
    return formulas[min(activations)], formulas[min(losses)]
