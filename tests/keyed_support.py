"""Grading one keyed question alone, which takes milliseconds."""

from support import LECTURE

from grader.grading.engine import Grader
from grader.submissions.reader import from_source


def graded(grader, name, body, course=LECTURE, **other_files):
    """The report for a function with this body, or that returns this expression."""
    exercise = course.catalogue[name]
    body = body if "return " in body else f"return {body}"
    indented = "".join(f"    {line}\n" for line in body.splitlines())
    code = f"import numpy as np\ndef {exercise.signature}:\n{indented}"
    files = {f"{exercise.section.module}.py": code, **other_files}
    return Grader(course, grader.launcher, 1).grade(from_source("work", files, course), [exercise])


def marked(grader, name, body, course=LECTURE):
    (result,) = graded(grader, name, body, course).exercises
    return result
