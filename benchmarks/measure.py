"""Timing whole processes, measuring the memory of all that they start, and printing tables."""

import contextlib
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import psutil

# Users' Pythons keep their bytecode, and pytest its rewritten asserts.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


class WrongResult(Exception):
    """A run did not do its work, so its time means nothing."""


class Figure(NamedTuple):
    seconds: float
    megabytes: float = 0


class Command(NamedTuple):
    words: list
    cwd: Path
    cache: Path
    # Called before each run, to take away what the last one left.
    reset: Callable[[], object] = lambda: None
    # Called after each run. It raises WrongResult.
    verify: Callable[[], object] = lambda: None
    prints: str = ""
    typed: str = ""
    status: int = 0
    most_rounds: int = 1000
    environment: tuple[tuple[str, str], ...] = ()

    def start(self, **streams: object) -> subprocess.Popen:
        tools = (str(Path(program).parent) for program in (self.words[0], sys.executable))
        path = os.pathsep.join([*tools, os.environ["PATH"]])
        own = {"PATH": path, "XDG_CACHE_HOME": str(self.cache), **dict(self.environment)}
        words = [*map(str, self.words)]
        return subprocess.Popen(words, cwd=self.cwd, env=os.environ | own, text=True, **streams)

    def run(self, sample_memory: bool = False) -> Figure:
        self.reset()
        samples, ended = [0], threading.Event()
        with tempfile.TemporaryFile("w+") as output:
            started = time.perf_counter()
            process = self.start(stdin=subprocess.PIPE, stdout=output, stderr=output)
            if sample_memory:
                threading.Thread(target=_sample, args=(process.pid, samples, ended)).start()
            try:
                process.communicate(self.typed)
            finally:
                ended.set()
            seconds = time.perf_counter() - started
            output.seek(0)
            printed = output.read()
        if process.returncode != self.status or not re.search(self.prints, printed):
            raise WrongResult(f"{self.words} ended with {process.returncode}:\n{printed[-2000:]}")
        self.verify()
        return Figure(seconds, max(samples) / 2**20)


def side_by_side(commands: dict[str, Command], rounds: int) -> dict[str, Figure]:
    """The median of runs that take turns. Memory has a run of its own, since sampling slows it."""
    peaks = {name: command.run(sample_memory=True).megabytes for name, command in commands.items()}
    times = in_turns(commands, rounds, sample_memory=False)
    return {name: Figure(times[name].seconds, peaks[name]) for name in commands}


def in_turns(
    commands: dict[str, Command], rounds: int = 1, sample_memory: bool = True
) -> dict[str, Figure]:
    runs: dict[str, list[Figure]] = {name: [] for name in commands}
    for done in range(rounds):
        for name, command in commands.items():
            if done < command.most_rounds:
                runs[name].append(command.run(sample_memory))
    return {
        name: Figure(statistics.median(f.seconds for f in own), max(f.megabytes for f in own))
        for name, own in runs.items()
    }


def table(title: str, figures: dict[str, Figure], targets: Iterable[tuple] = ()) -> None:
    """A target is a row's name, its words and, for a ratio, the name of the row to compare with."""
    notes = {}
    for name, words, *others in targets:
        ratios = (
            f"{figures[n].seconds / figures[name].seconds:.2f}× {n.removeprefix(name + ', ')}"
            for n in others
        )
        notes[name] = f" {'; '.join(ratios)} | {words} |"
    print(f"\n| {title} | Seconds | Peak MB |{' Speed | Target |' if notes else ''}")
    print(f"|---|--:|--:|{'---|---|' if notes else ''}")
    for name, (seconds, megabytes) in figures.items():
        memory = f"{megabytes:.0f}" if megabytes else ""
        note = notes.get(name, " | |") if notes else ""
        print(f"| {name} | {seconds:.{3 if seconds < 1 else 2}f} | {memory} |{note}", flush=True)


def _sample(root: int, samples: list[int], ended: threading.Event) -> None:
    """Ever less often, since it takes time from the run."""
    pause = 0.01
    while not ended.wait(pause):
        samples.append(_memory(root))
        pause = min(pause * 1.2, 0.5)


def _memory(root: int) -> int:
    """Shared pages are counted once (PSS) where the system can tell."""
    total = 0
    with contextlib.suppress(psutil.Error):
        for process in (psutil.Process(root), *psutil.Process(root).children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                use = process.memory_full_info()
                total += getattr(use, "pss", use.rss)
    return total
