"""Deciding which handed-in file holds the answers for each of the five modules."""

from grader.course import Course
from grader.errors import Unreadable
from grader.sandbox.program import PACKAGE
from grader.submissions.sources import SourceFile
from grader.text import printable

_MOST_RIVALS = 100
_KIT_MARKER = b"### BEGIN SOLUTION"


def choose(
    files: list[SourceFile], damaged_zips: list[str], course: Course
) -> tuple[dict[str, SourceFile], list[str]]:
    """The file for each module that has one, and notes on every choice that was not obvious."""
    readable, notes = _readable(_without_solutions(files), damaged_zips, course)
    chosen = {}
    for module in course.modules:
        rivals = [file for file in readable if file.original == module or module in file.work]
        if len(rivals) > _MOST_RIVALS:
            raise Unreadable(f"More than {_MOST_RIVALS} files hold answers for {module}.")
        if rivals:
            chosen[module] = _best(module, rivals, course)
    if not chosen:
        raise Unreadable("No file in it defines any of the exercises.")
    for file in dict.fromkeys(chosen.values()):
        modules = [module for module in chosen if chosen[module] is file]
        if file.path.name not in (f"{course.name}.ipynb", *(f"{m}.py" for m in modules)):
            role = "the answers" if len(modules) > 1 else f"{modules[0]}.py"
            notes.append(f"{printable(file.name)} was taken as {role}.")
    notes += [
        f"{printable(file.name)} was passed over in favour of {printable(best.name)}."
        for module, best in chosen.items()
        for file in readable
        if file.work.get(module) and file not in chosen.values() and file.content != best.content
    ]
    return chosen, list(dict.fromkeys(notes))


def _without_solutions(files: list[SourceFile]) -> list[SourceFile]:
    """In a checkout of the kit, the work is in exercises/ and not in the solutions/ beside it."""
    beside = {file.path.parent.parent for file in files if file.path.parent.name == PACKAGE}
    solutions = {folder / "solutions" for folder in beside}
    return [f for f in files if f.path.parent not in solutions or _KIT_MARKER not in f.content]


def _readable(
    files: list[SourceFile], damaged_zips: list[str], course: Course
) -> tuple[list[SourceFile], list[str]]:
    """A damaged file stops the grading if it may hold answers that no other file has."""
    readable, damaged = [], [(set(course.modules), cause) for cause in damaged_zips]
    for file in files:
        try:
            file.chunks  # noqa: B018 - reads the file
            readable.append(file)
        except Unreadable as error:
            damaged.append((_may_hold(file, course), str(error)))
    worked_on = {module for file in readable for module, worked in file.work.items() if worked}
    for may_hold, cause in damaged:
        if may_hold - worked_on or not readable:
            raise Unreadable(cause)
    return readable, [f"{cause} It was ignored." for _, cause in damaged]


def _may_hold(damaged: SourceFile, course: Course) -> set[str]:
    """The modules that it may have answers for. An empty Untitled.ipynb has none."""
    if damaged.original in course.modules:
        return {damaged.original}
    content = damaged.content.replace(b"\0", b"")
    is_work = damaged.original == course.name or any(
        f"def {n}(".encode() in content for n in course.catalogue
    )
    return set(course.modules) if is_work else set()


def _is_version_of(file: SourceFile, other: SourceFile) -> bool:
    return (file.is_notebook and other.is_notebook) or file.original == other.original


def _best(module: str, rivals: list[SourceFile], course: Course) -> SourceFile:
    # A notebook or a copy that has all of another's exercises done, and more, is the later one.
    rivals = [
        file
        for file in rivals
        if not any(
            _is_version_of(file, other) and file.attempted < other.attempted for other in rivals
        )
    ]

    def rank(file: SourceFile) -> tuple[bool, ...]:
        is_ours = file.original == (course.name if file.is_notebook else module)
        # derivatives.py may have its own sigmoid, and is no rival of activations.py for that.
        is_misplaced = file.original in course.modules and file.original != module
        has_work = file.work.get(module, is_ours and not file.is_notebook)
        is_in_place = file.path.parent.name == PACKAGE
        return has_work, is_ours, not is_misplaced, is_ours and not file.copy, is_in_place

    top = max(map(rank, rivals))
    leaders = [file for file in rivals if rank(file) == top]
    # Of numbered copies of one file, the highest is the latest.
    if len({(file.path.parent, file.original, file.is_notebook) for file in leaders}) == 1:
        latest = max(file.copy for file in leaders)
        leaders = [file for file in leaders if file.copy == latest]
    first = min(leaders, key=lambda file: file.is_notebook)
    for other in leaders:
        if top[0] and [c.text for c in other.chunks] != [c.text for c in first.chunks]:
            names = f"{printable(first.name)} and {printable(other.name)}"
            raise Unreadable(f"{names} both hold answers for {module}. Hand in only one.")
    return first
