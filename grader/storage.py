"""Writing files so that an interrupted run leaves none half written."""

import os
from pathlib import Path


def write_whole(path: Path, content: str | bytes, staging: Path | None = None) -> None:
    """Replace `path` in one step. `staging` is a folder on the same disk for the partial file."""
    partial = (staging or path.parent) / f".{os.getpid()}.partial"
    try:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from error
