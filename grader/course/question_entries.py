"""The entries under [questions], and the vocabulary in which choices are named."""

import itertools
import math
import re
import string
from collections.abc import Iterator
from typing import Any

from grader.course import variants
from grader.course.entry import REQUIRED, Entry
from grader.course.exercise_entries import COMMON_KEYS, common_fields, title_of
from grader.course.exercises import Exercise, Section, WrittenQuestion
from grader.course.questions import (
    Choice,
    ChoiceQuestion,
    NumberQuestion,
    Pair,
    Statement,
    StatementQuestion,
    Term,
    Vocabulary,
)
from grader.text import printable, suggestion

# The key that makes each kind of question, and the others that go with it.
_KINDS = {
    "numbers": ("vary",),
    "statements": ("pool", "secret"),
    "choices": ("roles", "argument", "part_marks"),
}
_KEYS = (*COMMON_KEYS, *_KINDS, "title", "lesson", "text", "written")


def section(name: str, entry: Entry, variant: str) -> Section:
    """A question that names no section is one itself."""
    entry = variants.with_numbers(entry, variant)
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
    entry = variants.with_numbers(entry, variant)
    entry.allow(*_KEYS, *(key for kind in _KINDS if kind in entry.values for key in _KINDS[kind]))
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
        yield _statement_question(entry, variant, fields)
    else:
        yield choice_question(entry, vocabulary, fields)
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


def statement(entry: Entry) -> Statement:
    entry.allow(*Statement._fields, "topic")
    text = " ".join(entry.text("text", REQUIRED).split())
    return Statement(text, entry.flag("truth", REQUIRED), entry.text("explanation"))


def _statement_question(entry: Entry, variant: str, fields: dict[str, Any]) -> Exercise:
    usual, pool = _some_rows(entry, "statements"), entry.rows("pool")
    statements = [statement(row) for row in (*usual, *pool)]
    facts = [(row.flag("truth"), row.text("topic")) for row in (*usual, *pool)]
    if pool:
        if not entry.text("secret"):
            what = "Any long text that students cannot guess will do. It shuffles the pool."
            raise entry.error("secret", f"is missing. {what}")
        half, true = math.ceil(len(usual) / 2), sum(truth for truth, _ in facts)
        if min(true, len(facts) - true) < half:
            raise entry.error("pool", f"and 'statements' need {half} true and {half} false in all.")
    positions = list(range(len(usual)))
    if pool and variant:
        secret = f"{fields['id']} {entry.text('secret')}"
        positions = variants.drawn(facts, len(usual), secret, variant)
    return StatementQuestion(
        statements=dict(zip(_letters(), (statements[at] for at in positions), strict=False)),
        undrawn=tuple(each for at, each in enumerate(statements) if at not in positions),
        **fields,
    )


def choice_question(entry: Entry, vocabulary: Vocabulary, fields: dict[str, Any]) -> Exercise:
    roles, argument = entry.texts("roles", REQUIRED), entry.text("argument")

    def fitting(row: Entry) -> tuple[tuple[str, ...], ...]:
        for role in roles:
            for term in row.texts(role, REQUIRED):
                if term not in (known := vocabulary.terms.get(role, {})):
                    where = f"[vocabulary.{printable(role)}].{suggestion(term, known)}"
                    raise row.error(role, f"names '{printable(term)}', which is not in {where}")
        return tuple(map(row.texts, roles))

    def pair(row: Entry) -> Pair:
        row.allow(*roles, "saying")
        try:
            return Pair(fitting(row), re.compile(row.text("saying")).pattern)
        except re.error as error:
            raise row.error("saying", f"is no regular expression: {error}.") from error

    choices = {}
    for row in _some_rows(entry, "choices"):
        row.allow(*roles, "because", "pairs", *(["case"] if argument else []))
        case = row.text("case", REQUIRED if argument else "")
        if case in choices:
            raise row.error("case", "must differ for each choice, and needs an 'argument'.")
        pairs = tuple(map(pair, row.rows("pairs")))
        choices[case] = Choice(fitting(row), row.text("because"), pairs)
    right = (
        {
            (*terms, saying)
            for design, saying in ((each.fitting, ""), *each.pairs)
            for terms in itertools.product(*design)
        }
        for each in choices.values()
    )
    return ChoiceQuestion(
        roles=roles,
        choices=choices,
        arguments=(entry.name("argument", argument),) if argument else (),
        part_marks=entry.flag("part_marks"),
        cases_differ=not set.intersection(*right),
        **fields,
    )


def vocabulary(roles: dict[str, Entry], filler: list[str]) -> Vocabulary:
    def term(entry: Entry) -> Term:
        entry.allow(*Term._fields)
        also, alone = (tuple(re.findall(r"\w+", entry.text(k).lower())) for k in ("also", "alone"))
        return Term(also, entry.text("trait"), alone, entry.flag("general"))

    terms = {role: {n: term(each.table(n)) for n in each.values} for role, each in roles.items()}
    return Vocabulary(terms, tuple(filler))
