"""The kit away from its checkout: from a wheel, and as Gradescope runs it."""

import json
import os
import re
import shutil
import site
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from course_folders import EXAMPLE, WIDER, written
from support import ROOT, exercises_of, grade, linux_only, run, solved, without_landlock

from grader.course import load_course
from grader.course.sources import module_files

pytestmark = linux_only
WRONG = [
    ("gelu(z)", "z / 2 * (1 - np.vectorize(__import__('math').erf)(z / 2**0.5))", "sign"),
    ("hinge(y_true, y_pred)", "np.sum(np.maximum(0, 1 - y_true * y_pred))", "missing-mean"),
    ("log_softmax(z)", "z - np.log10(np.exp(z).sum(axis=-1, keepdims=True))", "log-base"),
    ("q9()", "dict(a=True, b=True, c=True, d=False)", "misconception"),
]


def from_a_wheel(test):
    """These share one environment."""
    return pytest.mark.slow(pytest.mark.xdist_group("wheel")(test))


def install(project, venv, python=sys.executable):
    """Into a new environment that borrows this one's libraries, so that it needs no network."""
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", venv, project)
    run(python, "-m", "venv", "--without-pip", venv)
    (packages,) = venv.glob("lib/python*/site-packages")
    (wheel,) = venv.glob("*.whl")
    run(sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "--no-deps", wheel)
    return packages


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    packages = install(ROOT, folder)
    assert {path.name.split("-")[0] for path in packages.iterdir()} == {"grader", "activation_kit"}
    (packages / "libraries.pth").write_text(site.getsitepackages()[0])
    return folder


@from_a_wheel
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


@from_a_wheel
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


@pytest.fixture
def autograder(request):
    """Gradescope's layout, outside pytest's folders since those are closed to other users."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        root.chmod(0o755)
        grade("release", root / "release", *getattr(request, "param", ()))
        with zipfile.ZipFile(root / "release/gradescope.zip") as archive:
            assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
            archive.extractall(root / "autograder/source")
        shutil.rmtree(root / "release")
        yield root


def run_autograder(root, **options):
    env = {"AUTOGRADER_ROOT": str(root / "autograder"), "ACTIVATION_KIT_VENV": str(root / "venv")}
    run("bash", "source/run_autograder", cwd=root / "autograder", env=env, **options)
    return json.loads((root / "autograder/results/results.json").read_text())


def cause_of_failure(results):
    """Gradescope asks for a score, at the top or on each test. The student must see it disowned."""
    (test,) = results["tests"]
    assert (test["name"], test["score"], test["status"]) == ("Not graded", 0, "failed")
    assert test["visibility"] == "visible" and "not a mark" in test["output"]
    assert "score" not in results and results["output"].startswith("Not graded.")
    return test["output"]


@pytest.mark.parametrize(
    ("version", "chosen"),
    [
        ((3, 10, 12, "final", 0), "python3.12"),
        ((3, 11, 0, "candidate", 1), "python3.12"),
        ((3, 11, 2, "final", 0), "python3"),
    ],
)
def test_gradescope_gets_a_released_python(tmp_path, version, chosen):
    """Shell functions stand in for the image's programs. The script ends at making the venv."""
    (tmp_path / "image.sh").write_text(
        f"""
        apt-get() {{ echo "apt-get $*"; }}
        add-apt-repository() {{ echo "add-apt-repository $*"; }}
        as_python() {{
            [[ $2 == -m ]] && echo "venv by $1" && exit
            [[ $3 == *version_info* ]] &&
                "$REAL_PYTHON" -c "import sys; sys.version_info = {version}; $3"
        }}
        /usr/bin/python3() {{ as_python python3 "$@"; }}
        /usr/bin/python3.12() {{ as_python python3.12 "$@"; }}
        """
    )
    env = {
        "BASH_ENV": str(tmp_path / "image.sh"),
        "REAL_PYTHON": sys.executable,
        "ACTIVATION_KIT_VENV": str(tmp_path / "venv"),
    }
    steps = run("bash", ROOT / "grader/authoring/templates/setup.sh", env=env).stdout
    assert steps.endswith(f"install -y {chosen} {chosen}-venv libseccomp2\nvenv by {chosen}\n")
    assert ("ppa:deadsnakes/ppa" in steps) == (chosen != "python3")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("autograder", "folder"),
    [((), None), (("--course", EXAMPLE), EXAMPLE)],
    indirect=["autograder"],
    ids=["lecture", "own"],
)
def test_gradescope_grades_by_the_course_and_compiles_it_once(autograder, folder):
    assert "did not start" in cause_of_failure(run_autograder(autograder))
    source, course = autograder / "autograder/source", load_course(folder)
    packages = install(source / "kit", autograder / "venv")
    (packages / "libraries.pth").write_text(site.getsitepackages()[0])
    (warm_up,) = [
        line for line in (source / "setup.sh").read_text().splitlines() if "warm_up" in line
    ]
    env = {"source_folder": str(source), "venv": str(autograder / "venv")}
    run("bash", "-c", warm_up, cwd=autograder, env=env)
    compiled = sorted((source / "cache").rglob("*"))

    (submission := autograder / "autograder/submission").mkdir()
    assert "no .py or .ipynb file" in cause_of_failure(run_autograder(autograder))
    files = module_files(course, solved=True)
    written(submission, files)
    assert run_autograder(autograder)["score"] == course.max_score
    written(
        submission, {n: text.replace("    return ", "    return 2 * ") for n, text in files.items()}
    )
    assert 0 <= run_autograder(autograder)["score"] < course.max_score / 2
    assert compiled and sorted((source / "cache").rglob("*")) == compiled


@pytest.mark.skipif(
    not os.environ.get("KIT_TEST_GRADESCOPE_SETUP"), reason="needs root and downloads"
)
def test_gradescope_without_landlock(autograder):
    run(
        "bash",
        autograder / "autograder/source/setup.sh",
        env={"ACTIVATION_KIT_VENV": str(autograder / "venv")},
    )
    (keys,) = autograder.glob("venv/lib/*/site-packages/grader/data/course/q4.toml")
    attempts = {
        "step": f"open({str(keys)!r})",
        "linear": f"open({str(autograder / 'autograder/source/kit/pyproject.toml')!r})",
        "relu": f"open({str(autograder / 'autograder/results/results.json')!r}, 'w')",
    }
    answers = {name: f"def {name}(z):\n    {line}" for name, line in attempts.items()}
    solved(
        autograder / "autograder/submission",
        sigmoid="from scipy.special import expit as sigmoid",
        **answers,
    )
    results = run_autograder(autograder, preexec_fn=without_landlock())
    assert results["score"] == 94 and "separate user" in results["output"]
    assert results["tests"][0]["output"].count("PermissionError") == 3
