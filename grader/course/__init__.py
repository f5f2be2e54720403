"""A course as a value, and loading one."""

from grader.course.exercises import Exercise, Section
from grader.course.settings import (
    DEFAULT_LIMITS,
    Course,
    Late,
    fresh_seed,
    load_course,
    parse_course,
)

__all__ = [
    "DEFAULT_LIMITS",
    "Course",
    "Exercise",
    "Late",
    "Section",
    "fresh_seed",
    "load_course",
    "parse_course",
]
