import csv
import io

import pytest
from importers import read_csv

from grader.classroom.lms.gradebook import Mark
from grader.classroom.lms.intake import Student
from grader.classroom.lms.opening import open_gradebook
from grader.course import load_course
from grader.errors import KitError
from grader.text import printable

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
    return Student(id, printable(name or id), id, (), lms=lms)


def marks_by_id(filled):
    """The marks in an upload, read with either delimiter that an importer takes."""
    header, *rows = max((read_csv(filled.content, d) for d in ",;"), key=lambda rows: len(rows[0]))
    is_canvas = header[0] == "Student"
    column = -1 if is_canvas else header.index("Grade" if "Grade" in header else "Bewertung")
    ids = [row[1] if is_canvas else row[0][-2:] for row in rows]
    return {id: row[column] for id, row in zip(ids, rows, strict=True) if id and row[column]}


def marked(template, first="", second=""):
    return template.replace("<1>", first).replace("<2>", second)


@pytest.fixture
def book(tmp_path):
    def open_text(text, column=None, remembered=""):
        path = tmp_path / "gradebook.csv"
        path.write_bytes(text if isinstance(text, bytes) else marked(text).encode())
        return open_gradebook(path, column, COURSE, remembered)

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
    "crlf": resaved,
    "cr": lambda text: resaved(text, lineterminator="\r"),
    "tabs": lambda text: resaved(text, delimiter="\t"),
    "semicolons": lambda text: resaved(text, delimiter=";"),
    "all quoted": lambda text: resaved(text, quoting=csv.QUOTE_ALL),
    "empty rows": lambda text: ("\n" + text.replace("\n", "\n\n,,,\n", 1) + ",,\n\n").encode(),
    "title": lambda text: f"Course 101\n{text}".encode(),
    "footer": lambda text: f"{text}Checked\n".encode(),
    "padding": lambda text: text.replace(",1", ", 1").replace(",S", " , S").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(("template", "lms"), [(CANVAS, "canvas"), (MOODLE, "moodle")])
def test_however_it_was_saved_the_upload_is_the_same(book, template, lms, save):
    marks = [Mark(student("11", lms, "Student Öne"), 0.3725), Mark(student("12"), 0.0)]
    clean, filled = (book(each(marked(template))).fill(marks) for each in (str.encode, save))
    delimiter = ";" if filled.content.startswith(b"Student;") else ","
    assert read_csv(filled.content, delimiter) == read_csv(clean.content)
    assert marks_by_id(filled) == {"11": "7.45", "12": "0.00"}
    assert (filled.marks, filled.problems) == (2, [])


def test_a_worksheet_as_downloaded_changes_only_in_its_marks(book):
    filled = book(MOODLE).fill([Mark(student("11"), 0.5)])
    assert filled.content == marked(MOODLE, "10.00").encode()


@pytest.mark.parametrize(
    ("template", "delimiter", "marks"),
    [
        (CANVAS, ";", {"12": "10,00"}),
        (MOODLE, ",", {"11": "3,50", "12": "10,00"}),
        (MOODLE, ";", {"11": "3.50", "12": "10.00"}),
    ],
)
def test_decimal_commas_stay_where_the_lms_wrote_them(book, template, delimiter, marks):
    saved = resaved(marked(template, "3.50"), ",", delimiter=delimiter)
    assert marks_by_id(book(saved).fill([Mark(student("12"), 0.5)])) == marks


@pytest.mark.parametrize(("template", "lms"), [(CANVAS, "canvas"), (MOODLE, "moodle")])
def test_another_encoding_still_matches(book, template, lms):
    opened = book(marked(template).encode("cp1252"))
    (known,), _ = opened.roll_call([student("11", lms, "Student Öne")])
    filled = opened.fill([Mark(known, 1)])
    assert (known.name, filled.marks, filled.problems) == ("Student Öne", 1, [])


def test_a_short_row_is_extended(book):
    filled = book(MOODLE.replace("Yes,\n", "Yes\n")).fill([Mark(student("12"), 1, "Good")])
    assert b"Submitted,20.00,20.00,Yes,<p>Good</p>\n" in filled.content


@pytest.mark.parametrize(
    ("template", "id"),
    [(CANVAS, id) for id in ("12", "s002", "Two@Example.test", "Student Two", "two_student")]
    + [(MOODLE, id) for id in ("12", "two@example.test", "student two", "Participant 12")],
)
def test_plain_ids_match(book, template, id):
    assert marks_by_id(book(template).fill([Mark(student(id), 1)])) == {"12": "20.00"}


