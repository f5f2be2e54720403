"""The student's own code, read for what values cannot show. It is parsed here, and never run."""

import ast
import warnings
from functools import cached_property
from typing import Any, TypeVar

from grader.course import Exercise
from grader.course.exercises import FormulaExercise

_LONGEST = 20_000
_DEEPEST = 60
Node = TypeVar("Node", bound=ast.AST)


class Code:
    """Code that is too long or too deep to parse is taken to show nothing."""

    def __init__(self, source: str, exercise: Exercise) -> None:
        self.source, self.exercise = source if len(source) <= _LONGEST else "", exercise
        self.formula = exercise.formula if isinstance(exercise, FormulaExercise) else None
        self.is_entrywise = self.formula is not None and self.formula.is_entrywise

    @cached_property
    def _nodes(self) -> dict[type, list[Any]]:
        """By kind, the outermost first."""
        try:
            with warnings.catch_warnings(action="ignore"):
                level: list[ast.AST] = [ast.parse(self.source)]
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return {}
        nodes: dict[type, list[Any]] = {}
        for _ in range(_DEEPEST):
            for node in level:
                nodes.setdefault(type(node), []).append(node)
            if not (level := [child for node in level for child in ast.iter_child_nodes(node)]):
                return nodes
        return {}

    @cached_property
    def function(self) -> ast.FunctionDef | None:
        name = self.exercise.id.lower()
        found = [each for each in self.all(ast.FunctionDef) if each.name.lower() == name]
        return found[0] if len(found) == 1 and not found[0].decorator_list else None

    def all(self, kind: type[Node]) -> list[Node]:
        """In the function, its helpers and its imports."""
        return self._nodes.get(kind, [])

    @cached_property
    def _own_nodes(self) -> list[ast.AST]:
        nodes: list[ast.AST] = [*self.function.body] if self.function else []
        for node in nodes:
            if not isinstance(node, (ast.FunctionDef, ast.Lambda)):
                nodes += ast.iter_child_nodes(node)
        return nodes

    def own(self, kind: type[Node]) -> list[Node]:
        """In the function, less those that are defined inside it."""
        return [node for node in self._own_nodes if type(node) is kind] if self.all(kind) else []

    def calls(self, *names: str) -> list[ast.Call]:
        """Of functions and of methods."""
        return [call for call in self.all(ast.Call) if name_of(call.func) in names]

    @property
    def parameters(self) -> list[str]:
        args = self.function.args if self.function else None
        return [each.arg for each in (*args.posonlyargs, *args.args)] if args else []

    def names(self, context: type[ast.expr_context]) -> set[str]:
        """In the function, and in those that are defined inside it."""
        if not (function := self.function):
            return set()
        lines = range(function.lineno, (function.end_lineno or 0) + 1)
        return {n.id for n in self.all(ast.Name) if n.lineno in lines and type(n.ctx) is context}


def name_of(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")
