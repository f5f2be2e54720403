"""The real nbgrader cycle, and the same scores by every road."""

import datetime
import os
import shutil
import signal
import sqlite3
import stat
import subprocess
from contextlib import closing

import pytest
from nbgrader_support import NAME, by_both, course  # noqa: F401
from support import (
    LECTURE,
    NOTEBOOK,
    ROOT,
    TOOLS,
    by_id,
    cell,
    code_cell,
    linux_only,
    returning,
    run,
    save,
    wait_until,
)

from grader.classroom.preprocessors import without_scores
from grader.storage import locked

# ruff: noqa: F811
pytestmark = [linux_only, pytest.mark.xdist_group("nbgrader")]
CHANGES = {
    "solved": {},
    "fragile": {
        "tanh": returning("tanh", "np.sinh(z) / np.cosh(z)"),
        "q1": returning("q1", ".5, .8808, 1"),
    },
    "wrong": {
        "sigmoid": returning("sigmoid", "1 / (2 + np.exp(-z))"),
        "sigmoid_derivative": returning("sigmoid_derivative", "sigmoid(z) * (1 - sigmoid(z))"),
        "q2": returning("q2", "7"),
    },
    "warning": {
        "sigmoid": returning("sigmoid", "1 / (1 + np.exp(-z))") + "sigmoid(np.array(-1e3))"
    },
    "blank": None,
}
TOTALS = {"solved": 100, "fragile": 97.6, "wrong": 92, "warning": 100, "blank": 0}

LATE = "2099-01-02 10:00:00.000000 UTC"


def hand_in(course, *students):
    for name in students or CHANGES:
        course.hand_in(name, course.answered(CHANGES[name] is not None, **CHANGES[name] or {}))


def through_the_exchange(course, student, file=NOTEBOOK):
    course.nbgrader("release_assignment")
    course.as_student(student, "fetch_assignment")
    (course.home / NAME / NOTEBOOK).unlink()
    save(course.home / NAME / file, course.answered(**CHANGES[student]))
    course.as_student(student, "submit")
    course.nbgrader("collect")


def fetched_feedback(course, student):
    course.nbgrader("generate_feedback", "--student", student, "--force")
    course.nbgrader("release_feedback", "--student", student)
    course.as_student(student, "fetch_feedback")
    (page,) = course.home.glob(f"{NAME}/feedback/*/*.html")
    # The student is another user, and the exchange's copy has the page's own mode.
    assert all(mode(p) & stat.S_IROTH for p in course.folder.glob("exchange/*/feedback/*.html"))
    return page.read_text("utf-8")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def expected(kit, course):
    reports = {f.name: kit.grade(f / NAME) for f in (course.root / "submitted").iterdir()}
    assert all(report.score == TOTALS[name] for name, report in reports.items())
    return {(name, e): r.score for name in reports for e, r in by_id(reports[name]).items()}


@pytest.mark.slow
def test_validate_shows_the_diagnosis(course):
    path = save(course.home / NOTEBOOK, course.answered(**CHANGES["fragile"]))
    told = run(TOOLS / "nbgrader", "validate", path, cwd=course.home, env=course.env).stdout
    assert "VALIDATION FAILED ON 2 CELL(S)" in told and "tanh(1000.0) gave nan" in told


def test_grade_autograde_through_to_feedback_and_export(course, kit):
    through_the_exchange(course, "fragile")
    hand_in(course, "solved", "wrong", "warning", "blank")
    assert "Graded 5 of 5" in course.autograde("--jobs", 2)
    assert course.marks() == expected(kit, course)
    assert "tanh(1000.0) gave nan" in fetched_feedback(course, "fragile")
    assert course.exported() == TOTALS
    page = course.page("wrong")
    explanation = LECTURE.catalogue["q4"].statements["a"].explanation[-20:]
    assert not any(secret in page for secret in ("hidden_batch", "expected 0.1053", explanation))


