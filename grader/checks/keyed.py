"""Reading keyed answers as students type them. What the right answers are is not known here."""

import itertools
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from grader.checks.answer import Answer
from grader.checks.mismatch import BadReply, Failure, Mismatch, show, show_call
from grader.checks.spelling import UNKNOWN, terms_in
from grader.course import Course
from grader.course.questions import ChoiceQuestion, StatementQuestion
from grader.mistakes import NO_RETURN
from grader.probes import as_numbers
from grader.sandbox.calls import Call
from grader.text import listing, printable

_TRUTH = {"true": True, "t": True, "yes": True, "false": False, "f": False, "no": False}
# The mark, and perhaps a reason.
_MARK = re.compile(
    r"(\w+)(?:\W*$|(?:\s*[,.:;(–—-]|\s+(?:because|since|as)\b)(?!\W*(?:or|false|true)\b))"
)
_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*", re.ASCII | re.IGNORECASE)
_DECIMAL_COMMA = (
    "decimal-comma",
    "To Python a comma separates two numbers. Write decimals with a point, as in 1.5.",
)
# What a function raises when it has no branch for its argument.
_NO_BRANCH = ("KeyError", "ValueError", "NotImplementedError", "UnboundLocalError")


@dataclass(frozen=True, eq=False)
class InDoubt(Failure):
    """It rests on words that a person might read better."""

    # The call, and the words that it gave.
    words: str = ""


class PartlyAnswered(Failure):
    """Nothing is known to be wrong, and it may be handed in as it is."""


def numbers(answer: Answer, count: int) -> list[float | None]:
    """None stands for one that is left blank."""
    given = answer.once()
    items = list(given.values()) if isinstance(given, dict) else given
    items = [typed_number(item) for item in (items if isinstance(items, list) else [items])]
    filled = [item for item in items if item is not None]
    array = as_numbers(filled) if filled else None
    found = [] if array is None else array.ravel().tolist()
    if len(items) == count and 0 < len(found) == len(filled):
        return [None if item is None else found.pop(0) for item in items]
    if len(found) == count and len(filled) == len(items):
        return list(found)
    text = _expected(
        answer.exercise.id, (), given, "one number" if count == 1 else f"{count} numbers"
    )
    halves = sum(a.is_integer() and b.is_integer() and b > 0 for a, b in itertools.pairwise(found))
    is_typed = any(isinstance(i, str) and re.fullmatch(r"\s*-?\d+,\d+\s*", i) for i in items)
    if is_typed or 0 < len(found) - count <= min(halves, count):
        raise Mismatch(text, *_DECIMAL_COMMA)
    raise _malformed(text, given)


def typed_number(item: Any) -> Any:
    typed = item.replace("−", "-") if isinstance(item, str) else ""
    return np.array(float(typed)) if _NUMBER.fullmatch(typed) else item


def marks(answer: Answer, question: StatementQuestion) -> dict[str, Any]:
    """By letter, as they were given. `mark` reads one."""
    given, by_letter = answer.once(), None
    items = given
    if isinstance(given, list) and [*map(type, given)] == [dict]:
        items = given[0]  # A comma after the closing brace.
    if isinstance(given, str) and re.fullmatch(r"[TF, ]+", given.upper()):
        items = re.findall("[TF]", given.upper())
    if isinstance(items, dict):
        by_letter = {key.strip(" .()").lower(): mark for key, mark in items.items()}
    elif isinstance(items, list) or (isinstance(items, np.ndarray) and items.ndim == 1):
        # It may have been written before a statement was left out.
        letters = question.parts if len(items) == len(question.parts) else question.statements
        by_letter = dict(zip(letters, items, strict=True)) if len(items) == len(letters) else None
    wanted = f'a dictionary with the keys "{question.parts[0]}" to "{question.parts[-1]}"'
    if by_letter is None:
        raise _malformed(_expected(question.id, (), given, wanted), given)
    if strange := [key for key in by_letter if key not in question.statements]:
        text = f"{question.id}() has the key {show(strange[0])}; expected {wanted}."
        raise Mismatch(InDoubt(text, words=f"{question.id}() gave {_quoted(given)}."))
    return {letter: by_letter.get(letter) for letter in question.parts}


def mark(question: StatementQuestion, letter: str, given: Any) -> bool | None:
    if isinstance(given, (np.ndarray, np.number)) and given.ndim == 0 and given in (0, 1):
        return bool(given)
    typed = given.strip().lower() if isinstance(given, str) else None
    if given is None or typed in ("", "?", "none"):
        return None
    if typed and (word := _MARK.match(typed)) and word[1] in _TRUTH:
        return _TRUTH[word[1]]
    text = f"{question.id}() marks ({letter}) {_quoted(given)}; expected True, False or None."
    raise _malformed(text, given)


