"""What is compiled from a course. A release ships it; the whole kit makes it when it is needed.

The table of kind K is what `compile` in the module `grader.compiler.K` gives for a name.
"""

import importlib
import pickle
from typing import Any

from grader.course.cache import cached
from grader.course.model import Course
from grader.course.paths import IS_WHOLE_KIT, RELEASED
from grader.errors import KitError
from grader.text import printable

_in_memory: dict[tuple[str, str, str], Any] = {}


def table(course: Course, kind: str, name: str) -> Any:
    key = (subject_of(course, kind, name), kind, name)
    if key not in _in_memory:
        _in_memory[key] = _load(course, kind, name)
    return _in_memory[key]


def subject_of(course: Course, kind: str, name: str) -> str:
    return course.subjects.get((kind, name), course.subject)


def file_name(kind: str, name: str) -> str:
    return f"{kind}-{name}"


def _load(course: Course, kind: str, name: str) -> Any:
    if not IS_WHOLE_KIT:
        return pickle.loads((RELEASED / file_name(kind, name)).read_bytes())
    try:
        return cached(
            subject_of(course, kind, name),
            file_name(kind, name),
            lambda: importlib.import_module(f"grader.compiler.{kind}").compile(course, name),
        )
    except (KitError, OSError):
        raise
    except (Exception, SystemExit) as error:  # An expression or a call may raise anything.
        entry = course.catalogue[name].origin if name in course.catalogue else name
        cause = printable(f"{type(error).__name__}: {error}")
        raise KitError(f"{entry} cannot be compiled ({cause}).") from error
