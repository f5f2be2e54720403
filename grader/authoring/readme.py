"""The README of a student release."""

from pathlib import Path
from string import Template

from grader.course import Course
from grader.reports.markdown import escaped
from grader.study.lab.runner import experiments_of
from grader.study.quiz import offered

_TEMPLATE = Path(__file__).with_name("templates") / "student_readme.md"


def student_readme(course: Course) -> str:
    first = course.exercises[0]
    extras = {
        "| Quiz yourself | `grade practice` |\n": offered(course),
        "| Experiment with your own functions | `grade lab` |\n": experiments_of(course),
    }
    return Template(_TEMPLATE.read_text(encoding="utf-8")).substitute(
        title=escaped(course.title),
        first=first.id,
        first_file=f"{first.section.module}.py",
        notebook=course.name,
        extras="".join(row for row, is_offered in extras.items() if is_offered),
    )
