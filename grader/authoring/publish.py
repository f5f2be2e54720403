"""Writing a release into a folder that may be in use, without replacing anyone's work."""

import hashlib
import json
import re
import stat
from pathlib import Path

from grader.authoring.notebook import without_added_cells
from grader.errors import KitError
from grader.storage import GROUP_ONLY, OWNER_ONLY, locked, make_private, write_whole
from grader.submissions.notebook import grade_id

_MANIFEST = ".release.json"
_LOCK = ".release.lock"
_NBGRADER = "nbgrader"
_COURSE = f"{_NBGRADER}/course/course.toml"
_WITH_KEYS = (f"{_NBGRADER}/", "gradescope.zip")
_GROUP_SHARED = re.compile(rb"^c\.CourseDirectory\.groupshared *= *True", re.MULTILINE)


def publish(folder: Path, files: dict[str, bytes]) -> list[str]:
    """Replace only what an earlier release wrote and nobody has edited. Return what was kept."""
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder / _LOCK):
        _require_a_course(folder, files)
        ours = _read_manifest(folder / _MANIFEST)
        files = _fitting_submissions(folder, files, ours)
        changes, kept = _plan(folder, files, ours)
        checksums = {name: _checksum(content) for name, content in files.items()}
        # Should this run be stopped, the next one knows both the old files and the new as ours.
        replaced = {name: _checksum(old) for name in changes if (old := _read(folder / name))}
        _write_manifest(folder / _MANIFEST, checksums, replaced)
        mode = GROUP_ONLY if _is_group_shared(folder / _NBGRADER) else OWNER_ONLY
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
        elif (present := _read(folder / name)) != files.get(name):
            is_ours = present is None or (name, _checksum(present)) in ours
            (changes if is_ours else kept).append(name)
    return changes, kept


def _require_a_course(folder: Path, files: dict[str, bytes]) -> None:
    """The built-in course's file is empty. The first release kept that file under student/."""
    if files.get(_COURSE) == b"":
        for earlier in (folder / _COURSE, folder / "student/grader/data/course.toml"):
            if (_read(earlier) or b"").strip():
                raise KitError(
                    f"{folder} was released with a course of your own. Give it with --course."
                    f" To go back to the built-in course, delete {earlier} first."
                )


def _fitting_submissions(
    folder: Path, files: dict[str, bytes], ours: set[tuple[str, str]]
) -> dict[str, bytes]:
    """Once work is graded, nbgrader answers a notebook with other cells by deleting its release."""
    root, fitted = folder / _NBGRADER, dict(files)
    if not any(root.glob("autograded/*/*")) and not any(root.glob("submitted/*/*")):
        return files
    for name, content in files.items():
        is_source = name.startswith(f"{_NBGRADER}/source/") and name.endswith(".ipynb")
        if is_source and (present := _read(folder / name)):
            fitted[name] = without_added_cells(content, present)
            (old_cells, old_variant), (cells, variant) = _outline(present), _outline(fitted[name])
            is_replaced = (name, _checksum(present)) in ours
            if (is_replaced and old_cells != cells) or old_variant != variant:
                raise KitError(
                    f"{root} has submissions, and this release has other"
                    f" {'cells' if variant == old_variant else 'keys'} than they answer. To leave"
                    f" something out or change points, run: grade autograde {root} --course FILE."
                    " For a new class, release into another folder."
                )
    return fitted


def _outline(content: bytes) -> tuple[set[str], str]:
    notebook = json.loads(content)
    variant = notebook["metadata"].get("activation_kit", {}).get("variant") or ""
    return {grade_id(cell) for cell in notebook["cells"]}, variant


def _is_group_shared(root: Path) -> bool:
    marks = stat.S_ISGID | stat.S_IWGRP
    has_marks = root.is_dir() and root.stat().st_mode & marks == marks
    return has_marks or bool(_GROUP_SHARED.search(_read(root / "nbgrader_config.py") or b""))


def _keep_private(folder: Path, files: dict[str, bytes], mode: int) -> None:
    """The folder covers what nbgrader will write there: the gradebook, and students' work."""
    secrets = [Path(name) for name in files if name.startswith(_WITH_KEYS)]
    for inner in sorted({parent for name in secrets for parent in name.parents[:-1]}):
        (folder / inner).mkdir(0o700, exist_ok=True)
        make_private(folder / inner, mode)
    for name in (*secrets, Path(_NBGRADER, "gradebook.db"), Path(_LOCK)):
        make_private(folder / name, mode)


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _read_manifest(path: Path) -> set[tuple[str, str]]:
    try:
        manifest = json.loads(_read(path) or '{"files": {}}')
        return {*manifest["files"].items(), *manifest.get("replaced", {}).items()}
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise KitError(f"{path} is damaged. Delete it, or release into a new folder.") from error


def _write_manifest(path: Path, files: dict[str, str], replaced: dict[str, str]) -> None:
    write_whole(path, json.dumps({"format": 1, "files": files, "replaced": replaced}, indent=1))


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
