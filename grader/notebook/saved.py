"""The notebook's file, which is what gets handed in, and how the kernel is ahead of it."""

import json
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from grader.course import Course
from grader.notebook.kernel import Kernel, Run
from grader.submissions.python import KIT_CELL, without_kit_lines
from grader.submissions.reader import Submission, from_source

Cell = dict[str, Any]
# The folder may be a home or a downloads folder.
_MOST_NOTEBOOKS = 20
_MOST_BYTES = 50 * 2**20
_COLAB_SECONDS = 10


class Saved(NamedTuple):
    name: str
    notebook: dict[str, Any]
    # None where it comes straight from the editor, and is no file.
    when: float | None

    @property
    def texts(self) -> set[str]:
        return {_text(cell) for cell in self.notebook["cells"]}

    def submission(self, course: Course) -> Submission:
        """The one file alone, as the instructor's grader gets it."""
        return from_source(self.name, {self.name: json.dumps(self.notebook)}, course)

    def is_behind(self, kernel: Kernel) -> bool:
        return self.caught_up(kernel) != self

    def caught_up(self, kernel: Kernel) -> "Saved":
        """With the cells that have been run or deleted since it was saved."""
        if self.when is None:
            return self
        deleted = {cell for cell, when in kernel.deleted.items() if when > self.when}
        cells = [cell for cell in self.notebook["cells"] if cell.get("id") not in deleted]
        for cell_id, run in _own_runs(kernel).items():
            if run.when > self.when and run.text.strip() not in map(_text, cells):
                place = _place_of(cell_id, run.text, cells)
                old = cells[place] if place < len(cells) else {"metadata": {}}
                cells[place : place + 1] = [old | {"cell_type": "code", "source": run.text}]
        return self._replace(notebook=self.notebook | {"cells": cells})


def find(kernel: Kernel) -> Saved | None:
    """The name that an editor gives the kernel goes stale at a renaming, so the text decides."""
    named = kernel.shell.user_ns.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", "")
    likeliest = kernel.folder / Path(named).name if not Path(named).is_absolute() else Path(named)
    saved_at = {}
    for path in {likeliest, *kernel.folder.glob("*.ipynb")}:
        with suppress(OSError):
            if path.suffix == ".ipynb" and (status := path.stat()).st_size <= _MOST_BYTES:
                saved_at[path] = status.st_mtime
    # One that the editor has named is left only for a later one, as after "Save As".
    rivals = [path for path in saved_at if saved_at[path] >= saved_at.get(likeliest, 0)]
    rivals.sort(key=lambda path: (path != likeliest, -saved_at[path]))
    found = filter(None, (_opened(path, saved_at[path]) for path in rivals[:_MOST_NOTEBOOKS]))
    ran = {run.text.strip() for run in _own_runs(kernel).values()}
    return max(found, key=lambda saved: len(ran & saved.texts), default=None)


def _opened(path: Path, when: float) -> Saved | None:
    with suppress(OSError, ValueError, LookupError, TypeError):
        if b"from grader.notebook import check" in (content := path.read_bytes()):
            return _as_saved(path.name, json.loads(content), when)
    return None


def _as_saved(name: str, notebook: dict[str, Any], when: float | None) -> Saved:
    cells = [
        {
            "cell_type": cell["cell_type"],
            "id": cell.get("id"),
            "metadata": dict(cell.get("metadata") or {}),
            "source": "".join(cell["source"]),
        }
        for cell in notebook["cells"]
    ]
    return Saved(name, {"cells": cells, "metadata": dict(notebook.get("metadata") or {})}, when)


def from_colab(course: Course) -> Saved | None:
    """Colab keeps no file beside the kernel, but its page may give the notebook."""
    with suppress(Exception):
        request = sys.modules["google.colab"]._message.blocking_request
        notebook = request("get_ipynb", timeout_sec=_COLAB_SECONDS)["ipynb"]
        return _as_saved(f"{course.name}.ipynb", notebook, None)
    return None


def _text(cell: Cell) -> str:
    return str(cell["source"]).strip()


def _own_runs(kernel: Kernel) -> dict[str, Run]:
    return {
        cell: run
        for cell, run in kernel.cells.items()
        if not run.text.startswith(KIT_CELL) and without_kit_lines(run.text).strip()
    }


def _place_of(cell_id: str, text: str, cells: list[Cell]) -> int:
    """By id. Where the editor's ids are not the file's, by the function that it defines."""
    ids = [cell.get("id") or cell["metadata"].get("id") for cell in cells]
    if cell_id in ids:
        return ids.index(cell_id)
    defined = re.findall(r"^def (\w+)", text, re.MULTILINE)
    answers = (cell["metadata"].get("nbgrader", {}).get("grade_id") for cell in cells)
    is_named_as_saved = re.fullmatch(r"[\w-]+", cell_id) and any(ids)
    places = (n for n, name in enumerate(answers) if name in defined and not is_named_as_saved)
    return next(places, len(cells))
