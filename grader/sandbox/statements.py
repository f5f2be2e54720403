"""One top-level statement: the names that it binds and reads, known without running it."""

import ast
import copy
import dis
import re
from collections.abc import Iterator
from functools import cached_property
from types import CodeType
from typing import NamedTuple

from grader.sandbox.blocks import Block, Compiled, compiled, split
from grader.sandbox.program import READS_FILE, Chunk, place

# What statements hand on without a name: the random seed, the working folder, files.
SETTINGS, _ANY_FILE, _UNNAMED_FILE = "<settings>", "<any file>", "<unnamed file>"
_SETS = re.compile(r"(?:\w+\.)*(?:(?:seed|chdir|setrecursionlimit|getcontext)\(|environ\[)")
_WRITES_FILE = re.compile(
    r"(?<!stdout\.)(?<!tqdm\.)(?<!plt\.)"
    r"\b(?:save(?:z\w*|txt)?|dump|write\w*|to_csv|tofile|close|makedirs|mkdir)\("
)
_FILE_NAME = re.compile(r"""([\w-]+|})\.\w{1,7}["']""")
_BINDS_ANYTHING = re.compile(r"\b(?:globals|vars|locals)\(\)(?:\[.*\] *=[^=]|\.update)|\bexec\(")
_MAIN_GUARD = re.compile(r"""if[ (]+__name__ *== *["']__main__""")
_LOAD_GLOBAL, _LOAD_NAME = dis.opmap["LOAD_GLOBAL"], dis.opmap["LOAD_NAME"]
_IMPORT = dis.opmap["IMPORT_NAME"]
_STORES = {dis.opmap[name] for name in ("STORE_NAME", "DELETE_NAME", "STORE_GLOBAL")}
_OPCODES = bytes([_LOAD_GLOBAL, _LOAD_NAME, _IMPORT, *_STORES])
_WANTED = re.compile(b"[%b]" % re.escape(_OPCODES))
_NO_NAMES: frozenset[str] = frozenset()
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Import(NamedTuple):
    name: str
    module: str
    level: int
    # Empty for `import module`.
    attribute: str


class Statement:
    # It always gives a new value to the names that it `replaces`, and perhaps to all it `binds`.
    binds = replaces = _NO_NAMES
    # Read as it runs, and read when the functions that it defines are called.
    reads = reads_later = _NO_NAMES
    imports: tuple[Import, ...] = ()
    inner_imports: tuple[Import, ...] = ()
    is_definition = is_import = binds_anything = False
    # It is no definition, but may bind functions: a `def` under `if`, or a table of lambdas.
    holds_functions = False
    # Its position in its document.
    index = 0

    def __init__(self, label: str, chunk: int, start: int, block: Block) -> None:
        self.chunk, self.start, self.block = chunk, start, block
        self.label, self.text, self.place = label, block.text, place(label, block.line)
        self.code: Compiled = block.code

    @cached_property
    def nodes(self) -> list[ast.stmt]:
        return ast.parse(self.text).body

    @property
    def node(self) -> ast.stmt:
        return self.nodes[0]

    @property
    def star(self) -> Import | None:
        return self.imports[0] if self.is_import and self.imports[0].attribute == "*" else None

    @cached_property
    def is_inert(self) -> bool:
        """Whether running it can neither fail nor take time."""
        if self.is_import:
            return self.imports[0][1:] == ("numpy", 0, "")
        return self.text.startswith("def ") and not (self.reads or self.inner_imports)

    @property
    def parameters(self) -> str:
        constants = self.code.co_consts if isinstance(self.code, CodeType) else ()
        bodies = (each for each in constants if isinstance(each, CodeType))
        return next((",".join(body.co_varnames[: body.co_argcount]) for body in bodies), "")

    def study(self, code: CodeType) -> None:
        later: set[str] = set()
        has_imports = False
        for inner in _inner_code(code):
            used = _instructions(inner)
            later.update(name for op, name in used if op != _IMPORT and op not in _STORES)
            has_imports |= any(op == _IMPORT for op, _ in used)
        # Most statements are plain functions, for which a syntax tree would double the cost.
        if _is_plain_function(self.text, code):
            self.binds = self.replaces = frozenset(code.co_names)
            self.is_definition, self.reads_later = True, frozenset(later)
        else:
            self._study_tree(code, later)
        if has_imports:
            self.inner_imports = tuple(
                each for each in _imports(self.node) if each not in self.imports
            )
        if self.is_definition and ("random" in self.text or "open" in later or "load" in self.text):
            self.reads_later |= {SETTINGS} | self._files_read

    def _study_tree(self, code: CodeType, later: set[str]) -> None:
        node, used = self.node, _instructions(code)
        self.binds = frozenset(name for op, name in used if op in _STORES) - {"__doc__"}
        if any(op == _IMPORT for op, _ in used):
            self.imports = tuple(_imports(node))
        self.is_import = isinstance(node, (ast.Import, ast.ImportFrom))
        if self.is_import:
            name, module, _, attribute = self.imports[0]
            adds_to_package = not attribute and module.startswith(f"{name}.")
            self.replaces = _NO_NAMES if adds_to_package else self.binds
            return
        is_lambda = isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda)
        self.is_definition = is_lambda or isinstance(node, DEFINITIONS)
        loaded = {name for op, name in used if op in (_LOAD_NAME, _LOAD_GLOBAL)}
        bound: set[str] = set()
        exposed = _read_before_bound([node], bound)
        self.replaces = self.binds & bound
        is_function = self.is_definition and not isinstance(node, ast.ClassDef)
        self.reads = frozenset(exposed & (loaded if is_function else loaded | later))
        if re.search(r"\b(?:def|lambda)\b", self.text):
            self.reads_later = frozenset(later)
            self.holds_functions = isinstance(node, ast.Assign) or "def " in self.text
        if self.is_definition:
            return
        if self.reads:
            self.reads |= {SETTINGS} | self._files_read
        self.binds |= self.files_written
        if _SETS.match(self.text):
            self.binds |= {SETTINGS}
        self.binds_anything = bool(_BINDS_ANYTHING.search(self.text))

    @property
    def files_written(self) -> set[str]:
        return self._files(_WRITES_FILE, _ANY_FILE, otherwise=_UNNAMED_FILE)

    @property
    def _files_read(self) -> set[str]:
        return self._files(READS_FILE, _UNNAMED_FILE, otherwise=_ANY_FILE)

    def _files(self, verb: re.Pattern[str], also: str, otherwise: str) -> set[str]:
        if not verb.search(self.text):
            return set()
        return {also, *([f"<file>{stem}" for stem in _FILE_NAME.findall(self.text)] or [otherwise])}


