"""Cutting source into top-level statements, so that a syntax error spoils only its own."""

import __future__

import re
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple

# A line that may start a statement: at the margin, and neither a comment nor a continuation.
# A closing bracket after an empty line is more likely a stray than part of what is above.
_START = re.compile(
    r"^(?![\s#)\]}]|(?:else|elif|except|finally)\b)(?=.)|(?<=\n\n)(?=[)\]}])", re.MULTILINE
)
_DEFINITION = re.compile(r"^[ \t]*def[ \t]+(\w+)|\A(\w+)[ \t]*=", re.MULTILINE)
_UNFINISHED = ("unterminated triple-quoted", "was never closed", "unexpected EOF", "EOF in multi")
_FUTURE_FLAGS = __future__.annotations.compiler_flag


class Block(NamedTuple):
    line: int
    text: str
    # The compiled statement, or why it does not compile.
    code: CodeType | SyntaxError

    @property
    def defines(self) -> str:
        """The name that the block sets out to define, read from its text."""
        match = _DEFINITION.search(self.text)
        return match[1] or match[2] if match else ""


def split(label: str, source: str) -> Iterator[Block]:
    """Yield blocks whose texts, joined, are the source. Line ends must be "\\n"."""
    pieces = _pieces(source)
    index, line, flags = 0, 1, 0
    while index < len(pieces):
        text, used = pieces[index], 1
        code = _compile(label, text, line, flags)
        if isinstance(code, SyntaxError):
            text, code, used = _recover(label, pieces, index, line, flags, code)
        if isinstance(code, CodeType):
            flags |= code.co_flags & _FUTURE_FLAGS
        yield Block(line, text, code)
        index, line = index + used, line + text.count("\n")


def _pieces(source: str) -> list[str]:
    """Cut before each line that may start a statement, keeping decorators with their target."""
    pieces: list[str] = []
    joins_next = False
    for piece in filter(None, _START.split(source)):
        if joins_next:
            pieces[-1] += piece
        else:
            pieces.append(piece)
        joins_next = piece.startswith("@") or piece.endswith("\\\n")
    return pieces


def _recover(
    label: str, pieces: list[str], index: int, line: int, flags: int, error: SyntaxError
) -> tuple[str, CodeType | SyntaxError, int]:
    """Find the statement that starts with a piece that does not compile alone."""
    text, used = pieces[index], 1
    code: CodeType | SyntaxError = error
    # A string or a bracket may run on through lines at the margin.
    while index + used < len(pieces) and _is_unfinished(code):
        text += pieces[index + used]
        used += 1
        code = _compile(label, text, line, flags)
    if isinstance(code, CodeType):
        return text, code, used
    # A `def` pushed in by a stray space must not take the function above down with it.
    lines = pieces[index].split("\n")
    at = (error.lineno or line) - line
    if isinstance(error, IndentationError) and 0 < at < len(lines):
        head = "\n".join(lines[:at]) + "\n"
        if lines[at].lstrip().startswith("def "):
            pieces.insert(index + 1, "\n".join(lines[at:]))
            return head, _compile(label, head, line, flags), 1
    return pieces[index], error, 1


def _is_unfinished(code: CodeType | SyntaxError) -> bool:
    return isinstance(code, SyntaxError) and any(sign in str(code.msg) for sign in _UNFINISHED)


def _compile(label: str, text: str, line: int, flags: int) -> CodeType | SyntaxError:
    try:
        code: CodeType = compile("\n" * (line - 1) + text, label, "exec", flags, dont_inherit=True)
        return code
    except SyntaxError as error:
        error.lineno = error.lineno or line
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(str(error) or "too deeply nested", (label, line, 0, ""))
