"""Keeping tracebacks out of the notebook, and interrupts out of the grader's insides."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import NoReturn, ParamSpec, TypeVar

from grader.errors import KitError

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Interrupted(KeyboardInterrupt):
    """It is raised, and not only told, so that "Run All" stops as well."""

    def _render_traceback_(self) -> list[str]:
        return ["Stopped. Run the cell again when you are ready."]


class _Interrupts:
    """One that struck inside an import or a message to the sandbox would spoil later checks.

    So it is only noted, and ends the student's code. The work then stops where that is safe.
    """

    def __init__(self) -> None:
        self.is_pending = False
        self.end_child: Callable[[], None] | None = None

    def obey(self) -> None:
        if self.is_pending:
            raise Interrupted

    def _note(self, *_: object) -> None:
        self.is_pending = True
        if self.end_child:
            self.end_child()

    @contextmanager
    def held(self) -> Iterator[None]:
        self.is_pending = False
        if threading.current_thread() is not threading.main_thread():
            yield
            return
        before = signal.signal(signal.SIGINT, self._note)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, before or signal.SIG_DFL)
            self.obey()


interrupts = _Interrupts()


def nbgrader_step() -> str:
    """Empty unless nbgrader runs the notebook, to "validate" or to "autograde"."""
    return os.environ.get("NBGRADER_EXECUTION", "")


def calm(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result | None]:
    @wraps(function)
    def guarded(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result | None:
        try:
            with interrupts.held():
                return function(*args, **kwargs)
        except KeyboardInterrupt:
            raise Interrupted from None
        except Exception as error:
            print(_cause_of(error), file=sys.stderr)
            return None

    return guarded


def _cause_of(error: Exception) -> str:
    if isinstance(error, KitError):
        return str(error)
    return f"That did not work. {type(error).__name__}: {error}"


def refuse_to_mark(error: Exception) -> NoReturn:
    """nbgrader takes an error in a cell for a zero. Only a dead kernel makes it record no mark."""
    os.write(2, f"\nactivation-kit: not graded. {_cause_of(error)}\n".encode())
    time.sleep(0.5)  # The kernel copies that to nbgrader's terminal from a thread.
    os._exit(3)
