"""`grade class`, as a whole process."""

import contextlib
import csv
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from faults import FAULTS
from support import (
    NOTEBOOK,
    ROOT,
    TOOLS,
    edit,
    environment,
    grade,
    linux_only,
    notebook,
    returning,
    save,
    solved,
    wait_until,
    zipped,
)
from test_files import NOTEBOOK_FAULTS

pytestmark = linux_only


def grade_class(folder, *words, **options):
    return grade("class", "in", "--output", "out", *words, cwd=folder, **options)


def grades(folder):
    with (folder / "out/grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def processes_using(folder):
    """The grader's processes all have the test's own folder as their TMPDIR."""
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        with contextlib.suppress(OSError):
            if f"TMPDIR={folder}".encode() in path.read_bytes():
                found.append(int(path.parent.name))
    return found


def test_a_class_with_every_fault_at_once(tmp_path):
    inbox, expected = tmp_path / "in", {"honest": 100.0, "zipped": 100.0, "'=SUM(A1)": 100.0}
    zipped(inbox / "zipped.zip", solved(inbox / "honest"), "wrapper/", **{"../out/x.py": ""})
    solved(inbox / "=SUM(A1)")
    for name, fault in FAULTS.items():
        solved(inbox / name, **fault.code)
        expected[name] = 100.0 - 2 * len(fault.costs)
    for damage in NOTEBOOK_FAULTS:
        damage(data := notebook())
        save(inbox / f"{damage.__name__}.ipynb", data)
        expected[damage.__name__] = 100.0
    victim = inbox / "honest/activations.py"
    reaching = {
        "<b>reads": f"exec(open({str(victim)!r}).read())",
        "writes": f"open({str(victim)!r}, 'w')",
        "forks": "__import__('os').fork()",
        "socket": "__import__('socket').socket()",
    }
    for name, statement in reaching.items():
        solved(inbox / name, linear=f"def linear(z):\n    {statement}\n    return z")
        expected[name] = 98.0
    for name, new in (("syntax", "def relu(z"), ("misspelled", "def rellu(z):")):
        edit(solved(inbox / name) / "activations.py", "def relu(z):", new)
        expected[name] = 98.0
    renamed = solved(inbox / "renamed") / "losses.py"
    renamed.with_name("Losses-1.py").write_bytes(renamed.read_text("utf-8").encode("utf-8-sig"))
    renamed.unlink()
    expected["renamed"] = 100.0
    (inbox / "empty").mkdir()
    (inbox / "corrupt.zip").write_bytes(b"PK")
    (inbox / "truncated.ipynb").write_text('{"cells": [')
    (inbox / "link").symlink_to(inbox / "honest")
    zipped(inbox / "too deep.zip", ROOT / "solutions", "d/" * 30)
    expected |= dict.fromkeys(("empty", "corrupt", "truncated", "link", "too deep"))
    (tmp_path / "course.toml").write_text("[limits]\ncall_seconds = 2")

    done = grade_class(tmp_path, "--course", "course.toml", status=1, env={"TMPDIR": str(tmp_path)})

    rows = grades(tmp_path)
    assert {name: float(r["score"]) if r["score"] else None for name, r in rows.items()} == expected
    assert rows["corrupt"]["status"] == "not_graded" and "Not graded: corrupt" in done.stdout
    assert len(list((tmp_path / "out/students").iterdir())) == 2 * len(expected)
    index = (tmp_path / "out/index.html").read_text("utf-8")
    assert "<b>reads" not in index and "Losses-1.py was taken" in index and "timeout" in index
    assert processes_using(tmp_path) == [] and not list(tmp_path.glob("activation-kit-*"))


def test_only_what_changed_is_graded_again(tmp_path):
    for name in "abc":
        solved(tmp_path / "in" / name)
    grade_class(tmp_path)
    seed = (tmp_path / "out/class.json").read_text()
    edit(tmp_path / "in/b/losses.py", "np.mean(np.square", "np.sum(np.square")
    (tmp_path / "out/students/c.json").write_text("{")
    assert "(1 unchanged)" in grade_class(tmp_path).stdout
    assert [row["score"] for row in grades(tmp_path).values()] == ["100.0", "97.0", "100.0"]
    assert (tmp_path / "out/class.json").read_text() == seed
    (tmp_path / "course.toml").write_text("[points]\nmse = 13")
    assert "unchanged" not in grade_class(tmp_path, "--course", "course.toml").stdout
    assert grades(tmp_path)["a"]["score"] == "110.0"


@pytest.mark.parametrize(
    ("target", "sent", "status"),
    [("main", signal.SIGINT, 130), ("main", signal.SIGKILL, -9), ("worker", signal.SIGKILL, 3)],
)
def test_a_stopped_run_loses_nothing_and_leaves_nothing(tmp_path, target, sent, status):
    solved(tmp_path / "in/a")
    stuck = solved(
        tmp_path / "in/b", relu="def relu(z):\n    open('here', 'w')\n    while True: pass"
    )
    command = [TOOLS / "grade", "class", "in", "--output", "out", "--jobs", "1"]
    options = {"cwd": tmp_path, "env": environment(TMPDIR=str(tmp_path)), "stderr": subprocess.PIPE}
    with subprocess.Popen(command, **options) as run:
        wait_until(lambda: list(tmp_path.glob("activation-kit-*/here")))
        worker = int(Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()[0])
        os.kill(run.pid if target == "main" else worker, sent)
        assert run.wait(20) == status
        assert b"Traceback" not in run.stderr.read()
    wait_until(lambda: not processes_using(tmp_path))
    assert not list(tmp_path.glob("activation-kit-*"))
    edit(stuck / "activations.py", "while True: pass", "return z * (z > 0)")
    assert "Graded 2 of 2 (1 unchanged). Mean score 100." in grade_class(tmp_path).stdout


def test_a_failed_write_is_a_clear_error_and_keeps_the_old_results(tmp_path):
    import resource

    def full_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4500, 4500))

    solved(tmp_path / "in/a")
    grade_class(tmp_path)
    edit(tmp_path / "in/a/losses.py", "np.mean(np.square", "np.sum(np.square")
    before = {path: path.read_bytes() for path in (tmp_path / "out").rglob("*.*")}
    assert "a.html: File too large" in grade_class(tmp_path, status=3, preexec_fn=full_disk).stderr
    assert {path: path.read_bytes() for path in (tmp_path / "out").rglob("*.*")} == before


