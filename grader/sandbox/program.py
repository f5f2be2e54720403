"""What the grader and the child tell each other: the source, and the answers in it."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

# The package that a submission's modules may be imported from, whatever their folder is called.
PACKAGE = "exercises"
MOST_CANDIDATES = 12
READS_FILE = re.compile(
    r"\b(?:open|load\w*|read(?:_\w+)?|genfromtxt|fromfile|spec_from_file_location|run_path)\("
)
# Libraries that students reach for, and the name that pip knows each by.
LIBRARIES = {"sklearn": "scikit-learn", "pylab": "matplotlib", "yaml": "PyYAML"} | {
    name: name
    for name in (
        *("scipy", "sympy", "mpmath", "pandas", "matplotlib", "seaborn", "numba", "numexpr"),
        *("torch", "tensorflow", "keras", "jax", "autograd", "statsmodels", "tqdm"),
        *("cupy", "polars", "plotly", "einops"),
    )
}


class Chunk(NamedTuple):
    """A file, or one cell of a notebook."""

    label: str
    text: str


class Check(NamedTuple):
    """Where a notebook calls `check`, and the word that it passes, if any."""

    chunk: int
    line: int
    name: str


class Source(NamedTuple):
    path: str
    chunks: tuple[Chunk, ...]
    # A helper's statements run only for what is imported from it. A history is a kernel's cells.
    kind: Literal["helper", "file", "notebook", "history"]
    checks: tuple[Check, ...] = ()
    # The course's module that its name says it is, if any.
    module: str = ""
    # Whether `%run` names it, which makes it the main program.
    is_run: bool = False


class Choice(NamedTuple):
    """One of an exercise's candidates."""

    number: int = 0
    # Other exercises whose chosen answers it gets, in place of what their names mean beside it.
    relinked: tuple[str, ...] = ()
    # False leaves out the statements that are run only for their random draws.
    replays: bool = True


class Program(NamedTuple):
    # The likeliest to be the student's final work comes first.
    sources: tuple[Source, ...]
    # The sources that a dotted name imports, unless a file of that name lies beside the importer.
    imports: dict[str, tuple[int, ...]]
    # Each exercise's module.
    homes: dict[str, str]
    keyed: tuple[str, ...]
    # Small files that the code names, by path.
    data: dict[str, bytes]
    forbidden: tuple[str, ...]
    # Whether the result is a mark. If so, a cause on the grader's side must not become a zero.
    is_marked: bool
    # Filled in by grading, so that a later session calls the answers that counted.
    chosen: dict[str, Choice]


# "leftover" still raises the stub's error after or before some work, and "broken" does not
# compile. A "value" is an assignment that may or may not give a function.
Kind = Literal["written", "leftover", "broken", "stub", "value"]


class Candidate(NamedTuple):
    """One definition of an exercise's function, with one meaning for the names that it uses."""

    kind: Kind
    # As the student spelled it.
    name: str
    place: str
    # The sources in which this is the main answer.
    main_in: list[int]
    # Whether the statements that it needs are worth the submission's time.
    may_wait: bool
    # Source, chunk, start and end of each statement of its own.
    spans: list[tuple[int, int, int, int]]
    # Whether it needs a statement that may fail or take time.
    is_active: bool
    libraries: list[str]
    # Those that it uses only by calling other exercises.
    borrowed_libraries: list[str]
    parameters: str
    # The same for the same statements.
    fingerprint: int
    # Other exercises whose names may not mean their chosen answers here: the parameters and the
    # fingerprint of what they do mean.
    doubtful: dict[str, tuple[str, int]]
    # The places of the statements that are run only for their random draws, and their libraries.
    # It is not charged for those.
    replayed: Sequence[str] = ()
    replayed_libraries: Sequence[str] = ()


def outside_libraries(libraries: Iterable[str]) -> set[str]:
    return {name for name in libraries if name != "numpy" and name not in sys.stdlib_module_names}


def place(label: str, line: int) -> str:
    return f"{label}:{line}" if label.lower().endswith(".py") else f"{label}, line {line}"
