"""One top-level statement: the names that it binds and reads, known without running it."""

import ast
import copy
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from functools import cached_property
from operator import attrgetter
from types import CodeType

from grader.sandbox.blocks import Block, compiled, split
from grader.sandbox.program import READS_FILE, Chunk, place
from grader.sandbox.usage import (
    DEFINITIONS,
    Import,
    globals_in,
    imports_in,
    inner_code,
    read_before_bound,
)

# What statements hand on without a name: the random seed, the working folder, files.
SETTINGS, _ANY_FILE, _UNNAMED_FILE = "<settings>", "<any file>", "<unnamed file>"
_SETS = re.compile(r"(?:\w+\.)*(?:(?:seed|chdir|setrecursionlimit|getcontext)\(|environ\[)")
_WRITES_FILE = re.compile(
    r"(?<!stdout\.)(?<!tqdm\.)(?<!plt\.)"
    r"\b(?:save(?:z\w*|txt)?|dump|write\w*|to_csv|tofile|close|makedirs|mkdir)\("
)
_FILE_NAME = re.compile(r"""([\w-]+|})\.\w{1,7}["']""")
_BINDS_ANYTHING = re.compile(r"\b(?:globals|vars|locals)\(\)(?:\[.*\] *=[^=]|\.update)|\bexec\(")
_HAS_FUNCTION = re.compile(r"\b(?:def|lambda)\b")
_MAIN_GUARD = re.compile(r"""if[ (]+__name__ *== *["']__main__""")
_IMPORTS_NUMPY = re.compile(r"import numpy as (\w+)\s*")
_ARITHMETIC = (ast.Constant, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop)
_NO_NAMES: frozenset[str] = frozenset()
POSITION = attrgetter("index")


