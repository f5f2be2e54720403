"""Parsing a solution, and making each edit at each place in it."""

import ast
import textwrap
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

from grader.course.exercises import CodeExercise
from grader.formulas import code_edits
from grader.formulas.code_words import LIKELY, REDUCTIONS, UNLIKELY, Edit, Scope, called


class _Place(NamedTuple):
    node: ast.expr
    # Puts another node there.
    put: Callable[[Any], None]


class _Plainer(ast.NodeTransformer):
    """Leaves one way to write each thing, so that each edit has to know only that."""

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        self.generic_visit(node)
        before = ast.parse(ast.unparse(node.target), mode="eval").body
        return ast.Assign([node.target], ast.BinOp(before, node.op, node.value), lineno=0)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.func, ast.Attribute) and called(node) in (*REDUCTIONS, "dot"):
            owner = node.func.value
            if ast.unparse(owner) not in ("np", "numpy", "math"):
                function = ast.Attribute(ast.Name("np", ast.Load()), called(node), ast.Load())
                return ast.Call(function, [owner, *node.args], node.keywords)
        return node


def parsed(source: str) -> ast.FunctionDef:
    function = _Plainer().visit(ast.parse(source)).body[-1]
    assert isinstance(function, ast.FunctionDef)
    function.body = function.body[bool(ast.get_docstring(function)) :] or [ast.Pass()]
    return function


def defined(exercise: CodeExercise, body: str) -> str:
    arguments = ast.unparse(parsed(exercise.source).args)
    return f"def {exercise.id}({arguments}):\n{textwrap.indent(textwrap.dedent(body), '    ')}"


def used_arguments(exercise: CodeExercise) -> set[str]:
    names = (node for node in ast.walk(parsed(exercise.source)) if isinstance(node, ast.Name))
    return {name.id for name in names}.intersection(exercise.arguments)


def of_the_arguments(function: ast.FunctionDef, exercise: CodeExercise) -> Iterator[Edit]:
    body = "\n".join(map(ast.unparse, function.body))
    for one, other in combinations(exercise.arguments, 2):
        code = defined(exercise, f"{one}, {other} = {other}, {one}\n{body}")
        yield Edit("swapped-arguments", code, f"{one} and {other} in each other's places", UNLIKELY)
    # A result with an argument's name is that argument's new value. The others need the old.
    for at, name in enumerate(exercise.returns):
        if name in exercise.arguments and len(exercise.returns) > 1:
            call = f"{exercise.id}({', '.join(exercise.arguments)})"
            lines = [
                ast.unparse(function),
                f"{name} = {call}[{at}]",
                f"_after = {call}",
                f"return *_after[:{at}], {name}, *_after[{at + 1}:]",
            ]
            words = f"using the updated {name}, where the old value is due"
            yield Edit("wrong-variable", defined(exercise, "\n".join(lines)), words)


def mutated(function: ast.FunctionDef, scope: Scope, highest_rank: int) -> Iterator[Edit]:
    """Each edit, with the whole definition as its code."""
    alike: dict[tuple[type, str], list[tuple[_Place, Edit]]] = {}
    for place, edit in _places(function, scope, is_in_loop=False):
        if edit.rank <= highest_rank:
            kind = type(getattr(place.node, "op", place.node))
            alike.setdefault((kind, edit.words), []).append((place, edit))
    # Writing the function out is slow, and many edits share a place.
    with_gaps: dict[tuple[ast.expr, ...], str] = {}
    for found in alike.values():
        # A habit shows at each place where it can.
        is_a_habit = len({place.node for place, _ in found}) == len(found) > 1
        for chosen in [*([each] for each in found), *[found] * is_a_habit]:
            nodes = tuple(place.node for place, _ in chosen)
            if nodes not in with_gaps:
                with_gaps[nodes] = _with_gaps(function, [place for place, _ in chosen])
            code = with_gaps[nodes]
            for number, (_, edit) in enumerate(chosen):
                code = code.replace(f"_gap_{number}_", f"({edit.code})")
            yield edit._replace(code=code, rank=edit.rank + (len(chosen) > 1) / 2)


def _with_gaps(function: ast.FunctionDef, places: list[_Place]) -> str:
    for number, place in enumerate(places):
        place.put(ast.Name(f"_gap_{number}_", ast.Load()))
    code = ast.unparse(function)
    for place in places:
        place.put(place.node)
    return code


def _places(parent: ast.AST, scope: Scope, is_in_loop: bool) -> Iterator[tuple[_Place, Edit]]:
    if isinstance(parent, ast.stmt):
        targets = parent.targets if isinstance(parent, ast.Assign) and is_in_loop else []
        scope.running = {n.id for t in targets for n in ast.walk(t) if isinstance(n, ast.Name)}
    is_in_loop |= isinstance(parent, (ast.For, ast.While))
    for field, value in ast.iter_fields(parent):
        is_listed = isinstance(value, list)
        for index, node in enumerate(value if is_listed else [value]):
            if isinstance(node, ast.expr):
                put = (
                    partial(value.__setitem__, index)
                    if is_listed
                    else partial(setattr, parent, field)
                )
                place = _Place(node, put)
                yield from ((place, edit) for edit in _edits_at(parent, field, node, scope))
            if isinstance(node, ast.AST):
                yield from _places(node, scope, is_in_loop)
    if isinstance(parent, ast.Return) and isinstance(parent.value, ast.Tuple):
        items = parent.value.elts
        for index, item in enumerate(items):
            for edit in code_edits.of_a_result(item, scope, scope.parts.get(index, "one result")):
                yield _Place(item, partial(items.__setitem__, index)), edit


def _edits_at(parent: ast.AST, field: str, node: ast.expr, scope: Scope) -> Iterator[Edit]:
    # Axes and indices have edits of their own, which say more than "another number".
    if field == "slice" or isinstance(parent, ast.Slice) or getattr(parent, "arg", "") == "axis":
        return
    yield from code_edits.edits(node, scope)
    if field == "test":
        yield from code_edits.of_a_test(node)
    match parent:
        case ast.Assign([ast.Name() as target]) if field == "value" and scope.running:
            yield Edit("unchanged", target.id, f"never updating {scope.words(target)}", LIKELY)
    if field == "iter":
        yield from code_edits.of_a_loop(node)
    if isinstance(parent, ast.Return) and not isinstance(node, ast.Tuple):
        yield from code_edits.of_a_result(node, scope, "the result")
