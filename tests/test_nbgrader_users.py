"""The whole cycle with an instructor and two students who are different Unix users."""

import os
import shutil
import sys
import sysconfig
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from nbgrader_support import NAME, Classroom
from support import NOTEBOOK, ROOT, returning, run, save

pwd = pytest.importorskip("pwd")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs root"),
]
# Accounts that every Linux has, so that none need be made. They touch only the test's own folder.
INSTRUCTOR, ADA, BEN = "daemon", "bin", "nobody"
LIBRARIES = sysconfig.get_path("purelib")
PROGRAMS = {
    "grade": "grader.cli",
    "nbgrader": "nbgrader.apps.nbgraderapp",
    "alembic": "alembic.config",
}


def usable_python():
    """One that an ordinary user can start, and that can import this environment's libraries."""
    options = {"user": BEN, "group": 65534, "extra_groups": [], "env": {"PYTHONPATH": LIBRARIES}}
    for python in (sys.executable, "/usr/bin/python{}.{}".format(*sys.version_info)):
        with suppress(OSError, AssertionError):
            run(python, "-c", "import numpy, sqlite3, zmq", cwd="/", **options)
            return python
    return pytest.skip("no Python that an ordinary user can run with these libraries")


class Hub:
    """Homes that all can enter, as on many a shared machine, and the kit in the instructor's."""

    def __init__(self, folder, python):
        self.folder, self.programs = folder, folder / "programs"
        self.programs.mkdir()
        for program, module in PROGRAMS.items():
            (self.programs / program).write_text(f"#!{python}\nfrom {module} import main\nmain()")
        self.course = Classroom(folder / "release")
        self.course.folder.joinpath("exchange").chmod(0o777)
        for path in (folder, self.programs, *self.programs.iterdir()):
            path.chmod(0o755)
        for user in (INSTRUCTOR, ADA, BEN):
            (folder / user).mkdir(0o755 if user == INSTRUCTOR else 0o700)
        kit = folder / INSTRUCTOR / "kit"
        kit.mkdir(0o700)
        for name in {"grader", "course", "solutions", "exercises"} & set(os.listdir(ROOT)):  # noqa: PTH208
            shutil.copytree(ROOT / name, kit / name)
        for user in (INSTRUCTOR, ADA, BEN):
            run("chown", "-R", f"{user}:", folder / user)
        run("chown", "-R", f"{INSTRUCTOR}:", self.course.folder)

    def run(self, user, *words, **options):
        home = self.folder / user
        env = {
            "HOME": str(home),
            "PATH": f"{self.programs}:/usr/bin:/bin",
            "PYTHONPATH": f"{home / 'kit'}:{LIBRARIES}",
            "JUPYTER_CONFIG_DIR": self.course.env["JUPYTER_CONFIG_DIR"],
            "JUPYTER_PATH": f"{sys.prefix}/share/jupyter",
        }
        folder = self.course.root if user == INSTRUCTOR and self.course.root.exists() else home
        settings = (f"{name}={value}" for name, value in env.items())
        who = {"user": user, "group": pwd.getpwnam(user).pw_gid, "extra_groups": [], "umask": 0o22}
        return run("env", "-i", *settings, *words, cwd=folder, **who, **options).stdout


def test_a_student_can_read_no_key_and_no_other_students_work():
    python = usable_python()
    with tempfile.TemporaryDirectory() as name:
        hub = Hub(Path(name), python)
        course = hub.course
        hub.run(INSTRUCTOR, "grade", "release", course.folder)
        for command in ("generate_assignment", "release_assignment"):
            hub.run(INSTRUCTOR, "nbgrader", command, NAME)
        for student, answer in ((ADA, "np.maximum(z, 0.0)  # Ada's own"), (BEN, "z")):
            hub.run(student, "nbgrader", "fetch_assignment", NAME)
            work = course.answered(False, relu=returning("relu", answer))
            save(hub.folder / student / NAME / NOTEBOOK, work)
            hub.run(student, "nbgrader", "submit", NAME)
        hub.run(INSTRUCTOR, "nbgrader", "collect", NAME)
        assert "Graded 2 of 2. Mean score 1." in hub.run(INSTRUCTOR, "grade", "autograde", ".")
        for command in ("generate_feedback", "release_feedback"):
            hub.run(INSTRUCTOR, "nbgrader", command, NAME)
        hub.run(INSTRUCTOR, "nbgrader", "export")
        for student, score in ((ADA, "2.0"), (BEN, "0.0")):
            hub.run(student, "nbgrader", "fetch_feedback", NAME)
            (page,) = (hub.folder / student).glob(f"{NAME}/feedback/*/*.html")
            assert f"(Score: {score} / 100.0)" in page.read_text("utf-8")

        found = hub.run(BEN, "find", hub.folder, "-type", "f", "-readable", status=1).splitlines()
        readable = {Path(path) for path in found}
        assert hub.folder / BEN / NAME / NOTEBOOK in readable
        private = (course.root, course.folder / "gradescope.zip", hub.folder / INSTRUCTOR / "kit")
        assert not [path for path in readable if any(map(path.is_relative_to, private))]
        for secret in (b"Ada's own", b"Ada&#39;s own", b"### BEGIN " + b"SOLUTION\\n"):
            assert not [p for p in readable if p.suffix != ".py" and secret in p.read_bytes()]
