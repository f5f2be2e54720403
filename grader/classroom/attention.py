"""Who needs the instructor, and whose marks have changed."""

import statistics
from collections.abc import Callable
from typing import NamedTuple

from grader.classroom.lms.intake import Student
from grader.classroom.student_task import StudentResult
from grader.course import Course
from grader.text import listing, points, printable

NOT_GRADED = "Not graded"


class Concern(NamedTuple):
    title: str
    # What the instructor can do about it.
    remedy: str
    cases: list[tuple[Student, str]]
    # Whether the run itself names each case, and not only the overview.
    is_urgent: bool


def concerns(results: list[StudentResult], course: Course) -> list[Concern]:
    graded = [each.mark.automatic for each in results if each.mark.automatic is not None]
    low = statistics.median(graded or [0]) / 2
    by_mark = sorted(results, key=lambda each: each.mark.automatic or 0)

    def cases(reason: Callable[[StudentResult], str | bool]) -> list[tuple[Student, str]]:
        """`reason` gives a sentence, True where the title says it all, or nothing."""
        found = ((each.student, reason(each)) for each in by_mark)
        return [(student, "" if why is True else why) for student, why in found if why]

    def very_low(each: StudentResult) -> str:
        automatic, earned = each.mark.automatic, (each.mark.so_far or 0) + each.mark.penalty
        is_low = automatic is not None and (max(automatic, earned) < low or not automatic + earned)
        return f"{points(earned)} of {points(course.max_score)}." if is_low else ""

    def outdated(each: StudentResult) -> str:
        return f"Decided before the change: {listing(each.outdated)}." if each.outdated else ""

    found = [
        Concern(
            NOT_GRADED,
            "Mend the cause and run again, or give a total in adjustments.csv.",
            cases(lambda each: each.mark.status == "not_graded" and each.notes[0]),
            is_urgent=False,
        ),
        Concern("Very low", "Nothing, or under half of the median.", cases(very_low), False),
        Concern(
            "Missing files and unread answers",
            "A mark may depend on these.",
            cases(lambda each: " ".join(each.flags)),
            is_urgent=False,
        ),
        Concern(
            "Drafts",
            "Uploaded but never submitted. They are graded like the rest.",
            cases(lambda each: each.student.hand_in.draft),
            is_urgent=True,
        ),
        Concern(
            "Late by an unknown number of days",
            "Nothing is deducted until adjustments.csv has a row of the item late, with the days.",
            cases(lambda each: bool(course.late and each.mark.lacks_days)),
            is_urgent=True,
        ),
        Concern(
            "The work or its automatic mark has changed since your decision",
            "The decision still counts. To confirm it, edit its comment in adjustments.csv.",
            cases(outdated),
            is_urgent=True,
        ),
        Concern(
            "Decisions to check",
            "They are in adjustments.csv.",
            cases(lambda each: " ".join(each.mark.doubts)),
            is_urgent=True,
        ),
    ]
    return [concern for concern in found if concern.cases]


def changes(
    earlier: dict[str, tuple[str, float | None]], results: list[StudentResult]
) -> list[str]:
    """A line for each student of the last run whose mark is now another, the largest fall first."""
    found = []
    for each in results:
        now = (each.mark.status, each.mark.so_far)
        status, before = earlier.get(each.student.id, now)
        if _shown(status, before) != _shown(*now):
            step = 0.0 if before is None or now[1] is None else now[1] - before
            size = f" ({'+' if step > 0 else ''}{points(step)})" if round(step, 2) else ""
            line = f"{each.student.label}: {_shown(status, before)} -> {_shown(*now)}{size}"
            found.append((step, line))
    present = {each.student.id for each in results}
    gone = [
        f"{printable(id)}: {_shown(*mark)} -> no submission"
        for id, mark in earlier.items()
        if id not in present
    ]
    return gone + [line for _, line in sorted(found)]


def _shown(status: str, score: float | None) -> str:
    return "not graded" if score is None else points(score) + " so far" * (status == "pending")