class Chosen(NamedTuple):
    # For each role, the usual names. There are several in an answer like "this or that".
    terms: list[frozenset[str]]
    as_given: str
    texts: list[str]


def choice(answer: Answer, question: ChoiceQuestion, case: str) -> Chosen:
    """Its terms may be UNKNOWN."""
    args = (case,) if question.arguments else ()
    if (gap := _gap(answer, args)) and not all(_gap(answer, (c,)) for c in question.parts if args):
        advice = (
            f"It has an answer for another {question.arguments[0]}, but none for this one. See that"
            f' it tests for "{case}", spelled exactly so, and returns an answer there.'
        )
        raise Mismatch(gap, "wrong-branch", advice)
    return read_leniently(answer.course, question, args, answer.once(*args))


def _gap(answer: Answer, args: tuple[str, ...]) -> str:
    """What happened, if the function came to no answer."""
    try:
        given = answer.once(*args)
    except Mismatch as mismatch:
        error = mismatch.failure.error if isinstance(mismatch.failure, BadReply) else None
        return str(mismatch.failure) if error and error.kind in _NO_BRANCH else ""
    return f"{show_call(answer.exercise.id, Call(args))} gave None." if given is None else ""


def read_choice(
    course: Course, question: ChoiceQuestion, args: tuple[str, ...], given: Any
) -> Chosen:
    """Raises unless every term is known."""
    return recognised(question, read_leniently(course, question, args, given))


def recognised(question: ChoiceQuestion, chosen: Chosen) -> Chosen:
    if advice := unread(question, chosen):
        raise Mismatch(chosen.as_given, "unrecognised", advice)
    return chosen


def unread(question: ChoiceQuestion, chosen: Chosen) -> str:
    """Advice on the words that name nothing known, if there are any."""
    return " ".join(
        f"The grader knows no {role} called {show(text)}. Give just its usual name."
        if text.strip()
        else f"The {role} is blank."
        for role, text, terms in zip(question.roles, chosen.texts, chosen.terms, strict=True)
        if UNKNOWN in terms
    )


def read_leniently(
    course: Course, question: ChoiceQuestion, args: tuple[str, ...], given: Any
) -> Chosen:
    roles, items = question.roles, given if isinstance(given, list) else [given]
    if isinstance(given, dict):
        by_role = ([v for k, v in given.items() if role.lower() in k.lower()] for role in roles)
        items = [found[0] for found in by_role if len(found) == 1]
    elif isinstance(given, str) and len(roles) > 1:
        items = [item.strip() for item in re.split(r"[,;]|\s(?:and|with|\+)\s", given)]
    is_text = [isinstance(item, str) for item in items if item is not None]
    if len(items) != len(roles) or not is_text or not all(is_text):
        count = "one string" if len(roles) == 1 else "two strings" if len(roles) == 2 else "strings"
        wanted = f"{count} in quotes: the {listing(roles)}"
        raise _malformed(_expected(question.id, args, given, wanted), given)
    texts = ["none" if item is None else item for item in items]
    text = f"{show_call(question.id, Call(args))} gave ({', '.join(map(_quoted, items))})."

    def read(texts: list[str]) -> list[frozenset[str]]:
        return [terms_in(*each, course.vocabulary) for each in zip(texts, roles, strict=True)]

    terms = read(texts)
    if UNKNOWN in set().union(*terms) and UNKNOWN not in set().union(*read(texts[::-1])):
        raise Mismatch(text, "swapped-arguments", f"Name the {' first, then the '.join(roles)}.")
    return Chosen(terms, text, texts)


def _quoted(given: Any) -> str:
    """With enough of its words for a person to mark it."""
    if isinstance(given, dict):
        return printable(f"{{{', '.join(f'{k!r}: {_quoted(v)}' for k, v in given.items())}}}")
    if isinstance(given, list) and any(isinstance(item, str) for item in given):
        return printable(f"({', '.join(map(_quoted, given))})")
    return printable(repr(given), 200) if isinstance(given, str) else show(given)


def _expected(name: str, args: tuple[str, ...], given: Any, wanted: str) -> str:
    return f"{show_call(name, Call(args))} gave {_quoted(given)}; expected {wanted}."


def _malformed(text: str, given: Any) -> Mismatch:
    if given is None:
        return Mismatch(text, *NO_RETURN)
    items = given.values() if isinstance(given, dict) else given
    words = items if isinstance(given, (dict, list)) else [given]
    # A function in place of its name is an answer too, to a person who reads the code.
    has_words = any(
        item.strip() if isinstance(item, str) else "func" in getattr(item, "description", "")
        for item in words
    )
    return Mismatch(InDoubt(text, "unrecognised", words=text) if has_words else text)
