"""What the assignment notebook calls. Nothing slow is imported until a call holds interrupts.

nbgrader takes a cell's last value as its score, and anything on stderr as a failure.
"""

import re
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from grader.errors import KitError
from grader.notebook.calm import calm, nbgrader_step, refuse_to_mark
from grader.notebook.kernel import Kernel, watched

if TYPE_CHECKING:
    from grader.course import Course, Exercise, Section

__all__ = ["chart", "check", "explain", "hint", "practice"]

# The exercise whose check failed last, if it has not passed since.
_in_hand: list[str] = []


@calm
def check(*names: object, points: float | None = None, **limits: Any) -> float | None:
    """Check an exercise or a section. With no name, show the total and what to do next."""
    if nbgrader_step() and points is None:
        return None
    if nbgrader_step() == "autograde":
        try:
            from grader.notebook.autograde import mark

            return mark(_kernel().folder, str(names[0]), points or 0, limits)
        except Exception as error:
            refuse_to_mark(error)
    from grader.notebook import checking

    course = replace(_course(), **limits)
    if not names:
        checking.check_all(_kernel(), course)
        return None
    ids = [_id_of(name, course) for name in names]
    if points is not None and ids[0] in course.catalogue:
        # A check cell means the exercise, even where its section has the same id.
        exercises = [course.catalogue[ids[0]]]
        course = replace(course, points=course.points | {ids[0]: float(points)})
    else:
        exercises = course.select(ids)
    report = checking.check_some(_kernel(), course, exercises)
    _in_hand[:] = [report.next_exercise.id] if report.next_exercise else []
    result, *others = report.exercises
    return None if others or result.status == "pending" else result.score


@calm
def hint(name: object = None, level: int = 1) -> None:
    """Show hints up to `level`, from 1 to 3. With no name, for the exercise that you are at."""
    from grader.notebook import study

    if isinstance(name, int):
        level, name = name, None
    if not str(level).isdecimal():
        raise KitError('The level is 1, 2 or 3, as in hint("name", 2).')
    print(study.hints(_course(), _subject(name), int(level)))


@calm
def explain(name: object = None) -> None:
    """Show the mathematics behind an exercise."""
    from grader.notebook import study

    print(study.explanation(_course(), _subject(name)))


@calm
def chart(*names: object) -> None:
    """Draw functions beside their derivatives."""
    if nbgrader_step():
        return
    from grader.notebook import study

    study.show_chart(_course(), [_id_of(name, _course()) for name in names])


@calm
def practice(name: object = None) -> None:
    """Take a short quiz on an exercise or a section. With no name, the questions are mixed."""
    if nbgrader_step():
        return
    from grader.notebook import quiz

    quiz.show(_course(), None if name is None else _id_of(name, _course()))


def _course() -> "Course":
    from grader.course import load_course

    return load_course()


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def _kernel() -> Kernel:
    if not (shell := _shell()):
        raise KitError("This works in a notebook. In a terminal, use: grade run")
    return watched(shell)


def _id_of(given: object, course: "Course") -> str:
    """Students write an exercise's title, or leave out the quotes and so pass the function."""
    if callable(given):
        held = _shell().user_ns if _shell() else {}
        own = (name for name in course.catalogue if held.get(name) is given)
        given = next(own, getattr(given, "__name__", given))
    if (name := str(given)) in course.catalogue:
        return name
    known: list[Exercise | Section] = [*course.exercises, *course.sections]
    spellings = {_plain(each.title): each.id for each in known}
    spellings |= {_plain(each.id): each.id for each in known}
    return spellings.get(_plain(name), name)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _subject(given: object) -> str:
    if given is not None:
        return _id_of(given, _course())
    if _in_hand:
        return _in_hand[0]
    from grader.notebook.checking import whole

    if result := whole(_kernel(), _course())[0].next_exercise:
        return result.id
    raise KitError("Nothing is left to do. To look at an exercise again, give its name in quotes.")


if _shell():
    _kernel()
