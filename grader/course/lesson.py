"""The order in which the lesson teaches a course. Reports keep the course's own order."""

from grader.course.exercises import Exercise, Section
from grader.course.model import Course


def lesson(course: Course) -> dict[Section, list[Exercise]]:
    """A section waits for those that it builds on, unless they build on it in turn."""
    waiting = {s: [e for e in course.exercises if e.section == s] for s in course.sections}

    def is_ready(section: Section) -> bool:
        needs = {name for exercise in waiting[section] for name in exercise.needs}
        builds_on = {course.catalogue[name].section for name in needs if name in course.points}
        return builds_on.isdisjoint(waiting.keys() - {section})

    taught = {}
    while waiting:
        section = next(filter(is_ready, waiting), next(iter(waiting)))
        taught[section] = waiting.pop(section)
    return taught