@pytest.mark.parametrize("configured", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_plain_nbgrader_gives_the_same_scores(course, kit, configured):
    hand_in(course, "fragile", "wrong", "warning", "blank")
    if not configured:
        (course.root / "nbgrader_config.py").unlink()
    course.autograde(by="nbgrader")
    assert course.marks() == expected(kit, course)


def test_no_execute_takes_no_mark_from_a_students_outputs(course):
    hand_in(course, "blank")
    course.autograde("--no-execute", by="nbgrader")
    assert set(course.marks().values()) == {0}


@by_both
def test_no_notebook_stops_the_run_or_escapes(course, by):
    solved = course.answered(relu=returning("relu", "z"), check_relu="2.0")
    escape = code_cell(f"open({str(course.root / 'escaped')!r}, 'w')\nimport os\nos._exit(0)")
    damaged = {
        "doubled": [*solved["cells"], cell(solved, "tanh"), escape],
        "stripped": [each | {"metadata": {}} for each in (escape, *solved["cells"])],
        "deleted": [each for each in solved["cells"] if "import check" not in each["source"]],
    }
    for name, cells in damaged.items():
        course.hand_in(name, solved | {"cells": cells})
    course.hand_in("cut", {}).write_text("{")
    told = course.autograde(by=by, status=1)
    assert "Not graded: cut" in told or by == "nbgrader"
    assert course.exported() == dict.fromkeys(damaged, 98) | {"cut": None}
    assert not (course.root / "escaped").exists() and not course.path("autograded", "cut").exists()


@by_both
def test_work_that_was_not_graded_is_flagged_and_never_exported_as_zero(course, by):
    with course.gradebook() as book:
        for student in ("absent", "waiting"):
            book.add_student(student)
    course.hand_in("ada", course.answered() | {"cells": [code_cell("x = 1\n" * 200_000)]})
    assert "characters of code" in course.autograde(by=by, status=1)
    course.hand_in("waiting", course.answered())
    assert course.flagged() == {"ada"} and ("ada", "relu") in course.for_review()
    assert course.exported() == {"absent": 0, "ada": None, "waiting": None}
    course.hand_in("ada", course.answered())
    assert "Changed" not in course.autograde("--student", "ada", by=by)
    assert not course.flagged() and not course.for_review() and course.exported()["ada"] == 100


def test_a_score_is_emptied_whatever_commas_the_names_have():
    table = "w,,,Li, Al,Li,Al, Jr,,0,0,0,9\nw,,,Li,,,,5,0,5,9\n"
    assert without_scores(table, {("w", "Li, Al")}) == table.replace("0,0,0", "0,0,")


def test_a_student_who_cannot_be_recorded_stops_nobody_else(course):
    course.configure("c.Autograde.create_student = False")
    with course.gradebook() as book:
        for student in ("ada", "undated"):
            book.add_student(student)
    for student in ("ada", "stranger", "bad\udcff"):
        course.hand_in(student, course.answered())
    course.hand_in("undated", course.answered(), at="yesterday")
    told = course.autograde(status=1)
    assert all(cause in told for cause in ("create_student", "not UTF-8", "holds no date"))
    assert course.exported() == {"ada": 100, "undated": None}


def test_earlier_marks_stand_in_doubt_when_a_resubmission_is_unreadable(course):
    hand_in(course, "solved")
    course.autograde()
    course.hand_in("solved", {}, at=LATE).write_text("{")
    assert "earlier marks still stand" in course.autograde(status=1)
    assert "needs manual grading: solved" in course.run("nbgrader", "export")
    shutil.rmtree(course.root / "submitted/solved")
    hand_in(course, "blank")
    assert "no submission any more: solved" in course.autograde()


def test_a_markers_work_survives_and_the_feedback_and_the_mean_follow(course):
    course.configure("c.LateSubmissionPlugin.penalty_method = 'zero'", "del c.GenerateFeedback")
    course.set_due_date()
    hand_in(course, "solved", "wrong", "blank")
    for student in ("solved", "wrong"):
        (course.path("submitted", student) / "timestamp.txt").write_text(LATE)
    assert "Mean score 0." in course.autograde()
    assert "(Score: 0.0 / 100.0)" in course.page("wrong")
    with course.gradebook() as book:
        book.find_submission(NAME, "wrong").extension = datetime.timedelta(days=3)
        mark = book.find_grade("check_q2", NAME, NAME, "wrong")
        mark.manual_score, mark.extra_credit = 3, 0.5
        book.find_comment("q2", NAME, NAME, "wrong").manual_comment = "Half for the method."
    told = course.autograde()
    assert "Mean score 31.83." in told and f"generate_feedback {NAME} --force" in told
    assert course.exported() == {"solved": 0, "wrong": 95.5, "blank": 0}
    assert not course.path("feedback", "wrong").exists()
    page = course.page("wrong")
    assert "(Score: 95.5 / 100.0)" in page and "Half for the method." in page
    assert not course.for_review()
    with course.gradebook() as book:
        assert book.find_comment("q2", NAME, NAME, "blank").comment == "No response."


def test_feedback_is_current_after_a_manual_mark_and_opens_with_a_summary(course):
    hand_in(course, "wrong")
    course.autograde()
    assert ">q2 0 / 6</a>" in course.page("wrong")
    course.mark_by_hand("wrong", "check_q2", 3)
    page = course.page("wrong")
    assert ">q2 3 / 6</a>" in page and "Activations</th>" in page and "Test cell" not in page
    (course.path("feedback", "wrong") / "by hand.pdf").write_text("mine")
    course.autograde()
    left = {path.name for path in course.path("feedback", "wrong").iterdir()}
    assert "by hand.pdf" in left and f"{NAME}.html" not in left


@pytest.mark.parametrize("configured", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_renamed_notebook_gets_its_feedback(course, configured):
    if not configured:
        (course.root / "nbgrader_config.py").unlink()
    through_the_exchange(course, "fragile", "My homework.ipynb")
    assert ("Renamed the notebook" in course.autograde()) != configured
    assert "(Score: 97.6 / 100.0)" in fetched_feedback(course, "fragile")


def test_settings_apply_as_under_nbgrader_even_from_another_root(course):
    (course.home / "nbgrader_config.py").write_text(f"c.CourseDirectory.root = '{course.root}'")
    course.configure(
        "c.LateSubmissionPlugin.penalty_method = 'zero'",
        f"c.CourseDirectory.db_url = 'sqlite:///{course.root}/gradebook.db?timeout=30'",
        "c.CourseDirectory.student_id = 'w*'",
        "c.CourseDirectory.student_id_exclude = 'warning'",
        "def hook(**given):",
        "    with open('hooks', 'a') as log: print(given, os.listdir('submitted')[:0], file=log)",
        "c.Autograde.pre_convert_hook = c.Autograde.post_convert_hook = hook",
    )
    course.set_due_date()
    hand_in(course, "solved", "wrong", "warning")
    (course.path("submitted", "wrong") / "timestamp.txt").write_text(LATE)
    seen = []
    for words in (("grade", "autograde", "."), ("nbgrader", "autograde", NAME, "--force")):
        course.run(*words, folder=course.home)
        seen.append((course.root / "hooks").read_text())
        (course.root / "hooks").unlink()
        assert course.exported("late_submission_penalty") == {"wrong": 92}
    assert seen[0] == seen[1] and seen[0].count(NOTEBOOK) == 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("c.Autograde.autograde_preprocessors.append('mine.Bonus')", "mine.Bonus would not be run"),
        ("c.CourseDirectory.notebook_id = 'other'", "notebook_id"),
        ("c.CourseDirectory.student_id = 'nobody'", "student_id"),
        ("c.CourseDirectory.assignment_id = 'other'", "--assignment"),
        ("c.LateSubmissionPlugin.penalty_method = zero", "NameError"),
    ],
)
def test_a_setting_that_cannot_be_followed_is_refused(course, line, cause):
    hand_in(course, "solved")
    course.configure(line)
    assert cause in course.autograde(status=2) and not course.marks()


