"""Writing a release into a folder that may be in use, without replacing anyone's work."""

import hashlib
import json
from pathlib import Path

from grader.errors import KitError
from grader.storage import write_whole

_MANIFEST = ".release.json"


def publish(folder: Path, files: dict[str, bytes]) -> list[str]:
    """Replace only what an earlier release wrote and nobody has edited. Return what was kept."""
    earlier, kept = _read_manifest(folder / _MANIFEST), []
    folder.mkdir(parents=True, exist_ok=True)
    for name in {*files, *earlier}:
        path, content = folder / name, files.get(name)
        if not path.resolve().is_relative_to(folder.resolve()):
            kept.append(name)
            continue
        present = path.read_bytes() if path.exists() else None
        if present == content:
            continue
        if present is not None and _checksum(present) != earlier.get(name):
            kept.append(name)
        elif content is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, content)
    checksums = {name: _checksum(content) for name, content in files.items()}
    write_whole(folder / _MANIFEST, json.dumps({"format": 1, "files": checksums}, indent=1))
    return sorted(kept)


def _read_manifest(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_bytes())["files"]) if path.exists() else {}
    except (ValueError, TypeError, KeyError) as error:
        raise KitError(f"{path} is damaged. Delete it, or release into a new folder.") from error


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
