"""A course's own check files as modules, and what is said when one of them is at fault."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

import pytest

from grader.errors import GraderFault, KitError
from grader.text import printable

# What a check's own code may raise.
ERRORS = (Exception, SystemExit, pytest.fail.Exception, pytest.skip.Exception)
_ABOUT_CODE = (AttributeError, ImportError, NameError, OSError, SyntaxError)


class BrokenCheck(GraderFault):
    """No score can be trusted, but the mistake is the course's."""

    exit_status = KitError.exit_status


class Helpers:
    """Checks may share helper modules. Those of another folder may have the same names."""

    def __init__(self) -> None:
        self._modules: dict[Path, dict[str, ModuleType]] = {}

    @contextmanager
    def importable(self, folder: Path) -> Iterator[None]:
        own, before = self._modules.setdefault(folder, {}), set(sys.modules)
        sys.modules.update(own)
        sys.path.append(str(folder))
        try:
            yield
        finally:
            sys.path.remove(str(folder))
            for name in sys.modules.keys() - before:
                file = getattr(sys.modules[name], "__file__", "") or ""
                if file.startswith(f"{folder}{os.sep}"):
                    own[name] = sys.modules.pop(name)


def fresh_module(path: Path) -> ModuleType:
    """Always afresh: pytest would keep one for each name, and Python a stale compiled copy."""
    module = ModuleType(f"checks_{path.stem}")
    sys.modules[module.__name__] = module
    module.__file__ = str(path)
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def broken(path: Path, error: BaseException, what: str) -> BrokenCheck:
    frames = traceback.extract_tb(error.__traceback__)
    places = [
        (f.filename, f.lineno) for f in frames if Path(f.filename).is_relative_to(path.parent)
    ]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    where = "{}, line {}".format(*places[-1]) if places else str(path)
    cause = type(error).__name__
    if isinstance(error, pytest.FixtureLookupError):
        cause = f"there is no fixture called '{error.argname}'"
    elif isinstance(error, (*_ABOUT_CODE, pytest.fail.Exception)):
        # Other errors may quote a hidden input.
        cause += f": {printable(str(getattr(error, 'msg', error)))}"
    return BrokenCheck(f"{printable(where, 1_000)}: {what} ({cause}).")
