"""The kit away from its checkout, installed from a wheel."""

import json
import re
import shutil
import site
from pathlib import Path

import pytest
from course_folders import WIDER, written
from support import ROOT, exercises_of, install, linux_only, run, solved

from grader.course import load_course
from grader.course.sources import module_files

pytestmark = [linux_only, pytest.mark.slow, pytest.mark.xdist_group("wheel")]
WRONG = [
    ("gelu(z)", "z / 2 * (1 - np.vectorize(__import__('math').erf)(z / 2**0.5))", "sign"),
    ("hinge(y_true, y_pred)", "np.sum(np.maximum(0, 1 - y_true * y_pred))", "missing-mean"),
    ("log_softmax(z)", "z - np.log10(np.exp(z).sum(axis=-1, keepdims=True))", "log-base"),
    ("q9()", "dict(a=True, b=True, c=True, d=False)", "misconception"),
]


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    packages = install(ROOT, folder)
    assert {path.name.split("-")[0] for path in packages.iterdir()} == {"grader", "activation_kit"}
    (packages / "libraries.pth").write_text(site.getsitepackages()[0])
    return folder


def test_from_a_wheel(venv, tmp_path):
    command = venv / "bin/grade"
    run(command, "init", ".", cwd=tmp_path)
    assert " 0 / 100" in run(command, "run", "exercises/", cwd=tmp_path).stdout
    (secret,) = venv.glob("lib/*/site-packages/grader/data/solutions/losses.py")
    reads = f"def linear(z):\n    open({str(secret)!r})\n    return z"
    told = run(command, "run", solved(tmp_path / "work", linear=reads)).stdout
    assert "98 / 100" in told and "PermissionError" in told
    run(command, "new", tmp_path / "mine")
    assert (tmp_path / "mine/.gitignore").exists()


def test_a_course_of_ones_own_from_a_wheel(venv, tmp_path):
    course = shutil.copytree(WIDER, tmp_path / "course")

    def command(*words):
        return run(venv / "bin/grade", *words, "--course", course, cwd=tmp_path).stdout

    command("init", ".")
    assert "def huber(y_true, y_pred, delta=1.0)" in (tmp_path / "exercises/losses.py").read_text()
    assert "Hint 1 of" in command("hint", "hard_tanh")
    assert "1.0507009" in command("explain", "selu")
    command("plot", "gelu", "hinge", "--output", "chart.png")
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")
    assert "FAILED" not in run(venv / "bin/grade", "audit", cwd=course).stdout
    command("release", "out")

    right = written(tmp_path / "right", module_files(load_course(WIDER), solved=True))
    assert json.loads(command("run", right, "--format", "json"))["score"] == 107
    code = "".join(f"def {header}:\n    return {value}\n" for header, value, _ in WRONG)
    wrong = written(tmp_path / "wrong", {"work.py": f"import numpy as np\n{code}"})
    names = {header.partition("(")[0]: [name] for header, _, name in WRONG}
    found = exercises_of(json.loads(command("run", wrong, "--format", "json")))
    assert {name: found[name]["mistakes"] for name in names} == names

    # The student's grader names them too, where SymPy and mpmath cannot be imported.
    student = tmp_path / "student"
    packages = install(tmp_path / "out/student", student)
    for library in Path(site.getsitepackages()[0]).iterdir():
        if not re.match(r"sympy|mpmath|grader|activation_kit|.*\.pth$", library.name):
            (packages / library.name).symlink_to(library)
    run(student / "bin/python", "-c", "import sympy", status=1)
    found = exercises_of(
        json.loads(run(student / "bin/grade", "run", wrong, "--format=json").stdout)
    )
    del names["q9"]
    assert {name: found[name]["mistakes"] for name in names} == names
    assert "1.0507009" in run(student / "bin/grade", "explain", "selu").stdout
