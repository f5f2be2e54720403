"""A class from its download to its final marks, as Moodle and Canvas receive them."""

import csv

import pytest
from importers import Canvas, Moodle
from support import edit, grade, linux_only, parse_course, returning

from grader.course.sources import module_files

pytestmark = linux_only
COURSE = 'written = ["q4"]\n[late]\npercent_per_day = 10\nmost = 50\n'
SOLVED = module_files(parse_course(COURSE), solved=True)
STATEMENTS = parse_course(COURSE).catalogue["q4"].statements
WRONG_A = {letter: each.truth != (letter == "a") for letter, each in STATEMENTS.items()}


def work(words, **answers):
    code = "".join(returning(name, expression) for name, expression in answers.items())
    files = SOLVED | {"questions.py": SOLVED["questions.py"] + returning("q4_written", repr(words))}
    module = "questions.py" if "q4" in answers else "activations.py"
    return files | {module: f"{files[module]}\n{code}"}


WORK = {
    11: work("Each layer multiplies by <1.", sigmoid="1 / (1 + np.exp(z))"),
    12: work("The slopes are small."),
    13: work("", q4=repr(WRONG_A)),
}


class Term:
    def __init__(self, folder, lms):
        self.folder, self.lms, self.out = folder, lms, folder / "out"
        (folder / "course.toml").write_text(COURSE)
        lms.download(folder / "class.zip")

    def grade(self, *words):
        words = ("class", "class.zip", "--output", "out", "--jobs", "1", *words)
        return grade(*words, cwd=self.folder).stdout

    def grade_and_upload(self, *words):
        self.lms.export(self.folder / "export.csv")
        said = self.grade("--gradebook", "export.csv", *words)
        self.lms.import_grades((self.out / "gradebook.csv").read_bytes())
        return said

    def decide(self, *rows):
        """As a spreadsheet in Germany saves it."""
        with (self.out / "adjustments.csv").open("w", encoding="utf-8-sig", newline="") as file:
            header = ("student", "item", "value", "comment")
            csv.writer(file, delimiter=";").writerows([header, *rows])

    def column(self, name, table="grades.csv"):
        with (self.out / table).open(encoding="utf-8", newline="") as file:
            return [row[name] for row in csv.DictReader(file)]

    def drop_a_statement(self):
        edit(self.folder / "course.toml", "written", 'leave_out = ["q4.a"]\nwritten')


APPEAL = (11, "sigmoid", "1,5", "Only the sign; fair enough")
WRITTEN = [(11, "q4_written", 2, ""), (12, "q4_written", "0,5", "Why are they small?")]


def test_moodle(tmp_path):
    moodle = Moodle({11: "Student A", 12: "Student B", 13: "Student C", 14: "Student D"}, 102)
    for id, files in WORK.items():
        moodle.hand_in(id, files, late="2 days 3 hours" if id == 12 else "", draft=id == 13)
    term = Term(tmp_path, moodle)

    said = term.grade_and_upload("--course", "course.toml")
    assert moodle.grades == {13: 99} and term.column("status") == ["pending", "pending", "graded"]
    assert term.column("score") == ["", "", "99.0"] and term.column("late") == ["no", "yes", "no"]
    assert "Drafts (1)" in said and "q4_written that wait for a mark: 2" in said
    page = (term.out / "written/q4_written.html").read_text("utf-8")
    assert "multiplies by &lt;1." in page and "Student C" not in page
    assert "Student D (14)" in (term.out / "index.html").read_text("utf-8")

    term.decide(APPEAL, *WRITTEN, (12, "extension", 1, "Ill"), (14, "extension", 7, ""))
    said = term.grade_and_upload()
    assert "(3 unchanged)" in said and "line 6, does not count: 14 has no submission" in said
    assert moodle.grades == {11: 101.5, 12: 80.4, 13: 99}
    assert "fair enough" in moodle.comments[11] and "Why are they small?" in moodle.comments[12]

    # Without the worksheet, the lateness stays and the old upload goes.
    term.drop_a_statement()
    assert "run (1).\n  Student C (13): 99 -> 100 (+1)\n" in term.grade()
    assert term.column("penalty") == ["0.0", "20.1", "0.0"]
    assert not (term.out / "gradebook.csv").exists()

    term.grade_and_upload()
    moodle.import_feedback(term.out / "feedback.zip")
    assert moodle.grades == {11: 101.5, 12: 80.4, 13: 100} and not moodle.ignored
    (feedback,) = moodle.files[12].values()
    assert b"80.4 / 102" in feedback and b"20% of 100.5 points" in feedback
    assert term.column("q4_written", "exercises.csv") == ["2.0", "0.5", "0.0"]


def test_canvas(tmp_path):
    canvas = Canvas({11: "A, Student", 12: "B, Student", 13: "C, Student"}, points=51)
    for id, files in WORK.items():
        canvas.hand_in(id, files, late=id == 12)
    canvas.quiz[11] = 7.0
    term = Term(tmp_path, canvas)

    said = term.grade_and_upload("--course", "course.toml")
    assert canvas.grades == {13: 49.5} and term.column("penalty") == ["0.0"] * 3
    assert "unknown number of days (1)" in said and "\n  B, Student (12)\n" in said

    term.decide(APPEAL, *WRITTEN, (12, "late", 3, ""), (12, "extension", 1, "Ill"))
    term.drop_a_statement()
    said = term.grade_and_upload()
    assert "unknown number" not in said and "C, Student (13): 99 -> 100 (+1)" in said
    assert canvas.grades == pytest.approx({11: 50.75, 12: 40.2, 13: 50})
    assert canvas.quiz == {11: 7}

    canvas.import_feedback(term.out / "feedback.zip")
    assert not canvas.ignored and sorted(canvas.files) == [11, 12, 13]
    ((_, feedback),) = canvas.files[11]
    for text in (b"101.5 of 102 points.", b"in place of the automatic 0", b"sign of the exponent"):
        assert text in feedback
