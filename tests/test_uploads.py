"""From a download to what the LMS holds after the uploads, against the models in importers.py."""

import ast
import io
import tarfile
import zipfile

import nbformat
import pytest
from importers import Canvas, Moodle, read_csv, write_zip

from grader.classroom.lms.feedback import Page, write_feedback_zip
from grader.classroom.lms.gradebook import Mark
from grader.classroom.lms.intake import find_students
from grader.classroom.lms.opening import open_gradebook
from grader.course import load_course

COURSE = load_course()
WORK = {"activations.py": ""}
USERS = {12: "One, Student", 345: "Twö-Two, Student", 346: "Three, Student"}
PARTICIPANTS = {7: "Student One", 8: "Student O'Twö", 9: "Student_Three"}


@pytest.fixture
def fetch(tmp_path):
    def download_and_export(lms):
        book = open_gradebook(lms.export(tmp_path / "export.csv"), None, COURSE)
        download = lms.download(tmp_path / "class.zip")
        students, absent = book.roll_call(
            find_students(download, COURSE, canvas_names=book.canvas_names).students
        )
        return book, students, [person.label for person in absent]

    return download_and_export


@pytest.fixture
def feedback(tmp_path):
    def write(students, text="Text"):
        pages = (Page(s, f"<p>For {s.id}</p>", f"{text} for {s.id}") for s in students)
        with (path := tmp_path / "feedback.zip").open("wb") as file:
            return path, write_feedback_zip(file, pages)

    return write


def with_work(lms, ids):
    for id in ids:
        lms.hand_in(id, WORK)
    return lms


def test_canvas_keeps_whatever_was_marked_since_the_export(fetch):
    canvas = with_work(Canvas(USERS, points=20), [12, 345])
    canvas.quiz[12] = 3.0
    book, (first, second), _ = fetch(canvas)
    canvas.quiz |= {12: 9.0, 345: 8.0}
    canvas.notes[12] = "Asked for help"
    canvas.grades |= {345: 11.0, 346: "EX"}
    filled = book.fill([Mark(first, 0.5, "Well done"), Mark(second, None)])
    canvas.import_grades(filled.content)
    assert canvas.grades == {12: 10.0, 345: 11.0, 346: "EX"}
    assert (canvas.quiz, canvas.notes) == ({12: 9.0, 345: 8.0}, {12: "Asked for help"})
    assert (canvas.points, filled.marks, filled.problems) == (20, 1, [])
    assert read_csv(filled.content)[0][4:] == ["Section", f"{canvas.title} (8)"]


def test_canvas_gives_names_lateness_and_who_is_missing(fetch):
    canvas = with_work(Canvas(USERS | {400: "Excused, Student"}), [12])
    canvas.hand_in(345, WORK, late=True)
    canvas.grades[400] = "EX"
    _, students, absent = fetch(canvas)
    assert [(s.name, s.hand_in.late, s.hand_in.days_late) for s in students] == [
        ("One, Student", False, None),
        ("Twö-Two, Student", True, None),
    ]
    assert absent == ["Three, Student (346)"]


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize("file", ["activations.py", "12_90002_activations.py"])
@pytest.mark.parametrize("group", ["team_12", "Team 12", "12", "2027_12", "lab_346_12", "a_12_b"])
def test_a_canvas_group_is_the_user_in_its_file_name(fetch, feedback, group, file, late):
    canvas = Canvas(USERS)
    canvas.hand_in(345, {file: ""}, late, group, members=[346])
    book, students, _ = fetch(canvas)
    filled = book.fill([Mark(student, 1) for student in students])
    canvas.import_grades(filled.content)
    assert canvas.grades == {345: 100}
    assert "other members have no mark" in filled.problems[0]
    canvas.import_feedback(feedback(students)[0])
    assert sorted(canvas.files) == [345, 346]


@pytest.mark.parametrize("file", ["345_90002_activations.py", "20270104_activations.py"])
def test_numbers_in_a_students_file_name_are_no_ids(fetch, file):
    canvas = Canvas(USERS)
    canvas.hand_in(12, {file: ""})
    _, (student,), _ = fetch(canvas)
    assert (student.id, student.uploads[0].name) == ("12", file)


