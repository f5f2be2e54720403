"""Reading keyed answers as students type them. What the right answers are is not known here."""

import re
from typing import Any, NamedTuple

import numpy as np

from grader.checks import spelling
from grader.checks.answer import Answer
from grader.checks.causes import NO_RETURN
from grader.checks.mismatch import Mismatch, as_numbers, show, show_call
from grader.sandbox.program import Call

STATEMENTS = "abcdef"
TASKS = ("return", "direction", "risk level", "sector")
_TRUTH = {"true": True, "t": True, "false": False, "f": False}


class Unanswered(Mismatch):
    """A statement left as None, which neither earns nor costs."""


def numbers(answer: Answer, count: int) -> list[float]:
    given = answer.once()
    items = list(given.values()) if isinstance(given, dict) else given
    found = as_numbers([_number(item) for item in (items if isinstance(items, list) else [items])])
    if found is None or found.size != count:
        raise _malformed(
            answer.exercise.id, given, "one number" if count == 1 else f"{count} numbers"
        )
    return list(found.ravel().tolist())


def _number(item: Any) -> Any:
    is_typed = isinstance(item, str) and re.fullmatch(r"\s*[-+]?(\d+\.?\d*|\.\d+)\s*", item)
    return np.array(float(item)) if is_typed else item


def marks(answer: Answer) -> dict[str, bool | None]:
    given = answer.once()
    by_letter = None
    if isinstance(given, dict):
        by_letter = {key.strip(" .()").lower(): mark for key, mark in given.items()}
    elif isinstance(given, list) or (isinstance(given, np.ndarray) and given.ndim == 1):
        by_letter = (
            dict(zip(STATEMENTS, given, strict=True)) if len(given) == len(STATEMENTS) else None
        )
    if by_letter is None or not by_letter.keys() <= set(STATEMENTS):
        raise _malformed(answer.exercise.id, given, 'a dictionary with the keys "a" to "f"')
    return {letter: _mark(answer, letter, by_letter.get(letter)) for letter in STATEMENTS}


def _mark(answer: Answer, letter: str, mark: Any) -> bool | None:
    if mark is None:
        return None
    if isinstance(mark, str) and mark.strip().lower() in _TRUTH:
        return _TRUTH[mark.strip().lower()]
    if isinstance(mark, (np.ndarray, np.number)) and mark.ndim == 0 and mark in (0, 1):
        return bool(mark)
    raise Mismatch(f"{answer.exercise.id}() marks ({letter}) {show(mark)}; expected True or False.")


class Choice(NamedTuple):
    """By their usual names. There are several of one kind in an answer like "this or that"."""

    activations: set[str]
    losses: set[str]
    as_given: str


def choice(answer: Answer, *args: str) -> Choice:
    return read_choice(answer.exercise.id, args, answer.once(*args))


def read_choice(name: str, args: tuple[str, ...], given: Any) -> Choice:
    pair = [given.get("activation"), given.get("loss")] if isinstance(given, dict) else given
    match pair:
        # From NumPy 2.6, an array matches a bare sequence pattern, and a 0-d one then raises.
        case list([str() | None as typed, str(loss)]):
            activation = "none" if typed is None else typed
            text = f"{show_call(name, Call(args))} gave ({show(activation)}, {show(loss)})."
        case _:
            raise _malformed(name, given, "two strings, (activation, loss)", args)
    activations, losses = spelling.activations(activation), spelling.losses(loss)
    if "" not in activations | losses:
        return Choice(activations, losses, text)
    if "" not in spelling.activations(loss) | spelling.losses(activation):
        raise Mismatch(text, "swapped-arguments", "Name the activation first, then the loss.")
    unknown = (
        f"activation called {show(activation)}"
        if "" in activations
        else f"loss called {show(loss)}"
    )
    raise Mismatch(text, advice=f"The grader knows no {unknown}. Give just its usual name.")


def _malformed(name: str, given: Any, wanted: str, args: tuple[str, ...] = ()) -> Mismatch:
    text = f"{show_call(name, Call(args))} gave {show(given)}; expected {wanted}."
    return Mismatch(text, *(NO_RETURN if given is None else ()))
