"""From the automatic marks, the instructor's decisions and lateness to the mark that counts."""

import math
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from grader.classroom.adjustments import EXTENSION, LATE, TOTAL, Decision, covered_by
from grader.classroom.lms.lateness import HandIn
from grader.course import Course
from grader.results import Report
from grader.text import points

# "pending" work waits for a person to mark a written answer.
Status = Literal["graded", "pending", "not_graded"]


class Step(NamedTuple):
    """A line of the way from the automatic mark to the final one, as the student reads it."""

    about: str
    change: str
    comment: str = ""

    def __str__(self) -> str:
        return " ".join(
            filter(None, (self.about and f"{self.about}: {self.change}.", self.comment))
        )


class FinalMark(NamedTuple):
    status: Status
    automatic: float | None
    # After the penalty, and without what is pending. None if not graded.
    so_far: float | None
    penalty: float
    # None where nobody has given the points yet.
    exercises: dict[str, float | None]
    sections: dict[str, float | None]
    sections_so_far: dict[str, float]
    # The written answers that keep the mark pending.
    waiting: list[str]
    # After any extension. None if that is not known.
    late: bool | None
    # Known to be late, but not by how much.
    lacks_days: bool
    steps: list[Step]
    # For the instructor: decisions that may not do what was meant.
    doubts: list[str]

    @property
    def score(self) -> float | None:
        return self.so_far if self.status == "graded" else None


def final_mark(
    report: Report | None, decisions: Sequence[Decision], hand_in: HandIn, course: Course
) -> FinalMark:
    """A section's points stand for all its automatic ones, and a total's for everything."""
    decided = {decision.item: decision.value for decision in decisions}
    covered = covered_by(course)
    automatic = {e.id: e.score for e in report.exercises if e.status != "pending"} if report else {}
    exercises: dict[str, float | None] = {name: automatic.get(name) for name in course.points}
    exercises |= {covered[i][0]: decided[i] for i in decided if len(covered.get(i, ())) == 1}
    by_section: dict[str, list[float | None]] = {
        s.id: [decided.get(s.id, 0.0)] for s in course.sections
    }
    for exercise in course.exercises:
        if exercise.is_written or exercise.section.id not in decided:
            by_section[exercise.section.id].append(exercises[exercise.id])
    settled = {name for item in decided.keys() & covered for name in covered[item]}
    waiting = [name for name in course.points if name not in automatic and name not in settled]
    status: Status = "graded" if not waiting else "pending" if report else "not_graded"
    earned = decided.get(TOTAL, _sum(part for parts in by_section.values() for part in parts))

    late, days = _lateness(hand_in, decided)
    percent = course.late.percent(days) if course.late and days else 0
    penalty = 0.0 if status == "not_graded" else round(earned * percent / 100, 6)
    steps = [_step(decision, covered, automatic, course) for decision in decisions]
    if penalty and days:
        change = f"{points(percent)}% of {points(earned)} points is taken off"
        steps.append(Step(f"Penalty for {_days(math.ceil(days - 1e-9))}", change))
    return FinalMark(
        status,
        automatic=report.score if report else None,
        so_far=None if status == "not_graded" else round(earned - penalty, 6),
        penalty=penalty,
        exercises=exercises,
        sections={name: None if None in p else _sum(p) for name, p in by_section.items()},
        sections_so_far={name: _sum(parts) for name, parts in by_section.items()},
        waiting=waiting if report else [],
        late=late,
        lacks_days=bool(late and not days),
        steps=steps,
        doubts=_doubts(decided, covered, automatic, course),
    )


def _lateness(hand_in: HandIn, decided: dict[str, float]) -> tuple[bool | None, float | None]:
    days = decided.get(LATE, hand_in.days_late)
    if days is None:
        return hand_in.late, None
    days = max(round(days - decided.get(EXTENSION, 0), 9), 0)
    return days > 0, days


def _step(
    decision: Decision, covered: dict[str, list[str]], automatic: dict[str, float], course: Course
) -> Step:
    item, value, comment = decision
    if not item:
        return Step("", "", comment)
    if item in (LATE, EXTENSION):
        return Step(item.capitalize(), _days(value), comment)
    change = f"{points(value)} of {points(_sum(map(course.points.get, covered[item])))} points"
    if known := [automatic[name] for name in covered[item] if name in automatic]:
        change += f", in place of the automatic {points(sum(known))}"
    titles = {section.id: section.title for section in course.sections} | {TOTAL: "Total"}
    return Step(titles.get(item, item), change, comment)


def _doubts(
    decided: dict[str, float],
    covered: dict[str, list[str]],
    automatic: dict[str, float],
    course: Course,
) -> list[str]:
    items = [item for item in decided if item in covered]
    doubts = [
        f"The points for {item} do not count, since {wider} is set too."
        for item in items
        for wider in items
        if set(covered[item]) < set(covered[wider])
    ]
    for item in items:
        before = _sum(map(automatic.get, covered[item]))
        if (
            covered[item][1:]
            and decided[item] <= course.points.get(item, -1)
            and decided[item] < before
        ):
            change = f"lowers it from {points(before)} to {points(decided[item])}"
            doubts.append(
                f"{item} means the whole question, with its code, so the decision {change}."
            )
    return doubts


def _days(count: float) -> str:
    return f"{points(count)} day{'' if count == 1 else 's'}"


def _sum(parts: Iterable[float | None]) -> float:
    return round(sum((part or 0.0 for part in parts), 0.0), 6)