def statements(chunks: tuple[Chunk, ...], is_main: bool) -> Iterator[Statement]:
    for number, (label, text) in enumerate(chunks):
        start = 0
        for block in split(label, text) if text.strip() else ():
            whole = Statement(label, number, start, block)
            start += len(block.text)
            if not isinstance(block.code, CodeType):
                yield whole
                continue
            is_guarded = (
                not is_main and _MAIN_GUARD.match(block.text) and "\nelse" not in block.text
            )
            if is_guarded or block.code.co_names in ((), ("__doc__",)):
                continue
            try:
                parts = [whole] if _is_plain_function(block.text, block.code) else _parts(whole)
                for part in parts:
                    if isinstance(part.code, CodeType):
                        part.study(part.code)
            except (RecursionError, MemoryError):
                too_deep = block._replace(code=SyntaxError("too deeply nested"))
                parts = [Statement(label, number, whole.start, too_deep)]
            yield from parts


def _is_plain_function(text: str, code: CodeType) -> bool:
    return text.startswith("def ") and len(code.co_names) == 1


def _parts(whole: Statement) -> list[Statement]:
    """`import a, b` and `x = 1; y = f()` are two statements each: an answer may need only one."""
    texts: list[tuple[str, int]] = []
    for node in whole.nodes:
        if isinstance(node, (ast.Import, ast.ImportFrom)) and len(node.names) > 1:
            for alias in node.names:
                single = copy.copy(node)
                single.names = [alias]
                texts.append((ast.unparse(single), node.lineno))
        elif len(whole.nodes) > 1:
            texts.append((ast.unparse(node), node.lineno))
    parts = []
    for text, line in texts:
        parts.append(part := Statement(whole.label, whole.chunk, whole.start, whole.block))
        part.text, part.code = text, compiled(whole.label, text, whole.block.line + line - 1)
    return parts or [whole]


def _inner_code(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _inner_code(constant)


def _instructions(code: CodeType) -> list[tuple[int, str]]:
    """Each instruction that loads, stores or imports a global name, with the name."""
    names, raw = code.co_names, code.co_code
    if len(names) > 127:  # Their arguments take more than a byte.
        return [(i.opcode, i.argval) for i in dis.get_instructions(code) if i.opcode in _OPCODES]
    found = ((raw[2 * m.start()], raw[2 * m.start() + 1]) for m in _WANTED.finditer(raw[::2]))
    return [(op, names[argument >> (op == _LOAD_GLOBAL)]) for op, argument in found]


def _imports(tree: ast.AST) -> Iterator[Import]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield Import(alias.asname or alias.name.partition(".")[0], alias.name, 0, "")
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield Import(alias.asname or alias.name, node.module or "", node.level, alias.name)


def _read_before_bound(nodes: list[ast.AST], bound: set[str]) -> set[str]:
    """The names whose earlier values these may read. What they surely bind is added to `bound`.

    A loop's own variables must not tie it to every earlier loop that has the same ones.
    """
    read: set[str] = set()
    for node in nodes:
        match node:
            case ast.For():
                read |= _read_before_bound(
                    [node.iter, node.target, *node.body, *node.orelse], bound
                )
            case ast.With():
                read |= _read_before_bound([*node.items, *node.body], bound)
            case ast.If() | ast.While():
                one, other = set(bound), set(bound)
                read |= _read_before_bound([node.test, *node.body], one)
                read |= _read_before_bound([*node.orelse], other)
                bound |= one & other
            case ast.Try():
                for part in (
                    node.body + node.orelse,
                    *(h.body for h in node.handlers),
                    node.finalbody,
                ):
                    read |= _read_before_bound([*part], set(bound))
                read |= _read_before_bound([h.type for h in node.handlers if h.type], bound)
            case _:
                names = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
                stored = {name.id for name in names if isinstance(name.ctx, ast.Store)}
                is_update = isinstance(node, ast.AugAssign)
                read |= {
                    n.id for n in names if is_update or not isinstance(n.ctx, ast.Store)
                } - bound
                if isinstance(node, DEFINITIONS):
                    bound.add(node.name)
                elif isinstance(node, (ast.Import, ast.ImportFrom)):
                    bound.update(each.name for each in _imports(node))
                elif not isinstance(node, ast.Match):
                    bound |= stored
    return read
