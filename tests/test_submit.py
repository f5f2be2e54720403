"""`grade submit`, and finding the work when no path is given."""

import contextlib
import json
import random
import shutil
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from course_folders import written
from support import (
    LECTURE,
    NOTEBOOK,
    ROOT,
    by_id,
    code_cell,
    edit,
    notebook,
    parse_course,
    read,
    returning,
    save,
    solved,
    students_copy,
    zipped,
)

from grader.authoring.notebook import notebook_text
from grader.authoring.stubs import write_stubs
from grader.cli import work
from grader.cli.commands import grade
from grader.errors import KitError
from grader.submissions.packed import MANIFEST

ZIP = "activation_kit-submission.zip"
FILES = {f"exercises/{module}.py" for module in LECTURE.modules}
STUDENT = students_copy(LECTURE)


@pytest.fixture
def command(kit, monkeypatch):
    """Runs `grade` in this process, in a folder, and gives its output on one line."""
    monkeypatch.setattr(
        "grader.sandbox.launcher.Launcher", lambda *_: contextlib.nullcontext(kit.launcher)
    )

    def run(folder, *words, status=0, course=STUDENT):
        monkeypatch.setattr("grader.cli.common.course", lambda: course)
        monkeypatch.chdir(folder)
        done = CliRunner().invoke(grade, [str(word) for word in words])
        assert done.exit_code == status, done.output
        return " ".join(done.output.split())

    return run


@pytest.fixture
def release(tmp_path):
    """As a student has it after installing, with nothing done yet."""
    folder = tmp_path / "my work"
    write_stubs(folder / "exercises", LECTURE)
    save(folder / NOTEBOOK, notebook(is_solved=False))
    right = returning("linear", "z")
    others = ("grader/x.py", "grader/data/released/course", ".venv/x.py", "env/lib/x.py")
    written(folder, dict.fromkeys(others, right) | {"env/pyvenv.cfg": "", ".venv/pyvenv.cfg": ""})
    return folder


def solve(release, **answers):
    shutil.rmtree(release / "exercises")
    return solved(release / "exercises", **answers)


def names_in(path):
    with zipfile.ZipFile(path) as archive:
        return set(archive.namelist()) - {MANIFEST}


def marks(report):
    return {exercise.id: exercise.score for exercise in report.exercises}


@pytest.mark.parametrize("start", [".", "exercises"])
def test_bare_run_finds_the_work_in_files_or_in_the_notebook(command, release, start):
    assert "Start with step at activations.py" in command(release / start, "run")
    save(release / NOTEBOOK, notebook())
    told = command(release / start, "run")
    assert "Finished" in told and "To hand in: grade submit" in told
    save(release / NOTEBOOK, notebook(is_solved=False))
    solve(release)
    assert "Finished" in command(release / start, "run")


def test_the_stubs_point_to_a_worked_notebook(command, release):
    pointer = f"{NOTEBOOK} has answers to"
    assert pointer not in command(release, "run", "exercises/")
    save(release / NOTEBOOK, notebook())
    told = command(release, "run", "exercises/")
    assert pointer in told and "submit exercises" not in told
    assert pointer in command(release, "submit", "exercises/", status=2)
    assert not (release / ZIP).exists()


def test_a_checkout_means_its_exercises_and_a_lone_script_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert work.find(LECTURE) == Path("exercises")
    monkeypatch.chdir(ROOT / "exercises")
    assert work.find(LECTURE) == Path()
    monkeypatch.chdir(tmp_path)
    written(tmp_path, {"other.py": "def main(): ...", "deep/activations.py": ""})
    with pytest.raises(KitError, match="no exercises in"):
        work.find(LECTURE)
    written(tmp_path, {"homework.py": returning("relu", "z")})
    assert work.find(LECTURE) == Path()


