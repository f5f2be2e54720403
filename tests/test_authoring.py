"""The release, the audit, and extending the kit as the manual describes."""

import json
import re
import zipfile

import nbformat
import pytest
from support import (
    NOTEBOOK,
    ROOT,
    TOOLS,
    edit,
    exercises_of,
    grade,
    grade_json,
    kit_copy,
    returning,
    run,
    solved,
)

from grader.authoring.leaks import leaks
from grader.authoring.publish import publish
from grader.authoring.release import student_files
from grader.classroom.nbgrader.graded_notebook import Released
from grader.course import parse_course
from grader.course.paths import HIDDEN_CHECKS


def manual_example(heading):
    """The Python blocks under a heading of the manual's page on extending the kit."""
    page = (ROOT / "docs/extending.md").read_text("utf-8")
    return re.findall(
        r"```python\n(.*?)```", page.split(f"## {heading}\n")[1].split("\n## ")[0], re.S
    )


def append(path, text):
    path.write_text(path.read_text("utf-8") + "\n\n" + text, "utf-8")


def test_a_release_carries_the_course_and_spares_existing_work(tmp_path):
    (tmp_path / "course.toml").write_text(
        'title = "Week 4"\nleave_out = ["elu"]\n[points]\nq1 = 2\n[limits]\ncall_seconds = 9'
    )
    grade("release", "out", cwd=tmp_path)
    work = [tmp_path / "out/nbgrader" / name for name in ("gradebook.db", "nbgrader_config.py")]
    for path in work:
        path.write_text("mine")
    assert "Kept out" in grade("release", "out", "--course", "course.toml", cwd=tmp_path).stdout
    assert [path.read_text() for path in work] == ["mine", "mine"]
    student = {"PYTHONPATH": str(tmp_path / "out/student")}
    data = grade_json("exercises", cwd=tmp_path / "out/student", env=student)
    assert (data["title"], data["max_score"], data["hidden_checks"]) == ("Week 4", 94, False)
    assert "for instructors" in grade("audit", env=student, status=2).stderr
    source = nbformat.read(tmp_path / "out/nbgrader/source/activation_kit" / NOTEBOOK, 4)
    nbformat.validate(source)
    assert Released(tmp_path / "out/student" / NOTEBOOK).course.call_seconds == 9
    assert sum(c.metadata.get("nbgrader", {}).get("points", 0) for c in source.cells) == 94
    with zipfile.ZipFile(tmp_path / "out/student.zip") as archive:
        assert list(leaks({name: archive.read(name) for name in archive.namelist()})) == []


def test_a_file_that_is_no_longer_released_is_removed(tmp_path):
    publish(tmp_path, {"old": b"1", "edited": b"1"})
    (tmp_path / "edited").write_text("2")
    assert publish(tmp_path, {}) == ["edited"]
    assert not (tmp_path / "old").exists()


@pytest.mark.parametrize(
    "secret",
    [
        (ROOT / "solutions/losses.py").read_bytes(),
        (HIDDEN_CHECKS / "test_properties.py").read_bytes(),
        (HIDDEN_CHECKS / "statements.toml").read_bytes(),
        b"About 2.303.",
    ],
    ids=range(4),
)
def test_a_planted_leak_is_found(secret):
    assert {
        leak.split()[0] for leak in leaks(student_files(parse_course("")) | {"notes.txt": secret})
    } == {"notes.txt"}


def test_faulty_solutions_stop_a_release_and_the_audit_names_each_fault(tmp_path):
    env = kit_copy(tmp_path)
    edit(tmp_path / "solutions/losses.py", "np.mean(np.square", "np.sum(np.square")
    assert "mse scores 0 of 3" in grade("release", tmp_path / "out", env=env, status=1).stdout
    assert not (tmp_path / "out").exists()
    edit(tmp_path / "solutions/activations.py", "changes nothing", "does nothing")
    edit(
        tmp_path / "grader/reference/values.py",
        "ABSOLUTE_TOLERANCE = 1e-9",
        "ABSOLUTE_TOLERANCE = 0.5",
    )
    told = grade("audit", env=env, status=1).stdout
    assert "exercises/activations.py is out of date" in told
    assert "sigmoid_derivative earns full marks as" in told


def test_adding_silu_as_the_manual_says(tmp_path):
    env = kit_copy(tmp_path)
    entry, function, derivative = manual_example("Adding an activation")
    edit(
        tmp_path / "grader/course/formulas.py",
        '    Formula(\n        "softmax"',
        entry + '    Formula(\n        "softmax"',
    )
    append(tmp_path / "solutions/activations.py", function)
    append(tmp_path / "solutions/derivatives.py", derivative)
    grade("init", tmp_path, env=env)
    assert "def silu_derivative(z):" in (tmp_path / "exercises/derivatives.py").read_text("utf-8")
    assert "FAILED" not in grade("audit", env=env).stdout
    folder = solved(
        tmp_path / "work",
        activations="def silu(z):\n    return z / (1 + np.exp(z))",
        derivatives="def silu_derivative(z):\n    return 1 / (1 + np.exp(-z))",
    )
    data = grade_json(folder, env=env)
    assert data["max_score"] == 100 and exercises_of(data)["silu"]["mistakes"] == ["sign"]
    assert exercises_of(data)["silu_derivative"]["mistakes"][0] in (
        "missing-term",
        "other-function",
    )
    grade("release", tmp_path / "out", env=env)
    cells = json.loads((tmp_path / "out/student" / NOTEBOOK).read_text("utf-8"))["cells"]
    assert {"silu", "check_silu_derivative", "chart_silu"} <= {
        c["metadata"].get("nbgrader", {}).get("grade_id") for c in cells
    }
    grade("plot", "silu", "--output", tmp_path / "silu.svg", env=env)
    assert "SiLU" in (tmp_path / "silu.svg").read_text("utf-8")


def test_adding_a_hidden_check_as_the_manual_says(tmp_path):
    env = kit_copy(tmp_path)
    (check,) = manual_example("Adding a hidden check")
    (tmp_path / "grader/checks/hidden/test_mine.py").write_text(check)
    assert grade_json(ROOT / "solutions", env=env)["score"] == 100
    folder = solved(
        tmp_path / "work", softplus=returning("softplus", "np.logaddexp(0, np.minimum(z, 1000))")
    )
    result = exercises_of(grade_json(folder, env=env))["softplus"]
    assert result["score"] == 1.6 and "keep growing" in result["message"]
    (tmp_path / "grader/checks/hidden/test_mine.py").write_text(
        check.replace('"softplus"', '"softpluss"')
    )
    assert "Did you mean 'softplus'?" in grade("run", folder, env=env, status=3).stderr


def test_the_checks_also_run_under_plain_pytest(tmp_path):
    folder = solved(tmp_path / "work", tanh=returning("tanh", "np.sinh(z) / np.cosh(z)"))
    words = ("grader/checks", "-q", "-p", "no:cacheprovider", f"--submission={folder}")
    told = run(TOOLS / "pytest", *words, cwd=ROOT, status=1).stdout
    assert re.findall(r"FAILED \S+::(\S+)", told)[-1] == "test_stability[tanh]"
    assert re.search(r"[12] failed, 2\d\d passed", told)
