"""Telling a real attempt from a placeholder. Only an attempt is lent to its dependants."""

import builtins
import math
import re
from contextlib import suppress
from functools import partial

import numpy as np

from grader.checks.answer import Answer
from grader.checks.trial import Trial
from grader.probes import distinct
from grader.sandbox.connection import Stopped

# The errors of calling something that nobody wrote.
_NOT_WRITTEN = {"NameError", "AttributeError", "ImportError", "ModuleNotFoundError"}
_NOT_WRITTEN |= {"MissingFunction", "NotImplementedError"}
_NOT_CODE = re.compile(r'''(?s)""".*?"""|\'\'\'.*?\'\'\'|#[^\n]*''')
_LIBRARY = {*vars(np), *vars(math), *vars(builtins)}
_CONVERSIONS = ("array", "asarray")
# As in `f = np.vectorize(g)`.
_WRAPPER = r"(?:[\w.]+\(\s*)?"
_PARAMETERS = r"(?:\s*\(([^)]{0,999})\)[^:\n]*|([\w ,=*]*):)"
_BODY = r"(.*(?:\n(?!def |class |import |from |@|\w+ *=).*)*)"
_SPACE_IN_BRACKETS = re.compile(r"(?<=[(,\[])\s+|(?<!\s)\s+(?=[)\]])")
_PLAIN_CALL = re.compile(r"(?<![\w.])([\w.]+)\((?:\w+ *= *|\*)?(\w+)(?:,[\w =.,*]*)?\)")
_IDLE_LINE = re.compile(r"(?:return +)?\w*|print\(\w+\)|raise .*")
_SECOND_NAME = re.compile(r"(\w+) *= *(\w+)")
_MOST_NESTED, _MOST_HELPERS = 5, 50


def is_real(trial: Trial, source: str, answer: Answer) -> bool:
    """Of an answer that is wrong."""
    if trial.is_untouched or (trial.is_missing and not source):
        return False
    if trial.was_stopped:
        return True
    lacks_a_function = bool(trial.first_error and trial.first_error.kind in _NOT_WRITTEN)
    code = _Code(_NOT_CODE.sub("", source), lacks_a_function)
    return code.works_on_its_input(trial.exercise.id) and not _is_constant(answer)


class _Code:
    """An answer with its helpers, judged by the text, since it may not compile."""

    def __init__(self, text: str, lacks_a_function: bool) -> None:
        self._text, self._lacks_a_function = text, lacks_a_function
        self._known: dict[str, bool] = {}

    def works_on_its_input(self, name: str) -> bool:
        """To hand it on as it is, to the caller, the screen or a placeholder, is no work."""
        if name not in self._known:
            self._known[name] = False  # For a function that calls itself.
            self._known[name] = len(self._known) > _MOST_HELPERS or self._judge(name)
        return self._known[name]

    def _judge(self, name: str) -> bool:
        start = rf"(?im)^[ \t]*(?:def\s+{name}\b|{name} *= *{_WRAPPER}lambda\b)"
        if functions := re.findall(start + _PARAMETERS + _BODY, self._text):
            of_def, of_lambda, body = functions[-1]
            inputs = set(re.findall(r"(?:^|,)[\s*]*(\w+)", of_def or of_lambda))
            return not inputs or self._uses(name, inputs, body)
        if meant := re.findall(rf"(?m)^{name} *= *{_WRAPPER}(\w+) *(?:$|[,)])", self._text):
            return self.works_on_its_input(meant[-1])
        return bool(re.search(start, self._text)) or not self._lacks_a_function

    def _uses(self, name: str, inputs: set[str], body: str) -> bool:
        body = _SPACE_IN_BRACKETS.sub("", body)
        for _ in range(_MOST_NESTED):
            body = _PLAIN_CALL.sub(partial(self._without_idle_call, name), body)
        for line in map(str.strip, re.split(r"[\n;:]", body)):
            if second := _SECOND_NAME.fullmatch(line):
                inputs |= {second[1]} if second[2] in inputs else set()
            elif not _IDLE_LINE.fullmatch(line) and inputs.intersection(re.findall(r"\w+", line)):
                return True
        return False

    def _without_idle_call(self, caller: str, call: re.Match[str]) -> str:
        owner, _, name = call[1].rpartition(".")
        if name in _CONVERSIONS:
            does_work = False
        elif name in _LIBRARY and (owner or f"def {name}(" not in self._text):
            does_work = True  # It may only lack its import.
        elif owner and name == caller:
            does_work = not self._lacks_a_function
        else:
            does_work = self.works_on_its_input(name)
        return call[0] if does_work else call[2]


def _is_constant(answer: Answer) -> bool:
    """One number for every input, where the right ones vary."""
    if not (batch := answer.practice.batches.get("values")):
        return False
    with suppress(Stopped):
        replies = answer.replies([each.call for each in batch.probes], batch.calls)
        given = [p.numbers(reply.value) for p, reply in zip(batch.probes, replies, strict=True)]
        numbers = np.concatenate([[], *(each for each in given if each is not None)], axis=None)
        return distinct(numbers) == 1 and batch.low.max() > batch.high.min()
    return False
