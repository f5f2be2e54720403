"""Worker processes, each with its own checks and its own source of children."""

import gc
import multiprocessing
import multiprocessing.util
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from grader.course.settings import Course
from grader.errors import GraderFault, Unconfined, Unreadable
from grader.results import Report
from grader.sandbox import limits
from grader.sandbox.launcher import Launcher
from grader.submissions.reader import Submission
from grader.text import printable

if TYPE_CHECKING:
    from grader.grading.engine import Grader

T = TypeVar("T")
R = TypeVar("R")


class Marking(NamedTuple):
    """What a worker needs in order to grade as every other does."""

    course: Course
    seed: int
    unconfined: bool

    def grade(self, submission: Submission) -> Report:
        """Whatever goes wrong with one submission, it alone goes ungraded."""
        grader = _grader(self.unconfined)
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
def _grader(unconfined: bool) -> "Grader":
    launcher = _launcher(unconfined)

    from grader.course.settings import parse_course
    from grader.grading.engine import Grader
    from grader.grading.suite import Suite

    return Grader(parse_course(""), launcher, suite=Suite())


class Workers:
    def __init__(self, executor: ProcessPoolExecutor) -> None:
        self._executor = executor

    def each(self, task: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Results, in the order in which they are finished."""
        for future in as_completed([self._executor.submit(task, item) for item in items]):
            yield future.result()


@contextmanager
def workers(jobs: int | None, unconfined: bool) -> Iterator[Workers]:
    """They start at once and warm up by themselves, so open this before any slow import."""
    # A spawned worker would otherwise import from the working folder, which may hold submissions.
    os.environ["PYTHONSAFEPATH"] = "1"
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    executor = ProcessPoolExecutor(jobs or cores(), context, _become_worker)
    try:
        for _ in range(jobs or cores()):
            executor.submit(_warm_up, unconfined)
        yield Workers(executor)
    except BaseException as error:
        for worker in multiprocessing.active_children():
            worker.kill()
        if isinstance(error, BrokenProcessPool):
            advice = "Finished work is kept: run the command again."
            raise GraderFault(f"A worker process died. {advice}") from error
        raise
    finally:
        executor.shutdown(cancel_futures=True)


def cores() -> int:
    affinity: Any = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def _become_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        import resource

        # Should a submission ever blow the grader up, that is a MemoryError and not a dead worker.
        with suppress(ValueError):
            hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
            resource.setrlimit(resource.RLIMIT_DATA, (2 * limits.MEMORY_BYTES, hard))

    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)  # The template sees its socket close, and ends the child.

    threading.Thread(target=follow_parent, daemon=True).start()


def _warm_up(unconfined: bool) -> None:
    _grader(unconfined)
    gc.freeze()
