"""The clean process that children come from. It loads NumPy, and never a formula, check or seed.

With fork, it serves one child at a time over the socket on its standard input:

    grader: two pipe ends  ->  template: the child's process id
    grader: any byte       ->  template: kills the child, empties the scratch, sends its exit code

When the socket closes, for whatever reason, it does the same and exits.
Without fork, it is itself the child, and speaks on its standard input and output.
"""

import contextlib
import faulthandler
import gc
import os
import pickle
import signal
import socket
import sys
from typing import NoReturn

import numpy as np

import grader
from grader.sandbox import calls, scratch  # noqa: F401 - arguments are unpickled from `calls`
from grader.sandbox.child import Child, rehearse
from grader.sandbox.confine import Confinement
from grader.sandbox.wire import Writer

_ORPHAN_SECONDS = 3_600
# More than an ordinary submission makes.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def main(mode: str, folder: str, secrets: list[str], memory: int) -> None:
    confinement = Confinement(folder, secrets, memory)
    # Even unconfined, the rest of the kit is not one import statement away.
    grader.__path__.clear()
    if mode == "fork":
        _rehearse()
        gc.freeze()
        try:
            with contextlib.suppress(ConnectionError):
                _serve_forks(confinement, folder)
        finally:
            scratch.remove(folder)
        os._exit(0)
    if sys.platform != "linux":
        # Only Linux can tie a process's life to its parent's.
        faulthandler.dump_traceback_later(_ORPHAN_SECONDS, exit=True)
    _become_child(confinement, os.dup(0), os.dup(1))


def _rehearse() -> None:
    """Do now what Python and NumPy set up on first use, so that no child has to."""
    rehearse()
    np.ones((2, 2)) @ np.ones((2, 2))  # MKL loads its libraries now.
    writer = Writer()
    writer.frame({"value": writer.encode(pickle.loads(pickle.dumps(np.exp(np.ones(2)).mean())))})


def _serve_forks(confinement: Confinement, folder: str) -> None:
    control = socket.socket(fileno=0)
    while pipes := socket.recv_fds(control, 1, 2)[1]:
        child = os.fork()
        if child == 0:
            os.setpgid(0, 0)
            _become_child(confinement, *pipes)
        try:
            with contextlib.suppress(OSError):
                os.setpgid(child, child)
            for pipe in pipes:
                os.close(pipe)
            control.send(b"%d" % child)
            control.recv(1)
        finally:
            os.kill(child, signal.SIGKILL)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child, signal.SIGKILL)
            status = os.waitpid(child, 0)[1]
        scratch.empty(folder)
        control.send(b"%d" % os.waitstatus_to_exitcode(status))


def _become_child(confinement: Confinement, requests: int, replies: int) -> NoReturn:
    try:
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):
            os.dup2(nowhere, standard)
        achieved = confinement.apply(keep=(requests, replies))
        if hasattr(os, "register_at_fork"):
            # Unconfined code can fork, and its copy must not hold the pipe open after a timeout.
            os.register_at_fork(after_in_child=lambda: os.dup2(0, replies))
        gc.enable()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        Child(os.fdopen(requests, "rb"), os.fdopen(replies, "wb")).serve(achieved)
    finally:
        os._exit(1)
