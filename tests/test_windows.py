"""A student release that was made here, installed and used in Windows' own Python under Wine.

KIT_TEST_WINDOWS names a folder that holds `python/python.exe`, and `wheels/` for Windows with all
that the release needs. .ci/run makes one.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support import NOTEBOOK, edit, exercises_of, grade, returning, run, solved

WINDOWS = Path(os.environ.get("KIT_TEST_WINDOWS", "")).absolute()
pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("windows"),
    pytest.mark.skipif(
        not (shutil.which("wine") and (WINDOWS / "python/python.exe").is_file()),
        reason="needs Wine, and Windows' Python in KIT_TEST_WINDOWS",
    ),
]
GRADE = r".\.venv\Scripts\grade"
# Wine gives Python no standard streams unless all three are pipes.
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)


def in_windows(path):
    return "Z:" + str(path).replace("/", "\\")


class Student:
    def __init__(self, folder, prefix):
        self.folder = folder
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(prefix.parent),
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(prefix),
            "WINEDEBUG": "-all",
            "WINEPATH": in_windows(WINDOWS / "python"),
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": in_windows(WINDOWS / "wheels"),
            # pip's spelling of --no-compile, which saves a minute.
            "PIP_COMPILE": "0",
        }

    def start(self, *words, **options):
        return subprocess.Popen(words, cwd=self.folder, env=self.environment, **options)

    def types(self, line):
        with self.start("wine", "cmd", "/c", *line.split(), **PIPES) as process:
            try:
                told, errors = process.communicate(timeout=600)
            finally:
                process.kill()
        assert process.returncode == 0, (told + errors).decode("cp1252", "replace")
        return told

    def answers(self, **answers):
        shutil.rmtree(self.folder / "exercises")
        for file in solved(self.folder / "exercises", **answers).iterdir():
            file.write_text(file.read_text("utf-8"), "utf-8-sig", newline="\r\n")


@pytest.fixture(scope="module")
def student(tmp_path_factory):
    root = tmp_path_factory.mktemp("windows")
    grade("release", root / "release")
    shutil.unpack_archive(root / "release/student.zip", root / "Zoë's files")
    student = Student(root / "Zoë's files/activation_kit", root / "wine")
    try:
        student.start("winecfg", "-v", "win10", stderr=subprocess.DEVNULL).wait(300)
        # pip asks WMI for the system's version, which aborts Wine 8. Python copes without WMI.
        overrides = r"HKCU\Software\Wine\DllOverrides"
        student.start("wine", "reg", "add", overrides, "/v", "wbemprox", "/d", "", "/f").wait(60)
        lines = re.search(r"(?s)```text\n(.*?)```", (student.folder / "README.md").read_text())[1]
        # This Python has no `py` launcher, and building a wheel takes a call that Wine 8 lacks.
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", root, student.folder)
        (wheel,) = root.glob("*.whl")
        lines = lines.replace("py -m", "python -m").replace(" .\n", f" {in_windows(wheel)}\n")
        told = [student.types(line) for line in lines.splitlines()]
        assert rb"For help: .\.venv\Scripts\grade hint step" in b" ".join(told[-1].split())
        yield student
    finally:
        # This ends the programs of the prefix that was made above, and no others.
        student.start("wineserver", "-k").wait(60)


def test_right_answers_are_finished_and_the_zip_earns_full_marks_here(student, kit):
    student.answers()
    assert b"Finished" in student.types(f"{GRADE} run")
    for _ in range(2):
        assert b"Finished" in student.types(f"{GRADE} submit")
    written = student.folder / "activation_kit-submission.zip"
    with zipfile.ZipFile(written) as archive:
        assert "exercises/losses.py" in archive.namelist() and NOTEBOOK not in archive.namelist()
    assert kit.grade(written).score == 100


def test_a_mistake_a_loop_and_a_crash_cost_only_themselves(student):
    student.answers(
        elu="def elu(z, alpha=1.0):\n    file = open('a.txt', 'w')\n    while file:\n        pass",
        step="def step(z):\n    import ctypes\n    ctypes.CDLL('ucrtbase').abort()",
        linear="def linear(z):\n    import os\n    os._exit(3)",
        mse=returning("mse", "np.sum((np.asarray(y_true) - y_pred) ** 2)"),
    )
    results = exercises_of(json.loads(student.types(f"{GRADE} run --format json")))
    wrong = {name for name, e in results.items() if e["status"] not in ("passed", "pending")}
    assert wrong == {"elu", "step", "linear", "mse"}
    assert "did not finish" in results["elu"]["message"] and results["mse"]["mistakes"]
    assert "−" in student.types(f"{GRADE} run --only mse --format html").decode()


def test_the_study_aids_open_their_tables(student):
    student.answers(relu=returning("relu", "z"))
    assert b"relu" in student.types(f"{GRADE} hint")
    assert b"sigmoid" in student.types(f"{GRADE} explain sigmoid_derivative")
    student.types(f"{GRADE} plot relu")
    assert (student.folder / "charts.png").read_bytes().startswith(b"\x89PNG")


def test_watch_sees_a_save(student):
    student.answers(relu=returning("relu", "z + 7"))
    words = ("timeout", "120", "wine", ".venv/Scripts/grade.exe", "run", "--watch")
    with student.start(*words, **PIPES | {"stderr": subprocess.STDOUT}) as watcher:
        try:
            assert any(b"Next: relu" in line for line in watcher.stdout)
            edit(student.folder / "exercises/activations.py", "z + 7", "np.maximum(z, 0.0)")
            assert any(b"Changed: relu, 0 -> 2 / 2" in line for line in watcher.stdout)
        finally:
            watcher.terminate()
