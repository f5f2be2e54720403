"""The student's own code, read for what values cannot show. It is parsed here, and never run."""

import ast
import warnings
from collections.abc import Iterator
from functools import cached_property
from typing import TypeVar

from grader.course import Exercise

_LONGEST = 20_000
_DEEPEST = 60
Node = TypeVar("Node", bound=ast.AST)


class Code:
    """Code that is too long or too deep to parse is taken to show nothing."""

    def __init__(self, source: str, exercise: Exercise) -> None:
        self.source, self.exercise = source if len(source) <= _LONGEST else "", exercise

    @cached_property
    def _nodes(self) -> list[ast.AST]:
        try:
            with warnings.catch_warnings(action="ignore"):
                level: list[ast.AST] = [ast.parse(self.source)]
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return []
        nodes: list[ast.AST] = []
        for _ in range(_DEEPEST):
            nodes += level
            level = [child for node in level for child in ast.iter_child_nodes(node)]
        return [] if level else nodes

    @cached_property
    def function(self) -> ast.FunctionDef | None:
        name = self.exercise.id.lower()
        found = [each for each in self.all(ast.FunctionDef) if each.name.lower() == name]
        return found[0] if len(found) == 1 and not found[0].decorator_list else None

    def all(self, kind: type[Node]) -> list[Node]:
        """In the function, its helpers and its imports."""
        return [node for node in self._nodes if isinstance(node, kind)]

    def own(self, kind: type[Node]) -> Iterator[Node]:
        """In the function, less those that are defined inside it."""
        waiting: list[ast.AST] = [*self.function.body] if self.function else []
        while waiting:
            node = waiting.pop()
            if isinstance(node, kind):
                yield node
            if not isinstance(node, (ast.FunctionDef, ast.Lambda)):
                waiting += ast.iter_child_nodes(node)

    def calls(self, *names: str) -> list[ast.Call]:
        """Of functions and of methods."""
        return [call for call in self.all(ast.Call) if name_of(call.func) in names]

    @property
    def parameters(self) -> list[str]:
        args = self.function.args if self.function else None
        return [each.arg for each in (*args.posonlyargs, *args.args)] if args else []

    def names(self, context: type[ast.expr_context]) -> set[str]:
        nodes = ast.walk(self.function) if self.function else ()
        return {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, context)}


def name_of(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")
