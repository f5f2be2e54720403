"""Taking away what a process can do, for good, before it runs student code."""

import contextlib
import ctypes
import os
import signal
import stat
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from grader.sandbox import limits
from grader.sandbox.readable import PACKAGE, library_folders, numpy_file, readable_paths
from grader.sandbox.syscalls import compile_filter

_NOBODY = 65534
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 22, 38
_SECCOMP_MODE_FILTER = 2
# A header with the version of the interface, and empty sets of capabilities.
_NO_CAPABILITIES = ((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)())


class _FilterProgram(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


class Confinement:
    """Prepared once in the template, which takes on the limits that children can inherit."""

    def __init__(self, scratch: str, secrets: Sequence[str], memory: int) -> None:
        self._scratch, self._secrets = scratch, secrets
        self._files: Any = None
        self._filter: _FilterProgram | None = None
        if sys.platform == "linux":
            libc = ctypes.CDLL(None)
            self._prctl, self._capset = libc.prctl, libc.capset
            self._prctl.argtypes = [ctypes.c_ulong] * 5
            # Either binding may be missing, and each has errors of its own for a missing facility.
            with contextlib.suppress(Exception):
                self._files = _file_rules(scratch, secrets)
            with contextlib.suppress(Exception):
                instructions = compile_filter()
                self._filter = _FilterProgram(len(instructions) // 8, instructions)
        if sys.platform != "win32":
            _set_resource_limits(memory)

    def apply(self, keep: tuple[int, int]) -> list[str]:
        """Confine this process, leaving it the descriptors in `keep`. Return what was achieved."""
        if sys.platform != "linux":
            return [limits.PROCESS]
        achieved = [limits.PROCESS, limits.MEMORY]
        is_nobody = self._files is None and os.geteuid() == 0 and self._become_nobody()
        if is_nobody and not any(map(_is_open, (str(PACKAGE), *self._secrets))):
            achieved.append(limits.USER)
        self._prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        self._prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        self._capset(*_NO_CAPABILITIES)
        if self._files is not None:
            ctypes.set_errno(0)
            self._files.apply()
            achieved.append(limits.FILES)
        low, high = sorted(keep)
        for start, stop in ((3, low), (low + 1, high), (high + 1, limits.OPEN_FILES)):
            if start < stop:
                os.closerange(start, stop)
        if self._filter:
            program = ctypes.addressof(self._filter)
            if self._prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, program, 0, 0) == 0:
                achieved.append(limits.SYSTEM_CALLS)
        return achieved

    def _become_nobody(self) -> bool:
        """Without Landlock, file modes can still shut out a user who is not root."""
        folders = [Path(entry) for entry in library_folders() if Path(entry).is_dir()]
        on_the_way = {step for folder in folders for step in (folder, *folder.parents)}
        if not all(step.stat().st_mode & stat.S_IXOTH for step in on_the_way):
            return False  # That user could not import a library, and right answers would fail.
        try:
            os.chown(self._scratch, _NOBODY, _NOBODY)
            os.setgroups([])
            os.setgid(_NOBODY)
            os.setuid(_NOBODY)
        except OSError:
            return False
        return True


def _is_open(path: str) -> bool:
    return os.access(path, os.R_OK) or os.access(path, os.X_OK)


def _file_rules(scratch: str, secrets: Sequence[str]) -> Any:
    """A Landlock ruleset, or None if its rules do not take."""
    from landlock import FSAccess, Ruleset

    ctypes.set_errno(0)  # The binding takes any errno left over for its own.
    rules, allowed = Ruleset(), dict(readable_paths(secrets))
    read = FSAccess.READ_FILE | FSAccess.READ_DIR
    for path, whole in allowed.items():
        folder_access = read if whole else FSAccess.READ_DIR
        with contextlib.suppress(FileNotFoundError, PermissionError):
            rules.allow(path, rules=folder_access if Path(path).is_dir() else FSAccess.READ_FILE)
    rules.allow(os.devnull, rules=FSAccess.READ_FILE | FSAccess.WRITE_FILE)
    rules.allow(scratch, rules=FSAccess.all() & ~FSAccess.EXECUTE)
    return rules if _opens_under(rules, [*allowed, scratch, str(numpy_file())]) else None


def _opens_under(rules: Any, paths: list[str]) -> bool:
    """Some file systems, such as WSL's view of a Windows drive, accept a rule and then forget it.

    Right answers would fail there at their first import. Landlock binds only the thread that
    applies it, so a thread can find out.
    """
    opened = threading.Event()

    def attempt() -> None:
        with contextlib.suppress(Exception):
            rules.apply()
            for path in paths:
                if os.access(path, os.R_OK):
                    with contextlib.suppress(FileNotFoundError):
                        os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))
            opened.set()

    thread = threading.Thread(target=attempt)
    thread.start()
    thread.join()
    return opened.is_set()


def _set_resource_limits(memory: int) -> None:
    import resource

    # Libraries map far more than they use, so a container's small limit is set on data alone.
    on_memory = [(resource.RLIMIT_AS, limits.MEMORY_BYTES), (resource.RLIMIT_DATA, memory)]
    for kind, limit in (
        # On macOS, a process has reserved far more address space than this before it starts.
        *(on_memory if sys.platform == "linux" else []),
        (resource.RLIMIT_FSIZE, limits.FILE_BYTES),
        (resource.RLIMIT_NOFILE, limits.OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        # Refused where the limit is already lower.
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(kind, (limit, limit))