def test_a_home_folder_is_never_graded_whole(command, release, monkeypatch):
    home = release.parent
    monkeypatch.setenv("HOME", str(home))
    for folder in (home, home.anchor):
        assert "There are no exercises in" in command(folder, "run", status=2)
    save(home / NOTEBOOK, notebook())
    assert f"Graded {NOTEBOOK}" in command(home, "run")
    save(home / "activation_kit (1).ipynb", notebook())
    assert "Name the one to grade" in command(home, "submit", status=2)


def test_a_part_does_not_read_as_the_whole(command, release):
    solve(release)
    told = command(release, "run", "--only", "relu")
    assert "only a part" in told and "hand in" not in told


def test_only_what_counts_goes_in_and_the_rest_is_named(command, release, kit):
    uses = "from tools.more import one\ndef linear(z):\n    return z * one()"
    shutil.copytree(solve(release, linear=uses), release / "old")
    solved(release / "old/broken", relu=returning("relu", "z"))
    helper = "import numpy as np\ndef one():\n    return float(np.loadtxt('tools/scale.txt'))"
    written(release, {"tools/more.py": helper, "tools/scale.txt": "1", "plots.py": "", "a.pdf": ""})
    told = command(release / "exercises", "submit")
    assert names_in(release / ZIP) == FILES | {"tools/more.py", "tools/scale.txt"}
    assert kit.grade(release / ZIP).score == 100
    for said in ("more.py: used by activations.py", "old/", "plots.py", ".venv/", "a.pdf was not"):
        assert said in told
    assert f"Not started: {NOTEBOOK}" in told and told.endswith(str(release / ZIP))


def test_a_notebook_goes_in_alone_with_what_its_cells_write(command, release, kit):
    data = notebook(linear="from mine import same\ndef linear(z):\n    return same(z)")
    data["cells"].append(code_cell("%%writefile mine.py\ndef same(z):\n    return z * 1.0"))
    save(release / NOTEBOOK, data)
    command(release, "submit")
    assert names_in(release / ZIP) == {NOTEBOOK} and kit.grade(release / ZIP).score == 100


def test_a_helper_whose_name_is_computed_still_goes_in(command, release, kit):
    imports = "import importlib\ndef linear(z):\n    return importlib.import_module('mi' 'ne').f(z)"
    written(solve(release, linear=imports), {"mine.py": "def f(z):\n    return z * 1.0"})
    command(release, "submit")
    assert kit.grade(release / ZIP).score == 100


def test_a_version_that_only_the_instructor_can_judge_goes_in(command, release, kit):
    wrong = {"sigmoid": returning("sigmoid", "1 / (1 + np.exp(2 * z))")}
    calls = "from activations import sigmoid\n" + returning("sigmoid_derivative", "sigmoid(z)")
    solve(release, **wrong, sigmoid_derivative=calls)
    shutil.copytree(release / "exercises", release / "same")
    solved(release / "old", **wrong, sigmoid_derivative=f"{calls.strip()} * (1 - sigmoid(z))")
    for folder in ("exercises", "same", "old"):
        edit(release / folder / "derivatives.py", "def sigmoid_derivative(", "def unused(")
    command(release, "submit")
    assert names_in(release / ZIP) == FILES | {"old/derivatives.py"}
    assert by_id(kit.grade(release / ZIP))["sigmoid_derivative"].status == "passed"


@pytest.mark.parametrize("course", [STUDENT, LECTURE], ids=["student", "instructor"])
def test_an_earlier_zip_neither_counts_nor_is_nested(command, release, kit, course):
    solve(release)
    command(release, "submit", course=course)
    shutil.copy(release / ZIP, release / "first try.zip")
    solve(release, relu=returning("relu", "z"))
    assert "FAILED relu" in command(release, "run", course=course)
    assert "Left: relu to mend" in command(release, "submit", course=course)
    assert names_in(release / ZIP) == FILES and kit.grade(release / ZIP).score == 98
    everything = shutil.make_archive(release.parent / "all", "zip", release)
    assert kit.grade(Path(everything)).score == 98


