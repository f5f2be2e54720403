"""Names that an answer needs, where the kernel's memory and the notebook's cells disagree."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from grader.course import Course
from grader.course.sources import shared_preamble
from grader.notebook.kernel import Kernel
from grader.notebook.saved import Saved
from grader.sandbox.program import Chunk
from grader.sandbox.statements import statements
from grader.submissions.python import python_of, without_kit_lines


class Names:
    def __init__(self, kernel: Kernel, saved: Saved | None, course: Course) -> None:
        self._kernel, self._saved, self._course = kernel, saved, course
        self._reads = _reads(kernel.texts())

    def left_over(self, exercise: str) -> list[str]:
        """Those that the kernel still holds from code that has since been changed or deleted."""
        held = [name for name in self._unbound(exercise) if name in self._kernel.shell.user_ns]
        former = _reads(self._kernel.former) if held else {}
        return [name for name in held if name in former]

    def not_run(self, exercise: str) -> list[str]:
        """Those that a cell defines which has not been run since the kernel started."""
        lacking = [n for n in self._unbound(exercise) if n not in self._kernel.shell.user_ns]
        if not lacking:
            return []
        cells = self._saved.notebook["cells"] if self._saved else ()
        code = [cell["source"] for cell in cells if cell["cell_type"] == "code"]
        defined = {*self._course.points, *_reads([*shared_preamble(self._course), *code])}
        return [name for name in lacking if name in defined]

    def _unbound(self, exercise: str) -> list[str]:
        needed = [exercise]
        for name in needed:
            needed += sorted(self._reads.get(name, set()).difference(needed))
        return [name for name in needed if name not in self._reads]


def _reads(cells: Iterable[str]) -> dict[str, set[str]]:
    """For each name that the cells bind, the names that its value is made from."""
    reads: dict[str, set[str]] = defaultdict(set)
    for text in filter(None, cells):
        for name, read, is_anew in _bindings(text):
            reads[name] = set(read) if is_anew else reads[name] | read
    return dict(reads)


@lru_cache(maxsize=1_000)
def _bindings(text: str) -> list[tuple[str, frozenset[str], bool]]:
    chunk = Chunk("", without_kit_lines(python_of("", text, [])))
    return [
        (name, each.reads | each.reads_later, name in each.replaces)
        for each in statements((chunk,), is_main=True)
        # What has a syntax error binds nothing, but has been run, and the feedback is about it.
        for name in ([each.block.defines] if isinstance(each.code, SyntaxError) else each.binds)
    ]
