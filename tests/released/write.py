"""Write stored.tar.xz. Run it with the Python of a checkout of the release that is to be pinned."""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import grader

HERE, TOOLS = Path(__file__).parent.resolve(), Path(sys.executable).parent
NAME = "activation_kit"
NOTEBOOK = f"{NAME}.ipynb"
# The other cells get their solutions, and None leaves the stub.
ANSWERS = {
    "tanh": "def tanh(z):\n    return np.sinh(z) / np.cosh(z)",
    "softmax": "def softmax(z):\n    powers = np.exp(z - np.max(z))\n"
    "    return powers / powers.sum()",
    "sigmoid": "def sigmoid(z):\n    return 1 / (1 + np.exp(z))",
    "softplus_derivative": "def softplus_derivative(z):\n    return sigmoid(z)",
    "mse": "def mse(y_true, y_pred):\n    return np.sum((y_true - y_pred) ** 2)",
    "relu_layer_through": None,
    "q1": "def q1():\n    return 0.5, 0.8808, -0.8808",
    "q5": 'def q5():\n    return dict(zip("abcdef", [True, True, True, False, True, None]))',
}


def by_grade_id(notebook):
    return {c["metadata"].get("nbgrader", {}).get("grade_id"): c for c in notebook["cells"]}


def answered(course):
    blank, solved = (
        json.loads((course / step / NAME / NOTEBOOK).read_bytes()) for step in ("release", "source")
    )
    for name, cell in by_grade_id(blank).items():
        if name and cell["metadata"]["nbgrader"]["solution"]:
            solution = "".join(by_grade_id(solved)[name]["source"])
            cell["source"] = ANSWERS.get(name, solution) or cell["source"]
    return json.dumps(blank)


def write(root):
    def run(tool, *words, cwd=root, status=0):
        assert subprocess.run([TOOLS / tool, *words], cwd=cwd, check=False).returncode == status

    shutil.copy(HERE / "course.toml", root)
    solutions = Path(grader.__file__).parent.parent / "solutions"
    shutil.copytree(solutions, root / "solutions", ignore=shutil.ignore_patterns("__pycache__"))
    run("grade", "release", "release", "--course", "course.toml")
    course = root / "release/nbgrader"
    run("nbgrader", "generate_assignment", NAME, cwd=course)
    for folder in (course / "submitted/answered" / NAME, root / "submissions/answered"):
        folder.mkdir(parents=True)
        (folder / NOTEBOOK).write_text(answered(course), encoding="utf-8")
    shutil.copytree(root / "release/student/exercises", root / "submissions/blank")
    shutil.make_archive(root / "submissions/solved", "zip", root / "solutions")
    (root / "submissions/cut.ipynb").write_text('{"cells": [')
    run("grade", "class", "submissions", "--output", "results", "--course", "course.toml", status=1)
    # These are most of a release's size. One folder of the old grader stands for the rest.
    for path in [*root.glob("release/*.zip"), *root.glob("release/student/grader/**/*.*")]:
        if path.parent.name != "notebook":
            path.unlink()


def without_owner(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder))
        with tarfile.open(HERE / "stored.tar.xz", "w:xz", format=tarfile.GNU_FORMAT) as archive:
            for path in sorted(Path(folder).rglob("*")):
                if path.is_file() and path.name != "course.toml":
                    archive.add(path, path.relative_to(folder), filter=without_owner)
