"""The released notebook with nothing beside it, and in nbgrader's hands."""

import base64
import io
import json
import lzma
import re
import stat
import subprocess
import sys
import zipfile

import pytest
from nbgrader_support import Classroom, read_notebook
from notebook_support import bare_python, opened
from support import (
    LECTURE,
    NOTEBOOK,
    ROOT,
    cell,
    environment,
    linux_only,
    notebook,
    returning,
    save,
)

from grader.authoring.notebook import notebook_text
from grader.authoring.release import student_files
from grader.course import load_course

pytestmark = [linux_only, pytest.mark.xdist_group("notebook alone")]
WHERE = "\nimport grader\nprint(grader.__file__)"
MISTAKES = {
    "tanh": returning("tanh", "np.sinh(z) / np.cosh(z)"),
    "elu": returning("elu", "z"),
    "mse": "def mse(y_true, y_pred):\n    raise NotImplementedError()",
}


@pytest.fixture(scope="module")
def release():
    return student_files(LECTURE)


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    return bare_python(tmp_path_factory.mktemp("env"))


def first_cell(release):
    return json.loads(release[NOTEBOOK])["cells"][0]


def answered(release, **answers):
    data = notebook(**answers)
    return data | {"cells": [first_cell(release), *data["cells"]]}


def started(release, home, python=sys.executable, **variables):
    """The first cell as a script, which then prints where its grader is."""
    script = home.with_name("cell.py")
    if not script.exists():
        script.write_text("".join(first_cell(release)["source"]) + WHERE)
    env = environment(HOME=str(home), TMPDIR=str(home.parent), **variables)
    return subprocess.Popen([python, script], env=env, stdout=subprocess.PIPE, text=True)


def grader_of(process):
    told = process.communicate(timeout=60)[0]
    assert process.returncode == 0
    return told.splitlines()[-1]


def test_the_first_cell_is_locked_collapsed_and_only_part_of_the_students_release(release):
    about, lines = first_cell(release)["metadata"], first_cell(release)["source"]
    assert about["nbgrader"]["locked"] and about["nbgrader"]["grade_id"] == "kit"
    assert about["jupyter"]["source_hidden"] and about["cellView"] == "form"
    assert lines[0].startswith("# activation-kit:") and lines[1].startswith("# @title")
    assert max(map(len, lines)) < 5_000 and sum(map(len, lines)) < 700_000
    packed = "".join(lines).split('kit("""')[1].partition('"""')[0]
    archive = zipfile.ZipFile(io.BytesIO(lzma.decompress(base64.b64decode(packed))))
    assert all(archive.read(name) == release[name] for name in archive.namelist())
    assert not re.search(r"/(?:cli|lab|hidden|compiler|formulas)/", " ".join(archive.namelist()))


def test_two_kernels_unpack_at_once_into_a_private_folder_and_damage_is_mended(release, tmp_path):
    home = tmp_path / "home"
    (first,) = set(map(grader_of, [started(release, home), started(release, home)]))
    root = home / ".cache/activation-kit-notebooks"
    assert first.startswith(str(root)) and stat.S_IMODE(root.stat().st_mode) == 0o700
    (errors := next(root.glob("*/grader/errors.py"))).write_text("(")
    assert grader_of(started(release, home)) == first
    assert errors.read_bytes() == release["grader/errors.py"]


@pytest.mark.parametrize("trouble", ["open to others", "not writable"])
def test_a_home_that_will_not_do_is_passed_over(release, tmp_path, trouble):
    home = tmp_path / "home"
    if trouble == "not writable":
        home.touch()
    else:
        (root := home / ".cache/activation-kit-notebooks").mkdir(parents=True)
        root.chmod(0o777)
    assert grader_of(started(release, home)).startswith(f"{tmp_path}/activation-kit-notebook-")


def test_the_cell_yields_to_the_whole_kit_only_for_marking(release, tmp_path):
    marking = started(release, tmp_path / "home", NBGRADER_EXECUTION="autograde")
    assert grader_of(marking) == str(ROOT / "grader/__init__.py")
    assert not (tmp_path / "home").exists()
    assert str(tmp_path) in grader_of(started(release, tmp_path / "home"))


