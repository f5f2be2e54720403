"""Filling the cache while Gradescope builds its image, and proving that the image can grade."""

from grader.compiler import released_tables
from grader.course import load_course
from grader.course.tables import table
from grader.grading.engine import Grader
from grader.sandbox.launcher import Launcher

if __name__ == "__main__":
    course = load_course()
    for kind, name in released_tables(course):
        table(course, kind, name)
    with Launcher() as launcher:
        Grader(course, launcher).prove()
