"""Everything that a course needs, built in memory as {relative path: content}."""

import importlib.metadata
import json
from pathlib import Path
from string import Template

from grader.authoring.compiled import released_data
from grader.authoring.kit_cell import kit_cell
from grader.authoring.notebook import notebook_text
from grader.authoring.stubs import stub_files
from grader.authoring.zips import zipped
from grader.course import Course
from grader.course.loading import built_in_folder
from grader.course.paths import PACKAGE
from grader.reports.markdown import escaped
from grader.study.lab.runner import experiments_of
from grader.study.quiz import offered

Files = dict[str, bytes]
_TEMPLATES = Path(__file__).with_name("templates")
# An allow-list: a new folder, or a new kind of file, reaches students only by being named here.
_FOR_STUDENTS = (
    "*.py",
    "authoring/__init__.py",
    "authoring/stubs.py",
    "checks/*.py",
    "checks/pytest.ini",
    "checks/practice/*.py",
    "cli/*.py",
    "course/*.py",
    "feedback/*.py",
    "grading/*.py",
    "notebook/*.py",
    "probes/*.py",
    "reports/*.py",
    "reports/templates/*.html",
    "sandbox/*.py",
    "study/**/*.py",
    "study/**/*.html",
    "study/**/*.toml",
    "submissions/*.py",
)
_FOR_GRADESCOPE = (
    "*.py",
    *(f"{each.parent.name}/**/*.*" for each in PACKAGE.glob("*/__init__.py")),
)
_COMPILERS = ("sympy", "mpmath")
_SCRIPTS = ("setup.sh", "run_autograder")


def release_files(course: Course, student: Files | None = None) -> Files:
    """`student` saves making the student's files again, if they have been made for an audit."""
    student = student or student_files(course)
    return {
        **_within("student", student),
        "student.zip": zipped(_within(course.name, student)),
        **_within("nbgrader", _nbgrader_files(course, kit_cell(student))),
        "gradescope.zip": zipped(_gradescope_files(course), executables=_SCRIPTS),
    }


def student_files(course: Course) -> Files:
    stubs = {name: text.encode() for name, text in stub_files(course).items()}
    files = {
        "README.md": student_readme(course).encode(),
        **_within("exercises", stubs),
        **_within("grader/data/released", released_data(course)),
        **_installable(_FOR_STUDENTS, "+student", without=_COMPILERS),
    }
    notebook = notebook_text(course, solved=False, kit=kit_cell(files))
    return files | {f"{course.name}.ipynb": notebook.encode()}


def student_readme(course: Course) -> str:
    first = course.exercises[0]
    extras = {
        "| Quiz yourself | `grade practice` |\n": offered(course),
        "| Experiment with your own functions | `grade lab` |\n": experiments_of(course),
    }
    return Template(_text("student_readme.md")).substitute(
        title=escaped(course.title),
        first=first.id,
        first_file=f"{first.section.module}.py",
        notebook=course.name,
        extras="".join(row for row, is_offered in extras.items() if is_offered),
    )


def _nbgrader_files(course: Course, kit: str) -> Files:
    notebook = notebook_text(course, solved=True, kit=kit)
    # Nothing else goes into source/, since nbgrader hands out whatever is there.
    return {
        f"source/{course.name}/{course.name}.ipynb": notebook.encode(),
        "nbgrader_config.py": _text("nbgrader_config.py.in").encode(),
        **_within("course", course.own_files),
    }


def _gradescope_files(course: Course) -> Files:
    kit = _installable(_FOR_GRADESCOPE, "")
    for name, content in built_in_folder().files.items():
        kit[f"grader/data/{'' if name.startswith('solutions/') else 'course/'}{name}"] = content
    kit |= _within("grader/data/own", course.own_files)
    return {name: _text(name).encode() for name in _SCRIPTS} | _within("kit", kit)


def _installable(
    patterns: tuple[str, ...], version_suffix: str, without: tuple[str, ...] = ()
) -> Files:
    about = importlib.metadata.metadata("activation-kit")
    required = [
        line
        for line in about.get_all("Requires-Dist", [])
        if "extra ==" not in line and not line.startswith(without)
    ]
    pyproject = Template(_text("pyproject.toml.in")).substitute(
        version=about["Version"] + version_suffix,
        python=about["Requires-Python"],
        dependencies=json.dumps(required, indent=4),
    )
    paths = sorted(path for pattern in patterns for path in PACKAGE.glob(pattern))
    package = {
        path.relative_to(PACKAGE).as_posix(): path.read_bytes()
        for path in paths
        if "__pycache__" not in path.relative_to(PACKAGE).parts
    }
    return {"pyproject.toml": pyproject.encode()} | _within("grader", package)


def _text(name: str) -> str:
    """Read as text, so that a Windows checkout's line ends do not reach a shell script."""
    return (_TEMPLATES / name).read_text(encoding="utf-8")


def _within(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}
