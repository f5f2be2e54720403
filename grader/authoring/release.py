"""Everything that a course needs, built in memory as {relative path: content}."""

import importlib.metadata
import io
import json
import zipfile
from functools import lru_cache
from pathlib import Path
from string import Template

from grader.authoring.compiled import released_data
from grader.authoring.kit_cell import kit_cell
from grader.authoring.notebook import notebook_text
from grader.authoring.readme import student_readme
from grader.authoring.stubs import stub_files
from grader.course import Course
from grader.course.folder import read_folder
from grader.course.paths import BUILT_IN_COURSE, PACKAGE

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
_EXECUTABLES = ("setup.sh", "run_autograder")


def release_files(course: Course, student: Files | None = None) -> Files:
    """`student` saves making the student's files again, if they have been made for an audit."""
    student = student or student_files(course)
    return {
        **_within("student", student),
        "student.zip": _zipped(_within(course.name, student)),
        **_within("nbgrader", _nbgrader_files(course, _kit_cell(student))),
        "gradescope.zip": _zipped(_gradescope_files(course)),
    }


def student_files(course: Course) -> Files:
    stubs = {name: text.encode() for name, text in stub_files(course).items()}
    files = {
        "README.md": student_readme(course).encode(),
        **_within("exercises", stubs),
        **_within("grader/data/released", released_data(course)),
        **_installable(_FOR_STUDENTS, "+student", without=_COMPILERS),
    }
    notebook = notebook_text(course, solved=False, kit=_kit_cell(files))
    return files | {f"{course.name}.ipynb": notebook.encode()}


def _kit_cell(student: Files) -> str:
    """Both notebooks get it, and it is slow to compress."""
    return _cell_of(tuple(each for each in student.items() if each[0].startswith("grader/")))


@lru_cache(maxsize=1)
def _cell_of(grader: tuple[tuple[str, bytes], ...]) -> str:
    return kit_cell(dict(grader))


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
    for name, content in read_folder(
        BUILT_IN_COURSE, BUILT_IN_COURSE.with_name("solutions")
    ).files.items():
        kit[f"grader/data/{'' if name.startswith('solutions/') else 'course/'}{name}"] = content
    kit |= _within("grader/data/own", course.own_files)
    return {name: _text(name).encode() for name in _EXECUTABLES} | _within("kit", kit)


def _installable(
    patterns: tuple[str, ...], version_suffix: str, without: tuple[str, ...] = ()
) -> Files:
    about = importlib.metadata.metadata("activation-kit")
    required = [
        line
        for line in about.get_all("Requires-Dist", [])
        if "extra ==" not in line and not line.startswith(without)
    ]
    pyproject = _filled(
        "pyproject.toml.in",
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
    return {"pyproject.toml": pyproject} | _within("grader", package)


def _text(name: str) -> str:
    """Read as text, so that a Windows checkout's line ends do not reach a shell script."""
    return (_TEMPLATES / name).read_text(encoding="utf-8")


def _filled(template: str, /, **values: str) -> bytes:
    return Template(_text(template)).substitute(values).encode()


def _within(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}


def _zipped(files: Files) -> bytes:
    """With fixed dates, so that the same files always give the same zip."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name, date_time=(2020, 1, 1, 0, 0, 0))
            member.create_system = 3
            member.external_attr = (0o100755 if name in _EXECUTABLES else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()