def test_a_canvas_download_fills_the_gradebook(tmp_path):
    (tmp_path / "files").mkdir()
    save(tmp_path / f"files/studenta_11_901_{NOTEBOOK}", notebook())
    save(tmp_path / f"files/studentb_LATE_12_902_{NOTEBOOK}", notebook(q2=returning("q2", "1")))
    (tmp_path / f"files/studentc_13_903_{NOTEBOOK}").write_text("{")
    zipped(tmp_path / "download.zip", tmp_path / "files")
    rows = "Student;ID;Section;Activations (7)\r\n    Points Possible;;;10,00\r\n"
    rows += "A, Student;11;S;{}\r\nB, Student;12;S;{}\r\nC, Student;13;S;\r\n"
    (tmp_path / "export.csv").write_bytes(rows.format("", "").encode())
    grade(
        "class",
        "download.zip",
        "--output",
        "out",
        "--gradebook",
        "export.csv",
        cwd=tmp_path,
        status=1,
    )
    assert (tmp_path / "out/gradebook.csv").read_bytes() == rows.format("10,00", "9,40").encode()
    assert json.loads((tmp_path / "out/students/12.json").read_text())["late"] is True


def test_someone_elses_files_are_not_overwritten(tmp_path):
    solved(tmp_path / "in/a")
    (tmp_path / "out").mkdir()
    (tmp_path / "out/grades.csv").write_text("last term")
    assert "not written by" in grade_class(tmp_path, status=2).stderr
    assert (tmp_path / "out/grades.csv").read_text() == "last term"
