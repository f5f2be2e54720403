"""The manual's courses, as they are written there."""

import csv
import re

import pytest
from course_folders import EXAMPLE, faults, written
from nbgrader_support import Classroom
from support import ROOT, TOOLS, by_id, exercises_of, grade, grade_json, linux_only, run

from grader.course import load_course
from grader.course.sources import module_files

COURSE = load_course(EXAMPLE)
CLIMBS = "def descend(gradient, w, rate, count):\n    for _ in range(count):\n"
CLIMBS += "        w = w + rate * gradient(w)\n    return w\n"
CONSTANT = "def safe_rate(curvatures):\n    return 0.05\n"


def work(folder, steps="", course=COURSE):
    files = module_files(course, solved=True)
    for name in re.findall(r"def (\w+)", steps):
        files["steps.py"] = files["steps.py"].replace(f"def {name}", f"def unused_{name}")
    return written(folder, files | {"steps.py": f"{files['steps.py']}\n{steps}"})


def blocks(page, *languages):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"(?s)```(?:{'|'.join(languages)})\n(.*?)```", text)


def test_the_page_quotes_the_course():
    files = b"".join(COURSE.own_files.values()).decode()
    quoted = blocks("worked-example.md", "toml", "python")
    assert len(quoted) > 5 and [block for block in quoted if block not in files] == []
    assert COURSE.max_score == 20


def test_right_and_wrong_answers(kit, tmp_path):
    other = "def safe_rate(curvatures):\n    return 2 / (min(curvatures) + max(curvatures))\n"
    assert kit.grade(work(tmp_path / "right", other), COURSE).score == 20
    report = kit.grade(work(tmp_path / "wrong", CLIMBS + CONSTANT), COURSE)
    assert report.score == 14 and by_id(report)["descend"].mistakes == ["sign"]
    assert "gentle bowls and steep ones" in by_id(report)["safe_rate"].message


@linux_only
@pytest.mark.slow
def test_it_is_released_and_graded_in_every_way(tmp_path):
    written(tmp_path, COURSE.own_files)
    for command in blocks("worked-example.md", "sh")[0].splitlines():
        grade(*command.split()[1:], cwd=tmp_path)
    work(tmp_path / "submissions/right")
    wrong = work(tmp_path / "submissions/wrong", CLIMBS + CONSTANT)
    assert grade_json(wrong, "--course", ".", cwd=tmp_path)["score"] == 14

    student = tmp_path / "release/student"
    seen = exercises_of(grade_json(wrong, cwd=student, env={"PYTHONPATH": str(student)}))
    statuses = [seen[name]["status"] for name in ("decay", "descend", "safe_rate", "rates")]
    assert statuses == ["passed", "failed", "passed", "pending"]
    assert seen["descend"]["mistakes"] == ["sign"]

    grade("class", "submissions", "--output", "results", "--course", ".", cwd=tmp_path)
    with (tmp_path / "results/grades.csv").open(encoding="utf-8-sig") as file:
        assert {r["student"]: float(r["score"]) for r in csv.DictReader(file)} == {
            "right": 20,
            "wrong": 14,
        }

    classroom = Classroom(tmp_path / "release", COURSE.name)
    classroom.generate()
    classroom.hand_in("right", classroom.answered())
    classroom.hand_in("wrong", classroom.answered(descend=CLIMBS, safe_rate=CONSTANT))
    classroom.autograde()
    assert classroom.exported() == {"right": 20, "wrong": 14}


@pytest.fixture
def extended(tmp_path):
    code = blocks("extending.md", "python")
    files = {
        "course.toml": "\n".join(blocks("extending.md", "toml")),
        "solutions/own.py": "\n".join(each for each in code if "SOLUTION" in each),
        "checks/test_own.py": "\n".join(each for each in code if "pytest" in each),
    }
    return written(tmp_path / "my-course", files)


def test_the_examples_of_the_reference_page_work(kit, extended):
    capped = "def softplus(z):\n    return np.minimum(np.logaddexp(0, z), 1500)"
    report = by_id(kit.grade(kit.solved(softplus=capped), load_course(extended)))
    assert "It must keep growing with z." in report["softplus"].message
    assert report["silu"].mistakes == report["momentum_step"].mistakes == ["missing-function"]
    assert kit.grader.grade_solutions().score == 103
    (extended.parent / "submission1").rename(extended.parent / "some-work")
    program, *words = blocks("extending.md", "sh")[-1].split()
    told = run(TOOLS / program, *words, cwd=extended.parent, status=1).stdout
    assert "FAILED my-course/checks/test_own.py::test_softplus_far_out[softplus]" in told


@pytest.mark.slow
def test_the_examples_of_the_reference_page_pass_the_audit(grader, extended):
    assert not faults(extended, grader.launcher, is_whole=True)
