"""Writing a release into a folder that may be in use, without replacing anyone's work."""

import json
import re
import stat
from pathlib import Path

from grader.authoring.in_use import NBGRADER, content_of, fitted_to_submissions, require_the_course
from grader.errors import KitError
from grader.storage import GROUP_ONLY, OWNER_ONLY, checksum, locked, make_private, write_whole

_MANIFEST = ".release.json"
_LOCK = ".release.lock"
_WITH_KEYS = (f"{NBGRADER}/", "gradescope.zip")
_GROUP_SHARED = re.compile(rb"^c\.CourseDirectory\.groupshared *= *True", re.MULTILINE)


def publish(folder: Path, files: dict[str, bytes]) -> list[str]:
    """Replace only what an earlier release wrote and nobody has edited. Return what was kept."""
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder / _LOCK):
        require_the_course(folder, files)
        ours = _read_manifest(folder / _MANIFEST)
        files = fitted_to_submissions(folder, files, ours)
        changes, kept = _plan(folder, files, ours)
        checksums = {name: checksum(content) for name, content in files.items()}
        # Should this run be stopped, the next one knows both the old files and the new as ours.
        replaced = {name: checksum(old) for name in changes if (old := content_of(folder / name))}
        _write_manifest(folder / _MANIFEST, checksums, replaced)
        mode = GROUP_ONLY if _is_group_shared(folder / NBGRADER) else OWNER_ONLY
        _keep_private(folder, files, mode)
        for name in changes:
            if name in files:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                is_secret = name.startswith(_WITH_KEYS)
                write_whole(folder / name, files[name], mode=mode if is_secret else None)
            else:
                (folder / name).unlink()
        _write_manifest(folder / _MANIFEST, checksums, {})
    return sorted(kept)


def _plan(
    folder: Path, files: dict[str, bytes], ours: set[tuple[str, str]]
) -> tuple[list[str], list[str]]:
    """The names to write or remove, and those to keep as they are."""
    changes: list[str] = []
    kept, inside = [], folder.resolve()
    for name in {*files, *(name for name, _ in ours)}:
        if not (folder / name).resolve().is_relative_to(inside):
            kept.append(name)
        elif (present := content_of(folder / name)) != files.get(name):
            is_ours = present is None or (name, checksum(present)) in ours
            (changes if is_ours else kept).append(name)
    return changes, kept


def _is_group_shared(root: Path) -> bool:
    marks = stat.S_ISGID | stat.S_IWGRP
    has_marks = root.is_dir() and root.stat().st_mode & marks == marks
    return has_marks or bool(_GROUP_SHARED.search(content_of(root / "nbgrader_config.py") or b""))


def _keep_private(folder: Path, files: dict[str, bytes], mode: int) -> None:
    """The folder covers what nbgrader will write there: the gradebook, and students' work."""
    secrets = [Path(name) for name in files if name.startswith(_WITH_KEYS)]
    for inner in sorted({parent for name in secrets for parent in name.parents[:-1]}):
        (folder / inner).mkdir(0o700, exist_ok=True)
        make_private(folder / inner, mode)
    for name in (*secrets, Path(NBGRADER, "gradebook.db"), Path(_LOCK)):
        make_private(folder / name, mode)


def _read_manifest(path: Path) -> set[tuple[str, str]]:
    try:
        manifest = json.loads(content_of(path) or '{"files": {}}')
        return {*manifest["files"].items(), *manifest.get("replaced", {}).items()}
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise KitError(f"{path} is damaged. Delete it, or release into a new folder.") from error


def _write_manifest(path: Path, files: dict[str, str], replaced: dict[str, str]) -> None:
    write_whole(path, json.dumps({"format": 1, "files": files, "replaced": replaced}, indent=1))
