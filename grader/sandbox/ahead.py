"""Calls that are made before any check asks for them, all in one exchange.

An exchange costs more than the calls in it. This only saves time: whatever did not go plainly is
asked again when its check comes to it.
"""

from collections.abc import Sequence
from typing import Any

from grader.sandbox.calls import Calls, Raised, Reply, is_exhausted, read_replies
from grader.sandbox.program import Choice
from grader.sandbox.wire import Malformed, Message, as_floats, texts

# A call that takes longer ends the pass, and is then made on its own with its full time.
CALL_SECONDS = 0.15

Script = Sequence[tuple[str, Calls]]
_PLAIN = {"values", "end"}


class Ahead:
    def __init__(self) -> None:
        self._parts: dict[tuple[str, Choice | None, bytes], Message] = {}
        # By exercise. An import is seen only once, so these count even where the reply is not used.
        self.libraries: dict[str, set[str]] = {}

    def read(self, script: Script, chosen: dict[str, Choice], message: Message) -> None:
        parts = {}
        for (name, calls), part in zip(script, message.parts(), strict=False):
            if not part.header.keys() <= _PLAIN:
                imported = texts(part.field("libraries", list))
                self.libraries.setdefault(name, set()).update(imported)
                errors = part.field("errors", dict).values()
                if any(is_exhausted(Raised(*texts(error, count=4))) for error in errors):
                    raise Malformed
            parts[name, chosen.get(name), calls.payload] = part
        self._parts = parts

    def forget(self) -> None:
        self._parts = {}

    def numbers(self, name: str, choice: Choice | None, calls: Calls, nodes: list[Any]) -> Any:
        """The results end to end, if they have these types and shapes and nothing else happened."""
        part = self._parts.get((name, choice, calls.payload))
        if part is None or part.header.keys() != _PLAIN:
            return None
        values = part.header["values"]
        fits = values == nodes or (type(values) is list and [*map(as_floats, values)] == nodes)
        return part.numbers if fits else None

    def replies(
        self, name: str, choice: Choice | None, calls: Calls
    ) -> tuple[list[Reply], str] | None:
        """Also what the calls printed."""
        if part := self._parts.get((name, choice, calls.payload)):
            part.rewind()
            try:
                return read_replies(part, calls.count), part.field("output", str)
            except Malformed:
                pass
        return None
