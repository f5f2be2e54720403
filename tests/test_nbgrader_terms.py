"""Which course grades an nbgrader assignment: the released one, a mended one, and lateness."""

import datetime
import shutil

import pytest
from nbgrader_support import NAME, Classroom, by_both, course  # noqa: F401
from support import cell, linux_only, returning

# ruff: noqa: F811
pytestmark = [linux_only, pytest.mark.xdist_group("nbgrader")]


def released_with(folder, text):
    (folder / "mine").mkdir()
    (folder / "mine/course.toml").write_text(text)
    classroom = Classroom.of(folder / "release", folder / "mine")
    shutil.rmtree(folder / "mine")
    return classroom


def test_a_mended_course_changes_the_marks_and_is_remembered(course):
    course.hand_in("ada", course.answered())
    course.hand_in("ben", course.answered(q2=returning("q2", "7"), relu=returning("relu", "z")))
    course.autograde()
    course.mark_by_hand("ben", "check_q2", 3)
    course.mark_by_hand("ben", "check_relu", 1)
    told = course.mend('leave_out = ["q2"]\n[points]\nrelu = 4')
    assert "ada: 100 -> 96 (-4)" in told and "ben: 96 -> 94 (-2)" in told
    (course.folder / "mend.toml").unlink()
    for by in ("grade", "nbgrader"):
        told = course.autograde(by=by)
        assert "mended course" in told and "Changed" not in told
        assert course.exported() == {"ada": 96, "ben": 94}
    course.generate()
    assert course.exported("max_score") == {"ada": 96, "ben": 96}
    page = course.page("ben")
    assert "(Score: 94.0 / 96.0)" in page and "q2 (left out)" in page and "relu 2 / 4" in page
    shutil.rmtree(course.root / "mended")
    assert "ben: 94 -> 96 (+2)" in course.autograde()
    assert course.marks("manual_score")["ben", "q2"] == 3


def test_whoever_is_not_yet_regraded_is_named_and_never_above_the_maximum(course):
    for student in ("ada", "ben"):
        course.hand_in(student, course.answered())
    course.autograde()
    told = course.mend('leave_out = ["q7"]', "--student", "ada")
    assert "Not yet regraded since the course changed: ben." in told
    assert "before the course changed: ben" in course.run("nbgrader", "export")
    assert course.exported() == {"ada": 94, "ben": 94}
    assert "Not yet" not in course.autograde()


def test_without_a_course_folder_the_check_cells_give_points_and_limits(tmp_path):
    course = released_with(tmp_path, "[points]\nq1 = 2\n[limits]\ncall_seconds = 0.3")
    shutil.rmtree(course.root / "course", ignore_errors=True)
    with course.editing_source() as source:
        source["metadata"].pop("activation_kit", None)
    course.hand_in("ada", course.answered(relu="def relu(z):\n    while True: pass"))
    course.autograde()
    assert course.exported() == {"ada": 94}
    assert "0.3 s" in cell(course.shown("ada"), "check_relu")["outputs"][0]["text"]


def test_points_edited_in_the_notebook_outlast_a_mend_of_something_else(course):
    with course.editing_source() as source:
        cell(source, "check_relu")["metadata"]["nbgrader"]["points"] = 7
    course.hand_in("ada", course.answered())
    assert "Mean score 105." in course.autograde()
    assert "Mean score 99." in course.mend('leave_out = ["q7"]')


@by_both
def test_the_late_policy_follows_timestamps_extensions_and_manual_marks(course, by):
    course.hand_in("early", course.answered())
    policy = "[late]\npercent_per_day = 10\nmost = 25"
    assert "no due date" in course.mend(policy)
    course.set_due_date()
    course.hand_in("minute", course.answered(), at="2099-01-01 12:01:00.000000 UTC")
    course.hand_in("week", course.answered(), at="2099-01-08 12:00:00.000000 UTC")
    course.autograde(by=by)
    assert course.exported() == {"early": 100, "minute": 90, "week": 75}
    course.mark_by_hand("minute", "check_q2", 0)
    with course.gradebook() as book:
        book.find_submission(NAME, "week").extension = datetime.timedelta(days=5)
    assert "(Score: 80.0 / 100.0)" in course.page("week")
    assert course.exported() == {"early": 100, "minute": 84.6, "week": 80}
    course.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
    assert "Remove one" in course.autograde("--student", "week", by=by, status=2)
