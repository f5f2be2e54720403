"""The commands that a report offers, written as the student has to type them."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from grader.reports.terminal import Advice
from grader.sandbox.program import PACKAGE
from grader.text import printable


def advice_for(given: Path | None, is_whole: bool) -> Advice:
    command = own_name()
    # With no path, a notebook or helper beside that folder is taken too.
    where = f" {printable(_as_typed(str(given)))}" if given and given != Path(PACKAGE) else ""
    if not is_whole:
        return Advice(command, f"That is only a part. For all of it: {command} run{where}")
    is_one_file = given and given.is_file() and given.suffix == ".zip"
    return Advice(command, "" if is_one_file else f"To hand in: {command} submit{where}")


def own_name() -> str:
    """What to type for `grade`, which is not on the path unless its environment is active."""
    started = Path(sys.argv[0]).absolute().with_suffix("")
    if started.name == "grade" and not shutil.which("grade"):
        for base in (Path(), Path(os.pardir)):
            if started.is_relative_to(base.resolve()):
                return _as_typed(f"{base}{os.sep}{started.relative_to(base.resolve())}")
    return "grade"


def command_line(*words: object) -> str:
    return " ".join([own_name(), *(printable(_as_typed(str(word))) for word in words)])


def spelled_out(text: str) -> str:
    return re.sub(r"\bgrade(?= (?:hint|explain|plot|practice)\b)", lambda _: own_name(), text)


def _as_typed(word: str) -> str:
    return subprocess.list2cmdline([word]) if os.name == "nt" else shlex.quote(word)
