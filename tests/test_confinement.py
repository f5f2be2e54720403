"""The guards, tried on files, a loopback server and a process that each test sets up itself."""

import os
import shutil
import site
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from support import (
    ROOT,
    Kit,
    by_id,
    exercises_of,
    grade,
    grade_json,
    linux_only,
    read,
    returning,
    run,
    without_landlock,
)

from grader.course import load_course
from grader.grading.engine import Grader
from grader.reports import FORMATS, render
from grader.sandbox import launcher as launching
from grader.sandbox import limits
from grader.sandbox.launcher import Launcher

pytestmark = linux_only
as_root = pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="needs root")
MEGABYTE = 2**20


def attempt(kit, statement):
    code = f"import os, socket, subprocess\ndef linear(z):\n    {statement}\n    return z"
    return kit.result("linear", code)


def printing(expression):
    """An answer that is wrong, so that what it prints is shown."""
    return f"import os, sys, tempfile\ndef linear(z):\n    print({expression})\n    return -z"


def test_the_report_states_the_confinement(kit):
    assert limits.is_confined(kit.with_answers().confinement)


@pytest.mark.parametrize(
    "path",
    [ROOT / "solutions/activations.py", ROOT / "course/q4.toml", ROOT / "README.md"],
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
    packages = "{m.split('.')[1] for m in sys.modules if m.startswith('grader.')}"
    code = printing(f"sys.orig_argv[-1].count('987654'), *os.environ, *{packages}, '.'")
    data = grade_json(kit.solved(linear=code), "--seed", "987654", env={"A_TOKEN": "x"})
    seen, end, _ = exercises_of(data)["linear"]["output"].partition(" .")
    assert seen.startswith("0 ") and "MPLBACKEND" in seen and "sandbox" in seen and end
    assert not any(secret in seen for secret in ("A_TOKEN", "course", "checks"))


def test_the_scratch_folder_is_writable_and_starts_empty(kit):
    code = printing("os.listdir(), bool(tempfile.mkdtemp()), open('f', 'w').write('x')")
    first_lines = [kit.result("linear", code).output.splitlines()[0] for _ in range(2)]
    assert first_lines == ["[] True 1"] * 2


@pytest.mark.parametrize("fork", [True, False])
def test_each_child_has_the_limits_and_cannot_raise_them(kit, fork):
    kinds = "r.RLIMIT_AS, r.RLIMIT_FSIZE, r.RLIMIT_NOFILE"
    code = "import resource as r\n" + printing(f"*map(r.getrlimit, ({kinds}))")
    sizes = (limits.MEMORY_BYTES, limits.FILE_BYTES, limits.OPEN_FILES)
    with Launcher(fork=fork) as launcher:
        other = kit_with(launcher, kit)
        for _ in range(2):
            shown = other.result("linear", code).output
            assert shown.startswith(" ".join(str((size, size)) for size in sizes))


WITH_LIBRARIES = """
    import matplotlib.pyplot as plt
    import scipy.optimize, sympy
    from sklearn.metrics import mean_squared_error
    def mse(y_true, y_pred):
        if not plt.get_fignums():
            plt.plot([scipy.optimize.brentq(np.sin, -1, 1), float(sympy.pi)])
            plt.show()
        return mean_squared_error(np.atleast_1d(y_true), np.atleast_1d(y_pred))
"""


def test_scientific_libraries_work(kit):
    report = kit.with_answers(mse=WITH_LIBRARIES)
    assert report.score == 100


@pytest.mark.parametrize("channel", ["print(seen)", "raise ValueError(seen)", "return seen"])
def test_hidden_inputs_cannot_be_passed_on(kit, channel):
    # Only numbers that were drawn at random have so many digits. The signal stands for them.
    collector = f"""
        def softplus(z):
            if not np.array_equal(np.round(z, 8), z):
                np.seen = seen = [271 * 29]
                {channel}
            return np.logaddexp(0, z)
    """
    report = kit.with_answers(softplus=collector, q2=returning("q2", "getattr(np, 'seen', [0])[0]"))
    assert by_id(report)["softplus"].needs_work == ("print" not in channel)
    assert not any(str(271 * 29) in render(report, name) for name in FORMATS)


def test_without_landlock_run_says_so_and_class_refuses(kit):
    folder, no_landlock = kit.solved(), {"preexec_fn": without_landlock()}
    assert "Not fully confined" in grade("run", folder, **no_landlock).stdout
    words = ("class", kit.folder, "--output", kit.folder / "out")
    refusal = grade(*words, status=2, **no_landlock).stderr
    assert "--unconfined" in refusal and "Landlock" in refusal
    assert not list((kit.folder / "out/students").iterdir())
    assert "Graded 1 of 1" in grade(*words, "--unconfined", **no_landlock).stdout


@as_root
def test_root_loses_its_privileges(kit):
    result = attempt(kit, "os.close(os.open('locked', os.O_CREAT, 0)); open('locked')")
    assert "PermissionError" in result.message


def kit_with(launcher, kit):
    return Kit(Grader(kit.grader.course, launcher, seed=1), kit.folder)


def in_the_template(monkeypatch, code):
    """Stands in for another machine, by running `code` before confinement is prepared."""
    boot = launching._BOOT.replace("import grader\n", f"import grader\n{code}\n")
    monkeypatch.setattr(launching, "_BOOT", boot)


@pytest.mark.parametrize("is_late", [False, True])
def test_secrets_cannot_be_read_even_among_the_libraries(kit, monkeypatch, is_late):
    packages = kit.folder / "site-packages"
    files = [packages / name for name in ("library.txt", "my course/keys.txt", "cache/new/keys")]
    for file in files[:2]:
        file.parent.mkdir(exist_ok=True)
        file.touch()
    monkeypatch.syspath_prepend(packages)
    (link := kit.folder / "link").symlink_to(packages / "my course")
    secrets = [link, packages / "cache"]
    with Launcher(secrets=() if is_late else secrets) as launcher:
        other = kit_with(launcher, kit)
        if is_late:
            assert attempt(other, f"open({str(files[1])!r})").status == "passed"
            launcher.hide(secrets)
        assert attempt(other, f"open({str(files[0])!r})").status == "passed"
        files[2].parent.mkdir(parents=True)
        files[2].touch()
        for file in files[1:]:
            assert "PermissionError" in attempt(other, f"open({str(file)!r})").message


def test_a_course_among_the_libraries_is_a_secret(kit, monkeypatch):
    (course := kit.folder / "site-packages/mine").mkdir(parents=True)
    (course / "course.toml").write_text('title = "Mine"')
    monkeypatch.syspath_prepend(course.parent)
    work = kit.solved(linear=f"def linear(z):\n    open({str(course / 'course.toml')!r})")
    with Launcher() as launcher:
        grader = Grader(load_course(course), launcher)
        assert "PermissionError" in by_id(grader.grade(read(work, grader.course)))["linear"].message


def test_an_environment_inside_a_secret_folder_still_works(kit):
    with Launcher(limits.is_confined, secrets=[Path(sys.prefix).parent]) as launcher:
        assert attempt(kit_with(launcher, kit), "import numpy.fft, mpmath").status == "passed"


MACHINES = {
    "rules that do not take": (
        "import landlock\nallow = landlock.Ruleset.allow\n"
        "landlock.Ruleset.allow = lambda self, path, rules: "
        "'-packages' in path or allow(self, path, rules=rules)",
        {limits.SYSTEM_CALLS},
    ),
    "rules that cannot be applied": (
        "import landlock\nlandlock.Ruleset.apply = lambda self: landlock.plumbing"
        ".get_restrict_self()(-1, 0)",
        {limits.SYSTEM_CALLS},
    ),
    "a kernel with an odd name": (
        "import platform\nplatform.release = lambda: '6.1.85+'",
        {limits.FILES, limits.SYSTEM_CALLS},
    ),
    "a kernel with an odd name and no Landlock": (
        "import errno, platform, pyseccomp as s\nplatform.release = lambda: '6.1.85+'\n"
        "f = s.SyscallFilter(s.ALLOW)\n"
        "f.add_rule(s.ERRNO(errno.ENOSYS), 'landlock_create_ruleset')\nf.load()",
        {limits.SYSTEM_CALLS},
    ),
    "no bindings": (
        "sys.modules.update(landlock=None, pyseccomp=None, platformdirs=None)",
        set(),
    ),
}


@pytest.mark.parametrize("machine", MACHINES)
def test_right_answers_keep_their_marks_on_any_machine(kit, monkeypatch, machine):
    code, protections = MACHINES[machine]
    in_the_template(monkeypatch, code)
    with Launcher() as launcher:
        late_import = "def linear(z):\n    import mpmath\n    return z"
        report = kit_with(launcher, kit).with_answers(linear=late_import)
    assert report.score == 100
    assert {limits.FILES, limits.SYSTEM_CALLS}.intersection(report.confinement) == protections
    assert ("/mnt/c" in limits.refusal(report.confinement)) == (limits.FILES not in protections)


def test_a_library_may_ask_for_a_core(kit):
    """As OpenMP does, under MKL, before it aborts."""
    assert attempt(kit, "os.sched_setaffinity(0, os.sched_getaffinity(0))").status == "passed"


@pytest.mark.skipif("KIT_TEST_MKL_PYTHON" not in os.environ, reason="needs conda's NumPy with MKL")
def test_the_solutions_under_mkl():
    words = ("-c", "from grader.cli import main; main()", "run", "solutions", "--confined")
    run(os.environ["KIT_TEST_MKL_PYTHON"], *words, "--fail-under", "100", cwd=ROOT)


def test_numpy_may_lie_anywhere_on_the_import_path(kit):
    """As after `pip install --target`, with the grader unpacked somewhere else again."""
    libraries, venv = kit.folder / "libraries", kit.folder / "venv"
    for folder in Path(np.__file__).parent.parent.glob("numpy*"):
        ignored = shutil.ignore_patterns("tests", "*.pyi", "include", "f2py")
        shutil.copytree(folder, libraries / folder.name, ignore=ignored)
    (others := kit.folder / "others").symlink_to(site.getsitepackages()[0])
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    code = f"import sys; sys.path[:0] = {[*map(str, (ROOT, libraries, others))]}\n"
    code += "from grader.cli import main; main()"
    work = kit.solved(linear="def linear(z):\n    import numpy.fft\n    return z")
    run(venv / "bin/python", "-c", code, "run", work, "--only", "linear", "--fail-under", "2")


@as_root
def test_another_user_keeps_only_the_secrets_that_are_closed_to_it(kit, monkeypatch):
    # This Python may lie where that user cannot go, so the child is asked for nothing more.
    code = MACHINES["no bindings"][0] + "\nfrom grader.sandbox import confine\n"
    in_the_template(monkeypatch, code + "confine.library_folders, confine.PACKAGE = list, ''")
    with tempfile.TemporaryDirectory() as folder, Launcher(secrets=[Path(folder)]) as launcher:
        other = kit_with(launcher, kit)
        assert limits.can_keep_secrets(other.with_answers().confinement)
        Path(folder).chmod(0o755)
        assert not limits.can_keep_secrets(other.with_answers().confinement)


def container(root, group, files):
    for name, text in {"proc/self/cgroup": group, **files}.items():
        path = root / (name if name.startswith("proc") else f"sys/fs/cgroup/{name}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text}\n")
    return limits.memory_bytes(root)


@pytest.mark.parametrize(
    ("group", "files", "megabytes"),
    [
        ("0::/", {"memory.max": 768 * MEGABYTE}, 512),
        ("0::/task/own", {"task/memory.max": 1024 * MEGABYTE, "task/own/memory.max": "max"}, 768),
        ("0::/", {"memory.max": 256 * MEGABYTE}, 384),
        ("0::/", {"memory.max": 8192 * MEGABYTE}, 2048),
        ("0::/", {}, 2048),
        (
            "5:cpu:/other\n4:memory:/docker/1f",
            {"memory/memory.stat": f"rss 4096\nhierarchical_memory_limit {768 * MEGABYTE}"},
            512,
        ),
    ],
)
def test_the_memory_limit_follows_the_containers(tmp_path, group, files, megabytes):
    assert container(tmp_path, group, files) == megabytes * MEGABYTE


def test_in_a_small_container_the_limit_acts_and_libraries_load(kit, monkeypatch):
    limit = container(kit.folder, "0::/", {"memory.max": 768 * MEGABYTE})
    monkeypatch.setattr(limits, "memory_bytes", lambda: limit)
    with Launcher() as launcher:
        small = kit_with(launcher, kit)
        assert small.with_answers(mse=WITH_LIBRARIES).score == 100
        assert "memory" in attempt(small, "np.empty(600 * 2**20, np.uint8)").message.lower()
