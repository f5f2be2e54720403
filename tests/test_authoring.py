"""The release, the audit, and extending the kit as the manual describes."""

import re
import zipfile

import nbformat
import pytest
from support import (
    LECTURE,
    NOTEBOOK,
    ROOT,
    TOOLS,
    edit,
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
    assert sum(c.metadata.get("nbgrader", {}).get("points", 0) for c in source.cells) == 94
    with zipfile.ZipFile(tmp_path / "out/student.zip") as archive:
        assert list(leaks(LECTURE, {name: archive.read(name) for name in archive.namelist()})) == []


def test_a_file_that_is_no_longer_released_is_removed(tmp_path):
    publish(tmp_path, {"old": b"1", "edited": b"1"})
    (tmp_path / "edited").write_text("2")
    assert publish(tmp_path, {}) == ["edited"]
    assert not (tmp_path / "old").exists()


@pytest.mark.parametrize(
    "secret",
    [
        (ROOT / "solutions/losses.py").read_bytes(),
        (ROOT / "course/checks/test_properties.py").read_bytes(),
        (ROOT / "course/q4.toml").read_bytes(),
    ],
    ids=range(3),
)
def test_a_planted_leak_is_found(secret):
    assert {
        leak.split()[0] for leak in leaks(LECTURE, student_files(LECTURE) | {"notes.txt": secret})
    } == {"notes.txt"}


def test_faulty_solutions_stop_a_release_and_the_audit_names_each_fault(tmp_path):
    env = kit_copy(tmp_path)
    edit(tmp_path / "solutions/losses.py", "np.mean(np.square", "np.sum(np.square")
    assert "mse scores 0 of 3" in grade("release", tmp_path / "out", env=env, status=1).stdout
    assert not (tmp_path / "out").exists()
    edit(tmp_path / "solutions/activations.py", "changes nothing", "does nothing")
    edit(
        tmp_path / "grader/probes/probe.py",
        "ABSOLUTE_TOLERANCE = 1e-9",
        "ABSOLUTE_TOLERANCE = 0.5",
    )
    told = grade("audit", env=env, status=1).stdout
    assert "exercises/activations.py is out of date" in told
    assert "sigmoid_derivative earns full marks as" in told


def test_the_checks_also_run_under_plain_pytest(tmp_path):
    folder = solved(tmp_path / "work", tanh=returning("tanh", "np.sinh(z) / np.cosh(z)"))
    words = ("grader/checks", "-q", "-p", "no:cacheprovider", f"--submission={folder}")
    told = run(TOOLS / "pytest", *words, cwd=ROOT, status=1).stdout
    assert re.findall(r"FAILED \S+::(\S+)", told)[-1] == "test_stability[tanh]"
    assert re.search(r"[12] failed, 2\d\d passed", told)