@pytest.mark.slow
def test_the_lone_notebook_finds_the_marks_that_the_instructor_gives(release, python, kit):
    data = answered(release, **MISTAKES)
    with opened(kit.folder, data, python, HOME=str(kit.folder / "home")) as editor:
        for name in ("grader", "sympy", "landlock", "pyseccomp"):
            assert "ModuleNotFoundError" in editor.call(f"import {name}").error
        # Jupyter itself has needed it by now.
        editor.call("import sys\nsys.modules['platformdirs'] = None")
        editor.run("kit")
        for call in ("hint('relu')", "explain('relu')", "check()"):
            shown = editor.call(call)
            assert shown.text and not shown.stderr + shown.error, call
        assert editor.call("chart('relu')").pictures
        offers = re.findall(
            r'`(practice\("\w+"\))`', " ".join("".join(c["source"]) for c in data["cells"])
        )
        assert offers and all("<details" in editor.call(call).text for call in offers)
        editor.delete("scratch")
        editor.save()
        *shown, total = editor.run_all()
        assert not any(each.stderr or each.error for each in (*shown, total))

        report = kit.grade(editor.path)
        code = {e.id: e.score for e in report.exercises if not e.is_keyed}
        assert {name for name in code if code[name] < LECTURE.points[name]} == set(MISTAKES)
        assert {name: float(editor.run(f"check_{name}").value) for name in code} == code
        waiting = float(re.search(r"Total .* (\S+) more to be marked", total.text)[1])
        assert f"Total {report.score - waiting:g} / {100 - waiting:g}" in total.text

        editor.data = answered(release)
        editor.save()
        finished = editor.run("total").text
        assert "Finished:" in finished and "Left:" not in finished
        assert not re.search(r"\b0 /|/ 100", finished)

        for name, blank in [
            ("q4", "{}"),
            ("q1", "5, 17, -3"),
            ("output_design", "'wobble', 'mse'"),
        ]:
            editor.run(name, returning(name, blank))
            assert f"Next: {name}" in editor.run("total").text
            editor.run(name, "".join(cell(notebook(), name)["source"]))


@pytest.mark.slow
def test_the_first_check_can_be_interrupted_at_any_moment(release, python, tmp_path):
    with opened(tmp_path, answered(release), python, HOME=str(tmp_path / "home")) as editor:
        stopped = 0
        for seconds in (0.0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4):
            editor.restart()
            for name in ("kit", "setup", "relu"):
                editor.run(name)
            stopped += bool(editor.run("check_relu", interrupt_after=seconds).error)
            shown = editor.run("check_relu")
            assert (shown.value, shown.stderr) == ("2.0", "")
        assert stopped


@pytest.mark.slow
def test_under_nbgrader_a_course_is_its_own_from_release_to_marks(tmp_path, python):
    (path := tmp_path / "course.toml").write_text('variant = "spring"\nwritten = ["q4"]')
    course, own = Classroom.of(tmp_path / "release", path), load_course(path)
    handed_out, written = read_notebook(course.released), own.catalogue["q4_written"]
    assert cell(handed_out, "q4_written")["source"] == "YOUR ANSWER HERE"
    prose = " ".join(each["source"] for each in handed_out["cells"])
    assert not any(text.strip() in prose for text in (written.model_answer, *written.rubric))
    assert cell(handed_out, "kit")["metadata"]["jupyter"]["source_hidden"]

    data = course.answered(q4_written="Slopes multiply.")
    # With the whole kit installed, whose own course is the lecture.
    for number, kernel in enumerate((python, sys.executable)):
        folder = tmp_path / str(number)
        with opened(folder, data, kernel, HOME=str(folder / "home")) as editor:
            editor.save()
            editor.run("kit")
            assert "Finished:" in editor.run("total").text

    (course.root / "nbgrader_config.py").unlink()
    data["metadata"].pop("activation_kit")
    course.hand_in("solved", data)
    (course.root / "course").rename(course.root / "away")
    assert "released with was not found" in course.autograde(by="nbgrader", status=1)
    assert set(course.marks().values()) == {None}
    (course.root / "away").rename(course.root / "course")
    course.autograde(by="nbgrader")
    marks = {name: mark for (_, name), mark in course.marks().items() if name != "q4_written"}
    assert marks == {name: own.points[name] for name in own.points if name != "q4_written"}


@pytest.mark.parametrize("path", [None, ROOT / "tests/courses/wider"], ids=["lecture", "own"])
def test_the_lesson_reads_in_order_and_shows_all_points(path):
    course = load_course(path)
    cells = json.loads(notebook_text(course, solved=False))["cells"]
    ids = [each["metadata"].get("nbgrader", {}).get("grade_id") for each in cells]
    for exercise in course.exercises:
        at = ids.index(exercise.id)
        assert all(ids.index(name) < at for name in exercise.needs)
        heading = cells[at - 1]["source"].partition("\n")[0]
        assert re.search(rf"\({course.points[exercise.id]:g} points?\)$", heading)
        if exercise.id.endswith("jacobian"):
            assert re.search(r"(?is)Jacobian.*\brow.*\bcolumn", cells[at - 1]["source"])
    assert ids[-1] == "total" and not cells[-1]["metadata"]["nbgrader"]["grade"]


def test_the_closing_cell_and_the_first_change_no_mark(release, kit):
    assert kit.grade(save(kit.folder / NOTEBOOK, answered(release))).score == 100
