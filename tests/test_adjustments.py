"""Reading the instructor's decisions, and the marks that follow from them."""

import os
from dataclasses import replace

import pytest
from support import parse_course

from grader.classroom.adjustments import Decision, read_adjustments
from grader.classroom.final_mark import final_mark
from grader.classroom.lms.intake import Student
from grader.classroom.lms.lateness import HandIn
from grader.errors import KitError
from grader.results import ExerciseResult, Report, SectionResult

COURSE = parse_course('leave_out = ["elu_derivative"]\n[late]\npercent_per_day = 10\nmost = 50')
FULL = parse_course("[late]\npercent_per_day = 10\nmost = 50")
NAMES = {"007": "Student A", "zoë": "Student B", "=x": "Student C", "Ab": "Twin", "aB": "Twin"}
STUDENTS = [Student(id, name, id, ()) for id, name in NAMES.items()]
UNKNOWN = HandIn()
HEADER = "student,item,value,comment\n"


@pytest.fixture
def read(tmp_path):
    def read(content, course=COURSE):
        path = tmp_path / "adjustments.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_adjustments(path, STUDENTS, course)

    return read


@pytest.mark.parametrize(
    "content",
    [
        HEADER + '007,relu,1.5,"Fair, naïve"',
        "\ufeffstudent;item;value;comment\r\n7;relu;1,5;Fair, naïve\r\n;;;\r\n",
        'sep=,\rStudent , Item,VALUE,comment,\r 7.0 , ReLU ,"1,50", "Fair, naïve",\r',
        "Week 4\n\nitem\tby\tcomment\tstudent\tvalue\nrelu\tTA\tFair, naïve\t'007\t1.5 points\n",
        '7,relu,1.50E+00,"Fair, naïve\0"\n' + HEADER,
        (HEADER + '007,relu,1.5,"Fair, naïve"\n') * 2,
    ],
)
def test_it_is_read_as_spreadsheets_save_it(read, content):
    assert read(content) == ({"007": (Decision("relu", 1.5, "Fair, naïve"),)}, [])


def test_ids_are_as_in_grades_csv(read):
    decided = read(HEADER + "'=x,late,2 days\nZOE\u0308,,,'- short\nzoë,,,Good\nAb,total,0\n")
    assert decided.by_student == {
        "=x": (Decision("late", 2, ""),),
        "zoë": (Decision("", 0, "- short"), Decision("", 0, "Good")),
        "Ab": (Decision("total", 0, ""),),
    }


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ("8,relu,1,", "no submission has the id '8'"),
        ("Student B,relu,1,", "Write the id, zoë"),
        ("ab,relu,1,", "Write the id, Ab or aB"),
        (",relu,1,", "names no student"),
        ("7,rellu,1,", "Did you mean 'relu'"),
        ("7,relu,15,", "from 0 to 2, not '15'"),
        ("7,relu,+1,", r"not '\+1'"),
        ("7,relu,-1,", "not '-1'"),
        ("7,total,nan,", "not 'nan'"),
        ("7,total,80%,", "not '80%'"),
        ("7,late,2027-01-02,", "a number of days"),
        ("7,relu,,Appeal", "has none"),
        ("7,,2,", "has no item"),
        ("7,relu,1,5", "too many cells"),
        ("7,relu,1,5,Appeal", "too many cells"),
        ('7,relu,1,"Appeal\n7,tanh,1,', "quotes"),
        ("7,MSE,2,", "line 2 gives this student another value"),
        (b"7,,,na\xefve", "Save it as CSV UTF-8"),
    ],
)
def test_a_bad_row_is_named(read, row, complaint):
    content = (HEADER + "007,mse,1,\n").encode() + (row.encode() if isinstance(row, str) else row)
    with pytest.raises(KitError, match=f"line 3: .*{complaint}"):
        read(content)


def test_an_emptied_file_does_not_undo_every_decision(read):
    with pytest.raises(KitError, match="the header must be"):
        read("")


def test_a_number_that_may_be_thousands_is_refused(read):
    with pytest.raises(KitError, match="two ways"):
        read(HEADER + '7,total,"1,000",', parse_course("[points]\nlosses = 2000"))


def test_a_decision_on_what_was_left_out_later_does_not_stop_the_run(read):
    decided = read(HEADER + "7,elu_derivative,1,")
    assert not decided.by_student and "line 2, does not count" in decided.notes[0]


