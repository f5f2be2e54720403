import csv
import io

import pytest

from grader.classroom.lms.gradebook import open_gradebook
from grader.classroom.lms.intake import Student
from grader.course import load_course
from grader.errors import KitError

COURSE = load_course()
# "<1>" and "<2>" stand for the cells that get marks.
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),HW 3: Activation & loss functions (8),Final Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,20.00,(read only)
"Öne, Student",11,S001,login1,A,9.50,<1>,95.00
"Two, Student",12,S002,two@example.test,A,,<2>,
"Twin, Student",13,S003,login3,A,,EX,
"Twin, Student",14,11,login4,A,,N/A,
"""  # noqa: E501
MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,Feedback comments
Participant 11,Student Öne,one@example.test,Submitted,<1>,20.00,Yes,"Two
lines, ""quoted"" too"
Participant 12,Student Two,two@example.test,Submitted,<2>,20.00,Yes,
Participant 13,Student Three,three@example.test,Submitted,,20.00,No,
"""
GERMAN = """\
ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Bewertung änderbar,Geändert
Teilnehmer/in11,Student Öne,one@example.test,Abgegeben,<1>,"20,00",Ja,-
Teilnehmer/in12,Student Two,two@example.test,Abgegeben,<2>,"20,00",Ja,-
Teilnehmer/in13,Student Three,three@example.test,Abgegeben,,"20,00",Nein,-
"""
TEAMS = """\
Identifier,Full name,Status,Group,Grade,Maximum Grade
Participant 11,Student One,Submitted,Team: A,<1>,20.00
Participant 12,Student Two,Submitted,Team: A,<2>,20.00
Participant 13,Student Three,Submitted,Team B,,20.00
"""


def student(id, lms="", name=None):
    return Student(id, name or id, id, (), lms=lms)


def marked(template, first="", second=""):
    return template.replace("<1>", first).replace("<2>", second)


@pytest.fixture
def book(tmp_path):
    def open_text(text, column=None):
        path = tmp_path / "gradebook.csv"
        path.write_bytes(text if isinstance(text, bytes) else marked(text).encode())
        return open_gradebook(path, column, COURSE)

    return open_text


def resaved(text, decimal=".", **dialect):
    output = io.StringIO()
    rows = csv.reader(io.StringIO(text))
    csv.writer(output, **dialect).writerows(
        [cell.replace(".", decimal) if cell[:1].isdigit() else cell for cell in row] for row in rows
    )
    return output.getvalue().encode()


