"""`grade class`, as a whole process."""

import contextlib
import os
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from class_support import grade_class, grades
from faults import FAULTS, NOTEBOOK_FAULTS
from support import (
    ROOT,
    TOOLS,
    edit,
    environment,
    linux_only,
    notebook,
    run,
    save,
    solved,
    wait_until,
    zipped,
)

pytestmark = linux_only


def processes_using(folder):
    """The grader's processes all have the test's own folder as their TMPDIR."""
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        with contextlib.suppress(OSError):
            if f"TMPDIR={folder}".encode() in path.read_bytes():
                found.append(int(path.parent.name))
    return found


@pytest.mark.slow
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
    with subprocess.Popen(command, **options) as process:
        wait_until(lambda: list(tmp_path.glob("activation-kit-*/here")))
        worker = int(
            Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()[0]
        )
        os.kill(process.pid if target == "main" else worker, sent)
        assert process.wait(20) == status
        assert b"Traceback" not in process.stderr.read()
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


@pytest.mark.parametrize("swallowed", ["Dropped()", "converted()"])
def test_an_interrupt_that_python_loses_still_stops_the_workers(swallowed):
    code = f"""
        import signal
        from grader.classroom import pool

        class Dropped:
            def __del__(self):
                signal.raise_signal(signal.SIGINT)

        def converted():
            try:
                signal.raise_signal(signal.SIGINT)
            except BaseException as error:
                raise ImportError from error

        try:
            with pool.workers(1, unconfined=False, warm=False) as workers:
                {swallowed}
                print(list(workers.each(abs, [-1])))
        except KeyboardInterrupt:
            print("stopped")
    """
    done = run(sys.executable, "-c", textwrap.dedent(code))
    assert (done.stdout, done.stderr) == ("stopped\n", "")


def test_someone_elses_files_are_not_overwritten(tmp_path):
    solved(tmp_path / "in/a")
    (tmp_path / "out").mkdir()
    (tmp_path / "out/grades.csv").write_text("last term")
    assert "not written by" in grade_class(tmp_path, status=2).stderr
    assert (tmp_path / "out/grades.csv").read_text() == "last term"
