"""`forbid` and `show_keys`, in the instructor's grader and in a real student release."""

import json
import sys

import pytest
from course_folders import written
from keyed_support import graded, marked
from support import LECTURE, exercises_of, parse_course, returning, run, solved, students_copy

from grader.authoring.release import student_files

FORBIDDING = parse_course('forbid = ["scipy", "sympy", "statistics"]')
EXPIT = "from scipy.special import expit\nreturn expit(z)"


@pytest.mark.parametrize("course", [FORBIDDING, students_copy(FORBIDDING)], ids=["keys", "no keys"])
@pytest.mark.parametrize(
    ("name", "body", "library"),
    [
        ("sigmoid", EXPIT, "scipy"),
        ("sigmoid", "import helper\nreturn helper.squash(z)", "scipy"),
        ("sigmoid", "return __import__('sci' + 'py.special').special.expit(z)", "scipy"),
        ("q2", "import sympy\nreturn -sympy.log(0.9)", "sympy"),
        ("q7", "import statistics\nreturn statistics.mode(['relu']), 'mse'", "statistics"),
    ],
)
def test_a_forbidden_library_earns_nothing(grader, course, name, body, library):
    helper = {"helper.py": "from scipy.special import expit as squash\n"}
    (result,) = graded(grader, name, body, course, **helper).exercises
    assert (result.status, result.score, result.mistakes) == ("failed", 0, ["forbidden-library"])
    assert library in result.message


def test_a_forbidden_library_costs_only_the_answer_that_uses_it(kit):
    work = kit.solved(
        sigmoid="from scipy.special import expit\ndef sigmoid(z):\n    return expit(z)",
        tanh=returning("tanh", "2 * sigmoid(2 * z) - 1"),
    )
    report = kit.grade(work, FORBIDDING)
    assert [each.id for each in report.exercises if each.needs_work] == ["sigmoid"]


def test_otherwise_a_ready_made_answer_keeps_its_points_and_the_instructor_is_told(grader):
    report = graded(grader, "sigmoid", EXPIT)
    assert (report.score, report.flags) == (2, ["sigmoid uses scipy, and keeps its points."])
    assert marked(grader, "sigmoid", EXPIT, students_copy(LECTURE)).status == "passed"


@pytest.mark.slow
def test_a_release_for_self_study_marks_every_question(tmp_path):
    written(tmp_path, student_files(parse_course('show_keys = true\nforbid = ["scipy"]')))
    work = solved(
        tmp_path / "work",
        relu="import scipy\ndef relu(z):\n    return np.maximum(z, 0 * len(scipy.__name__))",
        q4=returning("q4", "[True, True, False, True, True, False]"),
        q7=returning("q7", "'linear', 'mse'"),
    )
    command = (sys.executable, "-c", "from grader.cli.commands import grade; grade()")
    report = json.loads(run(*command, "run", work, "--format", "json", cwd=tmp_path).stdout)
    results = exercises_of(report)
    assert (report["hidden_checks"], report["pending"], report["score"]) == (False, 0, 94)
    assert [results[name]["score"] for name in ("relu", "q4", "q7")] == [0, 2, 3]
    assert LECTURE.catalogue["q4"].statements["b"].explanation in results["q4"]["message"]
