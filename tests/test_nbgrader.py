"""The real nbgrader cycle, and the same scores by every road."""

import csv
import datetime
import json
import shutil
import sqlite3
import tomllib

import pytest
from support import (
    NOTEBOOK,
    ROOT,
    TOOLS,
    cell,
    code_cell,
    exercises_of,
    grade,
    grade_json,
    linux_only,
    returning,
    run,
    save,
)

from grader.checks.hidden.inputs import numbers
from grader.course.paths import HIDDEN_CHECKS

pytestmark = [linux_only, pytest.mark.xdist_group("nbgrader")]
NAME = "activation_kit"
CHANGES = {
    "solved": {},
    "fragile": {
        "tanh": returning("tanh", "np.sinh(z) / np.cosh(z)"),
        "q1": returning("q1", ".5, .8808, 1"),
    },
    "wrong": {
        "sigmoid": returning("sigmoid", "1 / (2 + np.exp(-z))"),
        "sigmoid_derivative": returning("sigmoid_derivative", "sigmoid(z) * (1 - sigmoid(z))"),
        "q2": returning("q2", "7"),
    },
    "warning": {
        "sigmoid": returning("sigmoid", "1 / (1 + np.exp(-z))") + "sigmoid(np.array(-1e3))"
    },
    "blank": None,
}
TOTALS = {"solved": 100, "fragile": 97.6, "wrong": 92, "warning": 100, "blank": 0}


def nbgrader(folder, *words, **options):
    home = str(next(p for p in (folder, *folder.parents) if (p / "exchange").exists()))
    env = {
        "JUPYTER_DATA_DIR": f"{home}/data",
        "JUPYTER_CONFIG_DIR": f"{home}/config",
        "IPYTHONDIR": f"{home}/ipython",
    }
    return run(TOOLS / "nbgrader", *words, cwd=folder, env=env, **options)


def filled_in(released, course, changes):
    data = json.loads(released.read_text("utf-8"))
    source = json.loads((course / "source" / NAME / NOTEBOOK).read_text("utf-8"))
    for each in source["cells"] if changes is not None else ():
        about = each["metadata"].get("nbgrader", {})
        if about.get("solution"):
            cell(data, about["grade_id"])["source"] = changes.get(about["grade_id"], each["source"])
    return data


def marks(course):
    query = """SELECT a.student_id, c.name, g.auto_score FROM grade g
        JOIN base_cell c ON c.id = g.cell_id JOIN submitted_notebook n ON n.id = g.notebook_id
        JOIN submitted_assignment a ON a.id = n.assignment_id"""
    with sqlite3.connect(course / "gradebook.db") as database:
        return {(student, name[6:]): score for student, name, score in database.execute(query)}


def exported(course):
    nbgrader(course, "export")
    with (course / "grades.csv").open() as file:
        return {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}


@pytest.fixture(scope="module")
def collected(tmp_path_factory):
    """A course with five submissions, of which "fragile" has come through the exchange."""
    root = tmp_path_factory.mktemp("cycle")
    for name in ("exchange", "config", "home"):
        (root / name).mkdir()
    (root / "config/nbgrader_config.py").write_text(
        f"c.Exchange.root = {str(root / 'exchange')!r}\n"
        "c.CourseDirectory.course_id = 'activation-kit'"
    )
    grade("release", root)
    course, home = root / "nbgrader", root / "home"
    nbgrader(course, "generate_assignment", NAME)
    nbgrader(course, "release_assignment", NAME)
    nbgrader(home, "fetch_assignment", NAME)
    fetched = home / NAME / NOTEBOOK
    notebooks = {name: filled_in(fetched, course, changes) for name, changes in CHANGES.items()}
    save(fetched, notebooks.pop("fragile"))
    nbgrader(home, "submit", NAME, "--CourseDirectory.student_id=fragile")
    nbgrader(course, "collect", NAME)
    for name, data in notebooks.items():
        save(course / "submitted" / name / NAME / NOTEBOOK, data)
    return course


@pytest.fixture
def course(collected, tmp_path):
    return shutil.copytree(collected, collected.with_name(tmp_path.name))


