"""Noticing that work has changed since a decision was made on it. The JSON report remembers."""

from typing import Any

from grader.classroom.adjustments import EXTENSION, LATE, TOTAL, Decision, covered_by
from grader.course import Course
from grader.storage import digest


def with_work(
    decisions: tuple[Decision, ...], earlier: dict[str, Any], now: dict[str, Any], course: Course
) -> tuple[list[dict[str, Any]], list[str]]:
    """Each decision with the work that it was made on, and the items whose work is now another.

    A new or edited row was made on what the instructor could see, which is the earlier report.
    """
    known = {
        Decision(made["item"], made["value"], made["comment"]): made["work"]
        for made in earlier.get("decisions", ())
    }
    stored, outdated = [], []
    for decision in decisions:
        work = _work(decision.item, now, course)
        # The first release's reports do not hold the answers.
        seen = _work(decision.item, earlier, course) if "decisions" in earlier else work
        then = known.get(decision, seen)
        stored.append(decision._asdict() | {"work": then})
        has_changed = bool(then) != bool(work) or any(then.get(k, v) != v for k, v in work.items())
        if has_changed and decision.item != EXTENSION:
            outdated.append(decision.item or "comment")
    return stored, list(dict.fromkeys(outdated))


def _work(item: str, record: dict[str, Any], course: Course) -> dict[str, str]:
    """A digest of each answer that an item is about and, if it sets points, of their marks."""
    covered = covered_by(course)
    names, sets_points = covered.get(item, covered[TOTAL]), item not in ("", LATE)
    work = {
        e["id"]: digest(e.get("answer"), sets_points and (e["score"], e["max_score"]))[:8]
        for section in record.get("sections", ())
        for e in section["exercises"]
        if e["id"] in names
    }
    return work | {"": str(len(names))} if work and sets_points else work