def test_anonymous_grades_that_are_not_posted(fetch, feedback):
    canvas = with_work(Canvas(USERS), [12, 345])
    canvas.is_anonymous = True
    book, students, absent = fetch(canvas)
    filled = book.fill([Mark(student, 1) for student in students])
    (problem,) = filled.problems
    assert "until anonymous grades are posted" in problem
    assert (filled.marks, absent) == (0, [])
    canvas.import_feedback(feedback(students)[0])
    assert sorted(canvas.files) == [12, 345]


@pytest.mark.parametrize(("lms", "people"), [(Canvas, USERS), (Moodle, PARTICIPANTS)])
def test_a_mark_that_is_replaced_is_listed(fetch, lms, people):
    model, (first, second, _) = with_work(lms(people), people), people
    model.grades |= {first: 61.5, second: 50.0}
    book, students, _ = fetch(model)
    problem = book.fill([Mark(student, 0.5) for student in students]).problems[0]
    assert problem.endswith(f": {people[first]} ({first}) from 61.50 to 50.00.")


def test_canvas_feedback_is_valid_under_the_name_of_the_upload(fetch, feedback):
    names = ["work.py", "Work_1_2.ipynb", "work.ZIP", "work.pdf"]
    canvas = Canvas({100 + n: f"Number {n}, Student" for n in range(4)})
    for user, name in zip(canvas.people, names, strict=True):
        canvas.hand_in(user, {name: "", "scan.png": ""}, late=True)
    text = "coding: none\rraise SystemExit\x0c\0\n```\n![a](b) − \ud800 said"
    path, (note,) = feedback(fetch(canvas)[1], text)
    canvas.import_feedback(path)
    assert not canvas.ignored
    (python,), (notebook,), (zipped,) = canvas.files.values()
    assert [python[0], notebook[0], zipped[0]] == names[:3]
    assert ast.parse(python[1]).body == []
    assert b"said for 100" in python[1]
    nbformat.validate(parsed := nbformat.reads(notebook[1].decode(), 4))
    assert "\n    ![a](b) − ? said for 101" in parsed.cells[0].source
    assert zipfile.ZipFile(io.BytesIO(zipped[1])).read("report.html") == b"<p>For 102</p>"
    assert "nothing for Number 3, Student (103)" in note


@pytest.mark.parametrize(("name", "mode"), [("a.tar", "r:"), ("a.tar.gz", "r:gz")])
def test_canvas_feedback_on_a_tar_is_a_tar(fetch, feedback, name, mode):
    canvas = Canvas(USERS)
    canvas.hand_in(12, {name: ""})
    canvas.import_feedback(feedback(fetch(canvas)[1])[0])
    with tarfile.open(fileobj=io.BytesIO(canvas.files[12][0][1]), mode=mode) as archive:
        assert archive.extractfile("report.html").read() == b"<p>For 12</p>"


def test_the_same_feedback_gives_the_same_zip(fetch, feedback, monkeypatch):
    canvas = Canvas(USERS)
    canvas.hand_in(12, {"work.zip": ""})
    students = fetch(canvas)[1]
    before = feedback(students)[0].read_bytes()
    monkeypatch.setattr("time.time", lambda: 2e9)
    assert feedback(students)[0].read_bytes() == before


def test_moodle_takes_marks_comments_and_feedback(fetch, feedback):
    moodle = with_work(Moodle(PARTICIPANTS, points=20), PARTICIPANTS)
    moodle.mark(8, comment=' <p>See me,\n"soon"</p> ')
    moodle.mark(9, grade=4.0)
    kept = dict(moodle.comments)
    book, students, _ = fetch(moodle)
    comment = "=1 < 2 & <b>é\nNext"
    filled = book.fill(list(map(Mark, students, [0.5, 1, None], [comment] * 3)))
    moodle.import_grades(filled.content)
    moodle.import_feedback(feedback(students)[0])
    assert moodle.grades == {7: 10, 8: 20, 9: 4} and not moodle.ignored
    assert moodle.comments == kept | {7: "<p>=1 &lt; 2 &amp; &lt;b&gt;&#233;<br>Next</p>"}
    assert moodle.files == {id: {"report.html": b"<p>For %d</p>" % id} for id in PARTICIPANTS}
    assert filled.problems == [
        "With no final mark here, the LMS's stays: Student_Three (9) keeps 4.00.",
        "The comment already in Moodle stays for Student O'Twö (8).",
    ]


