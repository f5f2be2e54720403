"""The global names that a piece of code loads, stores and imports."""

import ast
import dis
import re
from collections.abc import Iterable, Iterator
from types import CodeType
from typing import NamedTuple

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_LOAD_GLOBAL, _IMPORT = dis.opmap["LOAD_GLOBAL"], dis.opmap["IMPORT_NAME"]
_LOADS = {_LOAD_GLOBAL, dis.opmap["LOAD_NAME"]}
_STORES = {dis.opmap[name] for name in ("STORE_NAME", "DELETE_NAME", "STORE_GLOBAL")}
_OPCODES = bytes([_IMPORT, *_LOADS, *_STORES])
_OPCODE = re.compile(b"[%b]" % re.escape(_OPCODES))


class Import(NamedTuple):
    name: str
    module: str
    level: int
    # Empty for `import module`.
    attribute: str


def inner_code(code: CodeType) -> list[CodeType]:
    """The bodies of its functions, classes and comprehensions, outermost first."""
    found = [code]
    for each in found:
        found += [constant for constant in each.co_consts if type(constant) is CodeType]
    return found[1:]


def globals_in(codes: Iterable[CodeType]) -> tuple[set[str], set[str], bool]:
    """The names loaded, the names stored, and whether anything is imported."""
    loaded, stored, has_imports = set(), set(), False
    for code in codes:
        for opcode, name in _instructions(code):
            if opcode in _LOADS:
                loaded.add(name)
            elif opcode in _STORES:
                stored.add(name)
            else:
                has_imports = True
    return loaded, stored, has_imports


def _instructions(code: CodeType) -> Iterator[tuple[int, str]]:
    """`dis` takes longer than compiling, so it is kept for arguments of more than a byte."""
    names, raw = code.co_names, code.co_code
    if len(names) > 127:
        yield from (
            (i.opcode, i.argval) for i in dis.get_instructions(code) if i.opcode in _OPCODES
        )
        return
    for match in _OPCODE.finditer(raw[::2]):
        at = 2 * match.start()
        yield raw[at], names[raw[at + 1] >> (raw[at] == _LOAD_GLOBAL)]


def imports_in(tree: ast.AST) -> Iterator[Import]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield Import(alias.asname or alias.name.partition(".")[0], alias.name, 0, "")
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield Import(alias.asname or alias.name, node.module or "", node.level, alias.name)


def read_before_bound(nodes: Iterable[ast.AST], bound: set[str]) -> set[str]:
    """The names whose earlier values these may read. What they surely bind is added to `bound`.

    A loop's own variables must not tie it to every earlier loop that has the same ones.
    """
    read: set[str] = set()
    for node in nodes:
        match node:
            case ast.For():
                read |= read_before_bound([node.iter, node.target, *node.body, *node.orelse], bound)
            case ast.With():
                read |= read_before_bound([*node.items, *node.body], bound)
            case ast.If() | ast.While():
                one, other = set(bound), set(bound)
                read |= read_before_bound([node.test, *node.body], one)
                read |= read_before_bound(node.orelse, other)
                bound |= one & other
            case ast.Try():
                handlers = [handler.body for handler in node.handlers]
                for part in (node.body + node.orelse, *handlers, node.finalbody):
                    read |= read_before_bound(part, set(bound))
                read |= read_before_bound([h.type for h in node.handlers if h.type], bound)
            case _:
                names = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
                stored = {name.id for name in names if isinstance(name.ctx, ast.Store)}
                loaded = {name.id for name in names if not isinstance(name.ctx, ast.Store)}
                read |= (loaded | stored if isinstance(node, ast.AugAssign) else loaded) - bound
                if isinstance(node, DEFINITIONS):
                    bound.add(node.name)
                elif isinstance(node, (ast.Import, ast.ImportFrom)):
                    bound.update(each.name for each in imports_in(node))
                elif not isinstance(node, ast.Match):
                    bound |= stored
    return read
