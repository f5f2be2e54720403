"""Keeping files: whole writes, modes, locks, and checksums that tell what has changed."""

import hashlib
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from grader.errors import KitError

# Modes for files that hold a seed, a key or a solution.
OWNER_ONLY = 0o600
GROUP_ONLY = 0o660
FOLDER_MODES = {OWNER_ONLY: 0o700, GROUP_ONLY: 0o2770}


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest(*facts: object) -> str:
    """Of plain values. It is stored, so the same facts must give the same in every release."""
    return checksum(ascii(facts).encode())


def write_whole(
    path: Path, content: str | bytes, staging: Path | None = None, mode: int | None = None
) -> None:
    """Replace `path` in one step. `staging` is a folder on the same disk for the partial file.

    With `mode` the file has exactly that mode, and never a wider one while it is written.
    """
    partial = (staging or path.parent) / f".{os.getpid()}.partial"
    try:
        if mode is not None:
            partial.unlink(missing_ok=True)
            partial.touch(mode)
            partial.chmod(mode)
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from error


def write_files(folder: Path, files: Mapping[str, bytes], mode: int = OWNER_ONLY) -> None:
    for name, content in files.items():
        make_folder((folder / name).parent, FOLDER_MODES[mode])
        write_whole(folder / name, content, mode=mode)


def make_folder(folder: Path, mode: int) -> None:
    """Any missing parents get the mode too, so that a colleague can write there later."""
    if not folder.parent.is_dir():
        make_folder(folder.parent, mode)
    folder.mkdir(exist_ok=True)
    folder.chmod(mode)


def make_private(path: Path, mode: int) -> None:
    """For a file or a folder. One that is missing, a link or a colleague's is left alone."""
    with suppress(FileNotFoundError, PermissionError):
        if not path.is_symlink():
            path.chmod(FOLDER_MODES[mode] if path.is_dir() else mode)


@contextmanager
def locked(lock: Path) -> Iterator[None]:
    """Refuse a second run in the folder of this file. The system unlocks it however a run ends."""
    with lock.open("ab") as file:
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError) as error:
            raise KitError(f"Another run is using {lock.parent}. Wait until it ends.") from error
        yield
