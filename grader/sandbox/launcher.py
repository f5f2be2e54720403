"""Starting and ending child processes. Light to import, so NumPy can load in two places at once."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

from grader.errors import GraderFault
from grader.sandbox import limits, scratch
from grader.sandbox.readable import is_any_exposed, library_folders

# The kit's parent leaves the path once it is imported.
_BOOT = """
import ast, gc, sys
gc.disable()
kit, sys.path[:], arguments = ast.literal_eval(sys.argv.pop())
sys.path.insert(0, kit)
import grader
del sys.path[0]
from grader.sandbox.template import main
main(*arguments)
"""
# What Python and NumPy need in order to start. The rest of the environment may hold secrets.
_INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
_ONE_THREAD = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")
_SETTINGS = {
    "MKL_THREADING_LAYER": "SEQUENTIAL",
    "MPLBACKEND": "agg",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}
_SCRATCH_NAMES = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "MPLCONFIGDIR")


class Process(NamedTuple):
    id: int
    requests: IO[bytes]
    replies: IO[bytes]
    # Kills the process, waits for it, empties the scratch folder, and gives the exit code.
    finish: Callable[[], int]

    def kill(self) -> None:
        """Safe from any thread until `finish`: the id is not reused before it is waited for."""
        _kill_group(self.id)


class Launcher:
    """A source of children, one at a time. Forks on Linux, where that is safe with NumPy loaded."""

    def __init__(
        self,
        accepts: Callable[[list[str]], bool] = limits.is_separate,
        fork: bool = True,
        secrets: Iterable[Path] = (),
    ) -> None:
        # No student code is sent to a child whose confinement this turns down.
        self.accepts = accepts
        self._forks = fork and sys.platform == "linux" and hasattr(os, "fork")
        self._secrets = {path.resolve() for path in secrets}
        self._open()

    def hide(self, secrets: Iterable[Path]) -> None:
        """Add files or folders that confined code cannot read. Call it while no child runs."""
        new = {path.resolve() for path in secrets} - self._secrets
        self._secrets |= new
        # Landlock already denies most places. Where file modes may stand in for it, all count.
        if new and (self.accepts is limits.can_keep_secrets or is_any_exposed(new)):
            self.close()
            self._open()

    def _open(self) -> None:
        self.scratch = tempfile.mkdtemp(prefix="activation-kit-")
        self._template: subprocess.Popen[bytes] | None = None
        if self._forks:
            self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                self._template = self._interpreter("fork", theirs, subprocess.DEVNULL)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._template:
            self._control.close()
            self._template.wait()
        scratch.remove(self.scratch)

    def start(self) -> Process:
        return self._fork() if self._template else self._spawn()

    def _fork(self) -> Process:
        their_requests, requests = os.pipe()
        replies, their_replies = os.pipe()
        try:
            child = self._ask([their_requests, their_replies])
        finally:
            os.close(their_requests)
            os.close(their_replies)
        return Process(child, os.fdopen(requests, "wb"), os.fdopen(replies, "rb"), self._ask)

    def _ask(self, pipes: list[int] | None = None) -> int:
        try:
            socket.send_fds(self._control, [b"."], pipes or [])
            return int(self._control.recv(32))
        except (OSError, ValueError) as error:
            raise GraderFault("The process that starts student code has died.") from error

    def _spawn(self) -> Process:
        child = self._interpreter("spawn", subprocess.PIPE, subprocess.PIPE)
        assert child.stdin and child.stdout

        def finish() -> int:
            _kill_group(child.pid)
            code = child.wait()
            scratch.empty(self.scratch)
            return code

        return Process(child.pid, child.stdin, child.stdout, finish)

    def _interpreter(self, mode: str, stdin: Any, stdout: Any) -> subprocess.Popen[bytes]:
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= dict.fromkeys(_ONE_THREAD, "1") | dict.fromkeys(_SCRATCH_NAMES, self.scratch)
        kit_parent = str(Path(__file__).resolve().parents[2])
        arguments = (mode, self.scratch, [*map(str, self._secrets)], limits.memory_bytes())
        return subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOT, ascii((kit_parent, library_folders(), arguments))],
            stdin=stdin,
            stdout=stdout,
            env=environment | _SETTINGS,
            cwd=self.scratch,
            # Ctrl-C is for the grader, which then ends its children in good order.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )


def _kill_group(leader: int) -> None:
    with contextlib.suppress(OSError):
        os.kill(leader, getattr(signal, "SIGKILL", signal.SIGTERM))
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(leader, signal.SIGKILL)
