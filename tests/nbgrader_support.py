"""An nbgrader course to act on. Commands run in forks of a process that has imported nbgrader."""

import csv
import json
import multiprocessing
import os
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from support import cell, environment, save

from grader.authoring.publish import publish
from grader.authoring.release import release_files
from grader.course import load_course

NAME = "activation_kit"
ON_TIME, DUE = "2099-01-01 00:00:00.000000 UTC", "2099-01-01 12:00:00 UTC"
_PRELOADED = ["grader.classroom.preprocessors", "grader.grading.engine", "grader.cli", __name__]


def _command(program, words, folder, env, log):
    os.chdir(folder)
    os.environ.update(env)
    with Path(log).open("w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    sys.argv = [program, *words]
    multiprocessing.set_start_method("fork", force=True)
    if program == "grade":
        from grader.cli import main
    else:
        from nbgrader.apps.nbgraderapp import main
    main()


class Classroom:
    """A release, with an exchange and a student's home beside it."""

    def __init__(self, folder, name=NAME):
        self.folder, self.root, self.name = folder, folder / "nbgrader", name
        self.home, self.notebook = folder / "home", f"{name}.ipynb"
        self.source = self.root / "source" / name / self.notebook
        self.released = self.root / "release" / name / self.notebook
        for each in ("config", "home", "exchange"):
            (folder / each).mkdir(parents=True, exist_ok=True)
        (folder / "config/nbgrader_config.py").write_text(
            f"c.Exchange.root = {str(folder / 'exchange')!r}\n"
            "c.CourseDirectory.course_id = 'activation-kit'"
        )
        self.env = environment(
            JUPYTER_DATA_DIR=f"{folder}/data",
            JUPYTER_CONFIG_DIR=f"{folder}/config",
            IPYTHONDIR=f"{folder}/ipython",
        )

    @classmethod
    def of(cls, folder, course_path=None):
        course = load_course(course_path)
        publish(folder, release_files(course))
        classroom = cls(folder, course.name)
        classroom.generate()
        return classroom

    def copy(self, folder):
        shutil.copytree(self.folder, folder, ignore=shutil.ignore_patterns("student", "*.zip"))
        return Classroom(folder, self.name)

    def run(self, program, *words, status=0, folder=None):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(_PRELOADED)
        with tempfile.NamedTemporaryFile("r", encoding="utf-8") as log:
            words = [str(word) for word in words]
            process = context.Process(
                target=_command, args=(program, words, folder or self.root, self.env, log.name)
            )
            process.start()
            process.join(300)
            process.kill()
            told = log.read()
        assert process.exitcode == status, told
        return told

    def nbgrader(self, command, *words, **options):
        return self.run("nbgrader", command, self.name, *words, **options)

    def as_student(self, student, command):
        words = [] if command == "fetch_assignment" else [f"--CourseDirectory.student_id={student}"]
        return self.nbgrader(command, *words, folder=self.home)

    def autograde(self, *words, by="grade", status=0):
        if by == "nbgrader":
            return self.nbgrader("autograde", "--force", *words, status=min(status, 1))
        return self.run("grade", "autograde", self.root, "--jobs", 1, *words, status=status)

    def generate(self):
        self.nbgrader("generate_assignment", "--force")

    def configure(self, *lines):
        with (self.root / "nbgrader_config.py").open("a") as config:
            config.write("\n".join(["", *lines, ""]))

    def mend(self, text, *words, status=0):
        (self.folder / "mend.toml").write_text(text)
        return self.autograde("--course", self.folder / "mend.toml", *words, status=status)

    @contextmanager
    def editing_source(self):
        data = read_notebook(self.source)
        yield data
        save(self.source, data)
        self.generate()

    def answered(self, is_solved=True, **answers):
        data = read_notebook(self.released)
        for each in read_notebook(self.source)["cells"] if is_solved else ():
            about = each["metadata"].get("nbgrader", {})
            if about.get("solution") and not about["grade"]:
                cell(data, about["grade_id"])["source"] = each["source"]
        for name, source in answers.items():
            cell(data, name)["source"] = source
        return data

    def path(self, step, student):
        return self.root / step / student / self.name

    def hand_in(self, student, data, at=ON_TIME, file=None):
        path = save(self.path("submitted", student) / (file or self.notebook), data)
        (path.parent / "timestamp.txt").write_text(at)
        return path

    def shown(self, student):
        return read_notebook(self.path("autograded", student) / self.notebook)

    def page(self, student):
        self.nbgrader("generate_feedback", "--student", student)
        return (self.path("feedback", student) / f"{self.name}.html").read_text("utf-8")

    def marks(self, column="auto_score"):
        query = f"""SELECT a.student_id, c.name, g.{column} FROM grade g
            JOIN base_cell c ON c.id = g.cell_id JOIN submitted_notebook n ON n.id = g.notebook_id
            JOIN submitted_assignment a ON a.id = n.assignment_id"""
        with closing(sqlite3.connect(self.root / "gradebook.db")) as database:
            rows = database.execute(query).fetchall()
        return {(student, name.removeprefix("check_")): value for student, name, value in rows}

    def for_review(self):
        return {key for key, is_open in self.marks("needs_manual_grade").items() if is_open}

    def flagged(self):
        with self.gradebook() as book:
            return {
                n.student.id for n in book.notebook_submissions(self.name, self.name) if n.flagged
            }

    def exported(self, column="score"):
        self.run("nbgrader", "export")
        with (self.root / "grades.csv").open() as file:
            rows = list(csv.DictReader(file))
        return {r["student_id"]: round(float(r[column]), 6) if r[column] else None for r in rows}

    @contextmanager
    def gradebook(self):
        from nbgrader.api import Gradebook

        with Gradebook(f"sqlite:///{self.root}/gradebook.db", "activation-kit") as book:
            yield book
            book.db.commit()

    def mark_by_hand(self, student, grade_id, score):
        with self.gradebook() as book:
            grade = book.find_grade(grade_id, self.name, self.name, student)
            grade.manual_score, grade.needs_manual_grade = score, False

    def set_due_date(self):
        with self.gradebook() as book:
            book.update_or_create_assignment(self.name, duedate=DUE)


def read_notebook(path):
    data = json.loads(path.read_text("utf-8"))
    return data | {"cells": [each | {"source": "".join(each["source"])} for each in data["cells"]]}


def markdown_cell(source, grade_id=None, **flags):
    kinds = dict.fromkeys(("grade", "solution", "locked", "task"), False)
    about = {"nbgrader": kinds | flags | {"grade_id": grade_id, "schema_version": 3}}
    made = {"cell_type": "markdown", "metadata": about if grade_id else {}, "source": source}
    return made | {"id": grade_id} if grade_id else made


_LECTURE = []


@pytest.fixture
def course(tmp_path_factory, tmp_path):
    """The built-in course, generated, with no submission yet."""
    if not _LECTURE:
        _LECTURE.append(Classroom.of(tmp_path_factory.mktemp("lecture")))
    return _LECTURE[0].copy(tmp_path / "release")


by_both = pytest.mark.parametrize("by", ["grade", pytest.param("nbgrader", marks=pytest.mark.slow)])
