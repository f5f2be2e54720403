"""What users stored with each release still opens, and gives the marks that it gave."""

import csv
import json
import sqlite3
from contextlib import closing

import pytest
from released import unpack
from support import NOTEBOOK, TOOLS, exercises_of, grade, grade_json, linux_only, run

NAME = "activation_kit"
ANSWERED = f"release/nbgrader/submitted/answered/{NAME}/{NOTEBOOK}"


@pytest.fixture(params=["0.1.0", "0.2.0"])
def stored(request, tmp_path):
    return unpack(tmp_path / "stored", request.param)


def reports(stored):
    """Of those who were graded, by name."""
    found = (json.loads(path.read_bytes()) for path in stored.glob("results/students/*.json"))
    return {report["name"]: report for report in found if "sections" in report}


def scores(report):
    """The automatic ones."""
    return {name: e["score"] for name, e in exercises_of(report).items() if name != "q4_written"}


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def grades(stored):
    return {row["student"]: row for row in rows(stored / "results/grades.csv")}


def ask(course, query):
    with closing(sqlite3.connect(course / "gradebook.db")) as database:
        return database.execute(query).fetchall()


def private_jupyter(folder):
    names = ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "IPYTHONDIR")
    return {name: str(folder / name.lower()) for name in names}


def test_a_course_file_and_its_notebook(stored):
    then = reports(stored)["answered"]
    now = grade_json(ANSWERED, "--course", "course.toml", cwd=stored)
    assert scores(now) == scores(then)
    assert (now["title"], now["max_score"]) == (then["title"], then["max_score"])


@linux_only
def test_a_class_is_graded_again_into_its_results(stored):
    def facts():
        seed = json.loads((stored / "results/class.json").read_bytes())["seed"]
        return seed, {name: scores(report) for name, report in reports(stored).items()}

    table, before = grades(stored), facts()
    words = ("class", "submissions", "--output", "results", "--course", "course.toml")
    is_incomplete = any(row["status"] == "not_graded" for row in table.values())
    grade(*words, "--jobs", "1", cwd=stored, status=int(is_incomplete))
    assert facts() == before and grades(stored).keys() == table.keys()
    for student, row in grades(stored).items():
        for column in table[student].keys() - {"notes", "late"}:
            assert row[column] == table[student][column], (student, column)


@linux_only
def test_the_course_decisions_and_worksheet_of_a_class(tmp_path):
    def facts():
        marks = [row["Grade"] for row in rows(stored / "results/gradebook.csv")]
        decisions = {name: report["decisions"] for name, report in reports(stored).items()}
        return marks, decisions, [row["late"] for row in grades(stored).values()]

    stored = unpack(tmp_path / "stored", "0.2.0")
    before = facts()
    words = ("class", "submissions", "--output", "results", "--gradebook", "worksheet.csv")
    said = grade(*words, "--jobs", "1", cwd=stored).stdout
    assert facts() == before and not (stored / "results/earlier").exists()
    assert f"Course: {stored}\n" in said and "filled before" in said and "changed" not in said


def test_a_new_release_replaces_only_what_nobody_edited(stored):
    release = stored / "release"
    config, gradebook = release / "nbgrader/nbgrader_config.py", release / "nbgrader/gradebook.db"
    config.write_bytes(config.read_bytes() + b"c.Exchange.root = 'exchange'\n")
    theirs = {path: path.read_bytes() for path in (config, gradebook)}
    course = stored / "course.toml"
    course.write_text(course.read_text().replace("Week 4", "Week 5"))
    grade("release", release, "--course", course)
    assert {path: path.read_bytes() for path in theirs} == theirs
    for name in ("student/README.md", f"student/{NOTEBOOK}", f"nbgrader/source/{NAME}/{NOTEBOOK}"):
        assert "Week 5" in (release / name).read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("version", "folder", "execution"),
    [
        ("0.1.0", "home", ""),
        # This notebook carries its own grader, and uses the installed one only under nbgrader.
        ("0.2.0", f"release/nbgrader/autograded/other/{NAME}", "autograde"),
    ],
)
def test_the_check_cells_in_a_kernel(tmp_path, version, folder, execution):
    stored = unpack(tmp_path / "stored", version)
    data = json.loads((stored / ANSWERED).read_bytes())
    # Charts are slow, so the first stands for all.
    charts = [each for each in data["cells"] if "".join(each["source"]).startswith("chart(")]
    data["cells"] = [each for each in data["cells"] if each not in charts[1:]]
    (stored / folder).mkdir(parents=True)
    (path := stored / folder / NOTEBOOK).write_text(json.dumps(data))
    env = private_jupyter(stored) | {"NBGRADER_EXECUTION": execution}
    run(TOOLS / "jupyter-execute", "--inplace", path, env=env)
    shown = {
        each["metadata"]["nbgrader"]["grade_id"].removeprefix("check_"): float(
            "".join(each["outputs"][-1]["data"]["text/plain"])
        )
        for each in json.loads(path.read_bytes())["cells"]
        if each["metadata"].get("nbgrader", {}).get("grade") and each["cell_type"] == "code"
    }
    assert shown == scores(reports(stored)["answered"])


@linux_only
@pytest.mark.parametrize(
    "words",
    [
        pytest.param(("grade", "autograde", "."), id="grade"),
        pytest.param(
            ("nbgrader", "autograde", NAME, "--force"), id="nbgrader", marks=pytest.mark.slow
        ),
    ],
)
def test_an_nbgrader_course(stored, words):
    course = stored / "release/nbgrader"
    run(TOOLS / words[0], *words[1:], cwd=course, env=private_jupyter(stored))
    query = "SELECT c.name, g.auto_score FROM grade g JOIN base_cell c ON c.id = g.cell_id"
    checks = ask(course, f"{query} WHERE c.name LIKE 'check%'")
    marks = {name.removeprefix("check_"): score for name, score in checks}
    assert marks == pytest.approx(scores(reports(stored)["answered"]))


@linux_only
def test_manual_marks_and_lateness_in_an_nbgrader_course(tmp_path):
    def facts():
        (exported,) = rows(course / "grades.csv")
        marks = ask(course, "SELECT id, manual_score, needs_manual_grade FROM grade ORDER BY id")
        comments = ask(course, "SELECT manual_comment FROM comment ORDER BY id")
        return round(float(exported["score"]), 6), marks, comments

    course = unpack(tmp_path / "stored", "0.2.0") / "release/nbgrader"
    before, env = facts(), private_jupyter(tmp_path)
    assert "Changed" not in grade("autograde", ".", cwd=course, env=env).stdout
    (course / "grades.csv").unlink()
    run(TOOLS / "nbgrader", "export", cwd=course, env=env)
    assert facts() == before
