"""The public questions of the entries under [practice]. They make one table."""

from collections.abc import Iterator
from typing import Any

from grader.compiler.numbers import key_of
from grader.course import Course, question_entries
from grader.course.entry import REQUIRED, Entry
from grader.course.exercise_entries import called_in
from grader.course.questions import ChoiceQuestion, NumberQuestion, StatementQuestion
from grader.course.tables import table
from grader.probes.quiz import Choices, Item, question_fields
from grader.probes.tables import NumberKey
from grader.text import printable, suggestion


def compile(course: Course, name: str) -> list[Item]:
    items = [item for each in course.practice.items() for item in _items(course, *each)]
    return list(_without_graded(course, items))


def _items(course: Course, name: str, entry: Entry) -> Iterator[Item]:
    entry.allow("for", "numbers", "statements", "choices", "roles")
    subject, known = entry.text("for", name), [*course.catalogue, *course.all_sections]
    if subject not in known:
        what = f"is for '{printable(subject)}', which is no exercise or section."
        raise entry.error("", what + suggestion(subject, known))
    if entry.values.keys().isdisjoint(("numbers", "statements", "choices")):
        raise entry.error("", "must have 'numbers', 'statements' or 'choices'.")
    graded = course.catalogue.get(subject)

    def item(row: Entry, key: NumberKey | bool | Choices, explanation: str) -> Item:
        for need in (needs := row.texts("needs")):
            if need not in course.catalogue:
                what = f"names '{printable(need)}', which is no exercise."
                raise row.error("needs", what + suggestion(need, course.catalogue))
        # What the graded question calls is fair to ask about for as long as that is set.
        called = called_in(row.text("value"), course.catalogue)
        needs += tuple(each for each in called if not graded or each not in graded.needs)
        return Item(subject, needs, _text(row), key, " ".join(explanation.split()))

    for row in entry.rows("numbers"):
        row.allow("text", "value", "explanation", "needs")
        question = NumberQuestion(numbers=(), **_fields(row))
        key = key_of(course, question, row.text("value", REQUIRED))
        yield item(row, key, row.text("explanation"))
    for row in entry.rows("statements"):
        row.allow("text", "truth", "explanation", "needs")
        yield item(row, row.flag("truth", REQUIRED), row.text("explanation"))
    if rows := entry.rows("choices"):
        roles = entry.texts("roles", graded.roles if isinstance(graded, ChoiceQuestion) else ())
        keys = _choices(course, entry, roles or entry.texts("roles", REQUIRED))
        for row, choices in zip(rows, keys, strict=True):
            yield item(row, choices, row.text("because"))


def _text(row: Entry) -> str:
    return " ".join(row.text("text", REQUIRED).split())


def _fields(row: Entry) -> dict[str, Any]:
    return question_fields(_text(row), row.origin)


def _choices(course: Course, entry: Entry, roles: tuple[str, ...]) -> list[Choices]:
    """Read as a graded question that has a case for each row."""
    cases = []
    for number, row in enumerate(entry.rows("choices")):
        row.allow("text", *roles, "because", "pairs", "needs")
        shared = {key: value for key, value in row.values.items() if key not in ("text", "needs")}
        cases.append(shared | {"case": str(number)})
    values = {"roles": list(roles), "argument": "case", "choices": cases}
    question = question_entries.choice_question(
        Entry(values, entry.file, entry.key), course.vocabulary, question_fields("", entry.origin)
    )
    assert isinstance(question, ChoiceQuestion)
    return [Choices(roles, each.fitting, each.pairs) for each in question.choices.values()]


def _without_graded(course: Course, items: list[Item]) -> Iterator[Item]:
    """A course may come to grade what its base, or an earlier term, asks for practice."""
    texts: set[str] = set()
    keys: list[NumberKey] = []
    for each in course.catalogue.values():
        if isinstance(each, StatementQuestion):
            texts.update(s.text.casefold() for s in (*each.statements.values(), *each.undrawn))
        elif isinstance(each, NumberQuestion) and any(i.is_number for i in items):
            keys += table(course, "numbers", each.id)

    def is_graded(number: float) -> bool:
        """A probability is given away by its complement too."""
        return any(
            abs(mirror - key.value) <= key.within
            for key in keys
            for mirror in ((number, 1 - number) if key.bounds[:2] == (0, 1) else (number,))
        )

    for item in items:
        if not isinstance(key := item.key, NumberKey):
            if item.text.casefold() not in texts:
                yield item
        elif not is_graded(key.value):
            mistakes = [mistake for mistake in key.mistakes if not is_graded(mistake[0])]
            yield item._replace(key=key._replace(mistakes=mistakes))
