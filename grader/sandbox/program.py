"""What the grader sends to the child: the student's source, and calls to make."""

from typing import Any, NamedTuple

# The package that a submission's modules appear to live in.
PACKAGE = "exercises"


class Chunk(NamedTuple):
    """A file, or one cell of a notebook."""

    label: str
    text: str


class Program(NamedTuple):
    modules: dict[str, tuple[Chunk, ...]]
    # Other names that import a module, as when one notebook stands for all five files.
    aliases: dict[str, str]
    # The module in which each exercise's function is looked up.
    homes: dict[str, str]


class Call(NamedTuple):
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] | None = None
    # Call once for each entry of the array arguments, with Python floats, and stack the results.
    entrywise: bool = False


def place(label: str, line: int) -> str:
    return f"{label}:{line}" if label.lower().endswith(".py") else f"{label}, line {line}"
