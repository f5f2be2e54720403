"""The folder that `grade new` starts."""

from pathlib import Path

from grader.course.folder import COURSE_FILE
from grader.errors import KitError

_TEMPLATES = Path(__file__).with_name("templates") / "new"
_FILES = (
    COURSE_FILE,
    "solutions/own.py",
    "checks/test_own.py",
    ".github/workflows/audit.yml",
    ".gitignore",
)


def start_course(folder: Path) -> dict[str, str]:
    """Write each file that is not there. Say what became of each."""
    if (folder / COURSE_FILE).exists():
        raise KitError(f"{folder} holds a course already. Name another folder.")
    outcomes = {}
    for name in _FILES:
        path = folder / name
        text = (_TEMPLATES / f"{path.name.lstrip('.')}.in").read_text(encoding="utf-8")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
            outcomes[name] = "written"
        except FileExistsError:
            outcomes[name] = "kept, since it was there already"
    return outcomes
