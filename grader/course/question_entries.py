"""The entries under [questions], and the vocabulary in which choices are named."""

import itertools
import re
import string
from collections.abc import Iterator
from typing import Any

from grader.course.entry import REQUIRED, Entry
from grader.course.exercise_entries import COMMON_KEYS, common_fields, title_of
from grader.course.exercises import Exercise, Section, WrittenQuestion
from grader.course.questions import (
    Choice,
    ChoiceQuestion,
    NumberQuestion,
    Statement,
    StatementQuestion,
    Term,
    Vocabulary,
)
from grader.text import printable, suggestion

_KINDS = ("numbers", "statements", "choices")
_KEYS = (*COMMON_KEYS, *_KINDS, "title", "lesson", "text", "written", "roles", "argument", "pool")


def section(name: str, entry: Entry) -> Section:
    """A question that names no section is one itself."""
    title = printable(entry.text("title", title_of(name)))
    return Section(name, title, "questions", entry.amount("points"), entry.text("lesson"))


def of_question(
    name: str,
    entry: Entry,
    layer: int,
    sections: dict[str, Section],
    vocabulary: Vocabulary,
    variant: str,
) -> Iterator[Exercise]:
    """The question, and its written part if it has one."""
    entry.allow(*_KEYS)
    if sum(kind in entry.values for kind in _KINDS) != 1:
        raise entry.error("", "must have one of 'numbers', 'statements' and 'choices'.")
    fields = common_fields(entry, sections, entry.name("", name))
    is_section = fields["section"].id == name
    fields |= {
        "id": name,
        "layer": layer,
        "title": fields["section"].title if is_section else name,
        "text": entry.text("text", REQUIRED),
        "points": None if is_section else fields["points"],
    }
    if "numbers" in entry.values:
        yield NumberQuestion(numbers=entry.texts("numbers", REQUIRED), **fields)
    elif "statements" in entry.values:
        statements = map(_statement, _some_rows(entry, "statements"))
        yield StatementQuestion(
            statements=dict(zip(_letters(), statements, strict=False)), **fields
        )
    else:
        yield _choice_question(entry, vocabulary, fields)
    if (written := entry.table("written")).values:
        written.allow("text", "points", "model_answer", "rubric")
        yield WrittenQuestion(
            id=f"{name}_written",
            title=f"{name}_written",
            section=fields["section"],
            origin=written.origin,
            layer=layer,
            points=written.amount("points", 2),
            text=written.text("text", REQUIRED),
            model_answer=written.text("model_answer", REQUIRED),
            rubric=written.texts("rubric", REQUIRED),
        )


def _some_rows(entry: Entry, key: str) -> list[Entry]:
    if not (rows := entry.rows(key)):
        raise entry.error(key, "is empty.")
    return rows


def _letters() -> Iterator[str]:
    """a to z, then aa, ab and so on."""
    for length in itertools.count(1):
        yield from map("".join, itertools.product(string.ascii_lowercase, repeat=length))


def _statement(entry: Entry) -> Statement:
    entry.allow(*Statement._fields, "topic")
    text = " ".join(entry.text("text", REQUIRED).split())
    return Statement(text, entry.flag("truth", REQUIRED), entry.text("explanation"))


def _choice_question(entry: Entry, vocabulary: Vocabulary, fields: dict[str, Any]) -> Exercise:
    roles, argument = entry.texts("roles", REQUIRED), entry.text("argument")
    choices = {}
    for row in _some_rows(entry, "choices"):
        row.allow(*roles, "because", *(["case"] if argument else []))
        for role in roles:
            for term in row.texts(role, REQUIRED):
                if term not in (known := vocabulary.terms.get(role, {})):
                    where = f"[vocabulary.{printable(role)}].{suggestion(term, known)}"
                    raise row.error(role, f"names '{printable(term)}', which is not in {where}")
        case = row.text("case", REQUIRED if argument else "")
        if case in choices:
            raise row.error("case", "must differ for each choice, and needs an 'argument'.")
        choices[case] = Choice(tuple(map(row.texts, roles)), row.text("because"))
    arguments = (entry.name("argument", argument),) if argument else ()
    return ChoiceQuestion(roles=roles, choices=choices, arguments=arguments, **fields)


def vocabulary(roles: dict[str, Entry], filler: list[str]) -> Vocabulary:
    def term(entry: Entry) -> Term:
        entry.allow(*Term._fields)
        return Term(tuple(re.findall(r"\w+", entry.text("also").lower())), entry.text("trait"))

    terms = {role: {n: term(each.table(n)) for n in each.values} for role, each in roles.items()}
    return Vocabulary(terms, tuple(filler))
