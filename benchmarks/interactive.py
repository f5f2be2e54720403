"""Waits that are not whole processes: a save under --watch, and a check cell in a warm kernel."""

import signal
import statistics
import subprocess
import time
from pathlib import Path

import cohort
from jupyter_client.manager import start_new_kernel
from measure import Command


def save_to_report(folder: Path, saves: int) -> float:
    cohort.write_folder(folder, cohort.answers(0))
    watcher = Command(["grade", "run", folder, "--watch"], folder).start(stderr=subprocess.PIPE)
    waits = []
    try:
        for number in range(saves + 1):
            started = time.perf_counter()
            if number:
                cohort.write_folder(folder, cohort.answers(number))
            next(line for line in watcher.stderr if line.startswith(b"Watching"))
            waits.append(time.perf_counter() - started)
            time.sleep(0.5)
    finally:
        watcher.send_signal(signal.SIGINT)
        watcher.wait()
    return statistics.median(waits[1:])


def check_cell(folder: Path) -> float:
    folder.mkdir(exist_ok=True)
    kernel, client = start_new_kernel(cwd=str(folder), stderr=subprocess.DEVNULL)

    def run(source: str) -> float:
        started = time.perf_counter()
        reply = client.execute_interactive(source, output_hook=lambda message: None)
        assert reply["content"]["status"] == "ok", reply["content"]
        return time.perf_counter() - started

    try:
        run("import numpy as np\nfrom grader.notebook import check\ncheck('step')")
        waits = []
        for name, source in cohort.answers(0, mistakes=12).items():
            run(source)
            waits.append(run(f"check({name!r})"))
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)
    return statistics.median(waits)
