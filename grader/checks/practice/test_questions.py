"""Keyed answers: whether they can be marked, and each part against its key, if that is here."""

import pytest

from grader.checks import judges, keyed
from grader.checks.answer import Answer
from grader.checks.mismatch import BadReply, Failure, Mismatch, show
from grader.course.questions import ChoiceQuestion, NumberQuestion, StatementQuestion
from grader.course.tables import table
from grader.probes.tables import NumberKey
from grader.text import listing

checks = pytest.mark.checks


@checks("numbers", category="form")
def test_there_are_numbers(answer: Answer) -> None:
    assert isinstance(answer.exercise, NumberQuestion)
    keyed.numbers(answer, len(answer.exercise.parts))


@checks("numbers", category="key")
def test_number(answer: Answer, part: str) -> None:
    keys: list[NumberKey] = table(answer.course, "numbers", answer.exercise.id)
    key, given = keys[int(part)], keyed.numbers(answer, len(keys))[int(part)]
    which = f"For {key.label or f'number {int(part) + 1}'}, " if len(keys) > 1 else ""
    gave = f"{which}{answer.exercise.id}() gave {show(given)}"
    judges.number(key, given, gave)


@checks("statements", category="form")
def test_there_are_marks(answer: Answer) -> None:
    question = answer.exercise
    assert isinstance(question, StatementQuestion)
    given, unread, blank = keyed.marks(answer, question), [], []
    for letter in question.parts:
        try:
            blank += [f"({letter})"] * (keyed.mark(question, letter, given[letter]) is None)
        except Mismatch as mismatch:
            unread.append(mismatch.failure)
    if len(blank) == len(question.parts):
        text = f"{question.id}() marks no statement."
        raise Mismatch(text, "unanswered", "Give True or False for each letter.")
    # With the key, each statement is judged on its own.
    if unread and not question.has_key:
        raise _together(unread)
    if blank and not question.has_key:
        text = f"{listing(blank)} {'is' if len(blank) == 1 else 'are'} not marked."
        advice = (
            "You may hand it in so: an unmarked statement earns nothing and costs nothing."
            " Your instructor's key will mark the others."
        )
        raise Mismatch(keyed.PartlyAnswered(text, "unanswered", advice))


@checks("statements", category="key")
def test_statement(answer: Answer, part: str) -> None:
    question = answer.exercise
    assert isinstance(question, StatementQuestion)
    statement = question.statements[part]
    mark = keyed.mark(question, part, keyed.marks(answer, question)[part])
    if mark is None:
        raise Mismatch(f"({part}) is not marked, so it earns nothing and costs nothing.")
    if mark != statement.truth:
        verdict = f"You marked it {mark}, but it is {str(not mark).lower()}."
        text = f"({part}) {statement.text}\n{verdict} {statement.explanation}".strip()
        raise Mismatch(text, "misconception", earned=-1)


@checks("choices", category="form")
def test_there_are_choices(answer: Answer) -> None:
    question, choices, failures = answer.exercise, [], []
    assert isinstance(question, ChoiceQuestion)
    for case in question.parts:
        try:
            choices.append(keyed.choice(answer, question, case))
            keyed.recognised(question, choices[-1])
        except Mismatch as mismatch:
            failures.append(mismatch.failure)
    errors = [failure for failure in failures if isinstance(failure, BadReply)]
    # With the key, a case that cannot be read must not cost the others.
    if len(errors) == len(question.parts) or (errors and not question.has_key):
        raise Mismatch(errors[0])
    if failures and not question.has_key:
        raise _together(failures)
    is_fixed = len(choices) == len(question.parts) and all(
        each.texts == choices[0].texts or (each.terms == choices[0].terms and not failures)
        for each in choices
    )
    if is_fixed and question.cases_differ and len(question.parts) > 2:
        every = f"Every {question.arguments[0]} gets that same answer."
        raise Mismatch(choices[0].as_given, "hard-coded", f"{every} Think about each on its own.")


def _together(failures: list[Failure]) -> Mismatch:
    lines = dict.fromkeys(line for each in failures for line in (str(each), each.advice) if line)
    return Mismatch("\n".join(lines), failures[0].mistake)


@checks("choices", category="key")
def test_choice(answer: Answer, part: str) -> None:
    question = answer.exercise
    assert isinstance(question, ChoiceQuestion)
    key, chosen = question.choices[part], keyed.choice(answer, question, part)
    judges.choice(answer.course, question, key, chosen)
