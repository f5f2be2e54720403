"""Searching what students receive for solutions, hidden checks and keys."""

import ast
import json
import re
from collections.abc import Iterator

from grader.course import Course
from grader.course.questions import StatementQuestion
from grader.course.sources import SOLUTION_REGION

# Shorter lines of a solution, like `z = np.asarray(z)`, turn up in any NumPy code.
_TELLING_LENGTH = 30


def leaks(course: Course, files: dict[str, bytes]) -> Iterator[str]:
    secrets = {text: what for text, what in _secrets(course) if len(text) >= _TELLING_LENGTH}
    for name, content in files.items():
        if {"hidden", "solutions", "formulas", "compiler"}.intersection(name.split("/")):
            yield f"{name} is released to students"
            continue
        text = content.decode(errors="replace")
        if name.endswith(".ipynb"):
            text = "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
        squeezed = _squeezed(text)
        found = {what for secret, what in secrets.items() if secret in squeezed}
        yield from (f"{name} holds {what}" for what in sorted(found))


def _squeezed(text: str) -> str:
    return re.sub(r"\s+", "", text).replace("'", '"')


def _secrets(course: Course) -> Iterator[tuple[str, str]]:
    for exercise in course.catalogue.values():
        for region in SOLUTION_REGION.finditer(exercise.source):
            for line in map(_squeezed, region[0].splitlines()):
                yield line, f"a line of the solution of {exercise.id}"
        if isinstance(exercise, StatementQuestion) and not course.show_keys:
            for statement in exercise.statements.values():
                yield _squeezed(statement.explanation), f"an explanation of {exercise.id}"
    for path in (path for folder in course.folders for path in folder.glob("checks/*.py")):
        source = path.read_text(encoding="utf-8")
        for node in ast.parse(source).body:
            if isinstance(node, ast.FunctionDef):
                code = ast.get_source_segment(source, node) or ""
                yield _squeezed(code), f"the hidden {node.name}"
