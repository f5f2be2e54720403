"""How far a statement that binds an exercise's name is an answer to it."""

import ast
import re
from typing import NamedTuple

from grader.sandbox.program import Kind
from grader.sandbox.statements import Binders, Statement, count_before

_MAKES_FUNCTION = {"vectorize", "frompyfunc", "partial", "lambdify", "grad", "elementwise_grad"}
_CONSTANTS = {"e", "pi", "inf", "nan"}
_MAY_BE_EMPTY = re.compile(r"(?:pass|\.\.\.|None[\s,]*}?) *(?:#.*)?$", re.MULTILINE)


class Definition(NamedTuple):
    statement: Statement
    # As the student spelled it.
    name: str
    kind: Kind


def kind_of(statement: Statement, name: str, binders: Binders) -> Kind | None:
    """None for a loop's variable. An import is taken to be of a library."""
    if isinstance(statement.code, SyntaxError):
        return "broken"
    if statement.is_import:
        return "value" if statement.imports[0].attribute in ("", name) else "written"
    may_be_empty = not statement.reads_later and _MAY_BE_EMPTY.search(statement.text)
    if statement.is_definition and not (may_be_empty or "NotImplementedError" in statement.text):
        return "written"
    match statement.node:
        case ast.FunctionDef(body=body) as function:
            return _progress(body[1:] if ast.get_docstring(function) is not None else body)
        case ast.Assign(value=value) | ast.AnnAssign(value=value):
            return "written" if _is_function(value, name, statement, binders) else "value"
        case ast.Delete():
            return "stub"
    if re.search(rf"\b(?:def|class) +{name}\b|\b{name} *= *lambda\b", statement.text):
        return "written"
    return "value" if isinstance(statement.node, (ast.If, ast.Try, ast.With)) else None


def _is_function(value: ast.expr | None, name: str, at: Statement, binders: Binders) -> bool:
    """`f = np.exp` and `f = cached(f)` are answers, where `f = rate` and `f = g(x)` may be data."""
    match value:
        case ast.Call(func=func, args=arguments):
            verb = getattr(func, "attr", None) or getattr(func, "id", None)
            wrapped = (each for each in arguments if getattr(each, "id", "") == name)
            return verb in _MAKES_FUNCTION or any(
                _is_function(each, name, at, binders) for each in wrapped
            )
        case ast.Attribute():
            return value.attr not in _CONSTANTS and _is_function(value.value, name, at, binders)
        case ast.Name():
            found = binders.get(value.id, [])
            earlier = found[: count_before(found, at.index)]
            return all(each.is_definition or each.imports for each in earlier[-1:] or found[:1])
    return isinstance(value, ast.Lambda)


def _progress(body: list[ast.stmt]) -> Kind:
    match body:
        case [ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(ast.Constant(None))]:
            return "leftover"
        case [ast.Return(ast.Dict(values=marks))] if {*map(ast.unparse, marks)} == {"None"}:
            return "leftover"
    for step in body:
        if isinstance(step, ast.Return):
            break
        if isinstance(step, ast.Raise) and "NotImplementedError" in ast.dump(step):
            if len(body) == 1:
                return "stub"
            # After branches that return, it may never be reached.
            before = body[: body.index(step)]
            returns = any(isinstance(node, ast.Return) for s in before for node in ast.walk(s))
            return "written" if returns else "leftover"
    return "written"
