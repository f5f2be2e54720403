"""The assignment as a notebook, generated from the solutions, with nbgrader's cell metadata."""

import ast
import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grader.authoring.stubs import parts, solution_of, without_solution
from grader.course import DEFAULT_LIMITS, Course
from grader.course.exercises import MODULES, Exercise, Section
from grader.reference.typeset import typeset_formulas
from grader.reports.markdown import escaped
from grader.text import points

Cell = dict[str, Any]
_LESSON = tomllib.loads(Path(__file__).with_name("lesson.toml").read_text(encoding="utf-8"))
_OWN_IMPORT = re.compile(rf"from (?:exercises)?\.?(?:{'|'.join(MODULES)}) import")


def notebook_text(course: Course, solved: bool) -> str:
    cells = [
        _markdown(f"# {escaped(course.title)}\n\n{_LESSON['opening']}"),
        _code(_setup(course), "setup", locked=True),
    ]
    for section in course.sections:
        cells += _section(section, course, solved)
    notebook = {
        "cells": [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells)],
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _setup(course: Course) -> str:
    """What the solution files do before their first function, less importing one another."""
    statements = [
        ast.unparse(node)
        for section in course.sections
        for node in ast.parse(parts(section.module)[0]).body
        if not isinstance(node, ast.Expr)
    ]
    own = [text for text in dict.fromkeys(statements) if not _OWN_IMPORT.match(text)]
    return "\n".join([*own, "from grader.notebook import chart, hint"])


def _section(section: Section, course: Course, solved: bool) -> Iterator[Cell]:
    yield _markdown(f"## {section.title}\n\n{_LESSON['sections'].get(section.id, '')}")
    exercises = [exercise for exercise in course.exercises if exercise.section == section]
    functions = parts(section.module)[1]
    for exercise in exercises:
        source = solution_of(exercise.id, functions)
        if len(exercises) > 1 or exercise.id != section.id:
            yield _markdown(_introduction(exercise, course))
        yield _code(source if solved else without_solution(source), exercise.id, solution=True)
        yield _check(exercise, course)
        if _has_chart(exercise):
            yield _code(f'chart("{exercise.id}")', f"chart_{exercise.id}", locked=True)
    if section.id == "activations" and any(map(_has_chart, exercises)):
        yield _markdown("### Side by side\n\nWhere does each one flatten out?")
        yield _code('chart("comparison")', "chart_comparison", locked=True)


def _has_chart(exercise: Exercise) -> bool:
    kinds = ("elementwise", "regression", "binary")
    return bool(exercise.formula and exercise.formula.kind in kinds and not exercise.is_derivative)


def _introduction(exercise: Exercise, course: Course) -> str:
    worth = course.points[exercise.id]
    title = exercise.title if exercise.formula else f"`{exercise.id}`"
    heading = f"### {title} ({points(worth)} point{'' if worth == 1 else 's'})"
    if exercise.formula is None:
        return f"{heading}\n\n{_LESSON['exercises'].get(exercise.id, '')}"
    text = exercise.formula.about
    if exercise.is_derivative:
        text = "Differentiate this, with respect to $z$."
        if exercise.formula.is_loss:
            text = r"Leave out the mean, and differentiate with respect to $y_\mathrm{pred}$."
    return f"{heading}\n\n{text}\n\n$${typeset_formulas()[exercise.formula.name].latex}$$"


def _check(exercise: Exercise, course: Course) -> Cell:
    """It imports for itself, so that it works whatever has become of the other cells."""
    worth = course.points[exercise.id]
    limits = {name: getattr(course, name) for name in DEFAULT_LIMITS}
    changed = "".join(f", {k}={v}" for k, v in limits.items() if v != DEFAULT_LIMITS[k])
    source = f'from grader.notebook import check\ncheck("{exercise.id}", points={worth}{changed})'
    return _code(source, f"check_{exercise.id}", grade=True, locked=True, points=worth)


def _markdown(text: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": text.strip()}


def _code(source: str, grade_id: str, **nbgrader: Any) -> Cell:
    flags = dict.fromkeys(("grade", "solution", "locked", "task"), False) | nbgrader
    return {
        "cell_type": "code",
        "execution_count": None,
        "metadata": {
            "deletable": False,
            "nbgrader": flags | {"grade_id": grade_id, "schema_version": 3},
        },
        "outputs": [],
        "source": source.strip().splitlines(keepends=True),
    }
