"""Graded hints. Nothing heavy is imported here, so that they appear at once."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from click import style

from grader.course import Course
from grader.course.exercises import Exercise, FormulaExercise
from grader.reports.terminal import wrap
from grader.study import HINT_LEVELS


@cache
def _texts() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("hints.toml").read_text(encoding="utf-8"))


def hints_for(exercise: Exercise) -> tuple[str, ...]:
    """A nudge, a direction and the method. General ones stand in where none are written."""
    if exercise.hints:
        return exercise.hints
    kind, names = "other", {"id": exercise.id}
    if isinstance(exercise, FormulaExercise):
        formula = exercise.formula
        names |= {"function": formula.name, "variable": formula.variable}
        kind = "loss" if formula.is_loss else "activation"
        if exercise.is_derivative:
            kind = "jacobian" if formula.has_jacobian else "derivative"
    return tuple(hint.format_map(names) for hint in _texts()[kind])


def render(name: str, level: int, course: Course) -> str:
    """The hints up to `level`. An id like q4 is a section too, so its code part is included."""
    lines = []
    for exercise in course.select([name]):
        lines.append(style(exercise.signature, bold=True))
        for number, hint in enumerate(hints_for(exercise)[:level], start=1):
            label = f"  Hint {number} of {HINT_LEVELS}: "
            lines += wrap(hint, label, " " * len(label))
        lines.append("")
    if level < HINT_LEVELS:
        return "\n".join([*lines, f"Next hint: grade hint {name} --level {level + 1}"])
    return "\n".join([*lines, f"For the ideas behind it: grade explain {name}"])
