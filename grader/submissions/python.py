"""Making plain Python of what notebooks and editors save. Lines keep their numbers."""

import ast
import re
import textwrap
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePosixPath

from grader.sandbox.program import Check, Chunk, place
from grader.text import printable

# The first line of the cell that carries the kit.
KIT_CELL = "# activation-kit:"
WRITES_FILE = re.compile(
    r"""\s*%%(?:write)?file +(?P<appends>-a +|--append +)?["']?(?:\./)?"""
    r"""(?P<name>\w[\w/-]*\.\w+)["']?[ \t]*\r?\n"""
)
# What `%run` becomes.
RUNS = re.compile(r"from \.(\w+) import \*  # %run")
# Known by their text, since cell metadata gets lost.
_KIT_LINE = re.compile(
    r"\n(?:from grader\.notebook import \w+(?:, ?\w+)*"
    r"|(?:check|chart|explain|hint|practice|submit)\([^()\n]*\);?)"
    r"[ \t]*(?:#.*)?$",
    re.MULTILINE,
)
_CHECK = re.compile(r"""^check\( *["']?(\w*)""", re.MULTILINE)
# A continuation line may start with "% n" or "!= 0", but not with "%name" or "!command".
_MAGIC = re.compile(r"^([ \t]*)(?:%{1,2}[a-z][a-z_]*\b|![^=\n]).*$", re.MULTILINE)
_RUN = re.compile(r"""%run(?: +-\w+)* +(?:["']([^"']+)|(\S+))""")
_COMMENT_OR_STRING = re.compile(r"""#.*|"[^"\n]*"|'[^'\n]*'""")
_TIMED = re.compile(r"^([ \t]*)%time[ \t]+(?=\S)", re.MULTILINE)
_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_PYTHON_CELL_MAGICS = ("time", "timeit", "capture", "prun")
_PROMPT = re.compile(r"^(?:>>>|\.\.\.)(?: |$)", re.MULTILINE)
# A cell under such a magic, as Jupyter and Colab export it to a script.
_EXPORTED = re.compile(
    r"^get_ipython\(\)\.run_cell_magic\('(?:time|capture|prun)', '[^'\n]*', (['\"].*)\)$"
    r"|(?<=ensure Python compatibility\.\n)# %%(?:time|capture|prun)\b.*((?:\n#.*)+)",
    re.MULTILINE,
)
# They come with text that is pasted from a page, and cannot be seen.
_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u205f\u3000]")
_NO_WIDTH = re.compile("[\u200b-\u200f\u2060\ufeff]")


def with_plain_spaces(source: str) -> str:
    return source if source.isascii() else _NO_WIDTH.sub("", _ODD_SPACE.sub(" ", source))


def without_kit_lines(source: str) -> str:
    return _KIT_LINE.sub("\n", f"\n{source}")[1:]  # A search for ^ is several times as slow.


def checks_in(chunks: Iterable[Chunk]) -> list[Check]:
    checks = []
    for number, (_, text) in enumerate(chunks):
        line, counted = 1, 0
        for call in _CHECK.finditer(text) if "check(" in text else ():
            line, counted = line + text.count("\n", counted, call.start()), call.start()
            checks.append(Check(number, line, call[1]))
    return checks


def python_of(label: str, source: str, notes: list[str]) -> str:
    """A cell without IPython's additions, noting the lines that are left out."""
    if source.startswith(KIT_CELL) or WRITES_FILE.match(source):
        return ""
    source = with_plain_spaces(source.replace("\r\n", "\n").replace("\r", "\n"))
    source = textwrap.dedent(source) if source[:1].isspace() else source
    source = _PROMPT.sub("", source) if source.startswith(">>> ") else source
    if "%" not in source and "!" not in source:
        return source
    if (magic := _CELL_MAGIC.match(source)) and magic[1] not in _PYTHON_CELL_MAGICS:
        notes.append(f"Skipped {label}: %%{printable(magic[1], 30)} is not Python.")
        return ""

    def replace(line: re.Match[str]) -> str:
        before = line.string[: line.start()]
        code = _COMMENT_OR_STRING.sub("", before[-2000:]) if line[0].lstrip()[0] == "%" else ""
        if code.count("(") > code.count(")"):
            return line[0]  # Inside brackets, "%n" is arithmetic.
        if run := _RUN.match(line[0].lstrip()):
            name = importable(PurePosixPath(run[1] or run[2]).stem)
            return f"{line[1]}from .{name} import *  # %run"
        if line[0].startswith("%pylab"):
            return "from pylab import *"
        if line[0].startswith("%%") and magic:
            return ""
        where = place(label, before.count("\n") + 1)
        notes.append(f"Skipped {where}: {printable(line[0].strip(), 60)} is not Python.")
        return f"{line[1]}pass"

    return _MAGIC.sub(replace, _TIMED.sub(r"\1", source), count=200)


def importable(stem: str) -> str:
    """`%run` takes any file name, and an import does not."""
    return re.sub(r"\W|^(?=\d)", "_", stem, flags=re.ASCII)


def from_export(source: str) -> str:
    """The cells that an export has made strings or comments. Jupyter's gain lines."""

    def restore(cell: re.Match[str]) -> str:
        with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            return str(ast.literal_eval(cell[1])) if cell[1] else re.sub("\n# ?", "\n", cell[2])
        return cell[0]

    is_export = "run_cell_magic" in source or "# %%" in source
    return _EXPORTED.sub(restore, source) if is_export else source


def from_marimo(source: str) -> str:
    """marimo saves each cell as the body of a function. Any other source is left as it is."""
    if "marimo.App(" not in source:
        return source
    lines, state = [], "outside"
    for line in source.split("\n"):
        kept = ""
        if line.startswith(("@app.", "with app.setup")):
            state = "header" if line.startswith(("@app.cell", "with")) else "outside"
        if state == "header":
            state = "body" if line.rstrip().endswith(":") else state
        elif state == "body" and re.match(r"    return\b", line):
            state = "returned"
        elif (
            line[:1].strip()
            and not line.startswith(")")
            and not (state == "body" and line[0] in "\"'")
        ):
            state, kept = "outside", "" if line.startswith("@app.") else line
        elif state != "returned":
            kept = line.removeprefix("    ") if state == "body" else line
        lines.append(kept)
    return "\n".join(lines)