@pytest.mark.parametrize(
    ("name", "back"),
    [
        ("A B_7_assignsubmission_file_/a.py", "A B_7_assignsubmission_file_/report.html"),
        ("A B_7_assignsubmission_file_a.py", "A B_7_assignsubmission_file_/report.html"),
        ("~a_8_B_7_assignsubmission_file/a.py", "a 8 B_7_assignsubmission_file/report.html"),
        ("A_7_assignsubmission_onlinetext/a.html", "A_7_assignsubmission_file/report.html"),
        ("Default group_assignsubmission_file/a.py", ""),
    ],
)
def test_moodle_feedback_is_named_as_that_version_names_its_folders(tmp_path, name, back):
    (student,) = find_students(write_zip(tmp_path / "class.zip", {name: ""}), COURSE).students
    assert student.feedback_name == back


@pytest.mark.parametrize(
    ("ours", "other"),
    [("Group 1.1", "Group 11"), ("A-1", "A1"), ("team a", "Team A"), ("R&D_1: 'x'", "Student One")],
)
def test_a_moodle_group_reaches_its_members_only(fetch, feedback, ours, other):
    moodle = with_work(Moodle(PARTICIPANTS, groups={7: (ours, [8, 9]), 8: (other, [7])}), [7])
    book, students, absent = fetch(moodle)
    moodle.import_grades(book.fill([Mark(students[0], 1)]).content)
    moodle.import_feedback(feedback(students)[0])
    assert moodle.grades == {8: 100, 9: 100}
    assert (sorted(moodle.files), absent) == ([8, 9], ["Student One (7)"])


def test_groups_whose_folders_have_one_name_get_no_mark(fetch):
    moodle = with_work(Moodle(PARTICIPANTS, groups={1: ("1/1", [8]), 2: ("11", [7])}), [1])
    book, (student,), _ = fetch(moodle)
    filled = book.fill([Mark(student, 1)])
    assert filled.marks == 0
    assert "any of the groups '1/1' and '11'" in filled.problems[0]


def test_a_correction_needs_a_fresh_worksheet(fetch, tmp_path):
    moodle = with_work(Moodle(PARTICIPANTS), [7])
    book, (student,), _ = fetch(moodle)
    first = book.fill([Mark(student, 0.5)])
    moodle.import_grades(first.content)
    (tmp_path / "filled.csv").write_bytes(first.content)
    copy = open_gradebook(tmp_path / "filled.csv", None, COURSE)
    for stale in (book.fill([Mark(student, 1)], again=True), copy.fill([Mark(student, 1)])):
        moodle.import_grades(stale.content)
        assert moodle.grades == {7: 50}
        assert "download a fresh worksheet" in stale.problems[-1]
    fresh = fetch(moodle)[0]
    assert fresh.digest != book.digest
    corrected = fresh.fill([Mark(student, 1)])
    moodle.import_grades(corrected.content)
    assert moodle.grades == {7: 100}
    assert not any("fresh" in problem for problem in first.problems + corrected.problems)


def test_moodle_gives_lateness_drafts_and_who_is_missing(fetch):
    moodle = Moodle(PARTICIPANTS)
    moodle.hand_in(7, WORK, late="3 days", draft=True)
    moodle.hand_in(8, WORK)
    _, students, absent = fetch(moodle)
    assert [s.hand_in for s in students] == [
        (True, 3, True),
        (False, None, False),
    ]
    assert absent == ["Student_Three (9)"]
