"""Graded hints. Nothing heavy is imported here, so that they appear at once."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from click import style

from grader.course import Course
from grader.course.exercises import Exercise, FormulaExercise
from grader.course.questions import ChoiceQuestion, NumberQuestion, StatementQuestion
from grader.reports.terminal import wrap

_QUESTIONS = {NumberQuestion: "numbers", StatementQuestion: "statements", ChoiceQuestion: "choice"}


@cache
def _general() -> dict[str, list[str]]:
    import tomllib

    return tomllib.loads(Path(__file__).with_name("hints.toml").read_text(encoding="utf-8"))


def hints_for(exercise: Exercise) -> tuple[str, ...]:
    """From a nudge to the method. General ones stand in where none are written."""
    if exercise.hints:
        return exercise.hints
    kind = "written" if exercise.is_written else _QUESTIONS.get(type(exercise), "code")
    names = {"id": exercise.id}
    if isinstance(exercise, FormulaExercise):
        formula = exercise.formula
        names |= {"function": formula.name, "variable": formula.variable}
        kind = "mean" if formula.has_mean else "rows" if formula.has_rows else "entrywise"
        if exercise.is_derivative:
            kind = "jacobian" if formula.has_jacobian else "derivative"
    return tuple(hint.format_map(names) for hint in _general()[kind])


def render(name: str, level: int, course: Course, reword: Callable[[str], str] = str) -> str:
    """The hints up to `level`, of an exercise or of all in a section."""
    lines, most = [], 0
    for exercise in course.select([name]):
        hints = hints_for(exercise)
        most = max(most, len(hints))
        lines.append(style(exercise.id if exercise.is_written else exercise.signature, bold=True))
        for number, hint in enumerate(hints[:level], start=1):
            label = f"  Hint {number} of {len(hints)}: "
            lines += wrap(reword(hint), label, " " * len(label))
        lines.append("")
    if level < most:
        return "\n".join([*lines, reword(f"Next hint: grade hint {name} --level {level + 1}")])
    return "\n".join([*lines, reword(f"For the ideas behind it: grade explain {name}")])
