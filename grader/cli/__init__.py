"""The process of the `grade` command, from its start to its exit."""

import atexit
import contextlib
import gc
import os
import sys


def main() -> None:
    # The grader's arrays are tiny, and a pool of BLAS threads takes longer to start than they do.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Start-up makes many objects and no garbage.
    gc.set_threshold(200_000)
    from grader.cli.commands import grade

    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    ending: list[SystemExit] = []
    # Registered first, so it runs after everything else has cleared up.
    atexit.register(_skip_teardown, ending)
    try:
        grade()
    except SystemExit as exit:
        ending.append(exit)
        raise


def _skip_teardown(ending: list[SystemExit]) -> None:
    """Unloading NumPy and pytest object by object would take a twentieth of `grade run`."""
    if ending and isinstance(status := ending[0].code, int):
        with contextlib.suppress(OSError, ValueError):
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status)