@by_both
@pytest.mark.parametrize("is_shared", [False, True])
def test_marks_and_work_are_the_owners_or_the_groups(course, by, is_shared):
    course.configure(f"c.CourseDirectory.groupshared = {is_shared}")
    hand_in(course, "solved")
    (course.root / "gradebook.db").chmod(0o644)
    course.autograde(by=by)
    folders = [course.root / name for name in (".", "source", "autograded", "feedback")]
    assert {mode(folder) for folder in folders} == {0o2770 if is_shared else 0o700}
    assert (
        mode(course.root / "gradebook.db") == mode(course.source) == (0o660 if is_shared else 0o600)
    )
    graded = course.path("autograded", "solved")
    assert mode(graded / NOTEBOOK) == (0o664 if is_shared else 0o444)
    if is_shared and by == "grade":
        assert mode(graded) == mode(graded.parent) == 0o2770


def test_a_second_run_is_refused(course):
    hand_in(course, "solved")
    with locked(course.root / ".grade.lock"):
        assert "Another run" in course.autograde(status=2)
    assert not course.marks()


def test_ctrl_c_stops_it_and_the_next_run_finishes(course):
    hand_in(course, "solved")
    course.hand_in("slow", course.answered(relu="def relu(z):\n    while True: pass"))
    with subprocess.Popen(
        [TOOLS / "grade", "autograde", course.root, "--jobs", "1"],
        env=course.env,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        wait_until((course.root / "autograded/.partial").exists)
        os.killpg(process.pid, signal.SIGINT)
        told = process.communicate(timeout=60)[1]
    assert (process.returncode, told.strip()) == (130, "Stopped.")
    assert not list((course.root / "autograded").iterdir())
    assert "Graded 1 of 1" in course.autograde("--student", "solved")


def test_a_write_that_fails_midway_leaves_the_gradebook_whole(course):
    hand_in(course, "solved")
    with closing(sqlite3.connect(course.root / "gradebook.db")) as database:
        database.execute(
            "CREATE TRIGGER t BEFORE INSERT ON comment BEGIN SELECT RAISE(ABORT, 'full'); END"
        )
    assert "gradebook could not be used" in course.autograde(status=3)
    assert course.marks() == {} and not list((course.root / "autograded").iterdir())


def test_without_a_gradebook_it_says_what_to_run(course):
    assert "generate_assignment" in course.run("grade", "autograde", ROOT / "docs", status=2)
