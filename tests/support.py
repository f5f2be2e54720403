"""Building submissions, and running the kit on them."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
import time
import zipfile
from pathlib import Path

import pytest

from grader.authoring.compiled import for_students
from grader.authoring.notebook import notebook_text
from grader.compiler import released_tables
from grader.course.folder import COURSE_FILE, Folder
from grader.course.loading import from_folder
from grader.course.tables import table
from grader.grading.engine import Grader
from grader.submissions.reader import read_path

ROOT = Path(__file__).parent.parent
TOOLS = Path(sys.executable).parent
NOTEBOOK = "activation_kit.ipynb"
QUICK = "[limits]\ncall_seconds = 0.4\n"
# If any of these ran, the submission would not be graded.
BRIEF = "[limits]\nsubmission_seconds = 8\n"
HANG = "import time\ntime.sleep(99)"
SLOW = "__import__('time').sleep(99)"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")


def parse_course(text):
    return from_folder(Folder(None, COURSE_FILE, {COURSE_FILE: text.encode()}))


LECTURE = parse_course("")
EXERCISES = LECTURE.catalogue


def students_copy(course):
    """Its tables are compiled first, as for a release, since the copy lacks what that takes."""
    for kind, name in released_tables(course):
        table(course, kind, name)
    return for_students(course)


def read(path, course=LECTURE):
    return read_path(path, course)


def solved(folder, **answers):
    """The solutions, with code added at the end of an exercise's file or a module."""
    shutil.copytree(ROOT / "solutions", folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name, code in answers.items():
        module = EXERCISES[name].section.module if name in EXERCISES else name
        with (folder / f"{module}.py").open("a", encoding="utf-8") as file:
            file.write(f"\n\n{textwrap.dedent(code)}\n")
    return folder


def returning(name, expression):
    return f"def {EXERCISES[name].signature}:\n    return {expression}\n"


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def notebook(is_solved=True, **answers):
    data = json.loads(notebook_text(LECTURE, is_solved))
    for name, source in answers.items():
        cell(data, name)["source"] = textwrap.dedent(source)
    return data


def cell(data, grade_id):
    return next(
        c for c in data["cells"] if c["metadata"].get("nbgrader", {}).get("grade_id") == grade_id
    )


def code_cell(source):
    return {
        "cell_type": "code",
        "metadata": {},
        "source": source,
        "outputs": [],
        "execution_count": None,
    }


def save(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(data), encoding="utf-8")
    return path


def with_cells(data, after, *sources):
    place = data["cells"].index(cell(data, after)) + 1 if after else len(data["cells"])
    data["cells"][place:place] = [code_cell(textwrap.dedent(source)) for source in sources]
    return data


def graded(kit, data, course=BRIEF):
    return kit.grade(save(kit.folder / NOTEBOOK, data), course)


def zipped(path, folder, prefix="", **extra):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in folder.iterdir():
            archive.write(file, prefix + file.name)
        for name, content in extra.items():
            archive.writestr(name, content)
    return path


def by_id(report):
    return {exercise.id: exercise for exercise in report.exercises}


def short_of_full(report):
    return {exercise.id for exercise in report.exercises if exercise.status != "passed"}


class Kit:
    """Grades in this process, which is much quicker than running the command."""

    def __init__(self, grader, folder):
        self.launcher, self.course, self.seed = grader.launcher, grader.course, grader.seed
        self.folder, self._count = folder, 0

    @property
    def grader(self):
        return Grader(self.course, self.launcher, self.seed)

    def solved(self, **answers):
        self._count += 1
        return solved(self.folder / f"submission{self._count}", **answers)

    def grade(self, path, course=""):
        self.course = parse_course(course) if isinstance(course, str) else course
        return self.grader.grade(read_path(path, self.grader.course))

    def with_answers(self, course="", **answers):
        return self.grade(self.solved(**answers), course)

    def result(self, name, code):
        return by_id(self.with_answers(**{name: code}))[name]

    def returning(self, name, expression):
        return self.result(name, returning(name, expression))


def environment(**changes):
    return os.environ | {"PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}"} | changes


def run(*words, status=0, cwd=None, env=None, **options):
    done = subprocess.run(
        [str(word) for word in words],
        cwd=cwd,
        env=environment(**env or {}),
        capture_output=True,
        encoding="utf-8",
        timeout=300,
        check=False,
        **options,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def grade(*words, **options):
    return run(TOOLS / "grade", *words, **options)


def grade_json(*words, **options):
    return json.loads(grade("run", *words, "--format", "json", **options).stdout)


def exercises_of(data):
    return {e["id"]: e for section in data["sections"] for e in section["exercises"]}


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def install(project, venv, python=sys.executable):
    """Into a new environment that borrows this one's libraries, so that it needs no network."""
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", venv, project)
    run(python, "-m", "venv", "--without-pip", venv)
    (packages,) = venv.glob("lib/python*/site-packages")
    (wheel,) = venv.glob("*.whl")
    run(sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "--no-deps", wheel)
    return packages


def without_landlock():
    """For `preexec_fn`: the new process finds a kernel that has no Landlock."""
    import errno

    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
    return rules.load


def kit_copy(folder):
    """A checkout to edit. Commands run from it when they are given the returned environment."""
    for name in ("grader", "course", "solutions", "exercises"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    return {"PYTHONPATH": str(folder), "XDG_CACHE_HOME": str(folder / "cache")}
