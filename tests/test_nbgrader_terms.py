"""Which course grades an nbgrader assignment: the released one, a mended one, and lateness."""

import datetime
import html
import shutil

import pytest
from nbgrader_support import NAME, Classroom, by_both, course  # noqa: F401
from support import LECTURE, ROOT, cell, linux_only, returning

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


@pytest.mark.slow
def test_without_a_course_folder_the_check_cells_give_points_and_limits(tmp_path):
    course = released_with(tmp_path, "[points]\nq1 = 2\n[limits]\ncall_seconds = 0.3")
    shutil.rmtree(course.root / "course")
    course.hand_in("ada", course.answered())
    assert "a course of its own" in course.autograde(status=2)
    with course.editing_source() as source:
        source["metadata"].pop("activation_kit", None)
    course.hand_in("ada", course.answered(relu="def relu(z):\n    while True: pass"))
    course.autograde()
    assert course.exported() == {"ada": 94}
    assert "0.3 s" in cell(course.shown("ada"), "check_relu")["outputs"][0]["text"]


@pytest.mark.slow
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
    course.hand_in("early", course.answered(), at="")
    assert "lateness is unknown: early" in course.autograde("--student", "early")
    course.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
    assert "Remove one" in course.autograde("--student", "week", by=by, status=2)


OWN = """written = ["q4"]
leave_out = ["q9.c"]
[questions.q9]
title = "Q9 Saturation"
points = 4
text = "Mark each True or False."
statements = [
  { text = "Tanh's slope never exceeds 1.", truth = true, explanation = "It is 1 - tanh(z)^2." },
  { text = "Softplus is flat for large z.", truth = false, explanation = "Its slope tends to 1." },
  { text = "ReLU is bounded above.", truth = false, explanation = "It is z for z > 0." },
]
"""
WORDS = "Each slope is < 1, " + "and many of them are multiplied, " * 20 + "so little arrives."


@pytest.fixture(scope="module")
def own_release(tmp_path_factory):
    return released_with(tmp_path_factory.mktemp("own"), OWN)


@pytest.fixture
def own(own_release, tmp_path):
    return own_release.copy(tmp_path / "own")


def test_an_instructors_course_grades_with_no_option_and_a_statement_can_be_left_out(own):
    own.hand_in("ada", own.answered(q9='def q9():\n    return {"a": False, "b": False}'))
    own.autograde(by="nbgrader")
    assert own.marks()["ada", "q9"] == 0
    # This copy has forgotten that (c) was never asked.
    assert "ada: 100 -> 104 (+4)" in own.mend(OWN.replace("q9.c", "q9.a"))
    assert "(a) does not count" in own.page("ada")
    (own.root / "courses").mkdir()
    (own.root / "course").rename(own.root / "courses" / NAME)
    shutil.rmtree(own.root / "mended")
    assert "ada: 104 -> 100 (-4)" in own.autograde()


@by_both
def test_a_course_with_other_exercises_or_other_keys_is_refused(own, by):
    own.hand_in("ada", own.answered())
    for text, cause in (
        ("title = 'Other'", "lacks: q9."),
        (f'variant = "spring"\n{OWN}', "variant 'spring'"),
    ):
        if by == "grade":
            assert cause in own.mend(text, status=2) and not (own.root / "mended").exists()
        (own.root / "course/course.toml").write_text(text)
        assert cause in own.autograde(by=by, status=2)
    assert set(own.marks().values()) <= {None}


def test_another_terms_notebook_is_not_graded(course):
    old = course.answered()
    old["metadata"]["activation_kit"]["variant"] = "autumn"
    course.hand_in("ada", old)
    assert "autumn" in course.autograde(status=1) and course.exported() == {"ada": None}


@by_both
def test_written_answers_wait_for_a_marker_wherever_they_are(own, by):
    own.hand_in("blank", own.answered())
    own.hand_in("cell", own.answered(q4_written=WORDS))
    lost = own.answered(q4_written=WORDS)
    cell(lost, "q4_written")["metadata"] = {}
    own.hand_in("lost", lost)
    folder = own.hand_in("file", own.answered()).parent
    (folder / "questions.py").write_text(f"def q4_written():\n    return {WORDS!r}")
    own.autograde(by=by)
    writers = ("cell", "lost", "file")
    assert own.for_review() == {(student, "q4_written") for student in writers}
    for student in writers:
        assert html.escape(WORDS) in cell(own.shown(student), "q4_written")["source"]
    own.mark_by_hand("cell", "q4_written", 1.5)
    assert own.exported() == {"blank": 104, "cell": 105.5, "lost": None, "file": None}
    model = html.escape(LECTURE.catalogue["q4_written"].model_answer[:40], quote=False)
    assert model in str(own.shown("lost"))
    page = own.page("lost")
    assert "q4_written (not marked yet)" in page and model not in page
    own.autograde("--student", "cell", by=by)
    assert ("cell", "q4_written") not in own.for_review()
    own.hand_in("cell", own.answered(q4_written="Other words."))
    own.autograde("--student", "cell", by=by)
    assert ("cell", "q4_written") in own.for_review()


def test_without_our_feedback_no_rubric_is_put_in(own):
    (own.root / "nbgrader_config.py").unlink()
    own.hand_in("ada", own.answered(q4_written=WORDS))
    assert "gives 0 for the unmarked work of: ada." in own.autograde()
    assert "Model answer" not in str(own.shown("ada"))


@pytest.mark.slow
def test_a_second_course_is_graded_alone_and_beside_the_first(course, tmp_path):
    second = Classroom.of(tmp_path / "second", ROOT / "examples/gradient-descent")
    second.hand_in("ada", second.answered())
    second.autograde()
    full = second.exported("max_score")
    assert second.exported() == full and second.name != NAME
    shutil.copytree(second.source.parent, course.root / "source" / second.name)
    beside = Classroom(course.folder, second.name)
    beside.generate()
    beside.hand_in("ada", beside.answered())
    assert "--assignment" in beside.autograde(status=2)
    assert f"courses/{second.name}" in beside.autograde("--assignment", second.name, status=2)
    shutil.copytree(second.root / "course", course.root / "courses" / second.name)
    assert f"Mean score {full['ada']:g}." in beside.autograde("--assignment", second.name)
