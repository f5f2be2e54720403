"""The same exercises for nbgrader, Otter and plain pytest, with three plain asserts each."""

import inspect
import json
import shutil
import sys
import textwrap
from functools import partial
from pathlib import Path

import cohort
import numpy as np
from cohort import NAME, SOLVED, Work
from kits import Kit, remove
from measure import Command

BARE_PYTEST = "`pytest` again, no plugins"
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


def _asserts(function: str, solved: dict) -> str:
    lines, names = [], inspect.signature(solved[function]).parameters
    for number in (1, 4, 8):
        arguments = [_ARGUMENTS[name].format(number) for name in names if name in _ARGUMENTS]
        if function == "dead_units" or function.startswith("categorical"):
            arguments = [f"{argument}[None]" for argument in arguments]
        call = f"{function}({', '.join(arguments)})"
        if isinstance(eval(call, solved), tuple):
            call += "[0]"
        value = eval(call, solved)
        if isinstance(value, (str, dict)):
            lines.append(f"assert {call} == {value!r}")
        else:
            lines.append(f"assert np.allclose({call}, {np.asarray(value, float).tolist()})")
    return "\n".join(lines)


def asserts() -> dict[str, str]:
    solved = {"np": np}
    exec("\n".join(SOLVED.values()), solved)
    return {function: _asserts(function, solved) for function in SOLVED}


def tool(name: str, *words: object, cwd: Path, **options: object) -> Command:
    return Command([Path(sys.executable).with_name(name), *words], cwd, cwd / ".cache", **options)


def write_nbgrader_course(root: Path, kit: Kit) -> None:
    """Our source notebook without the kit and its charts, and with asserts in the check cells."""
    source = Path("source", NAME, f"{NAME}.ipynb")
    notebook, tests, cells = json.loads((kit.nbgrader / source).read_bytes()), asserts(), []
    for cell in notebook["cells"]:
        name = cohort.grade_id(cell)
        if name == "setup":
            cell["source"] = "import numpy as np"
        elif name.startswith("check_"):
            cell["source"] = tests[name.removeprefix("check_")]
        if name not in ("kit", "total") and not name.startswith("chart_"):
            cells.append(cell)
    (root / source).parent.mkdir(parents=True)
    (root / source).write_text(json.dumps(notebook | {"cells": cells}), "utf-8")
    (root / "nbgrader_config.py").write_text("c = get_config()\n")
    tool("nbgrader", "generate_assignment", NAME, cwd=root).run()


def for_one_submission(root: Path, kit: Kit, work: Work) -> dict[str, Command]:
    course, files, otter = root / "nbgrader", root / "pytest", root / "otter"
    write_nbgrader_course(course, kit)
    notebook = cohort.write_notebook(course, work, cohort.handed_out(course))
    _write_pytest_file(cohort.write_folder(files, work, kit.stubs))
    _write_otter_tests(otter / "tests")
    shutil.copy(notebook, otter)
    pytest = tool("pytest", "-q", cwd=files, status=1, prints=r"failed, [34]\d passed")
    slow = partial(tool, most_rounds=3)
    return {
        "`pytest`": pytest._replace(reset=partial(remove, files / "__pycache__")),
        BARE_PYTEST: pytest._replace(environment=(("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1"),)),
        "`nbgrader validate`": slow(
            "nbgrader", "validate", notebook, cwd=course, prints=r"FAILED ON \d CELL"
        ),
        "`otter check`": slow(
            "otter", "check", notebook.name, cwd=otter, prints="q7 results: All test cases passed"
        ),
    }


def _write_pytest_file(folder: Path) -> None:
    imports = "".join(f"from {module.stem} import *\n" for module in sorted(folder.glob("*.py")))
    tests = (f"def test_{n}():\n{textwrap.indent(text, '    ')}\n" for n, text in asserts().items())
    (folder / "test_exercises.py").write_text("\n".join([imports, *tests]))


def _write_otter_tests(folder: Path) -> None:
    folder.mkdir(parents=True)
    for name, text in asserts().items():
        (folder / f"{name}.py").write_text(
            f"from otter.test_files import test_case\nOK_FORMAT = False\nname = {name!r}\n"
            f"@test_case(points=1)\ndef test(np, {name}):\n{textwrap.indent(text, '    ')}\n"
        )
