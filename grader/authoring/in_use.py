"""What a release must keep to in a folder that holds an earlier one."""

import json
from pathlib import Path
from typing import Any

from grader.authoring.notebook import as_text
from grader.errors import KitError
from grader.storage import checksum
from grader.submissions.notebook import grade_id

NBGRADER = "nbgrader"
_COURSE = f"{NBGRADER}/course/course.toml"
# A notebook of 0.1.0 has neither, and nbgrader lets no graded notebook gain a cell.
_LATER_CELLS = {"kit", "total"}


def content_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def require_the_course(folder: Path, files: dict[str, bytes]) -> None:
    """The built-in course's file is empty. 0.1.0 kept the course's file under student/."""
    if files.get(_COURSE) == b"":
        for earlier in (folder / _COURSE, folder / "student/grader/data/course.toml"):
            if (content_of(earlier) or b"").strip():
                raise KitError(
                    f"{folder} was released with a course of your own. Give it with --course."
                    f" To go back to the built-in course, delete {earlier} first."
                )


def fitted_to_submissions(
    folder: Path, files: dict[str, bytes], ours: set[tuple[str, str]]
) -> dict[str, bytes]:
    """Once work is graded, nbgrader answers a notebook with other cells by deleting its release."""
    root, fitted = folder / NBGRADER, dict(files)
    if not any(root.glob("autograded/*/*")) and not any(root.glob("submitted/*/*")):
        return files
    for name, content in files.items():
        is_source = name.startswith(f"{NBGRADER}/source/") and name.endswith(".ipynb")
        if not (is_source and (present := content_of(folder / name))):
            continue
        old, new = json.loads(present), json.loads(content)
        if added := (_ids(new) & _LATER_CELLS) - _ids(old):
            new["cells"] = [cell for cell in new["cells"] if grade_id(cell) not in added]
            fitted[name] = as_text(new).encode()
        has_other_keys = _variant(old) != _variant(new)
        if has_other_keys or ((name, checksum(present)) in ours and _ids(old) != _ids(new)):
            raise KitError(
                f"{root} has submissions, and this release has other"
                f" {'keys' if has_other_keys else 'cells'} than they answer. To leave"
                f" something out or change points, run: grade autograde {root} --course FILE."
                " For a new class, release into another folder."
            )
    return fitted


def _ids(notebook: dict[str, Any]) -> set[str]:
    return set(map(grade_id, notebook["cells"]))


def _variant(notebook: dict[str, Any]) -> str:
    return notebook["metadata"].get("activation_kit", {}).get("variant") or ""
