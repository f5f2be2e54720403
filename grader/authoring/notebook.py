"""The assignment as a notebook, generated from the solutions, with nbgrader's cell metadata."""

import json
from collections.abc import Iterator
from typing import Any

from grader.authoring.kit_cell import KIT_IMPORT
from grader.course import DEFAULT_LIMITS, Course, Exercise, Section
from grader.course.exercises import FormulaExercise, WrittenQuestion
from grader.course.sources import function_source, shared_preamble
from grader.course.tables import table
from grader.reports.markdown import escaped
from grader.study.quiz import offered
from grader.submissions.written import CLOSING_HEADING
from grader.text import points

Cell = dict[str, Any]
_HOW_TO = """
Work from top to bottom. Each exercise has a cell for your answer, and a cell that checks it.

1. Replace `raise NotImplementedError()` with your code, and run that cell.
2. Run the check below it. It shows your points and, if something is wrong, the likely cause.
3. Stuck? Run `hint()` in a new cell, or name the exercise: `hint("{0}")`, `explain("{0}")`.
4. `check()` shows your total and what to do next. At the end, hand in this notebook.

After a restart, run the cells again from the very top. If a check says `No module named 'grader'`,
the first cell has not been run.
"""
_JACOBIAN = (
    "This function turns a row of numbers into another row, so each output has a slope for each"
    " input. The table of all those slopes is its *Jacobian*: row $i$, column $j$ holds the"
    " derivative of output $i$ with respect to entry $j$ of `{0}`."
)
_CLOSING = f"""
{CLOSING_HEADING}

Save the notebook, and run the cell below. It shows your points and what is left to do, and you can
run it at any time. The saved notebook is the one file to hand in.
"""


def notebook_text(course: Course, solved: bool, kit: str = "") -> str:
    """With `kit`, the text of a `kit_cell`, the notebook needs no installed grader."""
    how_to = _HOW_TO.format(next(iter(course.lesson.values()))[0].id)
    cells = [
        _markdown(f"# {escaped(course.title)}\n\n{course.opening.strip()}\n{how_to}"),
        _code("".join([*shared_preamble(course), KIT_IMPORT]), "setup", locked=True),
    ]
    for section, exercises in course.lesson.items():
        cells += _section(section, exercises, course, solved)
    cells += [
        _markdown(_CLOSING),
        _code("from grader.notebook import check\ncheck()", "total", locked=True),
    ]
    cells = [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells)]
    notebook = {
        "cells": [_kit(kit), *cells] if kit else cells,
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "activation_kit": {
                "course": course.name,
                "subject": course.subject,
                "variant": course.variant,
                "own_course": any(course.own_files.values()),
            },
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return as_text(notebook)


def as_text(notebook: dict[str, Any]) -> str:
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _kit(text: str) -> Cell:
    """Collapsed, as JupyterLab and as Colab each want it."""
    cell = _code(text, "kit", locked=True)
    cell["metadata"] |= {"editable": False, "jupyter": {"source_hidden": True}, "cellView": "form"}
    return cell | {"id": "kit"}


def _section(
    section: Section, exercises: list[Exercise], course: Course, solved: bool
) -> Iterator[Cell]:
    worth = sum(course.points[exercise.id] for exercise in exercises)
    paragraphs = [_heading(section.title, worth, level=2), section.lesson.strip()]
    if offered(course) & {section.id, *(exercise.id for exercise in exercises)}:
        paragraphs.append(f'For a quiz that is not marked, run `practice("{section.id}")`.')
    yield _markdown("\n\n".join(paragraphs))
    for exercise in exercises:
        if isinstance(exercise, WrittenQuestion):
            yield from _written(exercise, course, solved)
            continue
        is_the_section = len(exercises) == 1 and exercise.id == section.id
        if not is_the_section or exercise.about or isinstance(exercise, FormulaExercise):
            yield _markdown(_introduction(exercise, course))
        yield _code(function_source(course, exercise, solved), exercise.id, solution=True)
        yield _check(exercise, course)
        if _has_chart(exercise, course):
            yield _code(f'chart("{exercise.id}")', f"chart_{exercise.id}", locked=True)
    charted = [e for e in exercises if isinstance(e, FormulaExercise) and _has_chart(e, course)]
    if section == course.sections[0] and sum(e.formula.is_entrywise for e in charted) > 1:
        yield _markdown("### Side by side\n\nWhere does each one flatten out?")
        yield _code('chart("comparison")', "chart_comparison", locked=True)


def _has_chart(exercise: Exercise, course: Course) -> bool:
    return (
        isinstance(exercise, FormulaExercise)
        and not exercise.formula.has_rows
        and not exercise.is_derivative
        and table(course, "chart", exercise.formula.name) is not None
    )


def _heading(title: str, worth: float, level: int = 3) -> str:
    return f"{'#' * level} {title} ({points(worth)} point{'' if worth == 1 else 's'})"


def _introduction(exercise: Exercise, course: Course) -> str:
    worth = course.points[exercise.id]
    if not isinstance(exercise, FormulaExercise):
        return f"{_heading(f'`{exercise.id}`', worth)}\n\n{exercise.about}"
    formula, text = exercise.formula, exercise.about
    if exercise.is_derivative and not text:
        start = (
            "Leave out the mean, and differentiate" if formula.has_mean else "Differentiate this,"
        )
        text = f"{start} with respect to `{formula.variable}`."
        if formula.has_jacobian:
            text = _JACOBIAN.format(formula.variable)
    latex = table(course, "typeset", formula.name)["latex"]
    return f"{_heading(exercise.title, worth)}\n\n{text}\n\n$${latex}$$"


def _written(question: WrittenQuestion, course: Course, solved: bool) -> Iterator[Cell]:
    worth = course.points[question.id]
    yield _markdown(f"{_heading('In your own words', worth)}\n\n{question.text}")
    rubric = "".join(f"- {line}\n" for line in question.rubric)
    model = f"### BEGIN SOLUTION\n{question.model_answer}\n\n{rubric}### END SOLUTION"
    metadata = _metadata(question.id, grade=True, solution=True, points=worth)
    yield _markdown(model if solved else "YOUR ANSWER HERE") | {"metadata": metadata}


def _check(exercise: Exercise, course: Course) -> Cell:
    """It imports for itself, so that it works whatever has become of the other cells."""
    worth = course.points[exercise.id]
    limits = {name: getattr(course, name) for name in DEFAULT_LIMITS}
    changed = "".join(f", {k}={v}" for k, v in limits.items() if v != DEFAULT_LIMITS[k])
    source = f'from grader.notebook import check\ncheck("{exercise.id}", points={worth}{changed})'
    return _code(source, f"check_{exercise.id}", grade=True, locked=True, points=worth)


def _markdown(text: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": text.strip()}


def _metadata(name: str, **nbgrader: Any) -> dict[str, Any]:
    flags = dict.fromkeys(("grade", "solution", "locked", "task"), False) | nbgrader
    return {"deletable": False, "nbgrader": flags | {"grade_id": name, "schema_version": 3}}


def _code(source: str, name: str, **nbgrader: Any) -> Cell:
    return {
        "cell_type": "code",
        "execution_count": None,
        "metadata": _metadata(name, **nbgrader),
        "outputs": [],
        "source": source.strip().splitlines(keepends=True),
    }
