"""Which files hold answers, and which of them is likeliest to be the student's final work."""

from grader.course import Course
from grader.errors import Unreadable
from grader.sandbox.program import PACKAGE
from grader.submissions.sources import SourceFile
from grader.text import printable

MOST_WITH_ANSWERS = 100
_KIT_MARKER = b"### BEGIN SOLUTION"


def without_solutions(files: list[SourceFile]) -> list[SourceFile]:
    """In a checkout of the kit, the work is in exercises/ and not in the solutions/ beside it."""
    beside = {file.path.parent.parent for file in files if file.path.parent.name == PACKAGE}
    solutions = {folder / "solutions" for folder in beside}
    return [f for f in files if f.path.parent not in solutions or _KIT_MARKER not in f.content]


def readable(
    files: list[SourceFile], damaged_archives: list[str], course: Course
) -> tuple[list[SourceFile], list[str]]:
    """A damaged file stops the grading if it may hold answers that no other file has."""
    whole, damaged = [], [(set(course.modules), cause) for cause in damaged_archives]
    for file in files:
        try:
            file.chunks  # noqa: B018 - reads the file
            whole.append(file)
        except Unreadable as error:
            if file.content.strip() or len(files) == 1 or _may_hold(file, course):
                damaged.append((_may_hold(file, course), str(error)))
    for may_hold, cause in damaged:
        if not whole or may_hold.difference(*(file.worked_on for file in whole)):
            raise Unreadable(cause)
    return whole, [f"{cause} It was ignored." for _, cause in damaged]


def _may_hold(damaged: SourceFile, course: Course) -> set[str]:
    """The modules that it may have answers for. An empty Untitled.ipynb has none."""
    if damaged.module:
        return {damaged.module}
    content = damaged.content.replace(b"\0", b"")
    is_work = damaged.original == course.name.lower() or any(
        f"def {name}(".encode() in content for name in course.catalogue
    )
    return {exercise.section.module for exercise in course.exercises} if is_work else set()


def ranked(files: list[SourceFile], course: Course) -> list[SourceFile]:
    """The files with answers. Code is tried in this order, and it breaks ties between copies."""

    def rank(file: SourceFile) -> tuple[int, ...]:
        is_ours = bool(file.module) or file.original == course.name.lower()
        is_in_place = file.path.parent.name == PACKAGE
        return not file.is_backup, len(file.attempted), file.version, is_ours, is_in_place

    found = [file for file in files if file.may_define]
    if len(found) > MOST_WITH_ANSWERS:
        raise Unreadable(f"More than {MOST_WITH_ANSWERS} files hold answers.")
    return sorted(found, key=rank, reverse=True)


def main_files(in_order: list[SourceFile], course: Course) -> dict[str, SourceFile]:
    """The first file with work on each module or, failing that, with its stubs."""
    main = {}
    for module in course.modules:
        # One module's file may have its own copy of another's function.
        rivals = [f for f in in_order if f.module == module or module in f.modules]
        rivals.sort(
            key=lambda file: (file.module not in ("", module), module not in file.worked_on)
        )
        if rivals:
            main[module] = rivals[0]
    return main


def notes_on_names(main: dict[str, SourceFile], course: Course) -> list[str]:
    notes = []
    for file in dict.fromkeys(main.values()):
        modules = [module for module in main if main[module] is file]
        if file.path.name not in (f"{course.name}.ipynb", *(f"{m}.py" for m in modules)):
            role = "the answers" if len(modules) > 1 else f"{modules[0]}.py"
            notes.append(f"{printable(file.name)} was taken as {role}.")
    return notes
