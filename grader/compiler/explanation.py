"""What `grade explain` says of a formula: lines of text under headings."""

from grader.compiler import typeset
from grader.course import Course
from grader.formulas.walkthrough import Walkthrough, walkthrough


def released(course: Course) -> list[str]:
    return typeset.released(course)


def compile(course: Course, name: str) -> Walkthrough:
    return walkthrough(course, course.formulas[name])
