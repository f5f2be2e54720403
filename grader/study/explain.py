"""The text of `grade explain`."""

import re
import tomllib
from pathlib import Path

from click import style

from grader.course import Course
from grader.course.exercises import EXERCISES, Exercise
from grader.reference.cache import on_disk
from grader.reports.terminal import wrap


def render(name: str, course: Course) -> str:
    # A function and its derivative share one explanation.
    subjects = {e.formula or e.id: e for e in course.select([name])}.values()
    blocks = [block for e in subjects for block in (_mathematics if e.formula else _idea)(e)]
    has_chart = any(exercise.formula for exercise in subjects)
    blocks.append(
        [f"To see it: grade plot {name}" if has_chart else f"For help: grade hint {name}"]
    )
    return "\n\n".join("\n".join(block) for block in blocks)


@on_disk
def _account(name: str) -> dict[str, list[str]]:
    from grader.study.account import account

    formula = EXERCISES[name].formula
    assert formula
    return account(formula)


def _mathematics(exercise: Exercise) -> list[list[str]]:
    formula = exercise.formula
    assert formula
    parts = _account(formula.name) | {"Where it is used": [formula.about]}
    return [
        _title(formula.title),
        *(
            [style(heading, bold=True), *(row for line in lines for row in _fitted(line))]
            for heading, lines in parts.items()
        ),
    ]


def _idea(exercise: Exercise) -> list[list[str]]:
    ideas = tomllib.loads(Path(__file__).with_name("ideas.toml").read_text(encoding="utf-8"))
    text = ideas.get(exercise.id, "Its docstring says what to compute, and gives an example.")
    return [_title(exercise.title), *map(_fitted, text.splitlines())]


def _title(text: str) -> list[str]:
    return [style(text, bold=True), "=" * len(text)]


def _fitted(line: str) -> list[str]:
    """Wrap a line, keeping its indentation. A long equation breaks at its equals sign."""
    text = line.lstrip()
    indent = " " * (2 + len(line) - len(text))
    is_prose = text.endswith((".", ":")) and not text[0].isdigit()
    rows = wrap(text, indent, indent if is_prose else indent + "   ")
    if len(rows) > 1 and (equation := re.fullmatch(r"(d/d.*\]|\S+) (= .*)", text)):
        left, right = equation.groups()
        return [*wrap(left, indent, indent + "    "), *wrap(right, indent + "  ", indent + "    ")]
    return rows
