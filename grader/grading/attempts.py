"""Telling a real attempt from a placeholder. Only an attempt is lent to its dependants."""

import re
from contextlib import suppress

import numpy as np

from grader.checks.answer import Answer
from grader.checks.trial import Trial
from grader.probes import distinct
from grader.sandbox.connection import Stopped

_NOT_CODE = re.compile(r'''(?s)""".*?"""|\'\'\'.*?\'\'\'|#[^\n]*''')
_HEADER = re.compile(r"\bdef\s+\w+\s*\(([^)]*)\)")


def is_real(trial: Trial, source: str, answer: Answer) -> bool:
    """Of an answer that is wrong."""
    if trial.is_untouched or (trial.is_missing and not source):
        return False
    if trial.was_stopped:
        return True
    return _reads_its_input(source, trial.exercise.id) and not _is_constant(answer)


def _reads_its_input(source: str, name: str) -> bool:
    """From the text, since it may not compile."""
    code = _NOT_CODE.sub("", source)
    start = re.search(rf"(?i)\bdef\s+{name}\b", code)
    if not start or not (header := _HEADER.match(code, start.start())):
        return True
    arguments = re.findall(r"(?:^|,)[\s*]*(\w+)", header[1])
    # To hand the input on as it is, to the caller, the screen or the function itself, is no use.
    same = rf"(?:np\.(?:as)?array|{name})\(\w+(?:,[\w =.]*)?\)"
    idle = rf"return +(?:\w+|{same})|(\w+) *= *(?=[\w.]+\(\1\b){same}|print\(\w+\)|raise .*"
    body = re.sub(rf"(?m)(?:^|:)[ \t]*(?:{idle})[ \t]*$", "", code[header.end() :])
    return not arguments or not set(re.findall(r"\w+", body)).isdisjoint(arguments)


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
