"""How a course's exercises are set: which of them, for how many points, and under what rules."""

import math
from dataclasses import replace

from grader.course.entry import REQUIRED, Entry
from grader.course.exercises import Exercise, Section
from grader.course.model import DEFAULT_LIMITS, Course, Late
from grader.course.questions import StatementQuestion
from grader.text import printable, suggestion

PLAIN_KEYS = ("title", "leave_out", "written", "forbid", "show_keys")
KEYS = (*PLAIN_KEYS, "points", "limits", "late")
_IMPORTED_AS = {"scikit-learn": "sklearn", "pytorch": "torch", "pillow": "pil"}


def with_settings(course: Course, settings: Entry) -> Course:
    left_out = _left_out(course, settings)
    chosen = _table(settings, "points", {*course.all_sections, *course.catalogue})
    limits = _table(settings, "limits", {*DEFAULT_LIMITS})
    catalogue = {name: _without(each, left_out) for name, each in course.catalogue.items()}
    points: dict[str, float] = {}
    for section in course.all_sections.values():
        members = [exercise for exercise in catalogue.values() if exercise.section == section]
        points |= _share_out(section, members, chosen, left_out)
    if not points:
        raise settings.error("leave_out", "leaves no exercise.")
    title = settings.text("title", REQUIRED) if "title" in settings.values else course.title
    return replace(
        course,
        title=printable(" ".join(title.split())),
        catalogue=catalogue,
        points=points,
        late=_late(_table(settings, "late", {*Late._fields})),
        forbid=tuple(_library(name, settings) for name in settings.texts("forbid")),
        show_keys=settings.flag("show_keys"),
        **{name: limits.amount(name, default) for name, default in DEFAULT_LIMITS.items()},
    )


def _table(settings: Entry, key: str, known: set[str]) -> Entry:
    table = settings.table(key)
    table.refuse_misplaced(set(PLAIN_KEYS) - known)
    table.allow(*known)
    return table


def _library(given: str, settings: Entry) -> str:
    """As it is imported, in lower case. Any other name would forbid nothing."""
    name = _IMPORTED_AS.get(given.lower(), given.lower())
    if "." in name:
        whole = printable(name.partition(".")[0])
        raise settings.error("forbid", f"takes whole libraries. Write '{whole}'.")
    return settings.name("forbid", name)


def _left_out(course: Course, settings: Entry) -> set[str]:
    """Written parts are left out unless `written` names their question, or its section."""
    questions = (e for e in course.catalogue.values() if isinstance(e, StatementQuestion))
    statements = [f"{each.id}.{letter}" for each in questions for letter in each.statements]
    known = [*course.all_sections, *course.catalogue, *statements]
    left_out = _named(settings, "leave_out", known, "exercise, section or statement")
    parts = (e for e in course.catalogue.values() if e.is_written)
    askers = {e.id: (e.id.removesuffix("_written"), e.section.id) for e in parts}
    known = [name for names in askers.values() for name in names]
    asked = _named(settings, "written", known, "question with a written part")
    return left_out | {part for part, names in askers.items() if asked.isdisjoint(names)}


def _named(settings: Entry, key: str, known: list[str], what: str) -> set[str]:
    for name in settings.texts(key):
        if name not in known:
            hint = suggestion(name, known)
            raise settings.error(key, f"names '{printable(name)}', which is no {what}.{hint}")
    return set(settings.texts(key))


def _without(exercise: Exercise, left_out: set[str]) -> Exercise:
    if not isinstance(exercise, StatementQuestion):
        return exercise
    letters = (letter for letter in exercise.statements if f"{exercise.id}.{letter}" in left_out)
    return replace(exercise, left_out=frozenset(letters))


def _late(late: Entry) -> Late | None:
    if not late.values:
        return None
    rule = Late(late.amount("percent_per_day", REQUIRED), late.amount("most", 100))
    for key, percent in rule._asdict().items():
        if percent > 100:
            raise late.error(key, "is a percentage, so it cannot be above 100.")
    return rule


def _share_out(
    section: Section, members: list[Exercise], chosen: Entry, left_out: set[str]
) -> dict[str, float]:
    """Points for each exercise of a section. An id that names both means the section."""
    kept = [
        exercise
        for exercise in members
        if left_out.isdisjoint((exercise.id, section.id))
        and (not isinstance(exercise, StatementQuestion) or exercise.parts)
    ]
    for name in {section.id, *(e.id for e in members)}.intersection(chosen.values):
        if not any(name in (exercise.id, section.id) for exercise in kept):
            raise chosen.error(name, "gives points to something that is left out.")
    given = {
        e.id: chosen.amount(e.id) for e in kept if e.id in chosen.values and e.id != section.id
    }
    own = {exercise.id: exercise.points for exercise in members if exercise.points}
    if section.id in chosen.values:
        # A written part's points come on top, so that asking for it changes no other mark.
        own = {exercise.id: own[exercise.id] for exercise in kept if exercise.is_written}
        sharing = [e for e in kept if e.id not in given and e.id not in own]
        remaining = chosen.amount(section.id) - sum(given[n] for n in given.keys() - own.keys())
        shares = _split(remaining, sharing)
        total = sum(shares.values())
        if not math.isclose(total, remaining, abs_tol=1e-6) or min(shares.values(), default=1) <= 0:
            raise chosen.error(section.id, "does not add up with its exercises' points.")
    else:
        sharing = [exercise for exercise in members if exercise.id not in own]
        shares = _split(section.points or sum(exercise.weight for exercise in sharing), sharing)
    return {exercise.id: (shares | own | given)[exercise.id] for exercise in kept}


def _split(total: float, exercises: list[Exercise]) -> dict[str, float]:
    """Share by weight in whole hundredths, rounding the running sum so that none is lost."""
    whole = sum(exercise.weight for exercise in exercises)
    shares, weight_so_far, given = {}, 0.0, 0.0
    for exercise in exercises:
        weight_so_far += exercise.weight
        due = total if weight_so_far == whole else round(total * weight_so_far / whole, 2)
        shares[exercise.id], given = round(due - given, 6), due
    return shares
