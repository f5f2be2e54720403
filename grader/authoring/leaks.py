"""Searching what students receive for solutions, hidden checks and keys."""

import ast
import json
import re
import tomllib
from collections.abc import Iterator

from grader.authoring.stubs import SOLUTION_REGION, solved_source
from grader.checks.hidden.number_keys import numeric_keys
from grader.course.exercises import MODULES
from grader.course.paths import HIDDEN_CHECKS

# Shorter lines of a solution, like `z = np.asarray(z)`, turn up in any NumPy code.
_TELLING_LENGTH = 30


def leaks(files: dict[str, bytes]) -> Iterator[str]:
    secrets = dict(_secrets())
    for name, content in files.items():
        if {"hidden", "solutions"}.intersection(name.split("/")):
            yield f"{name} is released to students"
            continue
        text = content.decode(errors="replace")
        if name.endswith(".ipynb"):
            text = "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
        squeezed = _squeezed(text)
        found = {what for secret, what in secrets.items() if secret in squeezed}
        # A key may have been rounded to any number of decimals.
        numbers = {(float(m[0]), 10 ** -len(m[1])) for m in re.finditer(r"\d+\.(\d{3,})", text)}
        found |= {
            f"a key of {question}"
            for question, key in numeric_keys()
            if key != round(key, 2) and any(abs(number - key) < step for number, step in numbers)
        }
        yield from (f"{name} holds {what}" for what in sorted(found))


def _squeezed(text: str) -> str:
    return re.sub(r"\s+", "", text).replace("'", '"')


def _secrets() -> Iterator[tuple[str, str]]:
    for module in MODULES:
        for region in SOLUTION_REGION.finditer(solved_source(module)):
            for line in map(_squeezed, region[0].splitlines()):
                if len(line) >= _TELLING_LENGTH:
                    yield line, f"a line of solutions/{module}.py"
    for path in HIDDEN_CHECKS.rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        for node in ast.parse(source).body:
            if isinstance(node, ast.FunctionDef):
                code = ast.get_source_segment(source, node) or ""
                yield _squeezed(code), f"the hidden {node.name}"
    keys = tomllib.loads((HIDDEN_CHECKS / "statements.toml").read_text(encoding="utf-8"))
    for question, statements in keys.items():
        for key in statements.values():
            yield _squeezed(key["explanation"]), f"an explanation of {question}"
