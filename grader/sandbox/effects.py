"""What one statement or function may alter, pass on and return, by its own text."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from itertools import product
from typing import NamedTuple, TypeVar

import numpy as np

from grader.sandbox.statements import Binders, Statement

_IN_PLACE = {"fill", "sort", "put", "resize", "partition", "itemset", "setfield"}
# Methods that leave their object as it was. Random draws are followed by `draws`.
_HARMLESS = ({*dir(np.ndarray), *dir(str)} - _IN_PLACE) | {
    *("get", "items", "keys", "values", "head", "describe", "plot", "predict", "score"),
    *("random", "normal", "uniform", "integers", "choice", "standard_normal", "rand", "randn"),
}
# Library functions that alter their first argument.
_ALTERING = {"shuffle", "copyto", "fill_diagonal", "put", "putmask", "place", "at"}
_ALTERING |= {"setattr", "next"}
# Calls whose results share their contents with their arguments. So may any class's.
_SHARING = {"zip", "enumerate", "reversed", "iter", "list", "tuple", "dict", "asarray", "partial"}
_SHARING |= {"getattr", "atleast_1d", "atleast_2d"}
_VIEWS = {"values", "items", "get", "reshape", "ravel", "view", "squeeze", "transpose"}
_ADDING = {"append", "extend", "add"}
_CONFIGURES = re.compile(r"set_(?!print)|manual_seed")
_T = TypeVar("_T")


class Links:
    """The names that each name may share an object with."""

    def __init__(self) -> None:
        self.shares: dict[str, set[str]] = defaultdict(set)
        # Those among them that it was assigned, as against those that were put into it later.
        self.aliases: dict[str, set[str]] = defaultdict(set)

    def within(self, names: Collection[str]) -> set[str]:
        return closure(names, self.shares.__getitem__)

    def altered(self, sure: set[str], possible: set[str]) -> set[str]:
        """To put something into a container does not alter what is in it."""
        return self.within(possible.union(*(self.aliases[name] for name in sure)))


class Effects(NamedTuple):
    # Names that surely change: bound by `global`, or with an entry or an attribute set.
    sure: set[str]
    # Names that change if they hold data, and not a function or a module.
    possible: set[str]
    # The names that are passed to each function or object that is called.
    passed: dict[str, set[str]]
    alters_arguments: bool
    links: Links
    # The parameters and globals that a function's result may share an object with.
    returned: set[str]


def closure(names: Collection[_T], following: Callable[[_T], Iterable[_T]]) -> set[_T]:
    found, pending = set(names), list(names)
    while pending:
        new = set(following(pending.pop())) - found
        found |= new
        pending += new
    return found


# By the name that each is called by: another file's functions, and what their results may share.
Imported = Mapping[str, list[tuple[Statement, set[str]]]]


class Study:
    """The effects of one document's statements, each worked out once."""

    def __init__(self, binders: Binders, imported: Imported) -> None:
        self._binders, self._imported = binders, imported
        self._known: dict[Statement, Effects] = {}

    def __call__(self, statement: Statement) -> Effects:
        if statement not in self._known:
            # For a function that calls itself.
            self._known[statement] = Effects(set(), set(), {}, False, Links(), set())
            self._known[statement] = self._effects(statement)
        return self._known[statement]

    def _effects(self, statement: Statement) -> Effects:
        sure: set[str] = set()
        possible: set[str] = set()
        passed: dict[str, set[str]] = defaultdict(set)
        declared = set(statement.files_written)
        parameters: set[str] = set()
        returned: set[str] = set()
        links = Links()
        outer = {*statement.reads, *statement.reads_later, *statement.binds}
        roots = partial(self._roots, outer)
        pending: list[ast.AST] = [statement.node]
        while pending:
            match node := pending.pop():
                case ast.FunctionDef(name="__init__"):
                    # Its assignments alter only the new object.
                    pending += [node.args, *(s for s in node.body if type(s) is not ast.Assign)]
                    continue
                case ast.FunctionDef() if node is not statement.node:
                    links.shares[node.name] |= _names(node) | statement.binds
                case ast.Global():
                    declared.update(node.names)
                case ast.arg():
                    parameters.add(node.arg)
                case ast.Attribute() | ast.Subscript() if not isinstance(node.ctx, ast.Load):
                    sure |= roots(node)
                    if type(node.value) is not ast.Name:
                        possible |= roots(node)
                case ast.AugAssign():
                    possible |= roots(node.target)
                case ast.Return(value=value) | ast.Yield(value=value) | ast.Lambda(body=value):
                    returned |= roots(value)
                case ast.Call():
                    arguments = [*node.args, *(keyword.value for keyword in node.keywords)]
                    for callee in roots(node.func):
                        passed[callee].update([callee], *map(roots, arguments))
                    possible |= roots(*(k.value for k in node.keywords if k.arg == "out"))
                    verb = _verb(node)
                    if verb in _ALTERING:
                        possible |= roots(*arguments[:1])
                    if isinstance(node.func, ast.Attribute) and verb not in _HARMLESS:
                        adds = verb in _ADDING and type(node.func.value) is ast.Name
                        is_sure = _CONFIGURES.match(verb) or (adds and len(arguments) == 1)
                        (sure if is_sure else possible).update(roots(node.func))
            for target, source in _bindings(node):
                for name in roots(target):
                    links.shares[name] |= (sources := roots(source))
                    if not isinstance(target, (ast.Attribute, ast.Subscript)):
                        links.aliases[name] |= sources
            pending += ast.iter_child_nodes(node)
        possible = links.altered(sure, possible)
        given: dict[str, set[str]] = defaultdict(set)
        for callee, names in passed.items():
            given[callee if callee in outer else ""] |= links.within(names) & outer
        return Effects(
            sure & outer | declared,
            possible & outer,
            given,
            not parameters.isdisjoint(sure | possible),
            links,
            links.within(returned) & (outer | parameters),
        )

    def _roots(self, outer: set[str], *nodes: ast.AST | None) -> set[str]:
        """The names of the objects that the expressions' values are, or are part of, or hold."""
        found, pending = set(), list(nodes)
        while pending:
            match node := pending.pop():
                case ast.Name():
                    found.add(node.id)
                case ast.Attribute() | ast.Subscript() | ast.Starred() | ast.NamedExpr():
                    pending.append(node.value)
                case ast.Tuple(elts=parts) | ast.List(elts=parts) | ast.Dict(values=parts):
                    pending += parts
                case ast.IfExp():
                    pending += [node.body, node.orelse]
                case ast.ListComp(elt=item) | ast.GeneratorExp(elt=item) | ast.DictComp(value=item):
                    if self._roots(outer, item):
                        pending += [item, *(each.iter for each in node.generators)]
                case ast.BinOp(op=ast.Add()) if ast.List in (type(node.left), type(node.right)):
                    pending += [node.left, node.right]
                case ast.Call():
                    pending += self._result(outer, node)
        return found

    def _result(self, outer: set[str], call: ast.Call) -> Iterator[ast.expr]:
        """What a call may hand back. The globals among it are added to `outer`."""
        verb, keywords = _verb(call), {each.arg: each.value for each in call.keywords}
        functions = list(self._imported.get(verb, ()))
        if verb in _SHARING or verb[:1].isupper():
            yield from [call.func, *call.args, *keywords.values()]
        elif isinstance(call.func, ast.Attribute):
            owners = self._binders.get(getattr(call.func.value, "id", ""), ())
            if (verb in _VIEWS or verb not in _HARMLESS) and not any(s.imports for s in owners):
                yield call.func
        else:
            own = (s for s in self._binders.get(verb, ()) if s.is_definition)
            functions += [(function, self(function).returned) for function in own]
        for function, returned in functions:
            given = dict(zip(function.parameters.split(","), call.args, strict=False))
            given.update((name, value) for name, value in keywords.items() if name)
            outer |= returned - given.keys()
            yield from (given.get(name, ast.Name(name)) for name in returned)


def _bindings(node: ast.AST) -> Iterator[tuple[ast.expr | None, ast.expr | None]]:
    """Each target with the value that it is given, or given a part of, or given to hold."""
    match node:
        case ast.Assign():
            yield from ((target, node.value) for target in node.targets)
            yield from product(node.targets, repeat=2) if node.targets[1:] else ()
        case ast.AnnAssign() | ast.NamedExpr():
            yield node.target, node.value
        case ast.For() | ast.comprehension():
            yield node.target, node.iter
        case ast.withitem():
            yield node.optional_vars, node.context_expr
        case ast.arguments():
            for parameter, default in zip(node.args[::-1], node.defaults[::-1], strict=False):
                yield ast.Name(parameter.arg), default
        case ast.Call(func=ast.Attribute(attr=verb), args=[item]) if verb in _ADDING:
            yield node.func, item


def _verb(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", "") or getattr(call.func, "id", ""))


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
