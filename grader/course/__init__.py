"""A course as a value, and loading one from its folder."""

from grader.course.exercises import Exercise, Section
from grader.course.loading import load_course
from grader.course.model import DEFAULT_LIMITS, Course, Late, fresh_seed

__all__ = [
    "DEFAULT_LIMITS",
    "Course",
    "Exercise",
    "Late",
    "Section",
    "fresh_seed",
    "load_course",
]
