"""Which objects a statement may alter without binding their names, as a training loop does."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from grader.sandbox.statements import Statement

_IN_PLACE = {"fill", "sort", "put", "resize", "partition", "itemset", "setfield"}
# Methods that leave their object as it was. A random draw is taken to be one of them.
_HARMLESS = ({*dir(np.ndarray), *dir(str)} - _IN_PLACE) | {
    *("get", "items", "keys", "values", "head", "describe", "plot", "predict", "score"),
    *("random", "normal", "uniform", "integers", "choice", "standard_normal", "rand", "randn"),
}
# Library functions that alter their first argument.
_ALTERING = {
    "shuffle",
    "copyto",
    "fill_diagonal",
    "put",
    "putmask",
    "place",
    "at",
    "setattr",
    "next",
}
# Calls whose results share their contents with their arguments. So may any class's.
_SHARING = {"zip", "enumerate", "reversed", "iter", "list", "tuple", "dict", "asarray", "partial"}
_VIEWS = {"values", "items", "get", "parameters", "reshape", "ravel", "view"}
_CONFIGURES = re.compile(r"set_(?!print)|manual_seed")


class Effects(NamedTuple):
    # Names that surely change: bound by `global`, or with an entry or an attribute set.
    sure: set[str]
    # Names that change if they hold data, and not a function or a module.
    possible: set[str]
    # The names that are passed to each function or object that is called.
    passed: dict[str, set[str]]
    alters_arguments: bool
    # The names that each name may share an object with.
    shares: dict[str, set[str]]


def alterations(
    statements: list[Statement],
    binders: Mapping[str, list[Statement]],
    is_opaque: Callable[[Statement], bool],
) -> Iterator[tuple[Statement, str, bool]]:
    """Each statement with each name that it may alter, and whether it does so whatever that holds.

    `is_opaque` tells the imports of functions that are the student's, and so may alter anything.
    """
    effects = cache(_effects)
    active = [each for each in statements if each.reads]
    shares: dict[str, set[str]] = defaultdict(set)
    for statement in active:
        if not statement.is_definition:
            for name, others in effects(statement).shares.items():
                shares[name] |= others if name in statement.binds else set()
    holders: dict[str, set[str]] = defaultdict(set)
    for name, others in shares.items():
        for other in others:
            if not all(each.is_definition or each.imports for each in binders.get(other, ())):
                holders[other].add(name)

    def called_through(name: str) -> Iterable[str]:
        bodies = (
            each.reads | each.reads_later for each in binders.get(name, ()) if each.is_definition
        )
        return shares[name].union(*bodies)

    @cache
    def reached(name: str) -> list[Statement]:
        found = (each for n in _closure([name], called_through) for each in binders.get(n, ()))
        return [each for each in found if each.is_definition or each.is_import]

    @cache
    def alters_arguments(name: str) -> bool:
        found = reached(name)
        return any(effects(s).alters_arguments if s.is_definition else is_opaque(s) for s in found)

    for statement in active:
        called = {each for name in statement.reads for each in reached(name) if each.is_definition}
        run = [*map(effects, called), *([] if statement.is_definition else [effects(statement)])]
        sure = {name for each in run for name in each.sure}
        possible = sure.union(*(each.possible for each in run))
        for callee, names in (item for each in run for item in each.passed.items()):
            # A function that is itself an argument may be any of those in reach.
            if any(map(alters_arguments, [callee] if callee else statement.reads)):
                possible |= names
        for name in _closure(_closure(possible, shares.__getitem__), holders.__getitem__):
            yield statement, name, name in sure


def changes_its_module(name: str, binders: Mapping[str, list[Statement]]) -> bool:
    """Whether a call of this function may alter a global of the file that defines it."""

    def functions(name: str) -> list[Statement]:
        return [each for each in binders.get(name, ()) if each.is_definition]

    called = _closure([name], lambda n: (m for each in functions(n) for m in each.reads_later))
    found = [_effects(each) for n in called for each in functions(n)]
    holds_data = (n for each in found for n in each.possible if not functions(n))
    return any(each.sure for each in found) or any(
        not binder.imports for n in holds_data for binder in binders.get(n, ())
    )


def _closure(names: Iterable[str], following: Callable[[str], Iterable[str]]) -> set[str]:
    found, pending = set(names), list(names)
    while pending:
        new = set(following(pending.pop())) - found
        found |= new
        pending += new
    return found


def _effects(statement: Statement) -> Effects:
    sure: set[str] = set()
    possible: set[str] = set()
    passed: dict[str, set[str]] = defaultdict(set)
    declared: set[str] = set()
    parameters: set[str] = set()
    shares: dict[str, set[str]] = defaultdict(set)
    pending: list[ast.AST] = [statement.node]
    while pending:
        match node := pending.pop():
            case ast.FunctionDef(name="__init__"):
                continue  # It alters only the new object.
            case ast.Global():
                declared.update(node.names)
            case ast.arg():
                parameters.add(node.arg)
            case ast.Attribute() | ast.Subscript() if not isinstance(node.ctx, ast.Load):
                sure |= _roots(node)
            case ast.AugAssign():
                possible |= _roots(node.target)
            case ast.Assign(targets=[target, *_], value=value) | ast.For(target=target, iter=value):
                for name in _roots(target):
                    shares[name] |= _roots(value)
            case ast.Call():
                arguments = [*node.args, *(keyword.value for keyword in node.keywords)]
                for callee in _roots(node.func):
                    passed[callee].update([callee], *map(_roots, arguments))
                possible.update(*(_roots(k.value) for k in node.keywords if k.arg == "out"))
                verb = _verb(node)
                if verb in _ALTERING and arguments:
                    possible |= _roots(arguments[0])
                if isinstance(node.func, ast.Attribute) and verb not in _HARMLESS:
                    (sure if _CONFIGURES.match(verb) else possible).update(_roots(node.func))
        pending += ast.iter_child_nodes(node)
    possible = _closure(sure | possible, shares.__getitem__)
    outer = statement.reads | statement.reads_later | statement.binds
    given: dict[str, set[str]] = defaultdict(set)
    for callee, names in passed.items():
        given[callee if callee in outer else ""] |= _closure(names, shares.__getitem__) & outer
    alters_arguments = not parameters.isdisjoint(possible)
    return Effects(sure & outer | declared, possible & outer, given, alters_arguments, shares)


def _verb(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", "") or getattr(call.func, "id", ""))


def _roots(node: ast.AST) -> set[str]:
    """The names of the objects that an expression's value is, or is part of, or holds."""
    match node:
        case ast.Name():
            return {node.id}
        case ast.Attribute() | ast.Subscript() | ast.Starred():
            return _roots(node.value)
        case ast.Tuple(elts=parts) | ast.List(elts=parts) | ast.Dict(values=parts):
            return set().union(*map(_roots, parts))
        case ast.Call() if _verb(node) in _SHARING or _verb(node)[:1].isupper():
            parts = [node.func, *node.args, *(keyword.value for keyword in node.keywords)]
            return set().union(*map(_roots, parts))
        case ast.Call() if _verb(node) in _VIEWS:
            return _roots(node.func)
    return set()
