"""`grade run` and `grade init`, as whole processes."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys

import pytest
from support import (
    ROOT,
    TOOLS,
    edit,
    environment,
    exercises_of,
    grade,
    grade_json,
    linux_only,
    parse_course,
    returning,
    solved,
)

from grader.authoring.release import student_readme
from grader.authoring.stubs import stub_files, write_stubs
from grader.course import load_course


def test_the_solutions_earn_100_and_the_report_follows_the_contract():
    data = grade_json(ROOT / "solutions")
    assert (data["schema"], data["score"], data["max_score"]) == (1, 100, 100)
    assert {s["id"]: s["max_score"] for s in data["sections"]} == {
        "activations": 18,
        "derivatives": 18,
        "losses": 9,
        "networks": 13,
    } | {f"q{number}": 6 for number in range(1, 8)}


def test_stubs_earn_0_fit_one_screen_and_say_where_to_start(tmp_path):
    grade("init", tmp_path)
    lines = grade(
        "run", "exercises/", "--fail-under", "1", status=1, cwd=tmp_path
    ).stdout.splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) < 80
    assert any(line.split()[:4] == ["Total", "0", "/", "100"] for line in lines)
    assert any(line.startswith("Start with step at activations.py:") for line in lines)


@pytest.mark.parametrize("name", ["html", "json"])
def test_its_own_report_is_flagged_only_where_the_work_is_missing(tmp_path, name):
    work = solved(tmp_path / "work")
    grade("run", work, "--format", name, "--output", work / f"report.{name}")
    assert grade_json(work)["notes"] == []
    next(work.rglob("losses.py")).unlink()
    assert f"report.{name} was not read" in grade_json(work, "--only=relu")["flags"][0]


@linux_only
@pytest.mark.parametrize("command", ["hint", "explain", "practice"])
def test_advice_spells_out_a_command_that_is_not_on_the_path(command):
    told = grade(command, "q1", cwd=TOOLS.parent, env={"PATH": ""}, input="").stdout
    assert "./bin/grade " in told and not re.search(r"(?<!/)\bgrade ", told)


def test_only_and_output(tmp_path):
    words = ("--only=losses", "--only=q4", "--only=relu", "--output", tmp_path / "a/r.json")
    assert grade("run", ROOT / "solutions", *words, "--format", "json").stdout == ""
    data = json.loads((tmp_path / "a/r.json").read_text())
    assert (data["max_score"], len(exercises_of(data))) == (17, 6)


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["exercise"], "Did you mean 'exercises'?"),
        (["empty"], "no .py or .ipynb file"),
        (["exercises", "--only", "sigmod"], "Did you mean 'sigmoid'?"),
        (["exercises", "--output", "exercises/losses.py"], "over code"),
        (["exercises", "--course", "none.toml"], "none.toml"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, words, says):
    solved(tmp_path / "exercises")
    (tmp_path / "empty").mkdir()
    done = grade("run", *words, status=2, cwd=tmp_path)
    assert done.stdout == "" and len(done.stderr.splitlines()) == 1 and says in done.stderr


def test_nothing_around_the_submission_configures_pytest_or_is_changed(tmp_path):
    folder = solved(tmp_path / "work", relu=returning("relu", "open('left.txt', 'w')"))
    (folder / "conftest.py").write_text("raise SystemExit(9)")
    (folder / "pytest.ini").write_text("[pytest]\naddopts = -k nothing")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert grade_json(".", cwd=folder, env={"PYTEST_ADDOPTS": "-k nothing"})["score"] == 98
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@linux_only
@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_colour_in_a_terminal(no_color, is_coloured):
    screen, terminal = os.openpty()
    command = [TOOLS / "grade", "run", ROOT / "solutions", "--only", "q1"]
    subprocess.run(command, stdout=terminal, env=environment(NO_COLOR=no_color), check=True)
    shown = os.read(screen, 10_000)
    os.close(screen), os.close(terminal)
    assert b"Total" in shown and (b"\x1b[" in shown) == is_coloured


def test_help_and_hints_import_nothing_heavy():
    for words in (["--help"], ["hint", "q4"]):
        imported = grade(*words, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        assert "click" in imported and not re.search("numpy|sympy|pytest|matplotlib", imported)


def test_init_refreshes_only_what_is_unedited(tmp_path):
    write_stubs(tmp_path, parse_course('leave_out = ["relu", "mse"]'))
    edit(tmp_path / "losses.py", "# YOUR CODE HERE", "# my notes")
    outcomes = write_stubs(tmp_path, parse_course(""))
    assert "def relu(" in (tmp_path / "activations.py").read_text("utf-8")
    assert "# my notes" in (tmp_path / "losses.py").read_text("utf-8")
    assert outcomes["losses.py"].startswith("kept")


def test_the_command_that_init_offers_keeps_the_course(tmp_path):
    (course := tmp_path / "my course.toml").write_text('title = "Mine"')
    offered = grade("init", tmp_path / "my work", "--course", course).stdout.splitlines()[-1]
    assert "Mine" in grade(*shlex.split(offered)[2:]).stdout


def test_stubs_hold_no_solution():
    for stub in stub_files(parse_course("")).values():
        assert "SOLUTION" not in stub and "\n    return " not in stub


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_watch_survives_half_written_files(tmp_path):
    path = solved(tmp_path / "exercises", relu=returning("relu", "z")) / "activations.py"
    whole = (ROOT / "solutions/activations.py").read_bytes()
    command = [TOOLS / "grade", "run", "--watch"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, cwd=tmp_path
    ) as watcher:

        def shown_until(text):
            lines = []
            while text not in "".join(lines[-1:]):
                lines.append(watcher.stdout.readline())
                assert lines[-1]
            return "".join(lines)

        try:
            assert "Next: relu" in shown_until("Watching")
            path.write_bytes(b"\0" * 100)
            shown_until("Waiting for the next save")
            path.write_bytes(whole)
            assert "Changed: relu, 0 -> 2 / 2" in shown_until("Full marks")
            shutil.rmtree(path.parent)
            shown_until("Waiting for the next save")
            solved(path.parent, relu=returning("relu", "z"))
            shown_until("Next: relu")
            path.write_bytes(whole)
            shown_until("Full marks")
        finally:
            watcher.send_signal(signal.SIGINT)
        assert watcher.wait() == 130


@pytest.mark.parametrize("format_name", ["html", "markdown"])
def test_machine_formats_are_utf_8_on_any_console(tmp_path, format_name):
    raises = "def relu(z):\n    raise ValueError('−é')"
    words = ("run", solved(tmp_path / "work", relu=raises), "--only", "relu")
    told = grade(*words, "--format", format_name, env={"PYTHONIOENCODING": "cp1252"}).stdout
    assert "−é" in told and "\\u2212" not in told


def test_the_readme_offers_what_the_course_has():
    lecture = student_readme(parse_course(""))
    assert "`grade practice`" in lecture
    assert "`grade lab`" in lecture and "activation_kit-submission.zip" in lecture
    windows = lecture.split("```text")[1].split("```")[0]
    assert "pip install" in windows and not any(word in windows for word in ("activate", ";", "&"))
    assert "grade lab" not in student_readme(load_course(ROOT / "examples/gradient-descent"))