def test_split_names_and_decomposed_accents(book):
    text = "LastName,FirstName,ID,Section,Any (1)\n  Points Possible,,,,5\nÖne,Student,11,A,\n"
    filled = book(text).fill([Mark(student("Student O\u0308ne"), 1)])
    assert read_csv(filled.content)[-1] == ["Öne, Student", "11", "", "", "A", "5.00"]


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
        (CANVAS, [student("12", "canvas", "twin")], "line 5 has that number, but another name"),
        (CANVAS, [student("anon_Ab3xY", "canvas")], "is anonymous"),
        (MOODLE, [student("12", "moodle", "Student Else")], "another name"),
        (MOODLE, [student("13", "moodle", "Participant")], "locked grade (line 5)"),
        (TEAMS, [student("13", "moodle", "Team Three")], "another name"),
        (TEAMS.replace("Team B", "Student One"), [student("11", "moodle", "Student One")], "lines"),
        (GERMAN, [student("13", "moodle", "Student Three")], "locked"),
        (TEAMS, [student("13", "moodle", "Team C")], "Team C (13) matches no row"),
    ],
)
def test_doubtful_students_are_listed_and_not_filled(book, template, students, problem):
    filled = book(template).fill([Mark(each, 1.0) for each in students])
    assert (marks_by_id(filled), filled.marks) == ({}, 0)
    assert sum(problem in line for line in filled.problems) == len(students)


def test_moodle_in_another_language(book):
    students = [student("11", "moodle", "Student Öne"), student("two@example.test")]
    assert [each.hand_in.late for each in book(GERMAN).roll_call(students).students] == [None, None]
    filled = book(GERMAN).fill(list(map(Mark, students, [0.5, 1])))
    assert "lateness and drafts are not known" in filled.problems[0]
    assert filled.content == marked(GERMAN, '"10,00"', '"20,00"').encode()
    assert book(GERMAN).column == "Bewertung"


def test_a_moodle_group_fills_its_members_not_the_participant_of_that_number(book):
    filled = book(TEAMS).fill([Mark(student("13", "moodle", "Team A"), 0.5)])
    assert filled.content == marked(TEAMS, "10.00", "10.00").encode()


def test_an_extension_for_one_member_counts_for_the_group(book):
    text = TEAMS.replace("Submitted,Team: A,<1>", "Submitted - 3 days late,Team: A,")
    text = text.replace("Submitted,Team: A,<2>", "Submitted - 1 day late,Team: A,")
    (group,), _ = book(text).roll_call([student("13", "moodle", "Team A")])
    assert (group.name, group.hand_in.days_late) == ("Team A", 1)


@pytest.mark.parametrize("column", ["quiz", "7", "Quiz (7)"])
def test_column_by_title_or_id(book, column):
    filled = book(CANVAS, column).fill([Mark(student("login1"), 0.5)])
    assert read_csv(filled.content)[0][-1] == "Quiz (7)"
    assert marks_by_id(filled) == {"11": "5.00"}


@pytest.mark.parametrize(
    ("maximum", "mark"),
    [
        ("20", "20.00"),
        ("6.66667", "6.66667"),
        ('"1,000.00"', "1000.00"),
        ('"1.000,00"', "1000,00"),
    ],
)
def test_full_marks_are_the_maximum(book, maximum, mark):
    template = CANVAS.replace("20.00", maximum)
    assert marks_by_id(book(template).fill([Mark(student("12"), 1)])) == {"12": mark}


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
        (MOODLE.replace("too", "töo").encode("cp1252"), None, "line 2 has a comment that is not"),
        (MOODLE.splitlines()[0], None, "no student rows"),
    ],
)
def test_refusals_name_the_cause(book, text, column, message):
    with pytest.raises(KitError, match=message):
        book(text, column)


def test_missing_file(tmp_path):
    with pytest.raises(KitError, match="Cannot read"):
        open_gradebook(tmp_path / "missing.csv", None, COURSE)


ALONE = (
    "Student,ID,Section,Quiz (7)\n,,,Manual Posting\nPoints Possible,,,10\nA,11,S,{}\nB,12,S,EX\n"
)


def test_an_only_assignment_of_another_title_is_filled_if_it_is_empty_or_ours(book):
    assert book(ALONE.format("")).column == "Quiz (7)"
    assert book(ALONE.format("0.00"), remembered="Renamed since (7)").column == "Quiz (7)"
    assert book(ALONE.format("9"), "quiz", remembered="Other (8)").column == "Quiz (7)"
    for mark, remembered in (("0.00", ""), ("", "Other (8)")):
        with pytest.raises(KitError, match=r"Give --column .* 'Quiz \(7\)'"):
            book(ALONE.format(mark), remembered=remembered)


@pytest.mark.parametrize(("id", "lms"), [("11", "moodle"), ("Student_OBrien", "")])
def test_a_name_gets_its_apostrophe_back(book, id, lms):
    opened = book(MOODLE.replace("Öne", "O'Brien"))
    (known,), _ = opened.roll_call([student(id, lms, "Student OBrien")])
    assert known.name == "Student O'Brien"
    assert marks_by_id(opened.fill([Mark(known, 1)])) == {"11": "20.00"}


def test_an_uploaded_mark_that_no_longer_holds_is_named(book):
    (problem,) = book(marked(MOODLE, "7.00")).fill([Mark(student("11"), None)]).problems
    assert "Student Öne (11) keeps 7.00" in problem


def test_a_group_knows_its_members(book):
    (known,), _ = book(TEAMS).roll_call([student("5", "moodle", "Team A")])
    assert known.members == (("11", "Student One"), ("12", "Student Two"))
