"""The student's work in a notebook, read with `json` alone."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from grader.course import Course
from grader.errors import Unreadable
from grader.sandbox.program import Chunk
from grader.submissions.python import KIT_CELL, WRITES_FILE, python_of
from grader.submissions.python import without_kit_lines as without_kit_lines
from grader.text import printable

MAX_CELLS = 5_000
_MAX_VALUES = 3_000_000
# The raise is the whole body. Repeats are bounded, since this runs outside the sandbox.
STUB_BODY = re.compile(
    r'(?:"""|^def .{0,200}:)\s{0,99}(?:#.{0,200}\n\s{0,99}){0,9}raise NotImplementedError',
    re.MULTILINE,
)
_DEFINITION = re.compile(r"\ndef (\w+)\(")
_UNWRITTEN = "YOUR ANSWER HERE"

Cell = dict[str, Any]


def read_notebook(name: str, content: bytes) -> dict[str, Any]:
    """Its `metadata`, and `cells` with a `cell_type`, `metadata` and one string of `source`."""
    # Checked first, since parsing takes many times the memory of the text.
    if content.count(b'"cell_type"') > MAX_CELLS or content.count(b",") > _MAX_VALUES:
        limits = f"{MAX_CELLS:,} cells or {_MAX_VALUES:,} lines and values"
        raise Unreadable(f"{printable(name)} has more than {limits}. Clear its outputs.")
    try:
        text = content.decode("utf-8-sig", errors="replace")
        notebook = json.loads(text, object_hook=_without_outputs)
        cells = [_cell(cell) for cell in notebook["cells"]]
        return {"cells": cells, "metadata": dict(notebook.get("metadata") or {})}
    except json.JSONDecodeError as error:
        cause = f"it is cut short or damaged at line {error.lineno}"
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        cause = "it has no list of cells in Jupyter's format"
    raise Unreadable(f"{printable(name)} is not a readable notebook: {cause}.")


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


def _without_outputs(parsed: dict[str, Any]) -> dict[str, Any] | None:
    return None if "output_type" in parsed else parsed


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
            if not not_in_code.intersection(_DEFINITION.findall(f"\n{source}")):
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
    magics = (WRITES_FILE.match(cell["source"]) for cell in cells)
    return {magic[1]: magic.string[magic.end() :].encode() for magic in magics if magic}


def written_answers(cells: list[Cell], course: Course) -> Iterator[tuple[str, str, bool]]:
    """Each answer in words: its exercise, its text, and whether it was in its own cell."""
    for exercise in course.catalogue.values():
        if not getattr(exercise, "is_written", False):
            continue
        own = [cell for cell in cells if grade_id(cell) == exercise.id]
        # A student may also answer in a new cell and leave the given one as it was.
        text = _text_of(own)
        if text or (moved := _text_of(_after_prompt(cells, getattr(exercise, "text", "")))):
            yield exercise.id, text or moved, bool(text)


def _text_of(cells: list[Cell]) -> str:
    texts = (cell["source"].replace(_UNWRITTEN, "").strip() for cell in cells)
    return "\n\n".join(dict.fromkeys(filter(None, texts)))


def _after_prompt(cells: list[Cell], prompt: str) -> list[Cell]:
    """The text cells from the question to the next heading or code."""
    texts = (cell["source"] if cell["cell_type"] == "markdown" else "" for cell in cells)
    start = next((n for n, text in enumerate(texts, start=1) if prompt.strip() in text), None)
    found: list[Cell] = []
    for cell in cells[start:] if start and prompt.strip() else ():
        if cell["cell_type"] == "code" or (found and cell["source"].startswith("#")):
            break
        found.append(cell)
    return found
