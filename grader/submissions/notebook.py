"""The student's code in a notebook, read with `json` alone."""

import json
import re
import textwrap
from collections.abc import Collection
from typing import Any

from grader.errors import Unreadable
from grader.sandbox.program import Chunk, place
from grader.text import printable

MAX_CELLS = 5_000
_MAX_VALUES = 3_000_000
# Known by their text, since cell metadata gets lost.
_KIT_LINE = re.compile(
    r"""^(?:from grader\.notebook import \w+(?:, ?\w+)*"""
    r"""|(?:check|chart|hint)\((?:["'][^()\n]*)?\);?)"""
    r"[ \t]*(?:#.*)?$",
    re.MULTILINE,
)
# A continuation line may start with "% n" or "!= 0", but not with "%name" or "!command".
_MAGIC = re.compile(r"^([ \t]*)(?:%{1,2}[a-z]+\b|![^=\n]).*$", re.MULTILINE)
_COMMENT_OR_STRING = re.compile(r"""#.*|"[^"\n]*"|'[^'\n]*'""")
_TIMED = re.compile(r"^([ \t]*)%time[ \t]+(?=\S)", re.MULTILINE)
_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_WRITES_MODULE = re.compile(r"\s*%%(?:write)?file[ \t]+(\w+\.py)[ \t]*\r?\n")
_PYTHON_CELL_MAGICS = ("time", "timeit", "capture", "prun")
# The raise comes first in the body. Repeats are bounded, since this runs outside the sandbox.
STUB_BODY = re.compile(
    r'(?:"""|^def .{0,200}:)\s{0,99}(?:#.{0,200}\n\s{0,99}){0,9}raise NotImplementedError',
    re.MULTILINE,
)
_DEFINITION = re.compile(r"^def (\w+)\(", re.MULTILINE)


def read_cells(name: str, content: bytes) -> list[dict[str, Any]]:
    """The cells, each with a `cell_type`, its `source` as one string, and a `metadata` dict."""
    # Checked first, since parsing takes many times the memory of the text.
    if content.count(b'"cell_type"') > MAX_CELLS or content.count(b",") > _MAX_VALUES:
        limits = f"{MAX_CELLS:,} cells or {_MAX_VALUES:,} lines and values"
        raise Unreadable(f"{printable(name)} has more than {limits}. Clear its outputs.")
    try:
        text = content.decode("utf-8-sig", errors="replace")
        return [
            {
                "cell_type": str(cell["cell_type"]),
                "source": "".join(cell.get("source") or "").encode(errors="replace").decode(),
                "metadata": dict(cell.get("metadata") or {}),
            }
            for cell in json.loads(text, object_hook=_without_outputs)["cells"]
        ]
    except json.JSONDecodeError as error:
        cause = f"it is cut short or damaged at line {error.lineno}"
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        cause = "it has no list of cells in Jupyter's format"
    raise Unreadable(f"{printable(name)} is not a readable notebook: {cause}.")


def _without_outputs(parsed: dict[str, Any]) -> dict[str, Any] | None:
    return None if "output_type" in parsed else parsed


def grade_id(cell: dict[str, Any]) -> str:
    nbgrader = cell["metadata"].get("nbgrader")
    return str(nbgrader.get("grade_id", "")) if isinstance(nbgrader, dict) else ""


def without_kit_lines(source: str) -> str:
    return _KIT_LINE.sub("", source)


def code_chunks(
    name: str, cells: list[dict[str, Any]], exercises: Collection[str]
) -> tuple[list[Chunk], list[str]]:
    """The code to run, and notes on what was unusual."""
    chunks, notes = [], []
    sources = [cell["source"] for cell in cells if cell["cell_type"] == "code"]
    code = "\n".join(source for source in sources if not STUB_BODY.search(source))
    not_in_code = set(exercises).difference(_DEFINITION.findall(code))
    for number, cell in enumerate(cells, start=1):
        label = f"{printable(name)}, cell {number}"
        if _WRITES_MODULE.match(cell["source"]):
            continue
        if cell["cell_type"] != "code":
            if not not_in_code.intersection(_DEFINITION.findall(cell["source"])):
                continue
            notes.append(f"{label} holds an answer but is not a code cell. It was run as code.")
        if (source := python_of(label, cell["source"], notes)).strip():
            chunks.append(Chunk(label, source))
    return chunks, notes + _notes_on_structure(printable(name), cells, exercises)


def written_modules(cells: list[dict[str, Any]]) -> dict[str, bytes]:
    """The helper files that `%%writefile` cells would have saved."""
    magics = (_WRITES_MODULE.match(cell["source"]) for cell in cells)
    return {magic[1]: magic.string[magic.end() :].encode() for magic in magics if magic}


def python_of(label: str, source: str, notes: list[str]) -> str:
    """A cell as plain Python with its line numbers kept, noting the lines that are left out."""
    source = without_kit_lines(textwrap.dedent(source.replace("\r\n", "\n").replace("\r", "\n")))
    if (magic := _CELL_MAGIC.match(source)) and magic[1] not in _PYTHON_CELL_MAGICS:
        notes.append(f"Skipped {label}: %%{printable(magic[1], 30)} is not Python.")
        return ""

    def skip(line: re.Match[str]) -> str:
        before = source[: line.start()]
        code = _COMMENT_OR_STRING.sub("", before[-2000:]) if line[0].lstrip()[0] == "%" else ""
        if code.count("(") > code.count(")"):
            return line[0]  # Inside brackets, "%n" is arithmetic.
        where = place(label, before.count("\n") + 1)
        notes.append(f"Skipped {where}: {printable(line[0].strip(), 60)} is not Python.")
        return f"{line[1]}pass"

    return _MAGIC.sub(skip, _TIMED.sub(r"\1", source), count=200)


def _notes_on_structure(
    name: str, cells: list[dict[str, Any]], exercises: Collection[str]
) -> list[str]:
    ids = [identifier for identifier in map(grade_id, cells) if identifier]
    answers = [identifier for identifier in ids if identifier in exercises]
    checked = {identifier.removeprefix("check_") for identifier in ids if "check_" in identifier}
    if not ids:
        trouble = "has no nbgrader metadata"
    elif len(set(ids)) < len(ids):
        trouble = "has duplicated cells"
    elif checked != set(answers):
        trouble = "has lost some of its cells"
    else:
        return []
    return [f"{name} {trouble}. It was graded from its code, top to bottom."]
