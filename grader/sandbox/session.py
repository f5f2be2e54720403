"""In the grader: calling one submission's functions, in a new child whenever one is lost."""

import contextlib
import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple, Self

from grader.errors import Unreadable
from grader.sandbox import ahead
from grader.sandbox.calls import Calls, Raised, Reply, is_exhausted, read_replies
from grader.sandbox.connection import Connection, Exchange, Lender, Stopped
from grader.sandbox.launcher import Launcher
from grader.sandbox.program import Candidate, Choice, Program
from grader.sandbox.wire import MAX_TRUSTED_HEADER_BYTES, Message, texts
from grader.text import printable


class Skipped(NamedTuple):
    """A top-level statement that did not run to its end."""

    place: str
    kind: str
    text: str
    defines: str
    # Its first line, or the one that has a syntax error.
    line: str


class Session:
    """All text that comes from the child is the student's, and is passed on as it came."""

    def __init__(
        self, launcher: Launcher, program: Program, call_seconds: float, submission_seconds: float
    ) -> None:
        self.confinement: list[str] = []
        # Found before any student code has run. `load` fills these in.
        self.candidates: dict[str, list[Candidate]] = {}
        self.other_functions: list[str] = []
        self.skipped: list[Skipped] = []
        # What the last call printed.
        self.output = ""
        # Since the last `select`: the errors raised and the libraries imported.
        self.errors: set[Raised] = set()
        self.libraries: set[str] = set()
        # Whether running out of the submission's time means that it is not graded.
        self.must_finish = False
        self._launcher, self._program = launcher, program
        self._call_seconds, self._seconds_left = call_seconds, submission_seconds
        # By key: statements that have ended a child, outlasted a call, and used up all the time.
        self._fatal: set[str] = set()
        self._slow: set[str] = set()
        self._endless: set[str] = set()
        self._prepared: set[tuple[str, Choice]] = set()
        self._ahead = ahead.Ahead()
        self._child: Connection | None = None
        self._running: list[str] = []
        self._is_loaded = self._may_know_secrets = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._end_child()

    def renew_time(self, seconds: float) -> None:
        self._seconds_left, self._may_know_secrets = seconds, True
        self._ahead.forget()
        if self._child:
            self._child.watchdog.seconds_left = seconds

    def begin(self) -> None:
        """Set the child reading the submission, and return without waiting for it."""
        if self._child is None and self._seconds_left > 0:
            self._child = Connection(self._launcher, self._seconds_left)
            self.confinement, self._is_loaded = self._child.confinement, False
            # If the child has died, reading its answer will tell.
            with contextlib.suppress(OSError):
                self._child.send((self._program, not self.candidates))

    def load(self) -> None:
        """Find each exercise's candidates. None of the submission's code is run for that."""
        self.begin()
        if self._child is None:
            self._give_up_if_late()
            raise Stopped("was not run, because the submission's time was used up", True)
        if not self._is_loaded:
            longest = MAX_TRUSTED_HEADER_BYTES
            try:
                self._make(Exchange(None, self._read_loaded, math.inf, longest_header=longest))
            except Stopped as stopped:
                raise Unreadable(f"Reading its code {stopped}.") from None
            self._is_loaded = True

    def candidate(self, name: str) -> Candidate | None:
        """The one that calls of this exercise go to."""
        found = self.candidates.get(name)
        return found[self._program.chosen.get(name, Choice()).number] if found else None

    def select(self, name: str, choice: Choice) -> None:
        """Make calls of this exercise go to one of its candidates, also in later sessions."""
        self.errors, self.libraries = set(), set(self._ahead.libraries.get(name, ()))
        if choice == Choice():
            self._program.chosen.pop(name, None)
        else:
            self._program.chosen[name] = choice

    def prepare(self, name: str, is_patient: bool = True) -> bool:
        """Run the top-level statements that the selected answer needs, less any that end the child.

        They may use the submission's time or, if not `is_patient`, that of a call. Give False if
        that is not enough.
        """
        self.load()
        if self._is_ready(name):
            return True
        choice = self._program.chosen.get(name, Choice())
        too_slow = self._endless if is_patient else self._slow
        seconds = math.inf if is_patient else self._call_seconds
        while (name, choice) not in self._prepared:
            self.load()
            request = (name, self._program.chosen, None, (self._fatal, too_slow))
            seconds_before = self._seconds_left
            try:
                if not self._make(Exchange(request, self._read_prepared, seconds)):
                    return False
                self._prepared.add((name, choice))
            except Stopped as stopped:
                if not self._running or self._running[0] in self._fatal:
                    raise
                key, where, *about = self._running
                if stopped.timed_out and is_patient:
                    self._give_up(f"A statement that {name} needs {stopped}")
                    self._seconds_left = seconds_before  # It costs only the answers that need it.
                if is_patient or not stopped.timed_out:
                    self.skipped.append(Skipped(where, "", str(stopped), *about))
                if stopped.timed_out:
                    self._slow.add(key)
                    too_slow.add(key)
                    return False
                self._fatal.add(key)
        return True

    def _give_up_if_late(self) -> None:
        if self._seconds_left <= 0:
            self._give_up("The time for the whole submission ran out")

    def _give_up(self, cause: str) -> None:
        if self.must_finish:
            where = self._running and not self._may_know_secrets and printable(self._running[1])
            raise Unreadable(
                f"{cause}{f', at {where}' if where else ''}. If its code is only slow, raise"
                " limits.submission_seconds in the course file."
            )

    def call_ahead(self, script: ahead.Script, meanwhile: Callable[[], None] | None) -> None:
        """Make now the calls that checks are likely to ask for. `meanwhile` is off the clock."""
        self.load()
        chosen = self._program.chosen
        script = [(name, calls) for name, calls in script if self._is_ready(name)]
        request = ("", chosen, [(name, calls.payload) for name, calls in script], ())
        read, count = partial(self._ahead.read, script, chosen), sum(c.count for _, c in script)
        if script:
            seconds = min(ahead.CALL_SECONDS, self._call_seconds)
            self._make(Exchange(request, read, seconds, count, meanwhile=meanwhile))

    def _is_ready(self, name: str) -> bool:
        choice, candidate = self._program.chosen.get(name, Choice()), self.candidate(name)
        is_plain = not (candidate and (candidate.is_active or choice.relinked))
        return is_plain or (name, choice) in self._prepared

    def numbers_ahead(self, name: str, calls: Calls, nodes: list[Any]) -> Any:
        return self._ahead.numbers(name, self._program.chosen.get(name), calls, nodes)

    def call(
        self,
        name: str,
        calls: Calls,
        lenders: Mapping[str, Lender] | None = None,
        seconds: float | None = None,
    ) -> list[Reply]:
        """Make the calls, with the functions in `lenders` answered from this side."""
        made = None if lenders else self._ahead.replies(name, self._program.chosen.get(name), calls)
        if made:
            replies, self.output = made
        elif not self.prepare(name):
            raise Stopped("needs a top-level statement that ran into the time limit", True)
        else:
            request = (name, self._program.chosen, calls.payload, tuple(lenders or ()))
            read, seconds = partial(read_replies, calls=calls.count), seconds or self._call_seconds
            try:
                replies = self._make(Exchange(request, read, seconds, calls.count, lenders or {}))
            except Stopped:
                self._give_up_if_late()
                raise
        errors = [reply.error for reply in replies if reply.error]
        self.errors.update(errors)
        if any(map(is_exhausted, errors)):
            self._end_child()
        return replies

    def _make(self, exchange: Exchange) -> Any:
        def read(message: Message) -> Any:
            self.output = message.field("output", str)
            self.libraries.update(texts(message.field("libraries", list)))
            return exchange.read(message)

        child = self._child
        assert child
        try:
            return child.make(exchange._replace(read=read))
        finally:
            self._running, self._seconds_left = child.running, child.watchdog.seconds_left
            if not child.is_open:
                self._end_child()

    def _end_child(self) -> None:
        if self._child and self._child.is_open:
            self._child.close()
        self._child, self._prepared = None, set()

    def _read_loaded(self, message: Message) -> None:
        for name, found in message.field("candidates", dict).items():
            self.candidates[name] = [Candidate(*each) for each in found]
        self.other_functions += message.field("other_functions", list)
        self._read_prepared(message)

    def _read_prepared(self, message: Message) -> bool:
        skipped = [Skipped(*texts(entry, count=5)) for entry in message.field("skipped", list)]
        self.skipped = list(dict.fromkeys(self.skipped + skipped))
        return bool(message.field("ready", bool))
