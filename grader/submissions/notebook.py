"""A notebook's cells and their code, read with `json` alone."""

import json
import re
from collections.abc import Collection
from typing import Any

from grader.errors import Unreadable
from grader.sandbox.program import Chunk
from grader.submissions.python import KIT_CELL, WRITES_FILE, python_of
from grader.text import printable

MAX_CELLS = 5_000
_MAX_VALUES = 3_000_000
_QUOTES = rb"\"\"\""
_PACKED_KIT = re.compile(re.escape(b"_activation_kit(" + _QUOTES))
_KIT_STARTS_WITHIN = 50_000
# The raise is the whole body. Repeats are bounded, since this runs outside the sandbox.
STUB_BODY = re.compile(
    r'(?:"""|^def .{0,200}:)\s{0,99}(?:#.{0,200}\n\s{0,99}){0,9}raise NotImplementedError',
    re.MULTILINE,
)
_DEFINITION = re.compile(r"\ndef (\w+)\(")

Cell = dict[str, Any]


def read_notebook(name: str, content: bytes) -> dict[str, Any]:
    """Its `metadata`, and `cells` with a `cell_type`, `metadata` and one string of `source`."""
    # Checked first, since parsing takes many times the memory of the text.
    if len(content) > _MAX_VALUES and content.count(b",") > _MAX_VALUES:
        raise _too_large(name)
    try:
        try:
            notebook = _parsed(_without_kit(content))
        except json.JSONDecodeError:
            notebook = _parsed(content)  # For the true number of the line.
        if len(notebook["cells"]) > MAX_CELLS:
            raise _too_large(name)
        cells = [_cell(cell) for cell in notebook["cells"]]
        return {"cells": cells, "metadata": dict(notebook.get("metadata") or {})}
    except json.JSONDecodeError as error:
        cause = f"it is cut short or damaged at line {error.lineno}"
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        cause = "it has no list of cells in Jupyter's format"
    raise Unreadable(f"{printable(name)} is not a readable notebook: {cause}.")


def _too_large(name: str) -> Unreadable:
    limits = f"{MAX_CELLS:,} cells or {_MAX_VALUES:,} lines and values"
    return Unreadable(f"{printable(name)} has more than {limits}. Clear its outputs.")


def _without_kit(content: bytes) -> bytes:
    """Most of a notebook is the packed kit: one string of base64, which has no brackets."""
    if not (opening := _PACKED_KIT.search(content, 0, _KIT_STARTS_WITHIN)):
        return content
    start, end = opening.end(), content.find(b")", opening.end())
    is_whole = content.endswith(_QUOTES, start, end) and content.find(b"{", start, end) < 0
    return content[:start] + content[end - len(_QUOTES) :] if is_whole else content


def _parsed(content: bytes) -> Any:
    text = content.decode("utf-8-sig", errors="replace")
    return json.loads(text, object_hook=lambda each: None if "output_type" in each else each)


def _cell(saved: Cell) -> Cell:
    source = saved.get("source") or ""
    source = source if isinstance(source, str) else "".join(source)
    if source.startswith(KIT_CELL):
        # Only its first line is kept, and the names of any functions that were added to it.
        added = (f"\ndef {name}(" for name in _DEFINITION.findall(source)[:200])
        source = source[:200].partition("\n")[0] + "".join(added)
    return {
        "cell_type": str(saved["cell_type"]),
        "source": source.encode(errors="replace").decode(),
        "metadata": dict(saved.get("metadata") or {}),
    }


def grade_id(cell: Cell) -> str:
    nbgrader = cell["metadata"].get("nbgrader")
    return str(nbgrader.get("grade_id", "")) if isinstance(nbgrader, dict) else ""


def code_cells(
    name: str, cells: list[Cell], exercises: Collection[str], notes: list[str], flags: list[str]
) -> list[Chunk]:
    """The code, with notes on what was unusual, and flags on answers that are not read."""
    chunks = []
    sources = [cell["source"] for cell in cells if cell["cell_type"] == "code"]
    written = (s for s in sources if not ("NotImplementedError" in s and STUB_BODY.search(s)))
    not_in_code = set(exercises).difference(_DEFINITION.findall("\n".join(["", *written])))
    for number, cell in enumerate(cells, start=1):
        label, source = f"{name}, cell {number}", cell["source"]
        if cell["cell_type"] != "code":
            if not not_in_code or not_in_code.isdisjoint(_DEFINITION.findall(f"\n{source}")):
                continue
            notes.append(f"{label} holds an answer but is not a code cell. It was run as code.")
        if text := python_of(label, source, notes):
            chunks.append(Chunk(label, text))
        elif not WRITES_FILE.match(source) and any(
            n in exercises for n in _DEFINITION.findall(source)
        ):
            flags.append(f"{label} holds an answer, but is not read. Move it to a cell of its own.")
    return chunks


def written_files(cells: list[Cell]) -> dict[str, bytes]:
    """The files that `%%writefile` cells would have saved."""
    files: dict[str, bytes] = {}
    for magic in filter(None, (WRITES_FILE.match(cell["source"]) for cell in cells)):
        before = files.get(magic["name"], b"") if magic["appends"] else b""
        files[magic["name"]] = before + magic.string[magic.end() :].rstrip("\n").encode() + b"\n"
    return files
