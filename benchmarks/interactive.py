"""Waits that are not whole processes: a save under --watch, and the cells of a lone notebook."""

import json
import os
import signal
import statistics
import subprocess
import time
from pathlib import Path

import cohort
from jupyter_client.manager import start_new_kernel
from kits import Kit
from measure import Figure, WrongResult


def save_to_report(kit: Kit, stubs: Path, saves: int) -> Figure:
    folder = cohort.write_folder(kit.folder / "watched", cohort.student(0), stubs)
    module, report = folder / "activations.py", kit.folder / "watched.txt"
    command = kit.grade("run", folder, "--watch", "--output", report)
    watcher, waits = command.start(stdout=subprocess.DEVNULL, stderr=subprocess.PIPE), []
    try:
        for number in range(saves + 1):
            if number:
                edited = cohort.write_folder(kit.folder / "edited", cohort.student(number), stubs)
                (edited / module.name).replace(module)
            started = time.perf_counter()
            if not any(line.startswith("Watching") for line in watcher.stderr):
                raise WrongResult("--watch ended")
            waits.append(time.perf_counter() - started)
            report.unlink()  # It fails if the save was not graded.
            time.sleep(0.3)
    finally:
        watcher.send_signal(signal.SIGINT)
        watcher.wait()
    return Figure(statistics.median(waits[1:]))


def lone_notebook(folder: Path, released: str, number: int) -> dict[str, Figure]:
    """In a new home folder, where the first cell has not been unpacked before."""
    work = cohort.student(number, mistakes=12)
    notebook = json.loads(cohort.write_notebook(folder, work, released).read_text(encoding="utf-8"))
    cells = {cohort.grade_id(cell): "".join(cell["source"]) for cell in notebook["cells"]}
    home = {"HOME": str(folder / "home"), "XDG_CACHE_HOME": str(folder / "home" / ".cache")}
    (folder / "home").mkdir()
    kernel, client = start_new_kernel(
        cwd=str(folder), env=os.environ | home, stderr=subprocess.DEVNULL
    )

    def run(name: str, shows: str = "") -> float:
        started, shown = time.perf_counter(), []
        reply = client.execute_interactive(cells[name], output_hook=shown.append)["content"]
        seconds = time.perf_counter() - started
        outputs = str([m["content"] for m in shown if m["msg_type"] != "execute_input"])
        if reply["status"] != "ok" or shows not in outputs:
            raise WrongResult(f"The cell {name} gave {outputs[-2000:]}")
        return seconds

    try:
        first, checks = run("kit"), []
        run("setup")
        for name in filter(work.sources.get, cells):
            run(name)
            checks.append(run(f"check_{name}", shows=name))
        total = run("total", shows=f"{cohort.NAME}.ipynb")
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)
    return {
        "The notebook's first cell": Figure(first),
        "Its first check cell": Figure(checks[0]),
        "A later check cell": Figure(statistics.median(checks[1:])),
        "Its last cell, `check()`": Figure(total),
    }
