"""In the grader: the exchanges with one child, from its start to its end."""

import contextlib
import pickle
import signal
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from grader.errors import GraderFault, Unconfined
from grader.sandbox import limits
from grader.sandbox.launcher import Launcher
from grader.sandbox.watchdog import Watchdog
from grader.sandbox.wire import MAX_HEADER_BYTES, Malformed, Message, texts

# Computes a lent function from a student's arguments, or gives None if they make no sense.
Lender = Callable[[list[Any], dict[str, Any]], Any]


class Stopped(Exception):
    """The child was lost during a call. The text ends a sentence that starts with the call."""

    def __init__(self, text: str, timed_out: bool) -> None:
        super().__init__(text)
        self.timed_out = timed_out


class Exchange(NamedTuple):
    # None if it has been sent already.
    request: Any
    # Given the answer. It raises Malformed if that makes no sense.
    read: Callable[[Message], Any]
    # For each call or top-level statement.
    seconds: float
    # How many are made. None where top-level code may run.
    calls: int | None = None
    lenders: Mapping[str, Lender] = {}
    # Work of the grader's, done off the clock while the child does its own.
    meanwhile: Callable[[], None] | None = None
    longest_header: int = MAX_HEADER_BYTES


class Connection:
    def __init__(self, launcher: Launcher, seconds_left: float) -> None:
        self._process = launcher.start()
        self.watchdog = Watchdog(self._process, launcher.scratch, seconds_left)
        self.is_open = True
        # The key, place, name and first line of the top-level statement that was last begun.
        self.running: list[str] = []
        try:
            self.confinement = texts(Message.read(self._process.replies).header["confinement"])
        except (EOFError, Malformed) as error:
            self.close()
            raise GraderFault("The process for student code did not start.") from error
        if not launcher.accepts(self.confinement):
            self.close()
            raise Unconfined(limits.refusal(self.confinement))

    def close(self) -> int:
        """End the child, and give its exit code."""
        self.is_open = False
        self.watchdog.finish()
        code = self._process.finish()
        with contextlib.suppress(OSError):
            self._process.replies.close()
            self._process.requests.close()
        return code

    def send(self, request: Any) -> None:
        self._process.requests.write(pickle.dumps(request))
        self._process.requests.flush()

    def make(self, exchange: Exchange) -> Any:
        """What `exchange.read` gives. If the child is lost, it is closed and Stopped is raised."""
        watchdog, self.running = self.watchdog, []
        watchdog.restart_clock()
        watchdog.call_seconds = exchange.seconds
        watchdog.waiting, watchdog.importing = True, False
        try:
            if exchange.request:
                self.send(exchange.request)
            if exchange.meanwhile:
                watchdog.waiting = False
                exchange.meanwhile()
                watchdog.waiting = True
            message = self._await_done(exchange)
            if not watchdog.was_in_time():
                raise EOFError  # Or the next call would get the blame.
            return exchange.read(message)
        except (EOFError, OSError, Malformed) as error:
            code = self.close()
            raise Stopped(watchdog.verdict or _cause(error, code), watchdog.timed_out) from None
        finally:
            watchdog.waiting = False

    def _await_done(self, exchange: Exchange) -> Message:
        replies, restarts_left = self._process.replies, exchange.calls or 0
        while "done" not in (message := Message.read(replies, exchange.longest_header)).header:
            if "running" in message.header and exchange.calls is None:
                self.running = texts(message.field("running", list), count=4)
                self.watchdog.restart_clock()
            elif "progress" in message.header and restarts_left:
                restarts_left -= 1
                self.watchdog.restart_clock()
            elif "importing" in message.header:
                self.watchdog.importing = message.field("importing", bool)
            elif "borrow" in message.header:
                self.send(_lend(message, exchange.lenders))
        return message


def _lend(message: Message, lenders: Mapping[str, Lender]) -> Any:
    lender = lenders.get(message.field("borrow", str))
    match message.decode(message.header.get("arguments")):
        case list([list(args), dict(kwargs)]) if lender:
            return lender(args, kwargs)
    return None


def _cause(error: Exception, code: int) -> str:
    if isinstance(error, Malformed):
        return "sent the grader something that it cannot read"
    if code == limits.EXHAUSTED:
        return "used up the memory or the open files that a submission may have"
    if code < 0:
        return f"crashed Python ({signal.strsignal(-code)})"
    return f"ended Python (exit code {code})"
