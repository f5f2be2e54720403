"""Grading within a worker, which keeps one source of children for all its submissions."""

import gc
import multiprocessing.util
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from grader.course import Course
from grader.errors import Unconfined, Unreadable
from grader.results import Report
from grader.sandbox import limits
from grader.sandbox.launcher import Launcher
from grader.submissions.reader import Submission
from grader.text import printable

if TYPE_CHECKING:
    from grader.grading.engine import Grader


@dataclass
class WorkerGrader:
    """Grades in any worker as in every other. It starts nothing until it has to grade."""

    course: Course
    seed: int
    unconfined: bool
    # Folders that student code must not read, wherever they are.
    secrets: tuple[Path, ...]
    _proven: "Grader | None" = None

    def grade(self, submission: Submission) -> Report:
        """Whatever goes wrong with one submission, it alone goes ungraded."""
        grader = self._proven = self._proven or self._prove()
        try:
            return grader.grade(submission)
        except (OSError, Unconfined, Unreadable):
            raise
        except Exception as error:
            grader.launcher.close()
            _launcher.cache_clear()
            self._proven = None
            cause = printable(f"{type(error).__name__}: {error}")
            raise Unreadable(f"The grader failed on it ({cause}).") from error

    def _prove(self) -> "Grader":
        launcher = _launcher(self.unconfined)
        launcher.hide(self.secrets)

        from grader.grading.engine import Grader

        grader = Grader(self.course, launcher, self.seed)
        grader.prove()
        if multiprocessing.parent_process():
            gc.freeze()  # Most of what there is by now lasts as long as the worker.
        return grader


def warm_up(unconfined: bool) -> None:
    """What a worker can do before it knows the course."""
    _launcher(unconfined)

    import grader.grading.engine  # noqa: F401


@cache
def _launcher(unconfined: bool) -> Launcher:
    launcher = Launcher(limits.is_separate if unconfined else limits.is_confined)
    # Unlike atexit, this also runs when a worker ends.
    multiprocessing.util.Finalize(None, launcher.close, exitpriority=0)
    return launcher
