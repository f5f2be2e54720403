"""Worker processes, each with its own checks and its own source of children."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from grader.classroom.marking import own_grader
from grader.errors import GraderFault
from grader.sandbox import limits

T = TypeVar("T")
R = TypeVar("R")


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
    own_grader(unconfined)
    gc.freeze()
