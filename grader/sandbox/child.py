"""In the child: answering the grader's requests."""

import contextlib
import io
import pickle
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from typing import IO, Any

import numpy as np

from grader.sandbox.loader import Loader
from grader.sandbox.program import Call, Program
from grader.sandbox.wire import Writer

MAX_OUTPUT = 1_000
_PROGRESS_SECONDS = 0.05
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
        self._output = CappedOutput()

    def serve(self, confinement: list[str]) -> None:
        sys.stdout = sys.stderr = self._output
        warnings.simplefilter("ignore")
        # Sent before any student code has run, so the grader can believe it.
        self._tell(confinement=confinement)
        with contextlib.suppress(EOFError):
            self._load(*_unpickle(self._requests))
            while True:
                self._call(*_unpickle(self._requests))

    def _tell(self, writer: Writer | None = None, **header: Any) -> None:
        self._replies.write((writer or Writer()).frame(header))
        self._replies.flush()

    def _load(self, program: Program, avoid: set[str]) -> None:
        self._loader = loader = Loader(program, avoid, self._tell)
        loader.load()
        self._tell(
            done=True,
            defined_at=loader.defined_at,
            skipped=loader.skipped,
            other_functions=loader.other_functions(),
            output=self._output.take(),
        )

    def _call(self, name: str, pickled_calls: list[bytes], lent: tuple[str, ...]) -> None:
        # Whatever the student's code has set since, warnings and prints do no harm.
        _set_numpy_errors(all="ignore")
        sys.stdout = sys.stderr = self._output
        if warnings.filters[:1] != [("ignore", None, Warning, None, 0)]:
            warnings.simplefilter("ignore")
        writer, values, errors, mutated = Writer(), [], {}, []
        reported = _now()
        with self._borrowing(lent) if lent else contextlib.nullcontext():
            function = self._loader.function(name)
            for index, call in enumerate(map(_unpickle_bytes, pickled_calls)):
                before = _snapshot(call.args)
                try:
                    values.append(writer.encode(_apply(function, call)))
                except BaseException as error:
                    values.append(None)
                    errors[index] = self._loader.describe(error)
                if _snapshot(call.args) != before:
                    mutated.append(index)
                if _now() - reported > _PROGRESS_SECONDS:
                    self._tell(progress=True)
                    reported = _now()
        output = self._output.take()
        self._tell(writer, done=True, values=values, errors=errors, mutated=mutated, output=output)

    @contextlib.contextmanager
    def _borrowing(self, lent: tuple[str, ...]) -> Iterator[None]:
        """Point the student's names for these functions at the grader, which supplies values."""
        stand_ins = {id(self._loader.function(name)): self._stand_in(name) for name in lent}
        replaced = [
            (vars(module), name, value)
            for module in self._loader.modules.values()
            for name, value in vars(module).items()
            if id(value) in stand_ins and callable(value)
        ]
        for namespace, name, value in replaced:
            namespace[name] = stand_ins[id(value)]
        try:
            yield
        finally:
            for namespace, name, value in replaced:
                namespace[name] = value

    def _stand_in(self, name: str) -> Callable[..., Any]:
        def ask_the_grader(*args: Any, **kwargs: Any) -> Any:
            writer = Writer()
            self._tell(writer, borrow=name, arguments=writer.encode([args, kwargs]))
            value = _unpickle(self._requests)
            if value is None:
                raise TypeError(f"{name} cannot take these arguments")
            return value

        return ask_the_grader


def _apply(function: Callable[..., Any], call: Call) -> Any:
    kwargs = call.kwargs or {}
    if not call.entrywise:
        return function(*call.args, **kwargs)
    columns = [arg.ravel().tolist() for arg in call.args if isinstance(arg, np.ndarray)]
    rest = call.args[len(columns) :]
    results = [function(*entry, *rest, **kwargs) for entry in zip(*columns, strict=True)]
    if results[0] is None:
        return None
    return np.array([np.asarray(r, float).item() for r in results]).reshape(call.args[0].shape)


def _snapshot(args: Any) -> list[Any]:
    return [
        (arg.shape, arg.tobytes())
        if type(arg) is np.ndarray
        else _snapshot(arg)
        if type(arg) in (list, tuple)
        else None
        for arg in args
    ]
