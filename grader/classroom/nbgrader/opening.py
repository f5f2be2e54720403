"""Opening an nbgrader course with its configuration, unless that cannot be followed."""

import contextlib
import logging
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbgrader import api
from nbgrader.apps import AutogradeApp
from nbgrader.converters import Autograde
from sqlalchemy.exc import SQLAlchemyError

from grader.classroom.nbgrader.assignment import Assignment, database_file, private_mode
from grader.classroom.nbgrader.gradebook import is_kit_notebook
from grader.errors import GraderFault, KitError
from grader.storage import locked, make_private
from grader.text import listing, printable

_LOCK = ".grade.lock"
_KNOWN_STEPS = ("nbgrader.", "nbconvert.", "grader.")


@contextlib.contextmanager
def open_assignment(root: Path, name: str | None) -> Iterator["Assignment"]:
    """Configured as `nbgrader autograde` would be, if it were started in `root`."""
    app = AutogradeApp(log_level=logging.ERROR, raise_config_file_errors=True)
    # A course's plugins are found in its folder, but must not hide anything of the grader's.
    app.init_syspath = lambda: sys.path.append(str(root))
    app.migrate_config = lambda: None
    with contextlib.chdir(root):
        try:
            app.initialize([])
            converter = Autograde(coursedir=app.coursedir, parent=app)
        except Exception as error:
            cause = printable(f"{type(error).__name__}: {error}")
            raise KitError(f"nbgrader's configuration has a mistake ({cause}).") from error
    coursedir = app.coursedir
    with contextlib.chdir(coursedir.root):
        if (file := database_file(coursedir)) and not file.is_file():
            raise KitError(f"{root} has no gradebook. Run `nbgrader generate_assignment` there.")
        try:
            with (
                locked(Path(coursedir.root, _LOCK)),
                api.Gradebook(coursedir.db_url, coursedir.course_id) as gradebook,
            ):
                make_private(Path(_LOCK), private_mode(coursedir))
                notebook = _find_notebook(gradebook, name or coursedir.assignment_id)
                _require_same_as_nbgrader(converter, notebook)
                yield Assignment(converter, gradebook.db, notebook)
        except SQLAlchemyError as error:
            cause = printable(str(getattr(error, "orig", error)))
            raise GraderFault(f"The gradebook could not be used ({cause}). It is whole.") from error


def _find_notebook(gradebook: Any, name: str) -> Any:
    ours = {a.name: a for a in gradebook.assignments if any(map(is_kit_notebook, a.notebooks))}
    if not ours:
        raise KitError("The gradebook lacks this assignment. Run `nbgrader generate_assignment`.")
    if name not in ours and (name or len(ours) > 1):
        raise KitError(f"Choose with --assignment from: {printable(listing(ours))}.")
    assignment = ours[name or next(iter(ours))]
    if len(assignment.notebooks) > 1:
        raise KitError(f"{assignment.name} has other notebooks too. Use `nbgrader autograde`.")
    return assignment.notebooks[0]


def _require_same_as_nbgrader(converter: Any, notebook: Any) -> None:
    if not fnmatchcase(notebook.name, converter.coursedir.notebook_id):
        raise KitError(f"CourseDirectory.notebook_id leaves out {notebook.name}.")
    for step in (*converter.sanitize_preprocessors, *converter.autograde_preprocessors):
        kind = step if isinstance(step, type) else type(step)
        name = step if isinstance(step, str) else f"{kind.__module__}.{kind.__name__}"
        if not name.startswith(_KNOWN_STEPS):
            raise KitError(
                f"The configuration's preprocessor {printable(name)} would not be run."
                " Use `nbgrader autograde`, which runs it."
            )
