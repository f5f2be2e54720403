"""What users stored with the first release still opens, and gives the marks that it gave."""

import csv
import json
import sqlite3
from contextlib import closing

import pytest
from released import unpack
from support import NOTEBOOK, TOOLS, exercises_of, grade, grade_json, linux_only, run

NAME = "activation_kit"


@pytest.fixture
def stored(tmp_path):
    return unpack(tmp_path / "stored")


def report_of(stored, student):
    return json.loads((stored / f"results/students/{student}.json").read_bytes())


def scores(report):
    return {name: exercise["score"] for name, exercise in exercises_of(report).items()}


def grades(stored):
    with (stored / "results/grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def private_jupyter(folder):
    names = ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "IPYTHONDIR")
    return {name: str(folder / name.lower()) for name in names}


def test_a_course_file_and_its_notebook(stored):
    then = report_of(stored, "answered")
    now = grade_json(f"submissions/answered/{NOTEBOOK}", "--course", "course.toml", cwd=stored)
    assert scores(now) == scores(then)
    assert (now["title"], now["max_score"]) == (then["title"], then["max_score"])


@linux_only
def test_a_class_is_graded_again_into_its_results(stored):
    def facts():
        seed = json.loads((stored / "results/class.json").read_bytes())["seed"]
        return seed, [scores(report_of(stored, name)) for name in ("answered", "blank", "solved")]

    table, before = grades(stored), facts()
    words = ("class", "submissions", "--output", "results", "--course", "course.toml")
    grade(*words, "--jobs", "1", cwd=stored, status=1)
    assert facts() == before and grades(stored).keys() == table.keys()
    for student, row in grades(stored).items():
        for column in table[student].keys() - {"notes", "late"}:
            assert row[column] == table[student][column], (student, column)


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
def test_the_check_cells_in_a_kernel(stored):
    data = json.loads((stored / "submissions/answered" / NOTEBOOK).read_bytes())
    # Charts are slow, so the first stands for all.
    charts = [each for each in data["cells"] if "".join(each["source"]).startswith("chart(")]
    data["cells"] = [each for each in data["cells"] if each not in charts[1:]]
    (stored / "home").mkdir()
    (path := stored / "home" / NOTEBOOK).write_text(json.dumps(data))
    run(TOOLS / "jupyter-execute", "--inplace", path, env=private_jupyter(stored))
    shown = {
        each["metadata"]["nbgrader"]["grade_id"].removeprefix("check_"): float(
            "".join(each["outputs"][-1]["data"]["text/plain"])
        )
        for each in json.loads(path.read_bytes())["cells"]
        if each["metadata"].get("nbgrader", {}).get("grade")
    }
    assert shown == scores(report_of(stored, "answered"))


@linux_only
@pytest.mark.parametrize(
    "words",
    [
        pytest.param(("grade", "autograde", "."), id="grade"),
        pytest.param(("nbgrader", "autograde", NAME), id="nbgrader", marks=pytest.mark.slow),
    ],
)
def test_an_nbgrader_course(stored, words):
    course = stored / "release/nbgrader"
    run(TOOLS / words[0], *words[1:], cwd=course, env=private_jupyter(stored))
    query = "SELECT c.name, g.auto_score FROM grade g JOIN base_cell c ON c.id = g.cell_id"
    with closing(sqlite3.connect(course / "gradebook.db")) as database:
        marks = {name.removeprefix("check_"): score for name, score in database.execute(query)}
    assert marks == scores(report_of(stored, "answered"))
