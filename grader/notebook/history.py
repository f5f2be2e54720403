"""A submission made of the cells that a kernel has run, cut down to what one exercise needs.

Experiments elsewhere in the notebook would otherwise run again at every check.
"""

import ast
from functools import lru_cache
from pathlib import Path
from types import CodeType
from typing import NamedTuple

from grader.course import Course
from grader.sandbox.blocks import Block, split
from grader.sandbox.program import Chunk
from grader.submissions.notebook import python_of
from grader.submissions.reader import Submission, helper_modules, link
from grader.submissions.sources import SourceFile

_EVERYTHING = "*"


class Statement(NamedTuple):
    label: str
    block: Block
    changes: frozenset[str]
    uses: frozenset[str]


def as_submission(cells: list[str], exercise: str, course: Course) -> Submission:
    statements = [each for number, cell in enumerate(cells) for each in _statements(number, cell)]
    last_definition = {
        each.block.defines: position
        for position, each in enumerate(statements)
        if each.block.text.startswith(("def ", "@"))
    }
    current = [
        each
        for position, each in enumerate(statements)
        if position >= last_definition.get(each.block.defines, 0)
    ]
    needed, size = {exercise, _EVERYTHING}, 0
    while size < len(needed):
        size = len(needed)
        needed.update(*(each.uses for each in current if each.changes & needed))
    chunks = tuple(
        Chunk(each.label, "\n" * (each.block.line - 1) + each.block.text)
        for each in current
        if each.changes & needed
    )
    beside = [path for path in Path.cwd().glob("*.py") if path.is_file()]
    helpers = helper_modules(
        [SourceFile(path.name, path.read_bytes(), course) for path in beside], []
    )
    home = course.catalogue[exercise].section.module
    program = link(helpers | {home: chunks}, dict.fromkeys(course.modules, home), course)
    return Submission("this notebook", program, {}, [])


@lru_cache(maxsize=4096)
def _statements(number: int, cell: str) -> list[Statement]:
    label = f"cell [{number}]"
    return [
        Statement(label, block, _changes(block), _uses(block.code))
        for block in split(label, python_of(label, cell, []))
    ]


def _uses(code: object) -> frozenset[str]:
    if not isinstance(code, CodeType):
        return frozenset()
    return frozenset(code.co_names).union(*map(_uses, code.co_consts))


def _changes(block: Block) -> frozenset[str]:
    """The names that a statement binds, or whose objects it may alter."""
    if not isinstance(block.code, CodeType):
        return frozenset([block.defines])
    names: set[str] = set()
    pending: list[ast.AST] = [ast.parse(block.text)]
    while pending:
        match node := pending.pop():
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
                continue
            case ast.alias(name=name, asname=alias):
                names.add(alias or name.partition(".")[0])
            case ast.Expr(value=ast.Call(func=ast.Attribute() as target)):
                names.add(_root(target))
            case ast.expr() if isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del)):
                names.add(_root(node))
        pending += ast.iter_child_nodes(node)
    return frozenset(names)


def _root(node: ast.expr) -> str:
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
