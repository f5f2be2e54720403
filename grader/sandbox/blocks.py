"""Cutting source into top-level statements, so that a syntax error spoils only its own."""

import __future__

import ast
import re
import tokenize
from collections.abc import Iterator
from itertools import pairwise
from types import CodeType
from typing import NamedTuple

# A line that may start a statement: at the margin, and neither a comment nor a continuation.
# A closing bracket after an empty line is more likely a stray than part of what is above.
_START = re.compile(r"\n(?:(?![\s#)\]}]|(?:else|elif|except|finally)\b)(?=.)|\n(?=[)\]}]))")
# A module's docstring has lines at the margin, and is too common to be left to recovery.
_DOCSTRING = re.compile(r'(?:#.*\n){0,9}"""[^"\\]*"""')
_DEFINITION = re.compile(r"^[^\S\n]*def[ \t]+(\w+)|\A(\w+)[ \t]*=", re.MULTILINE)
_UNFINISHED = ("unterminated triple-quoted", "was never closed", "unexpected EOF", "EOF in multi")
# Annotations are never evaluated: what they name may be outdated or not installed.
_FLAGS = __future__.annotations.compiler_flag

Compiled = CodeType | SyntaxError


class Block(NamedTuple):
    line: int
    text: str
    code: Compiled

    @property
    def defines(self) -> str:
        """The name that the block sets out to define, read from its text."""
        match = _DEFINITION.search(self.text)
        return match[1] or match[2] if match else ""


def split(label: str, source: str) -> Iterator[Block]:
    """Yield blocks whose texts, joined, are the source. Line ends must be "\\n"."""
    pieces = _pieces(source)
    index, line = 0, 1
    while index < len(pieces):
        text, used = pieces[index], 1
        code = compiled(label, text, line)
        if isinstance(code, SyntaxError):
            text, code, used = _recover(label, pieces, index, line, code)
        yield Block(line, text, code)
        index, line = index + used, line + text.count("\n")


def _pieces(source: str) -> list[str]:
    """Cut before each line that may start a statement, keeping decorators with their target."""
    pieces: list[str] = []
    joins_next = False
    after = docstring.end() if (docstring := _DOCSTRING.match(source)) else 0
    starts = [0, *(match.end() for match in _START.finditer(source, after)), len(source)]
    for piece in (source[start:end] for start, end in pairwise(starts) if start < end):
        if joins_next:
            pieces[-1] += piece
        else:
            pieces.append(piece)
        joins_next = piece.startswith("@") or piece.endswith("\\\n")
    return pieces


def _recover(
    label: str, pieces: list[str], index: int, line: int, error: SyntaxError
) -> tuple[str, Compiled, int]:
    """Find the statement that starts with a piece that does not compile alone."""
    # A string or a bracket may run on through lines at the margin.
    first_error, text, used = error, pieces[index], 1
    for used in _ends_of_logical_lines(pieces, index) if _is_unfinished(error) else ():
        text = "".join(pieces[index : index + used])
        code = compiled(label, text, line)
        if isinstance(code, CodeType):
            return text, code, used
        if not _is_unfinished(error := code):
            break
    # A statement that a stray space has pushed in must not take the one above down with it.
    lines, at = text.split("\n"), (error.lineno or line) - line
    for cut in (at, at - 1):
        if 0 < cut < len(lines) and _may_be_pushed_in(lines[cut], error, is_blamed=cut == at):
            head = "\n".join(lines[:cut]) + "\n"
            code = compiled(label, head, line)
            if isinstance(code, CodeType) and _is_complete(head):
                pieces.insert(index + used, "\n".join(lines[cut:]))
                return head, code, used
    return pieces[index], first_error, 1


def _may_be_pushed_in(line: str, error: SyntaxError, is_blamed: bool) -> bool:
    is_misplaced = is_blamed and isinstance(error, IndentationError)
    return line.strip().startswith("def ") or (
        is_misplaced and not line.strip().startswith("return")
    )


def _is_complete(head: str) -> bool:
    """A function that ends in neither return nor raise has probably been cut short."""
    match ast.parse(head).body:
        case [ast.FunctionDef() as function]:
            exits = (
                node for node in ast.walk(function) if isinstance(node, (ast.Return, ast.Raise))
            )
            return any(node.end_lineno == function.end_lineno for node in exits)
    return True


def _ends_of_logical_lines(pieces: list[str], start: int) -> Iterator[int]:
    """Counts of pieces, from `start`, whose last one ends a logical line. Reads each piece once."""
    read, reported = 0, 1

    def lines() -> Iterator[str]:
        nonlocal read
        for index in range(start, len(pieces)):
            read += 1
            yield from re.findall(r".*\n|.+", pieces[index])

    try:
        for token in tokenize.generate_tokens(lines().__next__):
            if token.type == tokenize.NEWLINE and read > reported:
                yield (reported := read)
    except (tokenize.TokenError, SyntaxError, ValueError):
        return


def _is_unfinished(error: SyntaxError) -> bool:
    return any(sign in str(error.msg) for sign in _UNFINISHED)


def compiled(label: str, text: str, line: int) -> Compiled:
    """The code counts its lines from 1, so its file name says where it starts."""
    try:
        code: CodeType = compile(text, f"{label}:{line}", "exec", _FLAGS, dont_inherit=True)
        return code
    except SyntaxError as error:
        error.lineno = (error.lineno or 1) + line - 1
        error.msg = re.sub(r"(?<=line )\d+", lambda n: str(int(n[0]) + line - 1), str(error.msg))
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(str(error) or "too deeply nested", (label, line, 0, ""))


def origin(code: CodeType, line: int) -> tuple[str, int]:
    """The label and the line in the source, for a line of what `compiled` gave."""
    label, _, first = code.co_filename.rpartition(":")
    return (label, int(first) + line - 1) if first.isdecimal() else ("", line)
