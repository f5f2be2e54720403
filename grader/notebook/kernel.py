"""The cells that this kernel has run, each as it was when it last ran.

JupyterLab, VS Code and Colab name the cell with each run, and JupyterLab also the deleted ones.
Where a run names no cell, it is taken for a new one.
"""

import ast
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple


class Run(NamedTuple):
    # As the notebook shows it, in brackets.
    number: int
    text: str
    # The text, less the statement that was interrupted and those after it.
    finished: str
    when: float


class Kernel:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        # The student's code may change folder later.
        self.folder = Path(shell.user_ns.get("_dh", ["."])[0])
        # By cell id, in the order of running.
        self.cells: dict[str, Run] = {}
        # Code that has run, and that no cell holds any more.
        self.former: list[str] = []
        # By cell id, when its deletion became known.
        self.deleted: dict[str, float] = {}
        self.interrupted: set[str] = set()
        self._number = -1
        earlier = shell.history_manager.input_hist_raw
        for number, text in enumerate(earlier):
            is_running = number == len(earlier) - 1
            self._add(self._cell_id() if is_running else None, text)

    def texts(self) -> list[str]:
        """Each at the position of its number."""
        by_number = {run.number: run.finished for run in self.cells.values()}
        return [by_number.get(number, "") for number in range(self._number + 1)]

    def _request(self) -> dict[str, Any]:
        return dict(getattr(self.shell, "parent_header", {}).get("metadata") or {})

    def _cell_id(self) -> str | None:
        request = self._request()
        return request.get("cellId") or request.get("colab", {}).get("cell_id") or None

    def _add(self, cell: str | None, text: str) -> None:
        self._number += 1
        cell = cell or f"[{self._number}]"
        self._drop(cell)
        self.deleted.pop(cell, None)
        self.cells[cell] = Run(self._number, text, text, time.time())

    def _drop(self, cell: str) -> None:
        if run := self.cells.pop(cell, None):
            self.former.append(run.finished)

    def before_cell(self, info: Any) -> None:
        # A magic such as %%capture runs its body as a cell within the cell, with no history.
        if info.store_history:
            for cell in self._request().get("deletedCells") or ():
                self._drop(cell)
                self.deleted[cell] = time.time()
            self._add(self._cell_id(), info.raw_cell)

    def after_cell(self, result: Any) -> None:
        error = result and result.error_in_exec
        if isinstance(error, KeyboardInterrupt) and result.info.store_history:
            cell, run = next(reversed(self.cells.items()))
            frames = traceback.walk_tb(error.__traceback__)
            lines = (line for frame, line in frames if frame.f_globals is self.shell.user_ns)
            self.cells[cell] = run._replace(finished=_before(next(lines, 0) or 0, run.text))
            self.interrupted.add(run.text)


def _before(line: int, text: str) -> str:
    """The statements above the one that has this line."""
    # IPython drops a cell's first blank lines before it counts them.
    line += text[: -len(text.lstrip()) or None].count("\n")
    lines = text.split("\n")
    with suppress(SyntaxError):
        code = "\n".join("pass" if each.startswith(("%", "!")) else each for each in lines)
        ends = (node.end_lineno or 0 for node in ast.parse(code).body)
        line = max((end for end in ends if end < line), default=0) + 1
    return "\n".join(lines[: max(line - 1, 0)])


def watched(shell: Any) -> Kernel:
    """The record is kept on the shell, so that it starts once however often this is imported."""
    if not hasattr(shell, "activation_kit"):
        kernel = Kernel(shell)
        shell.events.register("pre_run_cell", kernel.before_cell)
        shell.events.register("post_run_cell", kernel.after_cell)
        shell.activation_kit = kernel
    return shell.activation_kit  # type: ignore[no-any-return]
