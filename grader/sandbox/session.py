"""In the grader: calling one submission's functions, in a new child whenever one is lost."""

import contextlib
import pickle
import signal
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, Self

from grader.errors import GraderFault, Unconfined
from grader.sandbox import limits
from grader.sandbox.launcher import Launcher, Process
from grader.sandbox.program import Call, Program
from grader.sandbox.watchdog import Watchdog
from grader.sandbox.wire import Malformed, Message, texts

# Computes a lent function from a student's arguments, or gives None if they make no sense.
Lender = Callable[[list[Any], dict[str, Any]], Any]


class Raised(NamedTuple):
    kind: str
    text: str
    place: str
    function: str


class Skipped(NamedTuple):
    """A top-level statement that did not run to its end."""

    place: str
    kind: str
    text: str
    defines: str


class Reply(NamedTuple):
    value: Any
    error: Raised | None
    mutated: bool


class Stopped(Exception):
    """The child was lost during a call. The text ends a sentence that starts with the call."""

    def __init__(self, text: str, timed_out: bool) -> None:
        super().__init__(text)
        self.timed_out = timed_out


class Calls:
    """Calls that travel in one message, pickled once however many submissions get them."""

    def __init__(self, calls: Sequence[Call]) -> None:
        self.count = len(calls)
        # One by one, so that calls which share an array each get a copy of their own.
        self.pickled = [pickle.dumps(call) for call in calls]


class Session:
    """All text that comes from the child is the student's, and is passed on as it came."""

    def __init__(
        self, launcher: Launcher, program: Program, call_seconds: float, submission_seconds: float
    ) -> None:
        self.confinement: list[str] = []
        self.exercises = program.homes.keys()
        self.defined_at: dict[str, str] = {}
        self.other_functions: list[str] = []
        self.skipped: list[Skipped] = []
        # What the last load or call printed.
        self.output = ""
        self._launcher, self._program = launcher, program
        self._call_seconds, self._seconds_left = call_seconds, submission_seconds
        self._fatal: dict[str, Skipped] = {}
        self._process: Process | None = None
        self._running, self._is_loaded = "", False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._end_child()

    def renew_time(self, seconds: float) -> None:
        self._seconds_left = seconds
        if self._process:
            self._watchdog.seconds_left = seconds

    def begin(self) -> None:
        """Set the top level running, and return without waiting for it."""
        if self._process is None and self._seconds_left > 0:
            self._start_child()
            self._running, self._is_loaded = "", False
            # If the child has died, reading its answer will tell.
            with contextlib.suppress(OSError):
                self._send((self._program, set(self._fatal)))

    def load(self) -> None:
        """Run the top level, leaving out each statement that hangs or kills the child."""
        while self._process is None or not self._is_loaded:
            self.begin()
            if self._process is None:
                raise Stopped("was not run, because the submission's time was used up", True)
            try:
                self._exchange(None, self._read_loaded, None, {})
                self._is_loaded = True
            except Stopped as stopped:
                if not self._running or self._running in self._fatal:
                    self._seconds_left = 0
                    raise
                self._fatal[self._running] = Skipped(self._running, "", str(stopped), "")

    def call(
        self, name: str, calls: Calls, lenders: Mapping[str, Lender] | None = None
    ) -> list[Reply]:
        """Make the calls, with the functions in `lenders` answered from this side."""
        self.load()
        request = (name, calls.pickled, tuple(lenders or ()))
        read = partial(_read_replies, calls=calls.count)
        replies: list[Reply] = self._exchange(request, read, calls.count, lenders or {})
        # What it took may still be held, and the next exercise must not go short.
        errors = [reply.error for reply in replies if reply.error]
        if any(e.kind == "MemoryError" or "Too many open files" in e.text for e in errors):
            self._end_child()
        return replies

    def _start_child(self) -> None:
        process = self._process = self._launcher.start()
        self._watchdog = Watchdog(
            process, self._launcher.scratch, self._call_seconds, self._seconds_left
        )
        try:
            self.confinement = texts(Message(process.replies).header["confinement"])
        except (EOFError, Malformed) as error:
            self._end_child()
            raise GraderFault("The process for student code did not start.") from error
        if not self._launcher.accepts(self.confinement):
            self._end_child()
            raise Unconfined(
                f"Student code cannot be confined here. {limits.describe(self.confinement)}"
                " That takes Linux 5.13 or later with Landlock, and libseccomp."
            )

    def _end_child(self) -> int:
        if self._process is None:
            return 0
        process, self._process = self._process, None
        self._watchdog.finish()
        self._seconds_left = self._watchdog.seconds_left
        code = process.finish()
        with contextlib.suppress(OSError):
            process.replies.close()
            process.requests.close()
        return code

    def _exchange(
        self,
        request: Any,
        read: Callable[[Message], Any],
        calls: int | None,
        lenders: Mapping[str, Lender],
    ) -> Any:
        """Send a request and read its answer. It and `calls` are None for the top level."""
        watchdog = self._watchdog
        watchdog.restart_clock()
        watchdog.waiting, watchdog.importing = True, False
        try:
            if request:
                self._send(request)
            message = self._await_done(calls, lenders)
            self.output = message.field("output", str)
            return read(message)
        except (EOFError, OSError, Malformed) as error:
            code = self._end_child()
            text = watchdog.verdict or _cause(error, code)
            raise Stopped(text, watchdog.timed_out) from None
        finally:
            watchdog.waiting = False

    def _await_done(self, calls: int | None, lenders: Mapping[str, Lender]) -> Message:
        assert self._process
        restarts_left = calls or 0
        while "done" not in (message := Message(self._process.replies)).header:
            if "running" in message.header and calls is None:
                self._running = message.field("running", str)[:500]
                self._watchdog.restart_clock()
            elif "progress" in message.header and restarts_left:
                restarts_left -= 1
                self._watchdog.restart_clock()
            elif "importing" in message.header:
                self._watchdog.importing = message.field("importing", bool)
            elif "borrow" in message.header:
                self._send(_lend(message, lenders))
        return message

    def _send(self, request: Any) -> None:
        assert self._process
        self._process.requests.write(pickle.dumps(request))
        self._process.requests.flush()

    def _read_loaded(self, message: Message) -> None:
        skipped = [Skipped(*texts(entry, count=4)) for entry in message.field("skipped", list)]
        defined_at = message.field("defined_at", dict)
        texts(list(defined_at.values()))
        self.other_functions = texts(message.field("other_functions", list))
        self.defined_at, self.skipped = defined_at, [*self._fatal.values(), *skipped]


def _read_replies(message: Message, calls: int) -> list[Reply]:
    values = message.field("values", list)
    errors, mutated = message.field("errors", dict), message.field("mutated", list)
    if len(values) != calls:
        raise Malformed
    raised = {index: Raised(*texts(error, count=4)) for index, error in errors.items()}
    return [
        Reply(message.decode(value), raised.get(str(index)) if raised else None, index in mutated)
        for index, value in enumerate(values)
    ]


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
