"""Running `grade class` again: everything is current, and nothing that a person typed is lost."""

import json
import os
import shutil
import stat
import zipfile

import pytest
from class_support import decide, grade_class, grades
from released import unpack
from support import edit, grade, kit_copy, linux_only, returning, solved

from grader.storage import locked

pytestmark = linux_only
COURSE = "[points]\nmse = 13\n[late]\npercent_per_day = 10\n"


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    solved(folder / "in/a")
    solved(folder / "in/b", sigmoid=returning("sigmoid", "1 / (1 + np.exp(z))"))
    (folder / "course.toml").write_text(COURSE)
    grade_class(folder, "--course", "course.toml", "--jobs", "1")
    return folder


@pytest.fixture
def graded(first_run, tmp_path):
    folder = shutil.copytree(first_run, tmp_path / "copy")
    edit(folder / "out/class.json", str(first_run), str(folder))
    return folder


def contents(folder):
    """Less the file that notes the others' times."""
    files = (path for path in (folder / "out").rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if path.name != ".results"}


def scores(folder):
    return {name: row["score"] and float(row["score"]) for name, row in grades(folder).items()}


def test_a_first_run(first_run):
    out = first_run / "out"
    assert (out / "adjustments.csv").read_text() == "student,item,value,comment\n"
    assert [stat.S_IMODE(p.stat().st_mode) for p in (out, out / "class.json")] == [0o700, 0o600]
    assert list(grades(first_run)["b"])[-3:] == ["notes", "automatic", "penalty"]
    assert not (out / "feedback.zip").exists() and not (out / "earlier").exists()


def test_the_course_is_remembered_and_a_kept_report_gives_the_same_files(graded):
    before = contents(graded)
    assert "(2 unchanged)" in grade_class(graded).stdout
    assert contents(graded) == before
    (graded / "course.toml").unlink()
    assert "its copy from the last run was used" in grade_class(graded).stdout
    assert scores(graded) == {"a": 110, "b": 108}


def test_what_has_not_changed_is_not_read_and_every_change_is_seen(graded):
    def is_passed_over():
        before = (graded / "out/.results").stat().st_ino
        grade_class(graded)
        return (graded / "out/.results").stat().st_ino == before

    decide(graded, "a,late,1")
    assert not is_passed_over()
    assert is_passed_over() and scores(graded) == {"a": 99, "b": 108}
    edit(graded / "course.toml", "percent_per_day = 10", "percent_per_day = 20")
    assert not is_passed_over() and scores(graded) == {"a": 88, "b": 108}
    # The same size and time, as after unpacking a new download over the old one.
    was = (work := graded / "in/b/losses.py").stat()
    edit(work, "np.mean(np.square", "np.amax(np.square")
    os.utime(work, ns=(was.st_atime_ns, was.st_mtime_ns))
    assert not is_passed_over() and scores(graded) == {"a": 88, "b": 95}
    decide(graded, "b,total,1")
    (graded / "out/students/a.html").unlink()
    assert not is_passed_over() and scores(graded) == {"a": 88, "b": 1}
    assert (graded / "out/students/a.html").exists()
    (graded / "out/.results").write_bytes((graded / "out/.results").read_bytes()[:200])
    assert "(2 unchanged)" in grade_class(graded).stdout


def test_a_library_that_is_installed_or_upgraded_has_everyone_graded_again(graded):
    (graded / "site/scipy-1.0.dist-info").mkdir(parents=True)
    assert "unchanged" not in grade_class(graded, env={"PYTHONPATH": str(graded / "site")}).stdout


def test_feedback_is_not_cut_to_the_instructors_window(graded):
    (graded / "in").rename(graded / "before")
    (graded / "in").mkdir()
    shutil.copy(graded / "before/b/activations.py", graded / "in/bob_111_901_activations.py")
    grade_class(graded, env={"COLUMNS": "30"})
    with zipfile.ZipFile(graded / "out/feedback.zip") as archive:
        lines = archive.read("bob_111_901_activations.py").decode().splitlines()
    assert max(len(line) for line in lines if line.startswith("#   ")) > 60


def test_a_row_may_wait_for_a_participant_who_is_marked_blind(graded):
    (graded / "sheet.csv").write_text("Identifier,Grade,Maximum Grade\nParticipant 7,,10\n")
    decide(graded, "7,extension,2")
    assert "7 has no submission" in grade_class(graded, "--gradebook", "sheet.csv").stdout


def test_a_mended_course_says_whose_marks_changed(graded):
    (graded / "course.toml").write_text('leave_out = ["sigmoid"]\n' + COURSE)
    said = grade_class(graded).stdout
    assert "Marks that changed since the last run (1).\n  a: 110 -> 108 (-2)\n" in said


def test_results_of_the_first_release_do_not_fall_back_to_another_course(tmp_path):
    stored = unpack(tmp_path / "stored")
    table = (stored / "results/grades.csv").read_bytes()
    words = ("class", "submissions", "--output", "results")
    assert "Give it once more with --course" in grade(*words, cwd=stored, status=2).stderr
    said = grade(*words, "--course", "course.toml", "--jobs", "1", cwd=stored, status=1).stdout
    assert "Marks that changed" not in said
    assert [path.read_bytes() for path in stored.glob("results/earlier/*/grades.csv")] == [table]


