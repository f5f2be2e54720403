"""In the child: answering the grader's requests."""

import contextlib
import io
import pickle
import sys
import time
import warnings
from collections.abc import Callable
from itertools import pairwise
from typing import IO, Any

import numpy as np

from grader.sandbox.loader import Loader
from grader.sandbox.plan import Plan
from grader.sandbox.program import Chunk, Program, Source
from grader.sandbox.wire import MAX_NUMBERS, Writer

MAX_OUTPUT = 1_000
_MOST_SKIPPED = 200
_PROGRESS_SECONDS = 0.05
# Slow answers are left to the checks, which ask for no more than they need.
_AHEAD_SECONDS = 1.0
# Bound now, so that a student's changes to these modules do not break the exchange.
_now, _set_numpy_errors = time.monotonic, np.seterr
_unpickle, _unpickle_bytes = pickle.load, pickle.loads


class _Nowhere(io.FileIO):
    def close(self) -> None:
        """Wrapping it anew, or using it in a `with`, must not spoil later prints."""


class CappedOutput(io.TextIOWrapper):
    """Standard output and error: keeps the start of what is printed, and drops the rest."""

    def __init__(self) -> None:
        super().__init__(_Nowhere(1, "w", closefd=False), encoding="utf-8")
        self._kept = ""

    def flush(self) -> None:
        """Nothing waits to be written, even once the stream has been detached."""

    def write(self, text: str) -> int:
        if len(self._kept) < MAX_OUTPUT:
            self._kept += text[: MAX_OUTPUT - len(self._kept)]
        return len(text)

    def take(self) -> str:
        kept, self._kept = self._kept, ""
        return kept


class Child:
    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._requests, self._replies = requests, replies
        self._output, self._reported = CappedOutput(), 0.0

    def serve(self, confinement: list[str]) -> None:
        sys.stdout = sys.stderr = self._output
        warnings.simplefilter("ignore")
        # Sent before any student code has run, so the grader can believe it.
        self._tell(confinement=confinement)
        with contextlib.suppress(EOFError):
            self._read(*_unpickle(self._requests))
            while True:
                name, self._loader.chosen, calls, details = _unpickle(self._requests)
                self._reset()
                if calls is None:
                    self._prepare(name, *details)
                elif name:
                    self._call(name, calls, details)
                else:
                    self._call_ahead(calls)

    def _tell(self, writer: Writer | None = None, **header: Any) -> None:
        self._replies.write((writer or Writer()).frame(header))
        self._replies.flush()

    def _read(self, program: Program, is_wanted: bool) -> None:
        """Find the candidates. No student code has run yet, so the grader can believe this too."""
        plan = Plan(program)
        self._loader = Loader(plan, self._tell)
        if not is_wanted:
            self._tell(done=True)
            return
        self._tell(
            done=True,
            candidates={name: [a.candidate for a in plan.answers(name)] for name in program.homes},
            skipped=list(plan.syntax_errors())[:_MOST_SKIPPED],
            other_functions=plan.other_functions(),
        )

    def _reset(self) -> None:
        """Whatever the student's code has set since, warnings and prints do no harm."""
        _set_numpy_errors(all="ignore")
        sys.stdout = sys.stderr = self._output
        if warnings.filters[:1] != [("ignore", None, Warning, None, 0)]:
            warnings.simplefilter("ignore")

    def _prepare(self, name: str, fatal: set[str], slow: set[str]) -> None:
        is_ready, skipped = self._loader.prepare(name, fatal, slow)
        self._tell(done=True, ready=is_ready, skipped=skipped[:_MOST_SKIPPED], **self._traces())

    def _traces(self) -> dict[str, Any]:
        """What has been printed and imported since the last time, if anything."""
        traces: dict[str, Any] = {}
        if output := self._output.take():
            traces["output"] = output
        if (importer := self._loader.importer).libraries:
            traces["libraries"], importer.libraries = sorted(importer.libraries)[:100], set()
        return traces

    def _call(self, name: str, payload: bytes, lent: tuple[str, ...]) -> None:
        function, writer = self._loader.function(name), Writer()
        stand_ins = {other: self._stand_in(other) for other in lent}
        self._reported = _now()
        with self._loader.replacing(stand_ins) if lent else contextlib.nullcontext():
            outcome = self._outcome(function, payload, writer)
        self._tell(writer, done=True, **outcome)

    def _call_ahead(self, script: list[tuple[str, bytes]]) -> None:
        writer, parts, current = Writer(), [], ""
        started = self._reported = _now()
        for name, payload in script:
            if name != current:
                self._reset()
                current, function = name, self._loader.function(name)
            parts.append(part := self._outcome(function, payload, writer))
            part["end"] = size = writer.size
            if self._reported - started > _AHEAD_SECONDS or size > MAX_NUMBERS:
                break
        self._tell(writer, done=True, parts=parts)

    def _outcome(
        self, function: Callable[..., Any], payload: bytes, writer: Writer
    ) -> dict[str, Any]:
        memory, calls = _unpickle_bytes(payload)
        values: list[Any] = []
        untouched, errors, mutated, encode = bytes(memory), {}, [], writer.encode
        for args, kwargs, entrywise, is_nested, _ in calls:
            before = is_nested and _structure(args)
            try:
                value = (
                    _entrywise(function, args, kwargs) if entrywise else function(*args, **kwargs)
                )
                values.append(encode(value))
            except BaseException as error:
                errors[len(values)] = self._loader.describe(error)
                values.append(None)
            if is_nested and _structure(args) != before:
                mutated.append(len(values) - 1)
            if _now() - self._reported > _PROGRESS_SECONDS:
                self._tell(progress=True)
                self._reported = _now()
        if memory != untouched:
            stretches = enumerate(pairwise([0, *(call[-1] for call in calls)]))
            mutated += [index for index, (a, b) in stretches if memory[a:b] != untouched[a:b]]
        outcome = {"values": values} | self._traces()
        return outcome | {"errors": errors, "mutated": mutated} if errors or mutated else outcome

    def _stand_in(self, name: str) -> Callable[..., Any]:
        """Takes the place of a lent function. The grader supplies the values."""

        def ask_the_grader(*args: Any, **kwargs: Any) -> Any:
            writer = Writer()
            self._tell(writer, borrow=name, arguments=writer.encode([args, kwargs]))
            value = _unpickle(self._requests)
            if value is None:
                raise TypeError(f"{name} cannot take these arguments")
            return value

        return ask_the_grader


def rehearse() -> None:
    """Do once, before any fork, what reading a submission sets up on first use."""
    text = "import numpy as np\nk = 1\ndef f(z):\n    return np.exp(z) * k\n"
    source = Source("a.py", (Chunk("a.py", text),), "file")
    for _ in range(10):  # Python specialises a function's code after a few calls.
        Plan(Program((source,), {}, {"f": "a"}, (), {}, (), False, {})).answers("f")


def _entrywise(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    columns = [arg.ravel().tolist() for arg in args if isinstance(arg, np.ndarray)]
    rest = args[len(columns) :]
    results = [function(*entry, *rest, **kwargs) for entry in zip(*columns, strict=True)]
    if results[0] is None:
        return None
    return np.array([np.asarray(r, float).item() for r in results]).reshape(args[0].shape)


def _structure(args: Any) -> list[Any]:
    """Which objects the lists hold. What is in the arrays is compared elsewhere."""
    return [_structure(arg) if type(arg) in (list, tuple) else id(arg) for arg in args]