@pytest.fixture(scope="module")
def expected(collected):
    reports = {name: grade_json(collected / "submitted" / name) for name in CHANGES}
    assert {name: report["score"] for name, report in reports.items()} == TOTALS
    return {
        (name, e): r["score"] for name in CHANGES for e, r in exercises_of(reports[name]).items()
    }


def test_validate_shows_the_diagnosis(collected):
    told = nbgrader(collected.parent / "home", "validate", f"{NAME}/{NOTEBOOK}").stdout
    assert "VALIDATION FAILED ON 2 CELL(S)" in told and "tanh(1000.0) gave nan" in told


def test_grade_autograde_through_to_feedback_and_export(course, expected):
    assert "Graded 5 of 5" in grade("autograde", course, "--seed", "5").stdout
    assert marks(course) == expected
    nbgrader(course, "generate_feedback", NAME)
    nbgrader(course, "release_feedback", NAME, "--student", "fragile")
    home = course.parent / "home"
    nbgrader(home, "fetch_feedback", NAME, "--CourseDirectory.student_id=fragile")
    (fetched,) = home.glob(f"{NAME}/feedback/*/*.html")
    assert "tanh(1000.0) gave nan" in fetched.read_text("utf-8")
    assert exported(course) == pytest.approx(TOTALS)
    keys = tomllib.loads((HIDDEN_CHECKS / "statements.toml").read_text("utf-8"))
    secrets = [
        "hidden_batch",
        keys["q4"]["a"]["explanation"][-20:],
        f"{abs(numbers(5).few[0]):.9f}"[:7],
    ]
    for student in ("blank", "wrong"):
        page = (course / "feedback" / student / NAME / f"{NAME}.html").read_text("utf-8")
        assert not any(secret in page for secret in (*secrets, "expected 0.1053"))


@pytest.mark.parametrize("configured", [True, False])
def test_plain_nbgrader_gives_the_same_scores(course, expected, configured):
    if not configured:
        (course / "nbgrader_config.py").unlink()
    nbgrader(course, "autograde", NAME)
    assert marks(course) == expected


@pytest.mark.parametrize("command", ["grade", "nbgrader"])
def test_no_notebook_stops_the_run_or_escapes(course, command):
    solved = json.loads((course / "submitted/solved" / NAME / NOTEBOOK).read_text("utf-8"))
    shutil.rmtree(course / "submitted")
    escape = code_cell(f"open({str(course / 'escaped')!r}, 'w')\nimport os\nos._exit(0)")
    cell(solved, "relu")["source"] = returning("relu", "z")
    cell(solved, "check_relu")["source"] = "2.0"
    damaged = {
        "doubled": [*solved["cells"], cell(solved, "tanh"), escape],
        "stripped": [each | {"metadata": {}} for each in (escape, *solved["cells"])],
        "deleted": [
            each for each in solved["cells"] if "import check" not in "".join(each["source"])
        ],
    }
    for name, cells in damaged.items():
        save(course / "submitted" / name / NAME / NOTEBOOK, solved | {"cells": cells})
    save(course / "submitted/cut" / NAME / NOTEBOOK, {}).write_text("{")
    if command == "grade":
        assert "Not graded: cut" in grade("autograde", course, status=1).stdout
    else:
        nbgrader(course, "autograde", NAME, status=1)
    scores = marks(course)
    assert [sum(v for (s, _), v in scores.items() if s == name) for name in damaged] == [98] * 3
    assert not (course / "escaped").exists() and not (course / "autograded/cut" / NAME).exists()


