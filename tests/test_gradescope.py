"""The released autograder, set up and run as Gradescope does it."""

import json
import os
import shutil
import site
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from course_folders import EXAMPLE, written
from support import ROOT, grade, install, linux_only, run, solved, without_landlock

from grader.course import load_course
from grader.course.sources import module_files

pytestmark = linux_only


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