SAVED = {
    "as exported": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": resaved,
    "cr": lambda text: resaved(text, lineterminator="\r"),
    "tabs": lambda text: resaved(text, delimiter="\t"),
    "semicolons": lambda text: resaved(text, delimiter=";"),
    "semicolons and decimal commas": lambda text: resaved(text, ",", delimiter=";"),
    "commas and decimal commas": lambda text: resaved(text, ","),
    "all quoted": lambda text: resaved(text, quoting=csv.QUOTE_ALL),
    "empty rows": lambda text: ("\n" + text.replace("\n", "\n\n,,,\n", 1) + ",,\n\n").encode(),
    "title": lambda text: f"Course 101\n{text}".encode(),
    "footer": lambda text: f"{text}Checked\n".encode(),
    "capitals": lambda text: text.upper().encode(),
    "padding": lambda text: text.replace(",1", ", 1").replace(",S", " , S").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(("template", "lms"), [(CANVAS, "canvas"), (MOODLE, "moodle")])
def test_only_the_marks_change(book, template, lms, save):
    marks = [(student("11", lms), 0.3725), (student("12", lms), 0.0)]
    filled = book(save(marked(template, "3.00"))).fill(marks)
    assert filled.content == save(marked(template, "7.45", "0.00"))
    assert (filled.filled, filled.problems) == (2, [])


def test_not_graded_keeps_its_cell(book):
    text = marked(CANVAS, "3.00")
    filled = book(text).fill([(student("login1"), None), (student("12"), None)])
    assert (filled.content, filled.filled) == (text.encode(), 0)


def test_a_short_row_is_extended(book):
    filled = book(CANVAS.replace("A,,<2>,", "A")).fill([(student("12"), 1.0)])
    assert b"two@example.test,A,,20.00\n" in filled.content


@pytest.mark.parametrize(
    ("template", "id"),
    [(CANVAS, id) for id in ("12", "s002", "Two@Example.test", "Student Two", "two_student")]
    + [(MOODLE, id) for id in ("12", "two@example.test", "student two", "Participant 12")],
)
def test_plain_ids_match(book, template, id):
    assert book(template).fill([(student(id), 1)]).content == marked(template, "", "20.00").encode()


def test_split_names_and_decomposed_accents(book):
    text = "LastName,FirstName,ID,Section,Any (1)\n  Points Possible,,,,5\nÖne,Student,11,A,\n"
    assert book(text).fill([(student("Student O\u0308ne"), 1)]).content.endswith(b",A,5.00\n")


@pytest.mark.parametrize(
    ("template", "students", "problem"),
    [
        (CANVAS, [student("login\x1b")], r"login\x1b matches no row"),
        (CANVAS, [student("Student")], "matches no row"),
        (CANVAS, [student("Student Twin")], "matches lines 6 and 7"),
        (CANVAS, [student("11")], "matches lines 4 and 7"),
        (CANVAS, [student("login1"), student("S001")], "shares line 4"),
        (CANVAS, [student("login3")], "is excused"),
        (CANVAS, [student("login4")], "is not assigned"),
        (CANVAS, [student("12", "moodle", "Someone Else")], "matches no row"),
        (MOODLE, [student("13", "moodle")], "locked grade (line 5)"),
        (GERMAN, [student("13", "moodle", "Student Three")], "locked"),
        (TEAMS, [student("13", "moodle", "Team C")], "Team C (13) matches no row"),
    ],
)
def test_doubtful_students_are_listed_and_not_filled(book, template, students, problem):
    filled = book(template).fill([(each, 1.0) for each in students])
    assert filled.content == marked(template).encode()
    assert [problem in line for line in filled.problems] == [True] * len(students)


def test_moodle_in_another_language(book):
    marks = [(student("11", "moodle", "Student Öne"), 0.5), (student("two@example.test"), 1)]
    filled = book(GERMAN).fill(marks)
    assert filled.content == marked(GERMAN, '"10,00"', '"20,00"').encode()
    assert filled.column == "Bewertung"


def test_a_moodle_group_fills_its_members_not_the_participant_of_that_number(book):
    filled = book(TEAMS).fill([(student("13", "moodle", "Team A"), 0.5)])
    assert filled.content == marked(TEAMS, "10.00", "10.00").encode()


@pytest.mark.parametrize("column", ["quiz", "7", "Quiz (7)"])
def test_column_by_title_or_id(book, column):
    filled = book(CANVAS, column).fill([(student("login1"), 0.5)])
    assert filled.column == "Quiz (7)"
    assert filled.content == marked(CANVAS).replace("9.50", "5.00").encode()


@pytest.mark.parametrize(
    ("maximum", "mark"),
    [
        ("20", "20.00"),
        ("6.66667", "6.66667"),
        ('"1,000.00"', "1000.00"),
        ('"1.000,00"', '"1000,00"'),
    ],
)
def test_full_marks_are_the_maximum(book, maximum, mark):
    template = CANVAS.replace("20.00", maximum)
    assert book(template).fill([(student("12"), 1)]).content == marked(template, "", mark).encode()


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("", None, "neither a Canvas"),
        ("name,score\ns1,3\n", None, "neither a Canvas"),
        (CANVAS.encode("utf-16"), None, "CSV UTF-8"),
        (CANVAS, "Final Score", r"no column matches.*--column.*'Quiz \(7\)' and 'HW 3"),
        (CANVAS.replace("functions", "functions quiz"), None, "no column matches"),
        (CANVAS.replace("Quiz", "Activation kit"), None, "more than one column"),
        (CANVAS.replace("    Points Possible", ""), None, "Points Possible"),
        (CANVAS.replace("20.00", "0.00"), None, "above 0"),
        (CANVAS.replace("20.00", "1.000"), None, "two ways"),
        (CANVAS.replace('"Two, Student"', "Two, Student"), None, "line 5 has more cells"),
        (CANVAS + '"Five', None, "line 8 has an unmatched quote"),
        (MOODLE.replace("Maximum Grade", "Scale"), None, "graded in points"),
        (MOODLE.splitlines()[0], None, "no student rows"),
    ],
)
def test_refusals_name_the_cause(book, text, column, message):
    with pytest.raises(KitError, match=message):
        book(text, column)


def test_missing_file(tmp_path):
    with pytest.raises(KitError, match="Cannot read"):
        open_gradebook(tmp_path / "missing.csv", None, COURSE)
