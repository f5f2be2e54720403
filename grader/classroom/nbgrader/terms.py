"""The course by which an assignment is graded: as it was released, or as it was mended since."""

from pathlib import Path
from typing import NamedTuple

from grader.classroom.nbgrader import staging
from grader.classroom.nbgrader.assignment import Assignment
from grader.classroom.nbgrader.gradebook import LatePolicy
from grader.course import Course, fresh_seed, load_course
from grader.errors import KitError
from grader.storage import write_files
from grader.text import listing, points


class Terms(NamedTuple):
    course: Course
    seed: int
    late_policy: LatePolicy
    # For the instructor.
    notes: list[str]


def settle(assignment: Assignment, given: Course | None = None, seed: int | None = None) -> Terms:
    """Choose the course, remember one that is given, and bring the gradebook's maxima into line."""
    gradebook, released = assignment.gradebook, assignment.released
    folder = assignment.root / "mended" / assignment.name
    original = _original(assignment)
    mended = given or (load_course(folder) if folder.is_dir() else None)
    if chosen := mended or original:
        course = released.under(chosen, original or load_course())
    elif released.needs_own_course:
        raise KitError(
            f"{released.name} was released with a course of its own. Copy the release's"
            f" nbgrader/course/ to {assignment.root / 'courses' / assignment.name}."
        )
    else:
        course = released.as_set(load_course())
    late_policy = assignment.late_policy(course)
    assignment.keep_private(*(assignment.root / name for name in ("course", "courses", "mended")))

    notes = []
    if given:
        _keep(given, folder, assignment)
        notes.append(f"The course is kept in {folder}, for later runs. Delete that to go back.")
    elif mended:
        notes.append(f"Graded with the mended course in {folder}.")
    elif gradebook.terms.get("is_mended"):
        notes.append(f"{folder} is gone, so the course is as it was released.")
    if given and original and given.subject != original.subject:
        notes.append("Its questions, solutions or checks are not those that were released.")
    if given and gradebook.terms.get("late") and not given.late:
        notes.append("It has no [late], so the penalties are lifted.")
    if chosen and (unset := [name for name in chosen.points if name not in course.points]):
        notes.append(f"Not in the released notebook, and so not graded: {listing(unset)}.")
    if course.late and not gradebook.duedate:
        notes.append(
            "Nobody is late, as there is no due date. Set one with"
            f" `nbgrader db assignment add {assignment.name} --duedate=...`."
        )
    scored, before = released.scored(course), gradebook.points_in_force()
    worth = {each.cell: course.points.get(name, 0.0) for name, each in scored.items()}
    notes += [
        f"{name} is now worth {points(new)}, not {points(old)}." if new else f"{name} is left out."
        for name, each in scored.items()
        if (new := worth[each.cell]) != (old := before[each.cell])
    ]
    seed = gradebook.terms.get("seed", fresh_seed()) if seed is None else seed
    if moved := gradebook.set_terms(
        worth, course=course.digest, seed=seed, late=course.late, is_mended=bool(mended)
    ):
        notes.append(f"Manual marks keep their share of the new points ({moved} changed).")
    if before != gradebook.points_in_force() or given:
        gradebook.penalise(late_policy)
    gradebook.commit()
    return Terms(course, seed, late_policy, notes)


def _original(assignment: Assignment) -> Course | None:
    """The first release wrote no course. In a shared root, course/ may be another assignment's."""
    if (own := assignment.root / "courses" / assignment.name).is_dir():
        return load_course(own)
    if not (assignment.root / "course" / "course.toml").is_file():
        return None
    course = load_course(assignment.root / "course")
    if assignment.released.needs_own_course and not any(course.own_files.values()):
        return None
    is_anothers = course.name != assignment.notebook and load_course().name == assignment.notebook
    return None if is_anothers else course


def _keep(course: Course, folder: Path, assignment: Assignment) -> None:
    if course.path in (folder.resolve(), folder.resolve() / "course.toml"):
        return
    partial = folder.with_name(".partial")
    staging.clear(partial)
    write_files(partial / "new", course.own_files, assignment.private_mode)
    staging.publish(partial / "new", folder, assignment.folder_mode)
    staging.clear(partial)
