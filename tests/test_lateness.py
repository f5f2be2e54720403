import shutil
import sqlite3
from datetime import datetime, timedelta

import pytest

from grader.classroom.lms.intake import find_students
from grader.classroom.lms.lateness import moodle_hand_in
from grader.course import load_course

COURSE = load_course()
# Due on 1 January at 10:00 UTC. "extended" has two more days; "elsewhere" has them for other work.
STAMPS = {
    "early": ("2027-01-01 10:00:00.000000 UTC", False, None),
    "late": ("2027-01-02 22:00:00.000000 UTC\n", True, 1.5),
    "extended": ("2027-01-03 16:00:00.000000 UTC", True, 0.25),
    "elsewhere": ("2027-01-02 10:00:00", True, 1),
    "offset": ("2027-01-01 11:00:00 +0200", False, None),
    "zone": ("2027-01-01 08:00:00 America/Los_Angeles", True, 0.25),
    "garbled": ("2027-01-01 08:00:00 ../x", None, None),
    "unstamped": (None, None, None),
}


@pytest.mark.parametrize(
    ("status", "late", "days", "draft"),
    [
        ("Submitted for grading", False, None, False),
        ("Submitted for grading - Extension granted until: 5 January 2027", False, None, False),
        ("Submitted for grading - 2 days 3 hours late - Graded", True, 2.125, False),
        ("SUBMITTED FOR GRADING - 1 MIN 30 SECS LATE -  - ", True, 90 / 86_400, False),
        ("Submitted for grading – 1\xa0day late – Graded", True, 1, False),
        ("2 days 3 hours late", True, 2.125, False),
        ("Submitted for grading - 1 year 1 day late", True, 366, False),
        ("Submitted for grading - 2 weeks 1 day late", True, None, False),
        ("Draft (not submitted) - 3 days late", True, 3, True),
        ("Draft (not submitted)", False, None, True),
        ("No submission - Assignment is overdue by: 3 days", None, None, False),
        ("Reopened", None, None, False),
        ("Zur Bewertung abgegeben - 2 Tage zu spät", None, None, False),
        ("", None, None, False),
    ],
)
def test_moodle_status(status, late, days, draft):
    assert moodle_hand_in(status) == (late, days, draft)


@pytest.fixture(scope="module")
def nbgrader_course(tmp_path_factory):
    """Its database is written by nbgrader's own models."""
    from nbgrader import api
    from sqlalchemy import create_engine
    from sqlalchemy.orm import Session

    root = tmp_path_factory.mktemp("a course #1?")
    engine = create_engine("sqlite://", creator=lambda: sqlite3.connect(root / "gradebook.db"))
    api.Base.metadata.create_all(engine)
    with Session(engine) as session:
        for name, id in ((COURSE.name, "extended"), ("other", "elsewhere")):
            assignment = api.Assignment(name, datetime(2027, 1, 1, 10))
            student, extension = api.Student(id=id), timedelta(days=2)
            session.add(
                api.SubmittedAssignment(assignment=assignment, student=student, extension=extension)
            )
        session.commit()
    engine.dispose()
    for id, (stamp, _, _) in STAMPS.items():
        (work := root / "submitted" / id / COURSE.name).mkdir(parents=True)
        (work / "work.ipynb").touch()
        if stamp:
            (work / "timestamp.txt").write_text(stamp)
    return root


@pytest.mark.parametrize("given", [".", "submitted", "zip"])
def test_nbgrader_timestamps_against_the_due_date(nbgrader_course, tmp_path, given):
    path, before = nbgrader_course / given, (nbgrader_course / "gradebook.db").read_bytes()
    if given == "zip":
        path = tmp_path / shutil.make_archive(str(tmp_path / "course"), "zip", nbgrader_course)
    found = {s.id: s.hand_in[:2] for s in find_students(path, COURSE).students}
    assert found == {id: (late, days) for id, (_, late, days) in STAMPS.items()}
    assert (nbgrader_course / "gradebook.db").read_bytes() == before


@pytest.mark.parametrize("database", [None, b"not a database"])
def test_without_a_database_lateness_is_unknown(nbgrader_course, tmp_path, database):
    shutil.copytree(nbgrader_course / "submitted", tmp_path / "submitted")
    if database:
        (tmp_path / "gradebook.db").write_bytes(database)
    students, notes = find_students(tmp_path / "submitted", COURSE)
    assert {student.hand_in.late for student in students} == {None}
    assert ["gradebook.db cannot be read" in note for note in notes] == [True] * bool(database)
    assert (tmp_path / "gradebook.db").exists() == bool(database)
