"""The whole cycle with an instructor and two students who are different Unix users."""

import os
import sys
import tempfile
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
PYTHON = Path("/usr/bin/python3")  # The one that runs the tests may be in root's home.


class Hub:
    """Homes that all can enter, as on many a shared machine, and the kit in the instructor's."""

    def __init__(self, folder):
        folder.chmod(0o755)
        self.folder, self.programs = folder, folder / "venv/bin"
        run(PYTHON, "-m", "venv", "--without-pip", folder / "venv", umask=0o22)
        pip = (sys.executable, "-m", "pip", "--python", self.programs / "python")
        run(*pip, "install", "-q", f"{ROOT}[nbgrader]", umask=0o22)
        self.course = Classroom(folder / "release")
        (self.course.folder / "exchange").chmod(0o777)
        for user in (INSTRUCTOR, ADA, BEN):
            (folder / user).mkdir(0o755 if user == INSTRUCTOR else 0o700)
        (folder / INSTRUCTOR / "kit").mkdir(0o700)
        (package,) = folder.glob("venv/lib/*/site-packages/grader")
        package.rename(folder / INSTRUCTOR / "kit/grader")
        for user in (INSTRUCTOR, ADA, BEN):
            run("chown", "-R", f"{user}:", folder / user)
        run("chown", "-R", f"{INSTRUCTOR}:", self.course.folder)

    def run(self, user, *words, **options):
        home = self.folder / user
        env = {
            "HOME": str(home),
            "PATH": f"{self.programs}:/usr/bin:/bin",
            "PYTHONPATH": str(home / "kit"),
            "JUPYTER_CONFIG_DIR": self.course.env["JUPYTER_CONFIG_DIR"],
        }
        folder = self.course.root if user == INSTRUCTOR and self.course.root.exists() else home
        settings = (f"{name}={value}" for name, value in env.items())
        who = {"user": user, "group": pwd.getpwnam(user).pw_gid, "extra_groups": [], "umask": 0o22}
        return run("env", "-i", *settings, *words, cwd=folder, **who, **options).stdout


def test_a_student_can_read_no_key_and_no_other_students_work():
    is_recent = "import sys, venv; print(sys.version_info >= (3, 11))"
    if not PYTHON.exists() or "True" not in run(PYTHON, "-c", is_recent).stdout:
        pytest.skip("needs the system's Python to be 3.11 or later")
    with tempfile.TemporaryDirectory() as name:
        hub = Hub(Path(name))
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
        readable = {Path(path) for path in found if "/venv/" not in path}
        assert hub.folder / BEN / NAME / NOTEBOOK in readable
        private = (course.root, course.folder / "gradescope.zip", hub.folder / INSTRUCTOR / "kit")
        assert not [path for path in readable if any(map(path.is_relative_to, private))]
        for secret in (b"Ada's own", b"Ada&#39;s own", b"### BEGIN " + b"SOLUTION\\n"):
            assert not [p for p in readable if p.suffix != ".py" and secret in p.read_bytes()]
