"""`grade autograde`: workers grade and stage, and this process records and publishes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from grader.classroom.marking import Marking
from grader.classroom.nbgrader import staging
from grader.classroom.nbgrader.course import NbgraderCourse
from grader.classroom.nbgrader.graded_notebook import released
from grader.classroom.nbgrader.staging import Marked, NotGraded
from grader.classroom.pool import Workers
from grader.course import DEFAULT_LIMITS, Course
from grader.errors import KitError, Unreadable
from grader.text import printable

# How many students go into one transaction of the gradebook.
_BATCH = 50


def students_to_grade(nbgrader: NbgraderCourse, chosen: Sequence[str]) -> list[str]:
    students = nbgrader.students()
    if absent := sorted(set(chosen) - set(students)):
        raise KitError(f"{printable(absent[0])} has no submission of {nbgrader.name}.")
    if not students:
        raise KitError(f"There are no submissions of {nbgrader.name}. Run `nbgrader collect`.")
    return list(dict.fromkeys(chosen)) or students


def course_to_apply(nbgrader: NbgraderCourse, given: Course) -> Course:
    """The released notebook's. A course file can still change the time limits."""
    course = released(nbgrader.layout().release).course
    if not given.text:
        return course
    if given.points != course.points:
        raise KitError(
            "The course file's exercises or points are not those of the released notebook, by"
            " which nbgrader marks. Leave out --course, or release the assignment with that file."
        )
    return replace(course, **{name: getattr(given, name) for name in DEFAULT_LIMITS})


def autograde(
    nbgrader: NbgraderCourse, students: list[str], marking: Marking, workers: Workers
) -> Iterator[Marked | NotGraded]:
    layout, timestamps = nbgrader.layout(), {}
    for student in students:
        try:
            timestamps[student] = nbgrader.admit(student)
        except Unreadable as error:
            yield _with_warning(nbgrader, NotGraded(student, str(error)))
    folders = [(student, nbgrader.path("submitted", student)) for student in timestamps]
    staging.clear(layout.staging)
    layout.staging.mkdir(parents=True)
    batch: list[Marked] = []
    try:
        done = workers.each(partial(staging.stage, layout, marking), folders)
        for count, each in enumerate(done, start=1):
            if isinstance(each, Marked):
                batch.append(each)
            if len(batch) == _BATCH or count == len(folders):
                # First, since nbgrader takes a folder in autograded/ to mean recorded marks.
                nbgrader.record(batch, timestamps)
                for marked in batch:
                    staging.publish(marked, nbgrader.path("autograded", marked.student))
                batch = []
            yield each if isinstance(each, Marked) else _with_warning(nbgrader, each)
    finally:
        staging.clear(layout.staging)


def _with_warning(nbgrader: NbgraderCourse, ungraded: NotGraded) -> NotGraded:
    if not nbgrader.path("autograded", ungraded.student).exists():
        return ungraded
    return ungraded._replace(cause=f"{ungraded.cause} The earlier marks still stand.")
