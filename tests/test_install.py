"""The kit away from its checkout: from a wheel, and as Gradescope runs it."""

import json
import os
import shutil
import site
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from support import ROOT, grade, linux_only, run, solved, without_landlock

pytestmark = linux_only


def install(project, venv, python=sys.executable):
    """Into a new environment that borrows this one's libraries, so that it needs no network."""
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", venv, project)
    run(python, "-m", "venv", "--without-pip", venv)
    (packages,) = venv.glob("lib/python*/site-packages")
    (wheel,) = venv.glob("*.whl")
    run(sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "--no-deps", wheel)
    return packages


def test_from_a_wheel(tmp_path):
    packages = install(ROOT, tmp_path / "venv")
    assert {path.name.split("-")[0] for path in packages.iterdir()} == {"grader", "activation_kit"}
    (packages / "libraries.pth").write_text(site.getsitepackages()[0])
    command = tmp_path / "venv/bin/grade"
    run(command, "init", ".", cwd=tmp_path)
    assert " 0 / 100" in run(command, "run", "exercises/", cwd=tmp_path).stdout
    secret = str(packages / "grader/data/solutions/losses.py")
    reads = f"def linear(z):\n    open({secret!r})\n    return z"
    told = run(command, "run", solved(tmp_path / "work", linear=reads)).stdout
    assert "98 / 100" in told and "PermissionError" in told
    run(command, "release", tmp_path / "out")
    assert (tmp_path / "out/student/grader/checks/pytest.ini").exists()


@pytest.fixture
def autograder():
    """Gradescope's layout, outside pytest's folders since those are closed to other users."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        root.chmod(0o755)
        grade("release", root / "release")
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


def test_gradescope_always_gets_a_cause(autograder):
    assert "did not start" in cause_of_failure(run_autograder(autograder))
    packages = install(autograder / "autograder/source/kit", autograder / "venv")
    (packages / "libraries.pth").write_text(site.getsitepackages()[0])
    (autograder / "autograder/submission").mkdir()
    assert "no .py or .ipynb file" in cause_of_failure(run_autograder(autograder))
    solved(autograder / "autograder/submission/exercises")
    assert run_autograder(autograder)["score"] == 100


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
