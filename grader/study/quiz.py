"""The practice quiz: drawing its questions, and marking an answer as the graded ones are marked."""

import itertools
import math
import random
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from grader.checks import judges, keyed
from grader.checks.mismatch import Mismatch
from grader.course import Course
from grader.course.questions import Choice, ChoiceQuestion, StatementQuestion
from grader.course.tables import table
from grader.errors import KitError
from grader.probes.quiz import TABLE, Choices, Item, question_fields
from grader.probes.tables import NumberKey
from grader.text import listing, printable

LENGTH = 5
_LONGEST_ANSWER = 200
_SHORT_MARKS = {"y": "yes", "n": "no", "1": "true", "0": "false"}
# The comma in 1,500 may be of either kind.
_DECIMAL_COMMA = re.compile(r"(?![-+−]?[1-9]\d{0,2},\d{3}$)[-+−]?\d*,\d+")


class Verdict(NamedTuple):
    is_right: bool
    # What is wrong with this answer, where that can be told.
    advice: str = ""
    is_near: bool = False


class NotUnderstood(Exception):
    """What was typed is no answer, right or wrong. The message says what to type."""


def items_of(course: Course) -> list[Item]:
    """Less those about what the course leaves out."""
    if course.has_keys and not course.practice:
        return []
    are_set = {*course.points, *(section.id for section in course.sections)}
    items: list[Item] = table(course, "quiz", TABLE)
    return [item for item in items if are_set.issuperset((item.subject, *item.needs))]


def offered(course: Course) -> set[str]:
    """The exercises and sections that have questions of their own."""
    return {item.subject for item in items_of(course)}


def drawn(course: Course, name: str | None, count: int = LENGTH) -> list[Item]:
    """For an exercise or a section, or for anything. The subjects take turns."""
    if not (items := items_of(course)):
        raise KitError("This course has no practice questions.")
    subjects = list(dict.fromkeys(item.subject for item in items))
    if name is not None:
        exercises = course.select([name])
        ids = {name for each in exercises for name in (each.id, each.section.id)}
        if ids.isdisjoint(subjects):
            what = f"There are no practice questions for '{printable(name)}'."
            raise KitError(f"{what} There are some for {listing(subjects)}.")
        subjects = [subject for subject in subjects if subject in ids]
    random.shuffle(items)
    random.shuffle(subjects)
    turns = itertools.zip_longest(*([i for i in items if i.subject == s] for s in subjects))
    return [item for turn in turns for item in turn if item][:count]


def marked(course: Course, item: Item, typed: str) -> Verdict:
    typed = " ".join(typed.split()).rstrip(".!").strip("\"'`=≈~ ")
    if len(typed) > _LONGEST_ANSWER:
        raise NotUnderstood(f"That is too long. Give just {item.wanted}.")
    try:
        if isinstance(item.key, NumberKey):
            judges.number(item.key, _number(typed), "")
        elif isinstance(item.key, Choices):
            _judge_choices(course, item.key, typed)
        else:
            return Verdict(_truth(typed) == item.key)
    except Mismatch as mismatch:
        failure = mismatch.failure
        if failure.mistake == "impossible" and isinstance(item.key, NumberKey):
            return Verdict(False, f"That is impossible: {item.key.bounds[2]}.")
        advice = failure.advice
        if isinstance(item.key, Choices):
            # What is true of the right choice as well is no reason.
            for role, (right, *_) in zip(item.key.roles, item.key.fitting, strict=True):
                if trait := course.vocabulary.terms[role][right].trait:
                    advice = advice.replace(f" {trait}.", " does not fit this task.")
        return Verdict(False, advice, is_near=failure.mistake == "rounded")
    return Verdict(True)


def _number(typed: str) -> float:
    if _DECIMAL_COMMA.fullmatch(typed):
        typed = typed.replace(",", ".")
    number = keyed.typed_number(typed)
    if isinstance(number, str) or not math.isfinite(number):
        raise NotUnderstood("Work it out, and give one number with a decimal point, as in 1.2345.")
    return float(number)


def _truth(typed: str) -> bool:
    question = StatementQuestion(statements={}, **question_fields(""))
    with suppress(Mismatch):
        if (mark := keyed.mark(question, "", _SHORT_MARKS.get(typed.lower(), typed))) is not None:
            return mark
    raise NotUnderstood("Type t for true, or f for false.")


def _judge_choices(course: Course, key: Choices, typed: str) -> None:
    question = ChoiceQuestion(roles=key.roles, choices={}, **question_fields(""))
    advice = ""
    for given in _readings(typed, len(key.roles)):
        try:
            chosen = keyed.read_choice(course, question, (), given)
        except Mismatch as mismatch:
            advice = advice or mismatch.failure.advice
        else:
            return judges.choice(course, question, Choice(key.fitting, "", key.pairs), chosen)
    raise NotUnderstood(advice or f"Name the {', then a comma and the '.join(key.roles)}.")


def _readings(typed: str, roles: int) -> Iterator[str | list[str]]:
    """As it is; and then, since the comma gets left out, cut in two at each space."""
    typed = re.sub(r"[\"'`]|^\((?=.*\)$)|(?<=[\"'])\)$", "", typed)
    yield typed
    # With an "or" in it, a cut might hide one of the alternatives.
    if roles == 2 and not re.search(r"\bor\b", typed, re.IGNORECASE):
        yield from (
            [typed[: at.start()], typed[at.end() :]] for at in re.finditer("[ ,+/]+", typed)
        )
