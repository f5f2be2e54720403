"""Made-up students: the solutions, with some answers swapped for other right and wrong ones."""

import ast
import json
import random
import re
import tomllib
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
NAME = "activation_kit"

_ANSWERS = [
    answer
    for path in sorted(ROOT.glob("tests/data/*answers.toml"))
    for answer in tomllib.loads(path.read_text(encoding="utf-8"))["answer"]
    # Importing SciPy would time SciPy, for us and for the peers alike.
    if "scipy" not in answer["code"]
]
_EXPERIMENT = """import time
inputs, weights, losses = np.random.rand(200, 8), np.zeros(8), []
until = time.monotonic() + 30
while time.monotonic() < until:
    outputs = sigmoid(inputs @ weights)
    weights -= 0.01 * inputs.T @ (outputs - inputs[:, 0].round())
    losses.append(mse(inputs[:, 0].round(), outputs))
print(losses[-1])"""


def functions(module: Path) -> dict[str, str]:
    text = module.read_text(encoding="utf-8")
    lines = text.splitlines(keepends=True)
    found = (node for node in ast.parse(text).body if isinstance(node, ast.FunctionDef))
    return {node.name: "".join(lines[node.lineno - 1 : node.end_lineno]) for node in found}


SOLVED = {
    name: re.sub(r" *### \w+ SOLUTION\n", "", source)
    for module in sorted(ROOT.glob("solutions/*.py"))
    for name, source in functions(module).items()
}


class Work(NamedTuple):
    sources: dict[str, str]
    faulty: frozenset[str] = frozenset()

    def looping(self) -> "Work":
        endless = {"relu": "def relu(z):\n    while True:\n        pass\n"}
        return Work(self.sources | endless, self.faulty | {"relu"})


def student(number: int, mistakes: int = 3) -> Work:
    """No two students have the same text for any function."""
    draw, chosen = random.Random(number), dict(SOLVED)
    for is_right, count in ((True, 6), (False, mistakes)):
        pool = [answer for answer in _ANSWERS if (answer["verdict"] == "right") == is_right]
        by_function = {answer["function"]: answer for answer in draw.sample(pool, len(pool))}
        swapped = draw.sample(sorted(by_function), min(count, len(by_function)))
        for name in swapped:
            chosen[name] = re.sub(
                r"(?<![\w.])_[a-z]\w*", rf"\g<0>_{name}", by_function[name]["code"]
            )
    sources = {name: f"{source}# student {number}\n" for name, source in chosen.items()}
    return Work(sources, frozenset(swapped))


def write_folder(folder: Path, work: Work, stubs: Path) -> Path:
    """The files in `stubs`, with their functions filled in."""
    folder.mkdir(parents=True, exist_ok=True)
    for module in stubs.glob("*.py"):
        text = module.read_text(encoding="utf-8")
        for name, stub in functions(module).items():
            text = text.replace(stub, work.sources[name])
        (folder / module.name).write_text(text, encoding="utf-8")
    return folder


def handed_out(nbgrader_course: Path) -> str:
    return (nbgrader_course / "release" / NAME / f"{NAME}.ipynb").read_text(encoding="utf-8")


def grade_id(cell: dict) -> str:
    return cell["metadata"].get("nbgrader", {}).get("grade_id", "")


def write_notebook(
    folder: Path, work: Work, released: str, plots: int = 0, experiments: int = 0
) -> Path:
    """`released` filled in, with `plots` bytes of pictures, and experiments of 30 s below it."""
    notebook = json.loads(released)
    picture = {"image/png": "iVBORw0K" * (plots // 8 // len(work.sources))}
    output = {"output_type": "display_data", "data": picture, "metadata": {}}
    for cell in notebook["cells"]:
        if source := work.sources.get(grade_id(cell)):
            cell |= {"source": source, "outputs": [output] if plots else []}
    for number in range(experiments):
        added = {"id": f"experiment-{number}", "metadata": {}, "source": _EXPERIMENT}
        notebook["cells"].append(notebook["cells"][-1] | added)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{NAME}.ipynb"
    path.write_text(json.dumps(notebook), encoding="utf-8")
    return path
