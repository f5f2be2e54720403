"""In the child: running one module's statements, so that a faulty one costs only itself."""

import ast
import contextlib
import warnings
from collections.abc import Callable, Collection
from types import CodeType
from typing import Any

import numpy as np

from grader.sandbox.blocks import Block, split
from grader.sandbox.program import Chunk, place

# Runs the body of its `with` statement under the grader's clock, as the statement at a place.
Announce = Callable[[str], contextlib.AbstractContextManager[None]]


class NameReused(Exception):
    pass


class ModuleRun:
    def __init__(
        self,
        namespace: dict[str, Any],
        exercises: Collection[str],
        avoid: Collection[str],
        announce: Announce,
    ) -> None:
        self.defined_at: dict[str, str] = {}
        self._namespace, self._exercises = namespace, exercises
        self._avoid, self._announce = avoid, announce
        # Functions whose names went to something else, as in `for step in range(9)`.
        self._displaced: dict[str, tuple[Any, str, Block]] = {}

    def run(self, chunks: tuple[Chunk, ...]) -> list[tuple[str, Block, BaseException]]:
        """Give the statements that failed, each with its chunk's label and its error."""
        failures = []
        for label, text in chunks:
            if not label.lower().endswith(".py"):
                # Jupyter provides display, and the notebook's import cell may have been deleted.
                self._namespace.setdefault("np", np)
                self._namespace.setdefault("display", print)
            warnings.simplefilter("ignore")  # Or an earlier module could make them syntax errors.
            with self._announce(label):
                blocks = [] if label in self._avoid else list(split(label, text))
            failures += [(label, b, error) for b in blocks if (error := self._run(label, b))]
        failures = [each for each in failures if not self._succeeds_now(*each)]
        for name, (function, label, block) in self._displaced.items():
            if not callable(self._namespace.get(name)):
                self._namespace[name] = function
                reused = NameReused(f"{name} is an exercise, so its function was put back")
                failures.append((label, block, reused))
        return failures

    def _succeeds_now(self, label: str, block: Block, error: BaseException) -> bool:
        """Cells get reordered. A second try may add names, but not replace later work."""
        if type(error) not in (NameError, ImportError):
            return False
        before = dict(self._namespace)
        succeeded = self._run(label, block) is None
        self._namespace.update(before)
        return succeeded

    def _run(self, label: str, block: Block) -> BaseException | None:
        if not isinstance(block.code, CodeType):
            return block.code
        where, namespace = place(label, block.line), self._namespace
        before = {n: namespace.get(n) for n in block.code.co_names if n in self._exercises}
        # A duplicated cell leaves an untouched stub beside the answer, in either order.
        if where in self._avoid or (any(map(callable, before.values())) and block.is_stub):
            return None
        try:
            with self._announce(where):
                self._execute(block, block.code)
        except BaseException as error:
            return error
        finally:
            for name, earlier in before.items():
                if callable(earlier) and name in namespace and not callable(namespace[name]):
                    self._displaced[name] = (earlier, label, block)
                elif namespace.get(name) is not earlier:
                    self.defined_at[name] = where
        return None

    def _execute(self, block: Block, code: CodeType) -> None:
        try:
            exec(code, self._namespace)
        except ImportError:
            # In `import seaborn, numpy as np`, the missing library must not cost the other.
            for node in ast.parse(block.text).body:
                if isinstance(node, (ast.Import, ast.ImportFrom)):
                    for alias in list(node.names):
                        node.names = [alias]
                        with contextlib.suppress(ImportError):
                            exec(ast.unparse(node), self._namespace)
            raise
