"""The release, the audit, and extending the kit as the manual describes."""

import re

import nbformat
import pytest
from course_folders import NONE, SPREAD, check, faults, solution, written
from support import (
    LECTURE,
    NOTEBOOK,
    ROOT,
    TOOLS,
    grade,
    grade_json,
    parse_course,
    returning,
    run,
    solved,
)

from grader.authoring.audit import Audit
from grader.authoring.leaks import leaks
from grader.authoring.new_course import start_course
from grader.authoring.publish import publish
from grader.authoring.wrong_answers import surviving_mutants
from grader.course import load_course
from grader.grading.engine import Grader


def test_a_release_carries_the_course_and_spares_existing_work(tmp_path):
    (tmp_path / "course.toml").write_text(
        'title = "Week 4"\nleave_out = ["elu"]\n[points]\nq1 = 2\n[limits]\ncall_seconds = 9'
    )
    assert "Using course.toml" in grade("release", "out", cwd=tmp_path).stderr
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
    assert not list(leaks(LECTURE, {"student.zip": (tmp_path / "out/student.zip").read_bytes()}))


def test_a_file_that_is_no_longer_released_is_removed(tmp_path):
    publish(tmp_path, {"old": b"1", "edited": b"1"})
    (tmp_path / "edited").write_text("2")
    assert publish(tmp_path, {}) == ["edited"]
    assert not (tmp_path / "old").exists()


def test_a_new_course_is_the_lecture_and_replaces_nothing(tmp_path):
    (tmp_path / ".gitignore").write_text("mine")
    assert ".gitignore: kept" in grade("new", tmp_path).stdout
    assert load_course(tmp_path).points == LECTURE.points
    assert "holds a course already" in grade("new", tmp_path, status=2).stderr
    assert (tmp_path / ".gitignore").read_text() == "mine"
    assert "grade audit --course" in (tmp_path / ".github/workflows/audit.yml").read_text()


@pytest.mark.parametrize(
    "still_commented", ["leave_out", pytest.param("base", marks=pytest.mark.slow)]
)
def test_the_examples_of_a_new_course_work(grader, tmp_path, still_commented):
    start_course(tmp_path)
    for name in ("course.toml", "solutions/own.py", "checks/test_own.py"):
        text = re.sub(rf"(?m)^# (?!{still_commented})", "", (tmp_path / name).read_text())
        (tmp_path / name).write_text(text)
    assert {"softsign", "clip_norm", "slopes"} < load_course(tmp_path).points.keys()
    assert not faults(tmp_path, grader.launcher, is_whole=True)


def test_a_submission_never_supplies_the_course_that_grades_it(tmp_path):
    folder = solved(tmp_path / "work", tanh=returning("tanh", "z"))
    runs = f"open({str(tmp_path / 'ran')!r}, 'w')"
    written(folder, {"course.toml": 'leave_out = ["tanh"]', "checks/conftest.py": runs})
    done = grade("run", cwd=folder)
    assert "98 / 100" in done.stdout and done.stderr.count("this is the built-in course") == 1
    told = grade("class", "..", "--output", tmp_path.with_name("marks"), cwd=folder)
    assert "Mean score 98" in told.stdout and "this is the built-in course" in told.stderr
    assert not (tmp_path / "ran").exists()


def test_the_audit_names_a_mutant_that_passes(grader, tmp_path):
    entry = '[exercises.spread]\ncalls = ["array([1.0, 4.0, 2.0])", "real(5)"]\n'
    blind = check("assert answer(np.array([0.0, 9.0])) == 9")
    files = SPREAD | {"course.toml": NONE + entry, "checks/test_it.py": blind}
    assert not list(
        surviving_mutants(Grader(load_course(written(tmp_path, files)), grader.launcher))
    )
    loose = f'{NONE}[formulas.f]\nexpression = "1000 + tanh(z)/10000"\nderivative = false'
    files = {"course.toml": loose, "solutions/own.py": solution("f(z)", "return z")}
    course = load_course(written(tmp_path / "loose", files))
    assert "f earns full marks as" in "".join(surviving_mutants(Grader(course, grader.launcher)))


@pytest.mark.slow
def test_the_audit_passes_with_a_variant_and_written_parts(grader, tmp_path):
    settings = 'variant = "spring"\nwritten = ["q4", "q7"]'
    assert not faults(written(tmp_path, {"course.toml": settings}), grader.launcher, is_whole=True)


def test_an_entry_that_is_never_used_gets_a_note_and_fails_no_audit(tmp_path):
    unused = SPREAD["course.toml"] + '[lookalikes.rows]\nSquares = "z**2"'
    told = grade("audit", cwd=written(tmp_path, SPREAD | {"course.toml": unused})).stdout
    assert "Note: [lookalikes.rows] 'Squares' is never tried" in told


def test_a_faulty_solution_stops_a_release(tmp_path):
    wrong = solution("mse(y_true, y_pred)", "return np.sum(np.square(y_true - y_pred))")
    written(tmp_path, {"course.toml": 'title = "Mine"', "solutions/own.py": wrong})
    told = " ".join(grade("release", "out", cwd=tmp_path, status=1).stdout.split())
    assert "mse scores 0 of 3" in told and not (tmp_path / "out").exists()


def test_stubs_that_are_out_of_date_are_named(grader, tmp_path):
    kit = Audit(Grader(parse_course('leave_out = ["relu"]'), grader.launcher))
    assert "exercises/activations.py is out of date" in "".join(kit.generated_files_are_current())


def test_the_checks_also_run_under_plain_pytest(tmp_path):
    folder = solved(tmp_path / "work", tanh=returning("tanh", "np.sinh(z) / np.cosh(z)"))
    words = ("grader/checks", "-q", "-p", "no:cacheprovider", f"--submission={folder}")
    told = run(TOOLS / "pytest", *words, cwd=ROOT, status=1).stdout
    assert re.findall(r"FAILED \S+::(\S+)", told)[-1] == "test_stability[tanh]"
    assert re.search(r"[12] failed, [2-9]\d\d passed", told)
