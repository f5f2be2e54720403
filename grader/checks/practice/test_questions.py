"""Keyed answers: whether they can be marked, and each part against its key, if that is here."""

import contextlib
import math

import pytest

from grader.checks import keyed
from grader.checks.answer import Answer
from grader.checks.mismatch import Mismatch, show
from grader.course.questions import ChoiceQuestion, NumberQuestion, StatementQuestion
from grader.course.tables import table

checks = pytest.mark.checks
_WITHIN = 0.001 + 1e-12


@checks("numbers", category="form")
def test_there_are_numbers(answer: Answer) -> None:
    assert isinstance(answer.exercise, NumberQuestion)
    keyed.numbers(answer, len(answer.exercise.parts))


@checks("numbers", category="key")
def test_number(answer: Answer, part: str) -> None:
    keys = table(answer.course, "numbers", answer.exercise.id)
    key, given = keys[int(part)], keyed.numbers(answer, len(keys))[int(part)]
    if abs(given - key.value) <= _WITHIN:
        return
    which = f"For {key.label or f'number {int(part) + 1}'}, " if len(keys) > 1 else ""
    text = f"{which}{answer.exercise.id}() gave {show(given)}, which is not right to within 0.001."
    cut_short = (math.trunc(key.value * 10**n) / 10**n for n in (1, 2))
    if given in (round(key.value, 1), round(key.value, 2), *cut_short):
        raise Mismatch(text, "rounded", "It is close, but has too few decimals. Give four.")
    for wrong, mistake, advice in key.mistakes:
        if abs(given - wrong) <= _WITHIN or (given and given == round(wrong, 2)):
            raise Mismatch(text, mistake, advice)
    raise Mismatch(text)


@checks("statements", category="form")
def test_there_are_marks(answer: Answer) -> None:
    assert isinstance(answer.exercise, StatementQuestion)
    keyed.marks(answer, answer.exercise)


@checks("statements", category="key")
def test_statement(answer: Answer, part: str) -> None:
    assert isinstance(answer.exercise, StatementQuestion)
    statement, mark = answer.exercise.statements[part], keyed.marks(answer, answer.exercise)[part]
    if mark is None:
        raise Mismatch(f"({part}) is not marked.")
    if mark != statement.truth:
        raise Mismatch(f"({part}) {statement.explanation}", "misconception", earned=-1)


@checks("choices", category="form")
def test_the_choice_depends_on_the_case(answer: Answer) -> None:
    question, choices = answer.exercise, []
    assert isinstance(question, ChoiceQuestion)
    for case in question.parts:
        # A case that is left out must not cost the others.
        with contextlib.suppress(Mismatch):
            choices.append(keyed.choice(answer, question, case))
    first = choices[0] if choices else keyed.choice(answer, question, question.parts[0])
    is_fixed = [choice.terms for choice in choices] == [first.terms] * len(question.parts)
    if is_fixed and len(question.parts) > 2:
        advice = (
            f"Every {question.arguments[0]} gets that same answer. Think about each on its own."
        )
        raise Mismatch(first.as_given, "hard-coded", advice)


@checks("choices", category="key")
def test_choice(answer: Answer, part: str) -> None:
    question = answer.exercise
    assert isinstance(question, ChoiceQuestion)
    key, choice = question.choices[part], keyed.choice(answer, question, part)
    for role, terms, fitting in zip(question.roles, choice.terms, key.fitting, strict=True):
        if unfit := terms.difference(fitting):
            trait = answer.course.vocabulary.terms[role][min(unfit)].trait or "does not fit"
            advice = f"That {role} {trait}. {key.because}".strip()
            raise Mismatch(choice.as_given, f"wrong-{role}", advice)
