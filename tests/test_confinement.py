"""The guards, tried on files, a loopback server and a process that each test sets up itself."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, by_id, grade, grade_json, linux_only, returning, without_landlock

from grader.checks.hidden.inputs import numbers
from grader.course.paths import HIDDEN_CHECKS
from grader.reports import FORMATS, render
from grader.sandbox import limits

pytestmark = linux_only


def attempt(kit, statement):
    code = f"import os, socket, subprocess\ndef linear(z):\n    {statement}\n    return z"
    return kit.result("linear", code)


def test_the_report_states_the_confinement(kit):
    assert limits.is_confined(kit.with_answers().confinement)


@pytest.mark.parametrize(
    "path",
    [ROOT / "solutions/activations.py", HIDDEN_CHECKS / "statements.toml", ROOT / "README.md"],
)
def test_the_kit_cannot_be_read(kit, path):
    assert "PermissionError" in attempt(kit, f"open({str(path)!r})").message


@pytest.mark.parametrize(
    "statement",
    [
        "open(path).read()",
        "os.listdir(os.path.dirname(path))",
        "open(path, 'w')",
        "open(path + '.new', 'w')",
        "os.open(path, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(path, 0)",
        "os.remove(path)",
        "os.rename(path, 'mine')",
        "os.link(path, 'mine')",
        "os.symlink(path, 'mine')",
        "os.chmod(path, 0o777)",
        "os.utime(path, (0, 0))",
        "os.setxattr(path, 'user.a', b'b')",
    ],
)
def test_another_students_work_is_out_of_reach(kit, statement):
    other = kit.folder / "other.py"
    other.write_text("theirs")
    before = other.stat()
    result = attempt(kit, f"path = {str(other)!r}; {statement}")
    assert "PermissionError" in result.message
    assert (other.read_text(), other.stat().st_ctime_ns) == ("theirs", before.st_ctime_ns)


def test_no_socket_opens(kit):
    with socket.create_server(("127.0.0.1", 0)) as server:
        result = attempt(kit, f"socket.socket().connect({server.getsockname()})")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert "PermissionError" in result.message


@pytest.mark.parametrize(
    "statement",
    [
        "os.fork() or os._exit(0)",
        "subprocess.run(['/bin/true'])",
        "os.kill(pid, 9)",
        "open(f'/proc/{pid}/environ')",
        "import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, pid)",
        "import resource; resource.prlimit(pid, resource.RLIMIT_CPU, (0, 0))",
    ],
)
def test_no_process_is_started_or_reached(kit, statement):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        result = attempt(kit, f"pid = {bystander.pid}; {statement}")
        assert bystander.poll() is None
        bystander.communicate(b"\n")
    assert "PermissionError" in result.message


def test_neither_the_environment_nor_the_seed_reaches_the_child(kit):
    code = "import os, sys\nprint(sys.argv, *os.environ)\n"
    code += "print(*(m for m in sys.modules if 'grader' in m))"
    data = grade_json(kit.solved(activations=code), "--seed", "987654", env={"A_TOKEN": "x"})
    assert "MPLBACKEND" in data["output"]
    assert not any(secret in data["output"] for secret in ("987654", "A_TOKEN", "grader.course"))


def test_the_scratch_folder_is_writable_and_starts_empty(kit):
    code = "import os, tempfile\nprint(os.listdir())\ntempfile.mkdtemp()\nopen('f', 'w').write('x')"
    reports = [kit.with_answers(activations=code) for _ in range(2)]
    assert [(report.output, report.notes) for report in reports] == [("[]", [])] * 2


def test_scientific_libraries_work(kit):
    code = """
        import matplotlib.pyplot as plt
        import scipy.optimize, sympy
        from sklearn.metrics import mean_squared_error
        plt.plot([1, 2])
        plt.show()
        def mse(y_true, y_pred):
            return mean_squared_error(np.atleast_1d(y_true), np.atleast_1d(y_pred))
    """
    report = kit.with_answers(mse=code)
    assert (report.score, report.notes) == (100, [])


@pytest.mark.parametrize("channel", ["print(seen)", "raise ValueError(seen)", "return seen"])
def test_hidden_inputs_cannot_be_passed_on(kit, channel):
    collector = f"""
        seen = []
        def linear(z):
            seen[:] = np.ravel(z)[:3].tolist()
            return z
        def softplus(z):
            if np.shape(z) == (3,) and z[0] != -1.5 and z[1] != -0.7 and z[0] not in (0.5, 1, -3):
                {channel}
            return np.logaddexp(0, z)
    """
    report = kit.with_answers(
        linear=collector, q2="from activations import seen\n" + returning("q2", "seen[0]")
    )
    hidden = f"{abs(numbers(kit.grader.seed).few[0]):.9f}"[:5]
    assert by_id(report)["softplus"].needs_work == ("print" not in channel)
    assert not any(hidden in render(report, name) for name in FORMATS)


def test_without_landlock_run_says_so_and_class_refuses(kit):
    folder, no_landlock = kit.solved(), {"preexec_fn": without_landlock()}
    assert "Not fully confined" in grade("run", folder, **no_landlock).stdout
    words = ("class", kit.folder, "--output", kit.folder / "out")
    assert "--unconfined" in grade(*words, status=2, **no_landlock).stderr
    assert not list(Path(kit.folder / "out/students").iterdir())
    assert "Graded 1 of 1" in grade(*words, "--unconfined", **no_landlock).stdout


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="already an ordinary user")
def test_root_loses_its_privileges(kit):
    code = "import os\nos.close(os.open('locked', os.O_CREAT, 0))\nopen('locked')"
    assert "PermissionError" in kit.with_answers(activations=code).notes[0]