def test_a_markers_work_survives_and_the_late_policy_applies(course, monkeypatch):
    from nbgrader.api import Gradebook

    with (course / "nbgrader_config.py").open("a") as config:
        config.write("c.LateSubmissionPlugin.penalty_method = 'zero'\n")
    for student in ("solved", "wrong"):
        (course / "submitted" / student / NAME / "timestamp.txt").write_text(
            "2099-01-02 10:00:00.000000 UTC"
        )
    grade("autograde", course)
    with Gradebook(f"sqlite:///{course}/gradebook.db", "activation-kit") as book:
        book.find_assignment(NAME).duedate = datetime.datetime(2099, 1, 1)
        book.find_submission(NAME, "wrong").extension = datetime.timedelta(days=3)
        mark = book.find_grade("check_q2", NAME, NAME, "wrong")
        mark.manual_score, mark.extra_credit = 3, 0.5
        book.find_comment("q2", NAME, NAME, "wrong").manual_comment = "Half for the method."
        book.db.commit()
    grade("autograde", course)
    assert exported(course) == pytest.approx(TOTALS | {"solved": 0, "wrong": 95.5})
    with Gradebook(f"sqlite:///{course}/gradebook.db", "activation-kit") as book:
        assert book.find_comment("q2", NAME, NAME, "wrong").comment == "Half for the method."
        assert book.find_comment("q2", NAME, NAME, "blank").comment == "No response."


def test_what_an_instructor_is_told_and_shown(course):
    path = course / "submitted/solved" / NAME / NOTEBOOK
    data = json.loads(path.read_text("utf-8"))
    data["cells"].insert(0, code_cell(returning("relu", "'first try'")))
    save(path, data)
    grade("autograde", course, "--student", "solved")
    shown = json.loads((course / "autograded/solved" / NAME / NOTEBOOK).read_text("utf-8"))
    assert "np.maximum" in cell(shown, "relu")["source"]
    path.write_text("{")
    assert "earlier marks still stand" in grade("autograde", course, status=1).stdout
    (course / "other.toml").write_text('leave_out = ["q7"]')
    assert (
        "not those of"
        in grade("autograde", course, "--course", course / "other.toml", status=2).stderr
    )


def test_an_instructors_own_task_keeps_its_mark_scheme_and_awaits_a_mark(course):
    source = course / "source" / NAME / NOTEBOOK
    data = json.loads(source.read_text("utf-8"))
    flags = {"grade": False, "solution": False, "locked": True, "task": True, "points": 5}
    about = {"nbgrader": flags | {"grade_id": "check_essay", "schema_version": 3}}
    text = "Discuss.\n=== BEGIN MARK SCHEME ===\nMentions saturation.\n=== END MARK SCHEME ==="
    data["cells"].append({"cell_type": "markdown", "id": "own", "metadata": about, "source": text})
    save(source, data)
    nbgrader(course, "generate_assignment", NAME, "--force")
    grade("autograde", course, "--student", "solved")
    shown = json.loads((course / "autograded/solved" / NAME / NOTEBOOK).read_text("utf-8"))
    assert "Mentions saturation." in cell(shown, "check_essay")["source"]
    assert marks(course)["solved", "essay"] is None
    assert exported(course)["solved"] == 100


def test_a_write_that_fails_midway_leaves_the_gradebook_whole(course):
    with sqlite3.connect(course / "gradebook.db") as database:
        database.execute(
            "CREATE TRIGGER t BEFORE INSERT ON comment BEGIN SELECT RAISE(ABORT, 'full'); END"
        )
    assert "gradebook could not be used" in grade("autograde", course, status=3).stderr
    assert marks(course) == {} and not list((course / "autograded").iterdir())


def test_a_check_cell_runs_only_what_its_exercise_needs(kit):
    from grader.course import load_course
    from grader.notebook.history import as_submission

    cells = [
        "import numpy as np\nLIMITS = []",
        "def relu(z:\n    pass",
        "while True:\n    relu(1)",
        "def relu(z):\n    return floor(z)",
        "LIMITS.append(0)\n%time relu(2)",
        "def floor(z):\n    return np.maximum(z, LIMITS[0])",
    ]
    report = kit.grader.grade(as_submission(cells, "relu"), load_course().select(["relu"]))
    assert (report.score, report.notes) == (2, [])
    broken = as_submission([*cells, "def relu(z):\n    return (z"], "relu")
    assert kit.grader.grade(broken, load_course().select(["relu"])).exercises[0].mistakes == [
        "syntax-error"
    ]


def test_without_a_gradebook_it_says_what_to_run():
    assert "generate_assignment" in grade("autograde", ROOT / "docs", status=2).stderr
