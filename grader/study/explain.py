"""The text of `grade explain`."""

import ast
import re
from collections.abc import Callable, Iterator

from click import style

from grader.course import Course
from grader.course.exercises import Exercise, FormulaExercise, WrittenQuestion
from grader.course.questions import Question
from grader.course.tables import table
from grader.reports.terminal import wrap


def render(name: str, course: Course, reword: Callable[[str], str] = str) -> str:
    # A function and its derivative share one explanation.
    subjects: dict[str, list[Exercise]] = {}
    for each in course.select([name]):
        key = each.formula.name if isinstance(each, FormulaExercise) else each.id
        subjects.setdefault(key, []).append(each)
    blocks: list[list[str]] = []
    for key, exercises in subjects.items():
        if key in course.formulas:
            blocks += _mathematics(course, key, exercises, reword)
        # A written part has nothing to add to the question that it belongs to.
        elif (first := exercises[0]).idea or not first.is_written or len(subjects) == 1:
            text = reword(first.idea or _as_set(first))
            blocks += [_title(first.title), *map(_fitted, text.splitlines())]
    has_chart = any(key in course.formulas for key in subjects)
    last = f"To see it: grade plot {name}" if has_chart else f"For help: grade hint {name}"
    return "\n\n".join("\n".join(block) for block in [*blocks, [reword(last)]] if block)


def _as_set(exercise: Exercise) -> str:
    """The question or the docstring, with a line for each paragraph."""
    if isinstance(exercise, (Question, WrittenQuestion)):
        text = exercise.text
    else:
        functions = (n for n in ast.parse(exercise.source).body if isinstance(n, ast.FunctionDef))
        text = next(map(ast.get_docstring, functions), "") or ""
    return re.sub(r"(?m)^(\w.*)\n(?=\w)", r"\1 ", f"{exercise.about}\n\n{text}".strip())


def _mathematics(
    course: Course, name: str, exercises: list[Exercise], reword: Callable[[str], str]
) -> Iterator[list[str]]:
    formula = course.formulas[name]
    ideas = "\n".join(dict.fromkeys(each.idea for each in (course.catalogue[name], *exercises)))
    prose = {"The idea": ideas.strip("\n"), "Where it is used": formula.about}
    parts = table(course, "explanation", name)
    parts = parts | {heading: reword(text).splitlines() for heading, text in prose.items() if text}
    yield _title(formula.title)
    for heading, lines in parts.items():
        rows = [row for line in lines for row in _fitted(line)]
        yield [*(style(row, bold=True) for row in wrap(heading)), *rows]


def _title(text: str) -> list[str]:
    return [style(text, bold=True), "=" * len(text)]


def _fitted(line: str) -> list[str]:
    """Wrap a line, keeping its indentation. A long equation breaks at its equals sign."""
    text = line.lstrip()
    indent = " " * (2 + len(line) - len(text))
    is_prose = text.endswith((".", ":")) and not text[0].isdigit()
    rows = wrap(text, indent, indent if is_prose else indent + "   ")
    if len(rows) > 1 and (equation := re.fullmatch(r"(d/d.*\]|\S+|\w+\([\w, ]+\)) (= .*)", text)):
        left, right = equation.groups()
        return [*wrap(left, indent, indent + "    "), *wrap(right, indent + "  ", indent + "    ")]
    return rows
