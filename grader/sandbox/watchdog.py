"""Enforcing limits from outside the child, by killing it."""

import math
import threading
import time
from pathlib import Path

from grader.sandbox import limits, scratch
from grader.sandbox.launcher import Process

_TICK_SECONDS = 0.05
# A longer gap means that the grader itself was suspended or starved.
_LONGEST_TICK = 0.25
# The unit of the CPU time of all threads in /proc/PID/stat.
_JIFFIES_PER_SECOND = 100


class Watchdog(threading.Thread):
    """Watches one child. The clock runs only while the grader waits for it."""

    def __init__(self, process: Process, folder: str, seconds_left: float) -> None:
        super().__init__(daemon=True)
        # Both are changed while it watches.
        self.call_seconds, self.seconds_left = math.inf, seconds_left
        self.waiting = False
        self.importing = False
        # Why the child was killed, as the end of a sentence; empty if it was not.
        self.verdict = ""
        self.timed_out = False
        self._process, self._folder = process, folder
        self._call_spent = self._import_spent = 0.0
        self._finished, self._judging = threading.Event(), threading.Lock()
        self.start()

    def restart_clock(self) -> None:
        self._call_spent = 0.0

    def was_in_time(self) -> bool:
        """Stop the clock. A reply may arrive just as the child is killed for it."""
        with self._judging:
            self.waiting = False
            return not self.verdict

    def finish(self) -> None:
        self._finished.set()
        self.join()

    def run(self) -> None:
        then, queued_then = time.monotonic(), 0.0
        while not self._finished.wait(_TICK_SECONDS):
            now, queued = time.monotonic(), max(self._seconds_queued(), queued_then)
            spent = min(now - then - (queued - queued_then), _LONGEST_TICK)
            then, queued_then = now, queued
            over_quota = self._over_quota()
            with self._judging:
                if self.waiting:
                    self._charge(spent)
                if verdict := over_quota or self._over_time():
                    self.verdict, self.timed_out = verdict, not over_quota
                    self._process.kill()
                    return

    def _charge(self, seconds: float) -> None:
        self.seconds_left -= seconds
        if self.importing:
            self._import_spent += seconds
        else:
            self._call_spent += seconds

    def _over_quota(self) -> str:
        if scratch.is_overfull(self._folder, self._process.id):
            size, entries = limits.SCRATCH_BYTES // 2**20, limits.SCRATCH_ENTRIES
            return f"wrote more than {size} MB or {entries} files"
        if self._thread_count() > limits.THREADS:
            return f"started more than {limits.THREADS} threads"
        return ""

    def _over_time(self) -> str:
        if self._call_spent > self.call_seconds:
            return f"did not finish within {self.call_seconds:g} s"
        if self._import_spent > limits.IMPORT_SECONDS:
            return f"spent more than {limits.IMPORT_SECONDS:g} s on imports"
        if self.seconds_left <= 0:
            return "ran into the time limit of the whole submission"
        return ""

    def _seconds_queued(self) -> float:
        """How long the child has waited for a core, except behind its own threads. Linux only."""
        folder = Path(f"/proc/{self._process.id}")
        try:
            ran, queued, _ = (int(n) / 1e9 for n in (folder / "schedstat").read_bytes().split())
            jiffies = (folder / "stat").read_bytes().rpartition(b")")[2].split()[11:13]
        except OSError:
            return 0.0
        return queued - max(sum(map(int, jiffies)) / _JIFFIES_PER_SECOND - ran, 0)

    def _thread_count(self) -> int:
        try:
            return Path(f"/proc/{self._process.id}/task").stat().st_nlink - 2
        except OSError:
            return 0