def test_a_zip_that_is_handed_in_beside_stray_files_counts(command, release, kit, tmp_path):
    solve(release)
    command(release, "submit", "--output", tmp_path / "upload/mine.zip")
    assert kit.grade(tmp_path / "upload").score == 100
    save(tmp_path / "upload" / NOTEBOOK, notebook(False, linear=returning("linear", "z")))
    assert kit.grade(tmp_path / "upload").score == 100


def test_no_other_work_is_overwritten(command, release):
    mine = zipped(release / ZIP, solve(release)).read_bytes()
    assert "so it was kept" in command(release, "submit", status=2)
    assert "must end in .zip" in command(release, "submit", "--output", NOTEBOOK, status=2)
    assert (release / ZIP).read_bytes() == mine
    command(release, "submit", ZIP, "--output", "again.zip")
    assert names_in(release / "again.zip") == {name.partition("/")[2] for name in FILES}
    with zipfile.ZipFile(release / "again.zip", "a") as archive:
        archive.writestr("essay.txt", "Added afterwards.")
    assert "so it was kept" in command(release, "submit", "--output", "again.zip", status=2)
    assert "essay.txt" in names_in(release / "again.zip")


def test_a_written_answer_brings_its_notebook(command, release, kit):
    course = parse_course('written = ["q4"]')
    data = json.loads(notebook_text(course, solved=False))
    save(release / NOTEBOOK, data)
    edit(release / NOTEBOOK, "YOUR ANSWER HERE", "My own words.")
    solve(release)
    command(release, "submit", course=students_copy(course))
    assert names_in(release / ZIP) == FILES | {NOTEBOOK}
    assert by_id(kit.grade(release / ZIP, course))["q4_written"].answer == "My own words."


def make_messy(folder, draw):
    def version():
        names = draw.sample(["relu", "step", "tanh", "mse", "sigmoid"], draw.randint(0, 3))
        answers = {name: returning(name, "0.5") for name in names}
        if draw.random() < 0.5:
            answers["q1"] = returning("q1", draw.choice(["0.5, 0.25, 0.75", "0.1, 0.2, 0.3"]))
        if draw.random() < 0.6:
            answers["linear"] = "from util import gain\ndef linear(z):\n    return gain() * z"
        return answers

    util = "import json\ndef gain():\n    return json.load(open('gain.json'))"
    shutil.rmtree(folder / "exercises")
    for place in ["exercises", *draw.sample(["old", "v2", "backup/exercises"], draw.randint(0, 2))]:
        files = solved(folder / place, **version())
        written(files, {"util.py": util, "gain.json": draw.choice("112")})
        for file in sorted(files.glob("*s.py")):
            if (luck := draw.random()) < 0.15:
                file.unlink()
            elif luck < 0.3:
                file.rename(file.with_stem(file.stem + draw.choice([" (1)", "_final", " copy"])))
    if draw.random() < 0.5:
        save(folder / NOTEBOOK, notebook(draw.random() < 0.5, **version()))
        written(folder, {"util.py": util, "gain.json": "1"})
    if draw.random() < 0.3:
        zipped(folder / "sent.zip", solved(folder.parent / "elsewhere", **version()))


@pytest.mark.parametrize(
    "seed", [*range(4), *(pytest.param(n, marks=pytest.mark.slow) for n in range(4, 30))]
)
def test_the_zip_scores_what_its_folder_scores(command, release, kit, seed):
    make_messy(release, random.Random(seed))
    due = marks(kit.grade(release))
    assert "may depend on it" not in command(release, "submit")
    assert marks(kit.grade(release / ZIP)) == due == marks(kit.grade(release))
    assert not any(name.startswith(("grader", "env", ".")) for name in names_in(release / ZIP))
    assert not read(release / ZIP).flags
