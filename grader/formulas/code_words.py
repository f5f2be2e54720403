"""Naming the pieces of a solution in words, so that a message need not quote its code."""

import ast
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.course import Course
from grader.course.exercises import CodeExercise, FormulaExercise
from grader.course.sources import without_solution
from grader.text import listing

REDUCTIONS = {
    "sum": "a sum",
    "mean": "a mean",
    "prod": "a product",
    "all": "the test",
    "any": "the test",
    "max": "a maximum",
    "min": "a minimum",
}
_FUNCTIONS = REDUCTIONS | {
    "exp": "the exponential",
    "log": "the logarithm",
    "sqrt": "the square root",
    "abs": "the absolute value",
    "square": "the square",
    "cumsum": "the running sum",
    "maximum": "the choice of the larger value",
    "minimum": "the choice of the smaller value",
    "clip": "the clipping",
    "where": "the choice between the cases",
}
ONLY_THE_LAST = "only the last item counts, as when each pass of a loop overwrites the result"
_MOST_ACTIVATIONS = 12
# A shorter name of the solution's, such as `s` or `tmp`, tells a student nothing.
_TELLING_LENGTH = 4


def text(node: ast.AST) -> str:
    return f"({ast.unparse(node)})"


def called(node: ast.Call) -> str:
    return getattr(node.func, "attr", None) or getattr(node.func, "id", "")


def number(node: ast.AST) -> float | None:
    value = node.value if isinstance(node, ast.Constant) else None
    return value if isinstance(value, (int, float)) and not isinstance(value, bool) else None


def is_count(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name("len")) | ast.Subscript(ast.Attribute(_, "shape")):
            return True
    return isinstance(node, ast.Attribute) and node.attr == "size"


class Scope:
    """What one solution can refer to."""

    def __init__(
        self, course: Course, exercise: CodeExercise, function: ast.FunctionDef, args: Any
    ) -> None:
        # The names that a student has seen.
        self._public = {
            *exercise.arguments,
            *re.findall(r"\w+_\w+", without_solution(exercise.source)),
        }
        names = (node for node in ast.walk(function) if isinstance(node, ast.Name))
        own = (name.id for name in names if isinstance(name.ctx, ast.Store))
        self.variables = list(dict.fromkeys([*exercise.arguments, *own]))
        self.ranks = {
            name: arg.ndim if isinstance(arg, np.ndarray) else int(isinstance(arg, list))
            for name, arg in zip(exercise.arguments, args, strict=False)
        }
        self.counts = list(self._counts())
        known = course.catalogue.values()
        self._formulas = {each.id: each for each in known if isinstance(each, FormulaExercise)}
        self.titles = {name: _title(each) for name, each in self._formulas.items()}
        self.activations = [
            (name, self.titles[name])
            for name, each in self._formulas.items()
            if not each.is_derivative and len(each.formula.inputs) == 1
        ][:_MOST_ACTIVATIONS]
        # Set while a statement in a loop is edited: the variables that it updates.
        self.running: set[str] = set()

    def _counts(self) -> Iterator[tuple[str, str]]:
        for name, rank in self.ranks.items():
            if rank == 2:
                yield f"{name}.shape[1]", f"the number of columns of {name}"
                yield f"{name}.size", f"the number of all entries of {name}"
            if rank:
                yield f"len({name})", f"the length of {name}"

    def relatives(self, name: str) -> Iterator[tuple[str, str]]:
        """The function for its slope or the reverse, and then others of the same sort."""
        if not (own := self._formulas.get(name)):
            return
        others = [
            each
            for each in self._formulas.values()
            if each is not own
            and each.formula.input_names == own.formula.input_names
            and (each.formula == own.formula or each.is_derivative == own.is_derivative)
        ]
        others.sort(key=lambda each: each.formula != own.formula)
        yield from ((each.id, self.titles[each.id]) for each in others[:_MOST_ACTIVATIONS])

    def words(self, node: ast.AST, otherwise: str = "one value") -> str:
        match node:
            case ast.Name(name) if name in self._public:
                return name
            case ast.Name(name) if len(name) >= _TELLING_LENGTH:
                return f"the {name.strip('_').replace('_', ' ')}"
            case ast.Subscript(whole) if words := self.words(whole, ""):
                return f"what comes from {words}"
            case ast.Call(args=[first, *_]) if called(node) == "diff":
                return f"the step between neighbours in {self.words(first, 'an array')}"
            case ast.Call() if title := (self.titles | _FUNCTIONS).get(called(node)):
                return title
        return otherwise if number(node) is None else "a constant"

    def left_out(self, node: ast.AST, kind: str, words: str = "") -> str:
        if isinstance(node, ast.Name) and node.id in self.running:
            return ONLY_THE_LAST
        names = (each for each in ast.walk(node) if getattr(each, "id", "") in self.variables)
        told = list(dict.fromkeys(self.words(each, "") for each in names))
        if 0 < len(told) <= 2 and all(told):
            kind += f" with {listing(told)} in it"
        return words or f"{self.words(node, kind)} is left out"


def _title(exercise: FormulaExercise) -> str:
    name = exercise.formula.name
    return f"the slope of {name}" if exercise.is_derivative else name
