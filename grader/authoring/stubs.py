"""The stub files, and writing them without replacing a student's work."""

from pathlib import Path

from grader.course import Course
from grader.course.sources import module_files
from grader.storage import checksum, write_whole
from grader.submissions.variants import VARIANT_LINE
from grader.text import printable

_HEADER = "# Yours to edit: `grade init` never replaces a file that you have changed. ({})\n"


def stub_files(course: Course) -> dict[str, str]:
    bodies = module_files(course, solved=False)
    with_questions = {f"{each.section.module}.py" for each in course.exercises if each.is_keyed}
    for name in with_questions if course.variant else ():
        bodies[name] = f"{VARIANT_LINE.format(printable(course.variant))}\n{bodies[name]}"
    return {name: _header(body) + body for name, body in bodies.items()}


def write_stubs(folder: Path, course: Course) -> dict[str, str]:
    """Write each stub that is missing, or out of date and unedited. Say what became of each."""
    stubs, outcomes = stub_files(course), {}
    folder.mkdir(parents=True, exist_ok=True)
    for name, stub in stubs.items():
        path = folder / name
        present = path.read_text(encoding="utf-8", errors="replace") if path.exists() else None
        if present == stub:
            outcomes[name] = "already fresh"
        elif present is None or present.startswith(_header(present.partition("\n")[2])):
            write_whole(path, stub)
            outcomes[name] = "written"
        else:
            outcomes[name] = "kept, since it has been edited"
    return outcomes


def _header(body: str) -> str:
    """The checksum tells an unedited stub, of whatever age, from a student's work."""
    return _HEADER.format(checksum(body.encode())[:8])