def test_an_adjustment_runs_no_code(graded):
    decide(graded, "b,sigmoid,1.5,Only the <sign>", "b,late,1")
    (scratch := graded / "scratch").mkdir()
    untouched = scratch.stat().st_mtime_ns
    said = grade_class(graded, env={"TMPDIR": str(scratch)}).stdout
    assert scratch.stat().st_mtime_ns == untouched
    assert "b: 108 -> 98.55 (-9.45)" in said
    row = grades(graded)["b"]
    assert [row[c] for c in ("activations", "automatic", "penalty", "late")] == [
        *("17.5", "108.0", "10.95", "yes")
    ]
    page = (graded / "out/students/b.html").read_text("utf-8")
    for text in ("98.55 / 110", "1.5 of 2 points, in place of the automatic 0", "&lt;sign&gt;"):
        assert text in page
    assert json.loads((graded / "out/students/b.json").read_bytes())["score"] == 98.55


def test_a_decision_is_flagged_until_it_is_confirmed_on_the_changed_work(graded):
    decide(graded, "b,sigmoid,1,Appeal", "b,tanh,1,Copied", "a,total,50")
    edit(graded / "in/b/activations.py", "1 / (1 + np.exp(z))", "1 / (2 + np.exp(z))")
    for _ in range(2):
        said = grade_class(graded).stdout
        assert (
            said.count("Decided before") == 1 and "b: Decided before the change: sigmoid." in said
        )
    edit(graded / "out/adjustments.csv", "Appeal", "Appeal upheld")
    assert "Decided before" not in grade_class(graded).stdout
    assert scores(graded) == {"a": 50, "b": 108}


def test_a_bad_row_changes_nothing(graded):
    decide(graded, "a,total,5", "b,sigmoid,20")
    (graded / "other.toml").write_text("")
    before = contents(graded)
    said = grade_class(graded, "--course", "other.toml", status=2).stderr
    assert "adjustments.csv, line 3" in said and contents(graded) == before


def test_work_that_was_not_graded_is_tried_again_and_can_be_given_a_total(graded):
    (graded / "in/c.ipynb").write_text("{")
    grade_class(graded, status=1)
    decide(graded, "c,total,70,Read on paper")
    assert "c: not graded -> 70\n" in grade_class(graded).stdout
    assert (grades(graded)["c"]["status"], scores(graded)["c"]) == ("graded", 70)
    assert "Read on paper" in (graded / "out/students/c.html").read_text("utf-8")


def test_edits_and_stale_files_are_set_aside(graded):
    out = graded / "out"
    edit(out / "grades.csv", "110.0", "typed in the table")
    edit(out / "students/a.html", "Full marks.", "typed in the page")
    shutil.rmtree(graded / "in/b")
    decide(graded, "b,total,1")
    said = grade_class(graded).stdout
    assert said.count("edited by hand") == 2 and "b: 108 -> no submission" in said
    (aside,) = (out / "earlier").iterdir()
    assert "typed in the table" in (aside / "grades.csv").read_text()
    assert "typed in the page" in (aside / "students/a.html").read_text("utf-8")
    assert (aside / "students/b.html").exists() and scores(graded) == {"a": 110}
    assert sorted(path.name for path in (out / "students").iterdir()) == ["a.html", "a.json"]
    assert "edited" not in grade_class(graded).stdout


def test_a_second_run_at_once_is_refused(graded):
    with locked(graded / "out/.lock"):
        (partial := graded / "out/.partial").mkdir()
        assert "Another run is using out" in grade_class(graded, status=2).stderr
        assert partial.exists()


def test_a_machine_that_fails_the_solutions_grades_nobody(graded):
    env = kit_copy(graded / "kit")
    template = graded / "kit/grader/sandbox/template.py"
    edit(template, "import numpy as np\n", "import numpy as np\n\nnp.tanh = np.sin\n")
    before = grades(graded)
    assert "tanh loses marks here" in grade_class(graded, "--jobs", "1", env=env, status=3).stderr
    assert grades(graded) == before


def test_a_course_is_followed_when_it_moves_with_its_results(graded, tmp_path):
    copied = shutil.copytree(graded, tmp_path / "copied")
    edit(copied / "course.toml", "13", "23")
    assert "Say which with --course" in grade_class(copied, status=2).stderr
    shutil.rmtree(graded)
    assert f"Course: {copied / 'course.toml'}\n" in grade_class(copied).stdout
    assert scores(copied) == {"a": 120, "b": 118}


def test_a_forgotten_gradebook_or_column_loses_nothing(graded):
    export = "Student,ID,SIS Login ID,Quiz (7),Essay (8)\nPoints Possible,,,10,10\n"
    (graded / "export.csv").write_text(export + "Ann,1,a,3,\nBob,2,b,,\nCarol,3,c,,\n")
    grade_class(graded, "--gradebook", "export.csv", "--column", "quiz")
    assert "2 marks under 'Quiz (7)'" in grade_class(graded, "--gradebook", "export.csv").stdout
    (graded / "export.csv").unlink()
    grade_class(graded)
    assert grades(graded)["a"]["name"] == "Ann"
    assert "Carol (3)" in (graded / "out/index.html").read_text("utf-8")


def test_a_penalty_that_cannot_be_worked_out_is_not_dropped_in_silence(graded):
    assert "not known whether anyone handed in late" in grade_class(graded).stdout
    decide(graded, "a,late,0")
    assert "not known whether b handed in late" in grade_class(graded).stdout


def test_a_missing_library_is_named_as_the_cause(graded):
    solved(graded / "in/c", relu="def relu(z):\n    import torch\n    return torch.relu(z)")
    assert "Not graded: c: The answer to relu uses torch" in grade_class(graded, status=1).stdout


def test_a_course_file_that_was_not_given_is_pointed_out(graded):
    run = grade("class", "in", "--output", "new", "--jobs", "1", cwd=graded)
    assert "Course: the built-in one" in run.stdout and "--course ." in run.stderr
