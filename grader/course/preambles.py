"""What stands above the first function in each of the students' files."""

import ast
import re
from pathlib import Path

from grader.course.exercises import Exercise
from grader.course.solutions import Solution, without_names


def preambles(solved: list[tuple[Exercise, Solution | None]]) -> dict[str, tuple[str, ...]]:
    """By module, its docstring and statements.

    Sections decide which file a function goes into, whichever one its solution is in. So the
    imports between those files are worked out here.
    """
    homes = {exercise.id: exercise.section.module for exercise, _ in solved}
    files = {*homes.values(), *(Path(solution.file).stem for _, solution in solved if solution)}
    docstrings: dict[str, str] = {}
    statements = {module: ["import numpy as np\n"] for module in homes.values()}
    for exercise, solution in sorted(solved, key=lambda pair: pair[0].layer):
        if not solution:
            continue
        module = homes[exercise.id]
        docstrings[module] = docstrings.get(module) or solution.docstring
        for text in solution.preamble:
            if (source := _imported_from(text)) in files:
                moved = [name for name, home in homes.items() if home != source or home == module]
                text = without_names(text, moved)
            statements[module] += [text] * bool(text)
        bound = _bound_names("".join(statements[module]))
        for name in sorted((_free_names(solution.source) - bound) & homes.keys()):
            if homes[name] != module:
                statements[module].append(f"from {homes[name]} import {name}\n")
    return {
        module: (
            docstrings.get(module, ""),
            *sorted(dict.fromkeys(texts), key=lambda text: "__future__" not in text),
        )
        for module, texts in statements.items()
    }


def _imported_from(statement: str) -> str:
    found = re.match(r"from [\w.]*?(\w+) import", statement)
    return found[1] if found else ""


def _bound_names(statements: str) -> set[str]:
    """Those that are given a value there."""
    nodes = list(ast.walk(ast.parse(statements)))
    return {
        *(node.asname or node.name for node in nodes if isinstance(node, ast.alias)),
        *(n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)),
        *(node.arg for node in nodes if isinstance(node, ast.arg)),
        *(node.name for node in nodes if isinstance(node, ast.FunctionDef)),
    }


def _free_names(source: str) -> set[str]:
    nodes = ast.walk(ast.parse(source))
    return {node.id for node in nodes if isinstance(node, ast.Name)} - _bound_names(source)