def report(course=FULL, /, **changes):
    """Full marks, but for the changes: a share, or "pending"."""
    sections = {s: SectionResult(s.id, s.title, []) for s in course.sections}
    for exercise in course.exercises:
        result = ExerciseResult(exercise.id, "passed", 1.0, course.points[exercise.id])
        if (share := changes.get(exercise.id)) == "pending":
            result = replace(result, status="pending", share=0.0)
        elif share is not None:
            result = replace(result, status="partial", share=share)
        sections[exercise.section].exercises.append(result)
    return Report("", "", list(sections.values()), True, [])


def mark(automatic, hand_in=UNKNOWN, course=FULL, **decided):
    return final_mark(automatic, [Decision(*d, "") for d in decided.items()], hand_in, course)


@pytest.mark.parametrize(
    ("decided", "score", "losses"),
    [
        ({}, 95, 6),
        ({"mse": 2}, 97, 8),
        ({"relu": 0.5, "losses": 9}, 98.5, 9),
        ({"total": 0}, 0, 6),
        ({"total": 80, "late": 1}, 72, 6),
    ],
)
def test_points_replace_the_automatic_ones(decided, score, losses):
    final = mark(report(mse=0, relu=0), **decided)
    assert (final.score, final.sections["losses"], final.automatic) == (score, losses, 95)
    assert final.doubts == []


@pytest.mark.parametrize(
    ("days_late", "decided", "penalty"),
    [
        (None, {}, 0),
        (None, {"extension": 1}, 0),
        (None, {"late": 2}, 20),
        (1 / 86400, {}, 10),
        (2.0, {}, 20),
        (2.125, {}, 30),
        (2.125, {"extension": 2}, 10),
        (2.2, {"extension": 1.2}, 10),
        (2.125, {"extension": 5}, 0),
        (2.125, {"late": 0}, 0),
        (30, {}, 50),
    ],
)
def test_each_day_begun_costs_its_share(days_late, decided, penalty):
    hand_in = HandIn(late=True, days_late=days_late)
    final = mark(report(), hand_in, **decided)
    assert (final.penalty, final.score) == (penalty, 100 - penalty)
    assert mark(report(), hand_in, parse_course(""), **decided).score == 100


def test_a_person_can_mark_what_was_not_graded():
    assert mark(None, relu=2, late=1)[:3] == ("not_graded", None, None)
    assert mark(None, total=60, late=1)[:4] == ("graded", None, 54, 6)
    assert mark(None, **{section.id: 1 for section in FULL.sections}).score == len(FULL.sections)


def test_pending_work_has_no_score_until_it_is_marked():
    course = parse_course('written = ["q4"]')
    automatic = report(course, q4=0, q4_written="pending")
    waiting = mark(automatic, course=course, q4=6)
    assert (waiting.status, waiting.score, waiting.so_far) == ("pending", None, 100)
    assert waiting.sections["q4"] is waiting.exercises["q4_written"] is None
    assert mark(automatic, course=course, q4_written=0).score == 97
    assert mark(automatic, course=course, q4=6, q4_written=1.5).sections["q4"] == 7.5
    assert mark(automatic, course=course, total=90).score == 90


def test_decisions_that_may_not_do_what_was_meant_are_doubted():
    assert mark(report(), mse=1, losses=2).doubts == [
        "The points for mse do not count, since losses is set too."
    ]
    appeal = mark(report(q4=0.5), q4=3)
    assert appeal.score == 97 and "whole question" in appeal.doubts[0]
    assert mark(report(q4=0.5), q4=6).doubts == []


@pytest.mark.parametrize("name", ["adjustments.xlsx", "Copy of Adjustments (1).csv.csv"])
def test_a_newer_copy_that_is_not_read_is_named(read, tmp_path, name):
    for other in (name, f"~${name}", f".~lock.{name}#"):
        (tmp_path / other).touch()
        os.utime(tmp_path / other, (4e9, 4e9))
    assert read(HEADER).notes == [f"{name} is not read. Save it as adjustments.csv."]


@pytest.mark.parametrize("who", ["14", "di four"])
def test_a_row_on_a_member_names_the_group(tmp_path, who):
    (path := tmp_path / "adjustments.csv").write_text(f"{HEADER}{who},total,5")
    with pytest.raises(KitError, match=r"is in Team A \(7\)"):
        read_adjustments(
            path, [Student("7", "Team A", "7", (), members=(("14", "Di Four"),))], FULL
        )