class Statement:
    # It always gives a new value to the names that it `replaces`, and perhaps to all it `binds`.
    binds = replaces = _NO_NAMES
    # Read as it runs, and read when the functions that it defines are called.
    reads = reads_later = _NO_NAMES
    imports: tuple[Import, ...] = ()
    inner_imports: tuple[Import, ...] = ()
    star: Import | None = None
    is_definition = is_import = binds_anything = False
    # Running it can neither fail nor take time.
    is_inert = False
    # It is no definition, but may bind functions: a `def` under `if`, or a table of lambdas.
    holds_functions = False
    # Those of the first function in it, joined by commas.
    parameters = ""
    # Its position in its document.
    index = 0

    def __init__(self, label: str, chunk: int, start: int, block: Block) -> None:
        self.label, self.chunk, self.start, self.block = label, chunk, start, block
        self.text, self.code = block.text, block.code

    @property
    def place(self) -> str:
        """Where it starts, or where its syntax error is."""
        error_line = isinstance(self.code, SyntaxError) and self.code.lineno
        return place(self.label, error_line or self.block.line)

    @cached_property
    def nodes(self) -> list[ast.stmt]:
        return ast.parse(self.text).body

    @property
    def node(self) -> ast.stmt:
        return self.nodes[0]

    @property
    def gives_data(self) -> bool:
        """Whether it may bind something that can be altered, as a number like `10**-12` cannot."""
        if self.is_definition or self.imports:
            return False
        value = getattr(self.node, "value", self.node)
        return not value or not all(isinstance(each, _ARITHMETIC) for each in ast.walk(value))

    @property
    def files_written(self) -> set[str]:
        return self._files(_WRITES_FILE, _ANY_FILE, otherwise=_UNNAMED_FILE)

    @property
    def _surroundings(self) -> set[str]:
        return {SETTINGS} | self._files(READS_FILE, _UNNAMED_FILE, otherwise=_ANY_FILE)

    def _files(self, verb: re.Pattern[str], also: str, otherwise: str) -> set[str]:
        if not verb.search(self.text):
            return set()
        return {also, *([f"<file>{stem}" for stem in _FILE_NAME.findall(self.text)] or [otherwise])}

    def studied(self) -> "list[Statement]":
        """Itself with its names filled in, or the statements that it is made of."""
        code, text = self.code, self.text
        if isinstance(code, SyntaxError):
            return [self]
        # Most statements are one of these two, for which a syntax tree would double the cost.
        if text.startswith("def ") and len(code.co_names) == 1:
            self.binds = self.replaces = frozenset(code.co_names)
            self.is_definition = True
            self._study_functions(code)
        elif numpy := _IMPORTS_NUMPY.fullmatch(text):
            self._study_import(Import(numpy[1], "numpy", 0, ""))
        elif parts := self._parts():
            return [each for part in parts for each in part.studied()]
        elif isinstance(self.node, (ast.Import, ast.ImportFrom)):
            self._study_import(next(imports_in(self.node)))
        else:
            self._study_tree(code)
        return [self]

    def _parts(self) -> "list[Statement]":
        """`import a, b` and `x = 1; y = f()` are two each: an answer may need only one."""
        nodes: list[ast.stmt] = []
        for node in self.nodes:
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                for alias in node.names:
                    nodes.append(single := copy.copy(node))
                    single.names = [alias]
            else:
                nodes.append(node)
        parts = []
        for node in nodes if len(nodes) > 1 else ():
            parts.append(part := Statement(self.label, self.chunk, self.start, self.block))
            part.text, part.nodes = ast.unparse(node), [node]
            part.code = compiled(self.label, part.text, self.block.line + node.lineno - 1)
        return parts

    def _study_import(self, imported: Import) -> None:
        name, module, _, attribute = imported
        self.imports, self.is_import = (imported,), True
        self.is_inert = imported[1:] == ("numpy", 0, "")
        if attribute == "*":
            self.star = imported
        else:
            self.binds = frozenset([name])
        adds_to_package = not attribute and module.startswith(f"{name}.")
        self.replaces = _NO_NAMES if adds_to_package else self.binds

    def _study_functions(self, code: CodeType) -> None:
        if not (bodies := inner_code(code)):
            return
        self.parameters = ",".join(bodies[0].co_varnames[: bodies[0].co_argcount])
        later, _, has_imports = globals_in(bodies)
        if has_imports:
            self.inner_imports = tuple(i for i in imports_in(self.node) if i not in self.imports)
        if self.is_definition and ("random" in self.text or "open" in later or "load" in self.text):
            later |= self._surroundings
        self.reads_later = frozenset(later)
        self.is_inert = self.text.startswith("def ") and not has_imports

    def _study_tree(self, code: CodeType) -> None:
        node = self.node
        loaded, stored, has_imports = globals_in([code])
        self.binds = frozenset(stored - {"__doc__"})
        if has_imports:
            self.imports = tuple(imports_in(node))
        is_lambda = isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda)
        self.is_definition = is_lambda or isinstance(node, DEFINITIONS)
        self._study_functions(code)
        if isinstance(node, ast.ClassDef) or not self.is_definition:
            loaded |= self.reads_later
        bound: set[str] = set()
        self.reads = frozenset(read_before_bound([node], bound) & loaded)
        self.replaces = self.binds & bound
        self.is_inert &= not self.reads
        if _HAS_FUNCTION.search(self.text):
            self.holds_functions = isinstance(node, ast.Assign) or "def " in self.text
        else:
            self.reads_later = _NO_NAMES  # A comprehension runs at once.
        if self.is_definition:
            return
        if self.reads:
            self.reads |= self._surroundings
        self.binds |= self.files_written
        if _SETS.match(self.text):
            self.binds |= {SETTINGS}
        self.binds_anything = bool(_BINDS_ANYTHING.search(self.text))


Binders = Mapping[str, list[Statement]]


def count_before(in_order: list[Statement], position: int) -> int:
    return bisect_left(in_order, position, key=POSITION)


def statements(chunks: tuple[Chunk, ...], is_main: bool) -> Iterator[Statement]:
    for number, (label, text) in enumerate(chunks):
        start = 0
        for block in split(label, text) if text.strip() else ():
            if not _is_idle(block, is_main):
                try:
                    yield from Statement(label, number, start, block).studied()
                except (RecursionError, MemoryError):
                    too_deep = block._replace(code=SyntaxError("too deeply nested"))
                    yield Statement(label, number, start, too_deep)
            start += len(block.text)


def _is_idle(block: Block, is_main: bool) -> bool:
    """A comment, a docstring, or what only the main program runs."""
    if isinstance(block.code, SyntaxError):
        return False
    is_guarded = not is_main and _MAIN_GUARD.match(block.text) and "\nelse" not in block.text
    return bool(is_guarded) or block.code.co_names in ((), ("__doc__",))
