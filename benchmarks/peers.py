"""The same exercises for nbgrader, Otter and plain pytest, with three plain asserts each."""

import json
import textwrap
from pathlib import Path

import numpy as np

from grader.authoring.notebook import notebook_text
from grader.course import Exercise, load_course
from grader.course.sources import module_files

COURSE = load_course()

_ARGUMENTS = {
    "z": "np.array([-{0}, 0.5, 2.0])",
    "y_true": "np.array([1.0, 0.0, 1.0])",
    "y_pred": "np.array([0.{0}, 0.3, 0.6])",
    "x": "np.eye(3) * {0}",
    "weights": "np.array([0.5, -1.0, {0}])",
    "bias": "0.{0}",
    "learning_rate": "0.1",
    "layers": "[(np.eye(2) * {0}, np.ones(2))] * 2",
    "xs": "np.arange(3.0)",
    "ys": "np.array([1.0, {0}, 0.0])",
    "zs": "np.array([0.5, 1.0, {0}])",
    "activation": "'sigmoid'",
    "task": "'return'",
}


def _asserts(exercise: Exercise, solved: dict) -> str:
    lines = []
    for number in (1, 4, 8):
        arguments = [
            _ARGUMENTS[name].format(number) for name in exercise.arguments if name in _ARGUMENTS
        ]
        if exercise.id == "dead_units" or exercise.id.startswith("categorical"):
            arguments = [f"{argument}[None]" for argument in arguments]
        call = f"{exercise.id}({', '.join(arguments)})"
        if isinstance(eval(call, solved), tuple):
            call += "[0]"
        value = eval(call, solved)
        if isinstance(value, (str, dict)):
            lines.append(f"assert {call} == {value!r}")
        else:
            lines.append(f"assert np.allclose({call}, {np.asarray(value, float).tolist()})")
    return "\n".join(lines)


def asserts() -> dict[str, str]:
    solved: dict = {}
    for source in module_files(COURSE, solved=True).values():
        exec(source, solved)
    return {exercise.id: _asserts(exercise, solved) for exercise in COURSE.exercises}


def write_nbgrader_course(root: Path) -> None:
    """Our source notebook without its charts, and with asserts in place of our check cells."""
    notebook, tests, cells = json.loads(notebook_text(COURSE, solved=True)), asserts(), []
    for cell in notebook["cells"]:
        name = cell["metadata"].get("nbgrader", {}).get("grade_id", "")
        if name == "setup":
            cell["source"] = "import numpy as np"
        elif name.startswith("check_"):
            cell["source"] = tests[name.removeprefix("check_")]
        if not name.startswith("chart_"):
            cells.append(cell)
    source = root / "source" / COURSE.name
    source.mkdir(parents=True)
    (source / f"{COURSE.name}.ipynb").write_text(json.dumps(notebook | {"cells": cells}), "utf-8")
    (root / "nbgrader_config.py").write_text("c = get_config()\n")


def write_pytest_file(folder: Path) -> None:
    imports = "".join(f"from {module} import *\n" for module in COURSE.modules)
    tests = (f"def test_{n}():\n{textwrap.indent(text, '    ')}\n" for n, text in asserts().items())
    (folder / "test_exercises.py").write_text("\n".join([imports, *tests]))


def write_otter_tests(folder: Path) -> None:
    folder.mkdir(parents=True)
    for name, text in asserts().items():
        (folder / f"{name}.py").write_text(
            f"from otter.test_files import test_case\nOK_FORMAT = False\nname = {name!r}\n"
            f"@test_case(points=1)\ndef test(np, {name}):\n{textwrap.indent(text, '    ')}\n"
        )
