"""From the names that a student chose to the functions that they wrote. Nothing is judged here."""

import re

from grader.checks.mismatch import show
from grader.course.formulas import FORMULAS, Formula
from grader.study.lab.student import Halted, Student
from grader.text import nearest

_SYNONYMS = {
    "identity": "linear",
    "none": "linear",
    "logistic": "sigmoid",
    "rectifiedlinearunit": "relu",
    "squarederror": "mse",
    "l2": "mse",
    "bce": "binary_cross_entropy",
    "cce": "categorical_cross_entropy",
}
_FILLER = re.compile(r"activation|function|output|loss|[^a-z0-9]")


def chosen(student: Student, call: tuple[str, ...], outputs: int) -> tuple[Formula, Formula]:
    """The activation and the loss named by `call`, which is a function and its arguments."""
    name, *args = call
    (reply,) = student.replies(name, [tuple(args)])
    match reply:
        case [str(activation), str(loss)] | {"activation": str(activation), "loss": str(loss)}:
            return _named(name, activation, False, outputs), _named(name, loss, True, outputs)
    raise Halted(f"Your {name} gave {show(reply)}; expected two strings, (activation, loss).")


def _named(source: str, text: str, is_loss: bool, outputs: int) -> Formula:
    formulas = {formula.name: formula for formula in FORMULAS if formula.is_loss == is_loss}
    # Cross-entropy is one idea, whose formula depends on how many outputs there are.
    entropy = "binary_cross_entropy" if outputs == 1 else "categorical_cross_entropy"
    names = _SYNONYMS | dict.fromkeys(("crossentropy", "ce", "log"), entropy)
    names |= {_key(word): f.name for f in formulas.values() for word in (f.name, f.title)}
    known = {key: formulas[name] for key, name in names.items() if name in formulas}
    # Of "Mean squared error (MSE)" or "this or that", the first part that is known.
    for part in re.split(r"\bor\b|[(),;/]", text.lower()):
        key = _key(part)
        # Strict, because "root mean squared error" is no misspelling but another loss.
        if match := nearest(key, known, cutoff=0.93):
            return known[match]
    role = "loss" if is_loss else "activation"
    raise Halted(
        f"Your {source} names the {role} {show(text)}, which is not among the functions in the"
        " exercises. That says nothing about your answer, but the lab can train only with those."
    )


def _key(text: str) -> str:
    return _FILLER.sub("", text.lower())
