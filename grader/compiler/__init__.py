"""Making a course's tables. Each module makes one kind, in its function `compile(course, name)`.

`released(course)` gives the names for which a student's grader needs it.
"""

import importlib
import pkgutil
from collections.abc import Iterator

from grader.course import Course


def released_tables(course: Course) -> Iterator[tuple[str, str]]:
    """The kind and name of each."""
    for module in pkgutil.iter_modules(__path__):
        names = importlib.import_module(f"{__name__}.{module.name}").released(course)
        yield from ((module.name, name) for name in names)
