"""Reading the pieces of a solution, and naming them in words that quote none of its code."""

import ast
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from grader.course import Course
from grader.course.exercises import CodeExercise, FormulaExercise
from grader.course.sources import without_solution
from grader.course.subjects import formulas_for
from grader.text import listing

REDUCTIONS = {
    "sum": "a sum",
    "mean": "a mean",
    "prod": "a product",
    "all": "a test",
    "any": "a test",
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
SWAPPED_CASES = "swapping the two cases"
DIVIDED_TWICE = "dividing a mean by its count again"
ONLY_THE_LAST = "using only the last item, as when each pass of a loop overwrites the result"
# Each comparison as it is, with its tie on the other side, and turned round.
COMPARISONS: dict[type, tuple[str, str, str]] = {
    ast.Lt: ("<", "<=", ">"),
    ast.LtE: ("<=", "<", ">="),
    ast.Gt: (">", ">=", "<"),
    ast.GtE: (">=", ">", "<="),
}
_SIGNS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.MatMult: "@",
    ast.Pow: "**",
}
LIKELY, UNLIKELY, RARE = 0, 2, 3
_MOST_FUNCTIONS = 12
# A shorter name of the solution's, such as `s` or `tmp`, tells a student nothing.
_TELLING_LENGTH = 4


class Edit(NamedTuple):
    mistake: str
    # What takes the node's place.
    code: str
    # Ends the sentence "Your values match this slip: ...".
    words: str
    # Of edits that give the same values, the one with the lowest is told.
    rank: float = 1


def operation(node: ast.AST) -> tuple[ast.expr, str, ast.expr] | None:
    match node:
        case ast.Call(args=[left, right]) if called(node) in ("dot", "matmul"):
            return left, "@", right
        case ast.BinOp(left, sign, right) if type(sign) in _SIGNS:
            return left, _SIGNS[type(sign)], right
    return None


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
        named = list(zip(exercise.arguments, args, strict=False))
        self.dimensions = {
            name: arg.ndim if isinstance(arg, np.ndarray) else int(isinstance(arg, list))
            for name, arg in named
        }
        self.whole_numbers = {name for name, arg in named if isinstance(arg, int)}
        self.parts = dict(enumerate(exercise.returns))
        self.counts = [
            (code, f"{words} in place of another count") for code, words in self._counts()
        ]
        self._formulas = {each.id: each for each in formulas_for(exercise, course.catalogue)}
        self.titles = {name: _title(each) for name, each in self._formulas.items()}
        self.activations = [
            (name, self.titles[name])
            for name, each in self._formulas.items()
            if not each.is_derivative and len(each.formula.inputs) == 1
        ][:_MOST_FUNCTIONS]
        # Set while a statement in a loop is edited: the variables that it updates.
        self.running: set[str] = set()

    def _counts(self) -> Iterator[tuple[str, str]]:
        for name, dimensions in self.dimensions.items():
            if dimensions == 2:
                yield f"{name}.shape[1]", f"the number of columns of {name}"
                yield f"{name}.size", f"the number of all entries of {name}"
            if dimensions:
                yield f"len({name})", f"the length of {name}"

    def relatives(self, name: str) -> Iterator[tuple[str, str, bool]]:
        """Other functions, the words for taking each, and whether it has the same formula."""
        own = self._formulas[name]
        others = [
            each
            for each in self._formulas.values()
            if each is not own
            and each.formula.input_names == own.formula.input_names
            and (each.formula == own.formula or each.is_derivative == own.is_derivative)
        ]
        others.sort(key=lambda each: each.formula != own.formula)
        for each in others[:_MOST_FUNCTIONS]:
            words = f"{self.titles[each.id]} in place of {self.titles[name]}"
            if each.formula == own.formula and own.is_derivative:
                words = "a function's value in place of its slope"
            yield each.id, words, each.formula == own.formula

    def words(self, node: ast.AST, otherwise: str = "one value") -> str:
        match node:
            case ast.Name(name) if name in self._public:
                return name
            case ast.Name(name) if len(name) >= _TELLING_LENGTH:
                return f"the {name.strip('_').replace('_', ' ')}"
            case ast.Subscript(whole) if words := self.words(whole, ""):
                return f"what is taken from {words}"
            case ast.Call(args=[first, *_]) if called(node) == "diff":
                return f"the steps between neighbours in {self.words(first, 'an array')}"
            case ast.Call() if title := (self.titles | _FUNCTIONS).get(called(node)):
                return title
        return otherwise if number(node) is None else "a constant"

    def left_out(self, node: ast.AST, kind: str, words: str = "") -> str:
        if isinstance(node, ast.Name) and node.id in self.running:
            return ONLY_THE_LAST
        return words or f"leaving out {self._with_its_names(node, kind)}"

    def wrong_sign(self, node: ast.AST, kind: str = "one value") -> str:
        return f"the wrong sign for {self._with_its_names(node, kind)}"

    def _with_its_names(self, node: ast.AST, kind: str) -> str:
        names = (each for each in ast.walk(node) if getattr(each, "id", "") in self.variables)
        told = list(dict.fromkeys(self.words(each, "") for each in names))
        if 0 < len(told) <= 2 and all(told):
            kind += f" with {listing(told)} in it"
        return self.words(node, kind) if number(node) is None else kind.replace("a ", "a constant ")


def _title(exercise: FormulaExercise) -> str:
    name = exercise.formula.name
    return f"the slope of {name}" if exercise.is_derivative else name
