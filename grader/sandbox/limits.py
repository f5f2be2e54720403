"""The fixed limits on student code, and the names of what confinement can achieve."""

MEMORY_BYTES = 2 * 2**30
FILE_BYTES = 8 * 2**20
SCRATCH_BYTES = 32 * 2**20
SCRATCH_ENTRIES = 500
OPEN_FILES = 64
THREADS = 64
IMPORT_SECONDS = 60.0
# The exit code of a child whose top level has run out of memory or files.
EXHAUSTED = 212

PROCESS = "separate process"
MEMORY = "memory limit"
USER = "separate user"
FILES = "Landlock"
SYSTEM_CALLS = "seccomp"


def is_separate(achieved: list[str]) -> bool:
    return PROCESS in achieved


def can_keep_secrets(achieved: list[str]) -> bool:
    """Another user is enough where the caller has closed the secrets' folders to other users."""
    return is_confined(achieved) or USER in achieved


def is_confined(achieved: list[str]) -> bool:
    return FILES in achieved and SYSTEM_CALLS in achieved


def describe(achieved: list[str]) -> str:
    state = "Confined" if is_confined(achieved) else "Not fully confined"
    return f"{state}: {', '.join([*achieved[:1], 'time limits', *achieved[1:]])}."
