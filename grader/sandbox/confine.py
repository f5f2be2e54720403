"""Taking away what a process can do, for good, before it runs student code."""

import contextlib
import ctypes
import os
import signal
import stat
import sys
from pathlib import Path
from typing import Any

from grader.sandbox import limits
from grader.sandbox.readable import library_folders, readable_paths
from grader.sandbox.syscalls import compile_filter

_NOBODY = 65534
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 22, 38
_SECCOMP_MODE_FILTER = 2
_CAPABILITY_VERSION = 0x20080522


class _FilterProgram(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


class Confinement:
    """Prepared once in the template, and applied in each child."""

    def __init__(self, scratch: str) -> None:
        self._scratch = scratch
        self._files: Any = None
        self._filter = b""
        if sys.platform == "linux":
            self._libc = ctypes.CDLL(None)
            self._files = _file_rules(scratch)
            # pyseccomp raises RuntimeError where libseccomp is not installed.
            with contextlib.suppress(OSError, RuntimeError):
                self._filter = compile_filter()

    def apply(self, keep: tuple[int, int]) -> list[str]:
        """Confine this process, leaving it the descriptors in `keep`. Return what was achieved."""
        os.chdir(self._scratch)
        achieved = [limits.PROCESS]
        if sys.platform != "win32":
            _set_resource_limits()
        if sys.platform != "linux":
            return achieved
        achieved.append(limits.MEMORY)
        if os.geteuid() == 0 and self._files is None and self._become_nobody():
            achieved.append(limits.USER)
        self._prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        self._prctl(_PR_SET_NO_NEW_PRIVS, 1)
        no_capabilities = (ctypes.c_uint32 * 6)()
        self._libc.capset((ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), no_capabilities)
        if self._files is not None:
            ctypes.set_errno(0)
            self._files.apply()
            achieved.append(limits.FILES)
        low, high = sorted(keep)
        for start, stop in ((3, low), (low + 1, high), (high + 1, limits.OPEN_FILES)):
            if start < stop:
                os.closerange(start, stop)
        if self._filter:
            program = _FilterProgram(len(self._filter) // 8, self._filter)
            if self._prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(program)):
                achieved.append(limits.SYSTEM_CALLS)
        return achieved

    def _prctl(self, *arguments: int) -> bool:
        padded = (*arguments, 0, 0, 0)[:5]
        return bool(self._libc.prctl(*map(ctypes.c_ulong, padded)) == 0)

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


def _file_rules(scratch: str) -> Any:
    """A Landlock ruleset, or None where the kernel has no Landlock."""
    from landlock import FSAccess, Ruleset

    ctypes.set_errno(0)  # The binding takes any errno left over for its own.
    try:
        rules = Ruleset()
    except OSError:
        return None
    read = FSAccess.READ_FILE | FSAccess.READ_DIR
    for path, whole in readable_paths():
        folder_access = read if whole else FSAccess.READ_DIR
        rules.allow(path, rules=folder_access if Path(path).is_dir() else FSAccess.READ_FILE)
    rules.allow(os.devnull, rules=FSAccess.READ_FILE | FSAccess.WRITE_FILE)
    rules.allow(scratch, rules=FSAccess.all() & ~FSAccess.EXECUTE)
    return rules


def _set_resource_limits() -> None:
    import resource

    for kind, limit in (
        # On macOS, a process has reserved far more address space than this before it starts.
        *([(resource.RLIMIT_AS, limits.MEMORY_BYTES)] if sys.platform == "linux" else []),
        (resource.RLIMIT_FSIZE, limits.FILE_BYTES),
        (resource.RLIMIT_NOFILE, limits.OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        # Refused where the limit is already lower.
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(kind, (limit, limit))
