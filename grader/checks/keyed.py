"""Reading keyed answers as students type them. What the right answers are is not known here."""

import re
from typing import Any, NamedTuple

import numpy as np

from grader.checks.answer import Answer
from grader.checks.causes import NO_RETURN
from grader.checks.mismatch import Mismatch, show, show_call
from grader.checks.spelling import terms_in
from grader.course import Course
from grader.course.questions import ChoiceQuestion, StatementQuestion
from grader.probes import as_numbers
from grader.sandbox.program import Call

_TRUTH = {"true": True, "t": True, "false": False, "f": False}


def numbers(answer: Answer, count: int) -> list[float]:
    given = answer.once()
    items = list(given.values()) if isinstance(given, dict) else given
    found = as_numbers([_number(item) for item in (items if isinstance(items, list) else [items])])
    if found is None or found.size != count:
        wanted = "one number" if count == 1 else f"{count} numbers"
        raise _malformed(answer.exercise.id, given, wanted)
    return list(found.ravel().tolist())


def _number(item: Any) -> Any:
    is_typed = isinstance(item, str) and re.fullmatch(r"\s*[-+]?(\d+\.?\d*|\.\d+)\s*", item)
    return np.array(float(item)) if is_typed else item


def marks(answer: Answer, question: StatementQuestion) -> dict[str, bool | None]:
    given, by_letter = answer.once(), None
    if isinstance(given, dict):
        by_letter = {key.strip(" .()").lower(): mark for key, mark in given.items()}
    elif isinstance(given, list) or (isinstance(given, np.ndarray) and given.ndim == 1):
        # It may have been written before a statement was left out.
        letters = question.parts if len(given) == len(question.parts) else question.statements
        by_letter = dict(zip(letters, given, strict=True)) if len(given) == len(letters) else None
    if by_letter is None or not by_letter.keys() <= question.statements.keys():
        wanted = f'a dictionary with the keys "{question.parts[0]}" to "{question.parts[-1]}"'
        raise _malformed(question.id, given, wanted)
    return {letter: _mark(question.id, letter, by_letter.get(letter)) for letter in question.parts}


def _mark(name: str, letter: str, mark: Any) -> bool | None:
    if mark is None:
        return None
    if isinstance(mark, str) and mark.strip().lower() in _TRUTH:
        return _TRUTH[mark.strip().lower()]
    if isinstance(mark, (np.ndarray, np.number)) and mark.ndim == 0 and mark in (0, 1):
        return bool(mark)
    raise Mismatch(f"{name}() marks ({letter}) {show(mark)}; expected True or False.")


class Chosen(NamedTuple):
    # For each role, the usual names. There are several in an answer like "this or that".
    terms: list[set[str]]
    as_given: str


def choice(answer: Answer, question: ChoiceQuestion, case: str) -> Chosen:
    args = (case,) if question.arguments else ()
    return read_choice(answer.course, question, args, answer.once(*args))


def read_choice(
    course: Course, question: ChoiceQuestion, args: tuple[str, ...], given: Any
) -> Chosen:
    roles, items = question.roles, given if isinstance(given, list) else [given]
    if isinstance(given, dict):
        items = [given.get(role) for role in roles]
    is_text = [isinstance(item, str) for item in items if item is not None]
    if len(items) != len(roles) or not is_text or not all(is_text):
        count = "one string" if len(roles) == 1 else "two strings" if len(roles) == 2 else "strings"
        raise _malformed(question.id, given, f"{count}, ({', '.join(roles)})", args)
    texts = ["none" if item is None else item for item in items]
    text = f"{show_call(question.id, Call(args))} gave ({', '.join(map(show, texts))})."

    def read(texts: list[str]) -> list[set[str]]:
        return [terms_in(*each, course.vocabulary) for each in zip(texts, roles, strict=True)]

    terms = read(texts)
    unknown = [at for at, found in enumerate(terms) if "" in found]
    if not unknown:
        return Chosen(terms, text)
    if "" not in set().union(*read(texts[::-1])):
        raise Mismatch(text, "swapped-arguments", f"Name the {' first, then the '.join(roles)}.")
    what = f"{roles[unknown[0]]} called {show(texts[unknown[0]])}"
    raise Mismatch(text, advice=f"The grader knows no {what}. Give just its usual name.")


def _malformed(name: str, given: Any, wanted: str, args: tuple[str, ...] = ()) -> Mismatch:
    text = f"{show_call(name, Call(args))} gave {show(given)}; expected {wanted}."
    mistake, advice = NO_RETURN if given is None else ("", "")
    return Mismatch(text, mistake, advice)
