"""The keys to the statements of Q4, Q5 and Q6."""

import tomllib
from pathlib import Path

import pytest

from grader.checks import forms
from grader.checks.answer import Answer
from grader.checks.mismatch import Mismatch

_KEYS = tomllib.loads(Path(__file__).with_name("statements.toml").read_text(encoding="utf-8"))


@pytest.mark.checks(*_KEYS, category="key")
@pytest.mark.parametrize("letter", forms.STATEMENTS)
def test_statement(answer: Answer, letter: str) -> None:
    key = _KEYS[answer.exercise.id][letter]
    mark = forms.marks(answer)[letter]
    if mark is None:
        raise forms.Unanswered(f"({letter}) is not marked.")
    if mark != key["truth"]:
        raise Mismatch(f"({letter}) {key['explanation']}", "misconception")
