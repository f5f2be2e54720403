"""What is left of an answer when its names, comments and layout are taken away. Nothing is run."""

import ast
import builtins
import math
import re
import warnings
import zlib
from typing import NamedTuple

MAX_CHARACTERS = 10_000

# Any other global may be a helper that was renamed.
_LIBRARY_NAMES = frozenset(dir(builtins) + dir(math))
# Many students put these around every argument, and they say nothing about the working.
_CONVERSIONS = {"array", "asarray", "asanyarray", "astype", "copy", "float"}
_IGNORED = (ast.Import, ast.Pass, ast.Assert, ast.Global, ast.Nonlocal)
_IGNORED_FIELDS = {"ctx", "type_comment", "type_ignores", "annotation", "kind"}
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Shape(NamedTuple):
    digest: int
    # How many different operations it has, or words if it is prose.
    size: int
    # The functions, numbers and kinds of statement that it uses.
    vocabulary: tuple[int, ...]


def shape_of(answer: str, exercise: str, exercises: frozenset[str]) -> Shape:
    """`exercises` are all the course's, whose names a student cannot change."""
    if len(answer) <= MAX_CHARACTERS:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(answer)
            flow = _Flow(exercises)
            flow.block(tree.body)
            if flow.values:
                # It may be defined under a name of the student's own.
                digest = flow.values.get(exercise, [*flow.values.values()][-1])
                vocabulary = tuple(sorted(word & 0xFFFF for word in flow.vocabulary))
                return Shape(digest, len(flow.operations), vocabulary)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            pass
    words = re.findall(r"\w+", answer[:MAX_CHARACTERS].casefold())
    return Shape(hash(tuple(map(_code, words))), len(set(words)), ())


def _code(word: str) -> int:
    """Unlike hash(word), the same in every process."""
    return zlib.crc32(word.encode(errors="replace"))


class _Flow:
    """Gives each expression a number that depends only on how its value is worked out.

    A variable stands for the number of what it was given. So its name does not count, nor whether
    a step has a variable at all, nor the order of steps, nor a line whose result is never used.
    """

    def __init__(self, exercises: frozenset[str]) -> None:
        self.values: dict[str, int] = {}
        self.operations: set[int] = set()
        self.vocabulary: set[int] = set()
        self._exercises = exercises
        self._is_conditional = False

    def block(self, statements: list[ast.stmt]) -> int:
        return hash(tuple(filter(None, map(self._statement, statements))))

    def _word(self, word: str) -> int:
        self.vocabulary.add(code := _code(word))
        return code

    def _operation(self, kind: str, *operands: int) -> int:
        self.operations.add(digest := hash((self._word(kind), *operands)))
        return digest

    def _statement(self, node: ast.stmt) -> int:
        """0 for one that has no effect but on variables."""
        match node:
            case ast.Return(value):
                return self._value(value)
            case ast.Assign(targets, value):
                digest = self._value(value)
                for target in targets:
                    self._assign(target, digest)
            case ast.AnnAssign(target, _, value) if value:
                self._assign(target, self._value(value))
            case ast.AugAssign(target, operator, value):
                self._assign(target, self._value(ast.BinOp(target, operator, value)))
            case ast.FunctionDef(name, arguments, body, decorators):
                digest = self._function(arguments, body)
                for decorator in decorators:
                    digest = self._operation("Call", self._value(decorator), digest)
                self.values[name] = digest
            case ast.ImportFrom(_, names):
                self.values |= {each.asname or each.name: self._word(each.name) for each in names}
            case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))) | ast.AnnAssign():
                pass
            case ast.Raise() if not self._is_conditional:
                pass
            case _ if not isinstance(node, _IGNORED):
                was_conditional, self._is_conditional = self._is_conditional, True
                if isinstance(node, ast.For):
                    self._assign(node.target, self._operation("each", self._value(node.iter)))
                digest = self._generic(node)
                self._is_conditional = was_conditional
                return digest
        return 0

    def _assign(self, target: ast.expr, digest: int) -> None:
        match target:
            case ast.Name(name):
                is_merged = self._is_conditional and name in self.values
                self.values[name] = hash((self.values[name], digest)) if is_merged else digest
            case ast.Tuple(parts) | ast.List(parts):
                for position, part in enumerate(parts):
                    self._assign(part, hash((digest, position)))
            case ast.Subscript(whole) | ast.Attribute(whole) | ast.Starred(whole):
                self._assign(whole, self._operation("store", self._value(target), digest))

    def _function(self, arguments: ast.arguments, body: list[ast.stmt]) -> int:
        outer = self.values, self._is_conditional
        names = [argument.arg for argument in arguments.posonlyargs + arguments.args]
        # Another exercise is evidence of its own, and not again in each one that calls it.
        self.values = {k: v for k, v in self.values.items() if k not in self._exercises}
        self.values |= {name: position + 1 for position, name in enumerate(names)}
        self._is_conditional = False
        digest = self.block(body)
        self.values, self._is_conditional = outer
        return digest

    def _value(self, node: object) -> int:
        match node:
            case ast.Name(name):
                if name in self.values:
                    return self.values[name]
                return self._word(name) if name in _LIBRARY_NAMES or name in self._exercises else 0
            case ast.Constant(value):
                return self._word(ascii(value).removesuffix(".0"))
            case ast.BinOp(left, operator, right):
                sides = [self._value(left), self._value(right)]
                if isinstance(operator, ast.Add | ast.Mult):
                    sides.sort()
                return self._operation(type(operator).__name__, *sides)
            case ast.Call(function, arguments, keywords):
                return self._call(function, arguments, keywords)
            case ast.Attribute(owner, name):
                # A module is an unknown global, so np.pi, numpy.pi and pi are the same.
                digest = self._value(owner)
                return hash((digest, self._word(name))) if digest else self._word(name)
            case ast.Tuple(parts) | ast.List(parts):
                return hash(tuple(map(self._value, parts)))
            case ast.Dict(keys, values):
                entries = zip(map(self._value, keys), map(self._value, values), strict=True)
                return hash(tuple(sorted(entries)))
            case ast.Lambda(arguments, body):
                return self._function(arguments, [ast.Return(body)])
            case [ast.stmt(), *_] if isinstance(node, list):
                return self.block(node)
            case list():
                return hash(tuple(map(self._value, node)))
            case ast.AST() if isinstance(node, _COMPREHENSIONS):
                outer, self.values = self.values, dict(self.values)
                for loop in node.generators:
                    self._assign(loop.target, self._operation("each", self._value(loop.iter)))
                digest, self.values = self._generic(node), outer
                return digest
            case ast.AST():
                return self._generic(node)
        return 0

    def _call(self, function: ast.expr, given: list[ast.expr], named: list[ast.keyword]) -> int:
        owner = self._value(function.value) if isinstance(function, ast.Attribute) else 0
        # a.sum() is np.sum(a).
        arguments = [owner] * bool(owner) + [self._value(argument) for argument in given]
        name = getattr(function, "attr", None) or getattr(function, "id", None)
        if name in _CONVERSIONS and arguments:
            return arguments[0]
        callee = self._word(function.attr) if isinstance(function, ast.Attribute) else None
        keywords = sorted(hash((_code(each.arg or ""), self._value(each.value))) for each in named)
        return self._operation("Call", callee or self._value(function), *arguments, *keywords)

    def _generic(self, node: ast.AST) -> int:
        kind = type(node).__name__
        fields = [getattr(node, name) for name in node._fields if name not in _IGNORED_FIELDS]
        return self._operation(kind, *map(self._value, fields)) if fields else self._word(kind)
