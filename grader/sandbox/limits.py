"""The limits on student code, and the names of what confinement can achieve."""

import contextlib
import re
from pathlib import Path, PurePosixPath

MEMORY_BYTES = 2 * 2**30
# What the grader keeps for itself in a container, and the least that SciPy and its like load in.
_GRADER_BYTES = 256 * 2**20
_LEAST_BYTES = 384 * 2**20
FILE_BYTES = 8 * 2**20
SCRATCH_BYTES = 32 * 2**20
SCRATCH_ENTRIES = 500
OPEN_FILES = 64
THREADS = 64
IMPORT_SECONDS = 60.0
# The exit code of a child whose top level has run out of memory or files.
EXHAUSTED = 212
# As version 2 of control groups states it, or version 1.
_GROUP_LIMIT = rb"(?m)^(?:hierarchical_memory_limit )?(\d+)$"

PROCESS = "separate process"
MEMORY = "memory limit"
USER = "separate user"
FILES = "Landlock"
SYSTEM_CALLS = "seccomp"


def memory_bytes(root: Path = Path("/")) -> int:
    """What a child may allocate. Past a container's own limit, the grader might be killed too."""
    found, groups = [], root / "sys/fs/cgroup"
    with contextlib.suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text(errors="replace").splitlines():
            _, controllers, group = line.split(":", 2)
            if controllers and "memory" not in controllers:
                continue
            # Any group above this one limits it too. A container sees its own as the topmost.
            own = PurePosixPath(group.lstrip("/"))
            for folder in (own, *own.parents):
                for file in (
                    groups / folder / "memory.max",
                    groups / "memory" / folder / "memory.stat",
                ):
                    with contextlib.suppress(OSError):
                        found += re.findall(_GROUP_LIMIT, file.read_bytes())
    return min([MEMORY_BYTES, *(max(int(each) - _GRADER_BYTES, _LEAST_BYTES) for each in found)])


def is_separate(achieved: list[str]) -> bool:
    return PROCESS in achieved


def can_keep_secrets(achieved: list[str]) -> bool:
    """Another user is reported only where file modes close the secrets to it."""
    return is_confined(achieved) or USER in achieved


def is_confined(achieved: list[str]) -> bool:
    return FILES in achieved and SYSTEM_CALLS in achieved


def describe(achieved: list[str]) -> str:
    state = "Confined" if is_confined(achieved) else "Not fully confined"
    return f"{state}: {', '.join([*achieved[:1], 'time limits', *achieved[1:]])}."


def refusal(achieved: list[str]) -> str:
    """Why confinement fell short, and what would mend it."""
    needs = {
        FILES: "Landlock takes Linux 5.13 or later, and a Python environment and a temporary"
        " folder on Linux's own file system: under WSL, not in /mnt/c.",
        SYSTEM_CALLS: "seccomp takes Linux with libseccomp.",
    }
    missing = [need for part, need in needs.items() if part not in achieved]
    return " ".join(["Student code cannot be confined here.", describe(achieved), *missing])
