"""Made-up students: the solutions, with some answers swapped for other right and wrong ones."""

import json
import random
import re
import tomllib
from pathlib import Path

from grader.authoring.notebook import notebook_text
from grader.course import load_course
from grader.course.sources import function_source

COURSE = load_course()

_DATA = Path(__file__).parent.parent / "tests" / "data"
_ANSWERS = [
    answer
    for path in sorted(_DATA.glob("*answers.toml"))
    for answer in tomllib.loads(path.read_text(encoding="utf-8"))["answer"]
    # Importing SciPy would time SciPy, for us and for the peers alike.
    if "scipy" not in answer["code"]
]
_SOLVED = {e.id: function_source(COURSE, e, solved=True) for e in COURSE.exercises}
_NOTEBOOK = notebook_text(COURSE, solved=False)
ENDLESS = "def relu(z):\n    while True:\n        pass\n"


def answers(number: int, mistakes: int = 3) -> dict[str, str]:
    """Source by exercise. No two students have the same text for any function."""
    draw, chosen = random.Random(number), dict(_SOLVED)
    for is_right, count in ((True, 6), (False, mistakes)):
        pool = [answer for answer in _ANSWERS if (answer["verdict"] == "right") == is_right]
        by_function = {answer["function"]: answer for answer in draw.sample(pool, len(pool))}
        for name in draw.sample(sorted(by_function), min(count, len(by_function))):
            chosen[name] = re.sub(
                r"(?<![\w.])_[a-z]\w*", rf"\g<0>_{name}", by_function[name]["code"]
            )
    return {
        name: re.sub(r" *### \w+ SOLUTION\n", "", source) + f"# student {number}\n"
        for name, source in chosen.items()
    }


def write_folder(folder: Path, sources: dict[str, str]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for module in COURSE.modules:
        own = [
            text
            for name, text in sources.items()
            if COURSE.catalogue[name].section.module == module
        ]
        (folder / f"{module}.py").write_text("\n\n".join(["import numpy as np\n", *own]), "utf-8")
    return folder


def write_notebook(
    folder: Path, sources: dict[str, str], released: str = _NOTEBOOK, plots: int = 0
) -> Path:
    """`released` with its answer cells filled in, and with `plots` bytes of pictures."""
    notebook = json.loads(released)
    for cell in notebook["cells"]:
        name = cell["metadata"].get("nbgrader", {}).get("grade_id")
        if name in sources:
            cell["source"] = sources[name]
            picture = {"image/png": "iVBORw0K" * (plots // 8 // len(sources))}
            output = {"output_type": "display_data", "data": picture, "metadata": {}}
            cell["outputs"] = [output] if plots else []
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{COURSE.name}.ipynb"
    path.write_text(json.dumps(notebook, indent=1), encoding="utf-8")
    return path
