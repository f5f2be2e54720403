"""The grader that a kernel keeps between checks."""

import atexit
import warnings
from collections.abc import Sequence
from functools import cache

from grader.course import Course, Exercise
from grader.errors import GraderFault
from grader.notebook.calm import interrupts
from grader.results import Report
from grader.sandbox.launcher import Launcher, Process
from grader.submissions.reader import Submission


class _Interruptible(Launcher):
    def start(self) -> Process:
        interrupts.obey()
        process = super().start()
        interrupts.end_child = process.kill

        def finish() -> int:
            interrupts.end_child = None
            return process.finish()

        return process._replace(finish=finish)


@cache
def _launcher() -> Launcher:
    launcher = _Interruptible()
    atexit.register(launcher.close)
    return launcher


def graded(submission: Submission, course: Course, exercises: Sequence[Exercise] = ()) -> Report:
    launcher = _launcher()
    # Only now, so that pytest loads here while NumPy loads there.
    from grader.grading.engine import Grader

    try:
        # pytest's would go to stderr, which nbgrader takes for a failure.
        with warnings.catch_warnings(action="ignore"):
            report = Grader(course, launcher).grade(submission, exercises)
    except GraderFault as fault:
        _launcher.cache_clear()
        raise GraderFault(f"{fault} Run the cell again.") from fault
    interrupts.obey()
    return report
