"""Telling a library that this machine lacks from an import that the student got wrong."""

import re
import sys
from collections.abc import Collection, Iterable

from grader.sandbox.calls import Raised
from grader.sandbox.program import LIBRARIES, PACKAGE, Program
from grader.sandbox.session import Skipped
from grader.text import nearest, printable

_NOT_FOUND = re.compile(r"No module named '(\w{1,60})'")
_IMPORT = re.compile(r"(?:import|from) +(\w+)")
# The kit's own parts, and what people call their own files or call a library for short.
_NO_LIBRARY = re.compile(
    rf"(?:{PACKAGE}|grader|course|np|plt|pd|tf|sp|src|lib|main|common|tools|config|constants)$"
    r"|my|.*(?:solution|answer|reference|helper|util|function)",
    re.IGNORECASE,
)


def missing_library(exercise: str, errors: Iterable[Raised | Skipped], program: Program) -> str:
    """What to install so that the answer can run, or nothing if the fault is the answer's."""
    found = (
        _NOT_FOUND.match(error.text) for error in errors if error.kind == "ModuleNotFoundError"
    )
    for name in sorted(match[1] for match in found if match):
        start = f"The answer to {exercise} uses {name}, which is not installed where it is graded."
        if name in program.forbidden:
            continue
        if name in LIBRARIES:
            return f"{start} Run `pip install {LIBRARIES[name]}` there, and grade it again."
        known = (*LIBRARIES, "numpy", *sys.stdlib_module_names, *program.imports)
        if not (_NO_LIBRARY.match(name) or nearest(name, known, cutoff=0.8)):
            return (
                f"{start} If that is a library that you trust, install it and grade again."
                f" If it is the student's own, {name}.py has to be handed in too."
            )
    return ""


def was_stopped_by(skipped: Skipped, libraries: Collection[str]) -> bool:
    """Whether it went to use one of these, which is missing. Its import alone proves no use."""
    missing = _NOT_FOUND.match(skipped.text)
    return bool(missing and missing[1] in libraries and not _IMPORT.match(skipped.line))


def broken_library(exercise: str, skipped: Iterable[Skipped], used: Collection[str]) -> str:
    """Why a library that is installed could not be imported, if the answer uses one."""
    for each in skipped:
        name = imported[1] if (imported := _IMPORT.match(each.line)) else ""
        is_misspelt = (
            each.kind in ("ModuleNotFoundError", "SyntaxError") or "import name" in each.text
        )
        if name in LIBRARIES and name in used and not is_misspelt:
            return (
                f"The answer to {exercise} uses {name}, which cannot be imported where it is"
                f" graded ({printable(each.text, 120)}). Repair it there, and grade it again."
            )
    return ""
