"""Timing whole processes, and measuring the memory of all that they start."""

import contextlib
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import psutil

_SAMPLE_SECONDS = 0.02
_LONG_RUN_SAMPLE_SECONDS = 0.5


class Command(NamedTuple):
    words: list
    cwd: Path
    # Called before each run, to take away what the last one left.
    reset: Callable[[], object] = lambda: None
    statuses: tuple[int, ...] = (0,)
    environment: tuple[tuple[str, str], ...] = ()

    def start(self, **streams: object) -> subprocess.Popen:
        self.reset()
        tools = Path(sys.executable).parent
        environment = os.environ | {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        return subprocess.Popen(
            [str(tools / self.words[0]), *map(str, self.words[1:])],
            cwd=self.cwd,
            env=environment | dict(self.environment),
            **{"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | streams,
        )

    def run(self, sample_every: float | None = None) -> tuple[float, float]:
        """Seconds, and the peak in megabytes if it is sampled."""
        self.reset()
        started, peak = time.perf_counter(), 0
        process = self._replace(reset=lambda: None).start()
        while sample_every and process.poll() is None:
            peak = max(peak, _memory(process.pid))
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(sample_every)
        if process.wait() not in self.statuses:
            raise SystemExit(f"{self.words} ended with status {process.returncode}")
        return time.perf_counter() - started, peak / 2**20


class Figure(NamedTuple):
    seconds: float
    megabytes: float


def side_by_side(commands: dict[str, Command], rounds: int) -> dict[str, Figure]:
    """The median of runs that take turns, after one to warm up and one to sample memory."""
    for command in commands.values():
        command.run()
    peaks = {name: command.run(_SAMPLE_SECONDS)[1] for name, command in commands.items()}
    times = [{name: each.run()[0] for name, each in commands.items()} for _ in range(rounds)]
    return {n: Figure(statistics.median(t[n] for t in times), peaks[n]) for n in commands}


def once(command: Command) -> Figure:
    return Figure(*command.run(_LONG_RUN_SAMPLE_SECONDS))


def _memory(root: int) -> int:
    """Shared pages are counted once (PSS) where the system can tell."""
    total = 0
    with contextlib.suppress(psutil.Error):
        for process in (psutil.Process(root), *psutil.Process(root).children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                use = process.memory_full_info()
                total += getattr(use, "pss", use.rss)
    return total
