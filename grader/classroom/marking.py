"""Grading within a long-lived process, which keeps one grader for all its submissions."""

import multiprocessing.util
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from grader.course import Course, parse_course
from grader.errors import Unconfined, Unreadable
from grader.results import Report
from grader.sandbox import limits
from grader.sandbox.launcher import Launcher
from grader.submissions.reader import Submission
from grader.text import printable

if TYPE_CHECKING:
    from grader.grading.engine import Grader


class Marking(NamedTuple):
    """What a worker needs in order to grade as every other does."""

    course: Course
    seed: int
    unconfined: bool

    def grade(self, submission: Submission) -> Report:
        """Whatever goes wrong with one submission, it alone goes ungraded."""
        grader = own_grader(self.unconfined)
        grader.course, grader.seed = self.course, self.seed
        try:
            return grader.grade(submission)
        except (OSError, Unconfined):
            raise
        except Exception as error:
            grader.launcher.close()
            grader.launcher = _launcher(self.unconfined)
            cause = printable(f"{type(error).__name__}: {error}")
            raise Unreadable(f"The grader failed on it ({cause}).") from error


def _launcher(unconfined: bool) -> Launcher:
    launcher = Launcher(limits.is_separate if unconfined else limits.is_confined)
    # Unlike atexit, this also runs when a worker ends.
    multiprocessing.util.Finalize(None, launcher.close, exitpriority=0)
    return launcher


@cache
def own_grader(unconfined: bool) -> "Grader":
    launcher = _launcher(unconfined)

    from grader.grading.engine import Grader
    from grader.grading.suite import Suite

    return Grader(parse_course(""), launcher, suite=Suite())
