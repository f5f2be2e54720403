"""The one folder that student code may write to."""

import contextlib
import os
import stat
from pathlib import Path

from grader.sandbox.limits import SCRATCH_BYTES, SCRATCH_ENTRIES


def is_overfull(scratch: str, process: int) -> bool:
    """A folder that cannot be looked into counts as too much."""
    folders, entries, size = [scratch], 0, _deleted_but_open(process)
    while folders:
        try:
            with os.scandir(folders.pop()) as listing:
                for entry in listing:
                    entries += 1
                    size += entry.stat(follow_symlinks=False).st_size
                    if entries > SCRATCH_ENTRIES or size > SCRATCH_BYTES:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except FileNotFoundError:
            continue
        except OSError:
            return True
    return size > SCRATCH_BYTES


def _deleted_but_open(process: int) -> int:
    """The bytes of temporary files, which no listing shows. Linux only."""
    with contextlib.suppress(OSError):
        held = [path.stat() for path in Path(f"/proc/{process}/fd").iterdir()]
        return sum(each.st_size for each in held if each.st_nlink == 0)
    return 0


def empty(scratch: str) -> None:
    """Unlike shutil.rmtree, this copes with locked folders and with any depth of nesting."""
    root = Path(scratch)
    pending = list(root.iterdir())
    while pending:
        path = pending.pop()
        if not stat.S_ISDIR(path.lstat().st_mode):
            if os.name == "nt":
                path.chmod(stat.S_IWRITE)  # Windows will not delete a read-only file.
            path.unlink()
            continue
        path.chmod(stat.S_IRWXU)
        for child in list(path.iterdir()):
            if stat.S_ISDIR(child.lstat().st_mode):
                child.chmod(stat.S_IRWXU)
            pending.append(child.rename(root / os.urandom(8).hex()))
        path.rmdir()


def remove(scratch: str) -> None:
    with contextlib.suppress(OSError):
        empty(scratch)
        Path(scratch).rmdir()
