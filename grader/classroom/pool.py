"""Worker processes. Unlike an executor's, they get a task once, and stop at once on Ctrl-C."""

import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait
from typing import Any, TypeVar, cast

from grader.classroom import worker_grader
from grader.errors import GraderFault
from grader.sandbox import limits

T = TypeVar("T")
R = TypeVar("R")
_SECONDS_TO_END = 5
_CONTEXT: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")


class Workers:
    def __init__(self) -> None:
        self._processes: dict[Any, Any] = {}
        # Each worker takes the next item itself, so none waits for this process to deal.
        self._taken = _CONTEXT.Value("q", 0)

    def each(self, task: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Results, in the order in which they are finished. Read them all before the next call."""
        work, busy = (task, list(items)), list(self._processes)
        self._taken.value = 0
        with _noticing_death():
            for pipe in busy:
                pipe.send(work)
        while busy:
            pipe = cast(Any, wait(busy)[0])
            busy.remove(pipe)
            with _noticing_death():
                kind, value = pipe.recv()
            if kind == "error":
                raise value
            if kind == "result":
                busy.append(pipe)
                yield value

    def start(self, core: int | None, unconfined: bool, warm: bool) -> None:
        ours, theirs = _CONTEXT.Pipe()
        arguments = (theirs, self._taken, core, unconfined, warm)
        process = _CONTEXT.Process(target=_serve, args=arguments)
        with theirs:
            process.start()
        self._processes[ours] = process

    def kill(self) -> None:
        """A worker's template sees its socket close, ends the child and clears up."""
        for process in self._processes.values():
            process.kill()

    def close(self) -> None:
        for pipe in self._processes:
            with suppress(OSError):
                pipe.send(None)
        for pipe, process in self._processes.items():
            process.join(_SECONDS_TO_END)
            process.kill()
            pipe.close()


@contextmanager
def workers(jobs: int | None, unconfined: bool, warm: bool = True) -> Iterator[Workers]:
    """With `warm` they get ready to grade at once, so open this before any slow import."""
    # A spawned worker would otherwise import from the working folder, which may hold submissions.
    os.environ["PYTHONSAFEPATH"] = "1"
    pool = Workers()
    with _stopping_on_interrupt(pool.kill):
        try:
            with _interrupts_held_back():
                for core in _places(jobs or cores()):
                    pool.start(core, unconfined, warm)
            yield pool
        except BaseException:
            pool.kill()
            raise
        finally:
            pool.close()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _places(jobs: int) -> list[int | None]:
    """A core for each worker, if they take all the cores anyway.

    A worker and its child take turns, so they gain by sharing one core's caches.
    """
    if sys.platform == "linux" and jobs == cores():
        return [*os.sched_getaffinity(0)]
    return [None] * jobs


@contextmanager
def _noticing_death() -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError) as error:
        advice = "Finished work is kept: run the command again."
        raise GraderFault(f"A worker process died. {advice}") from error


@contextmanager
def _stopping_on_interrupt(stop: Callable[[], None]) -> Iterator[None]:
    """Python drops a KeyboardInterrupt inside a finaliser, and an import may make another error
    of it. So the handler itself stops the work, and whatever follows counts as the interrupt."""
    interrupts = []

    def interrupt(*signal_and_frame: object) -> None:
        interrupts.append(signal_and_frame)
        sys.unraisablehook = lambda dropped: None
        stop()
        raise KeyboardInterrupt

    hook, handler = sys.unraisablehook, signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        sys.unraisablehook = hook
        if interrupts:
            raise KeyboardInterrupt


@contextmanager
def _interrupts_held_back() -> Iterator[None]:
    """Ctrl-C reaches the workers too, and must not before they have chosen to ignore it."""
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        if sys.platform != "win32":
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])


def _serve(pipe: Any, taken: Any, core: int | None, unconfined: bool, warm: bool) -> None:
    def take() -> int:
        with taken.get_lock():
            taken.value += 1
            return int(taken.value) - 1

    _become_worker(core)
    if warm:
        # What fails here fails again in the first task, which reports it.
        with suppress(Exception):
            worker_grader.warm_up(unconfined)
    with suppress(EOFError, ConnectionError):
        for task, items in iter(pipe.recv, None):
            try:
                while (index := take()) < len(items):
                    pipe.send(("result", task(items[index])))
                pipe.send(("done", None))
            except Exception as error:
                error.add_note(traceback.format_exc())
                pipe.send(("error", error))


def _become_worker(core: int | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        import resource

        if core is not None:
            with suppress(OSError):
                os.sched_setaffinity(0, [core])
        # Should a submission ever blow the grader up, that is a MemoryError and not a dead worker.
        with suppress(ValueError):
            hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
            resource.setrlimit(resource.RLIMIT_DATA, (2 * limits.MEMORY_BYTES, hard))

    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
