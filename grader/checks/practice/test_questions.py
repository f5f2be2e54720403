"""Keyed answers: whether they can be marked, and each part against its key, if that is here."""

import itertools
import math
import re

import pytest

from grader.checks import keyed
from grader.checks.answer import Answer
from grader.checks.mismatch import BadReply, Failure, Mismatch, show
from grader.checks.spelling import UNKNOWN, affirmed, mentioned
from grader.course.questions import ChoiceQuestion, NumberQuestion, StatementQuestion, Vocabulary
from grader.course.tables import table
from grader.probes.tables import NumberKey
from grader.text import listing

checks = pytest.mark.checks
_ROUNDED_SHARE = 0.5
_WORDS_IN_A_NAME = 3
# Room for the error of floats, so that a number on a boundary is inside it.
_JUST_OVER = 1 + 1e-9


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
    if given is None:
        raise Mismatch(f"{gave}.", "unanswered")
    if not math.isfinite(given):
        raise Mismatch(f"{gave}, which is no finite number.", "impossible")
    if abs(given - key.value) <= key.within * _JUST_OVER:
        return
    # A tolerance that follows from the key would give the key away.
    text = f"{gave}, which is not right{' to within 0.001' * (key.within == 0.001)}."
    if _is_rounded(key.value, given):
        advice = "It is the right number, rounded too far, and earns half. Keep more decimals."
        raise Mismatch(text, "rounded", advice, _ROUNDED_SHARE)
    cut_short = [cut(key.value * 10**n) / 10**n for n in (1, 2) for cut in (round, math.trunc)]
    if given and given in cut_short:
        raise Mismatch(text, "rounded", "It is close, but has too few decimals. Give four.")
    for wrong, mistake, advice in key.mistakes:
        if given and (abs(given - wrong) <= key.within or given == round(wrong, 2)):
            raise Mismatch(text, mistake, advice)
    low, high, reach = key.bounds
    if not low <= given <= high:
        raise Mismatch(f"{gave}, which is impossible: {reach}.", "impossible")
    raise Mismatch(text)


def _is_rounded(right: float, given: float) -> bool:
    """To two or more significant figures. A final 5 may go either way."""
    first = math.floor(math.log10(abs(right))) if right else 0
    return bool(right) and any(
        abs(given - right) <= 10.0**last / 2 * _JUST_OVER
        and math.isclose(given, round(given, -last), rel_tol=1e-7)
        for last in range(first - 1, first - 16, -1)
    )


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
    said = affirmed(", ".join(chosen.texts))
    designs = [key.fitting, *(p.fitting for p in key.pairs if re.search(p.saying, said, re.I))]

    def misfits(terms: tuple[str, ...]) -> list[tuple[int, str]]:
        """By role, in the design that it comes nearest to."""
        each = ([(at, t) for at, t in enumerate(terms) if t not in fit[at]] for fit in designs)
        return min(each, key=len)

    # "This or that" is worth what the worse of the two is.
    readings = map(misfits, itertools.product(*map(sorted, chosen.terms)))
    if not (worst := max(readings, key=len)):
        return
    wrong = [(question.roles[at], at, term) for at, term in worst if term != UNKNOWN]
    advice = [keyed.unread(question, chosen)]
    for role, at, term in wrong:
        trait = answer.course.vocabulary.terms[role][term].trait or "does not fit"
        if len(chosen.terms[at]) == 1:
            advice.append(f"That {role} {trait}.")
        else:
            name = term.replace("_", " ")
            advice.append(f"Each {role} that you name has to fit, and {name} {trait}.")
    advice += [key.because] * bool(wrong)
    earned = 1 - len(worst) / len(question.roles) if question.part_marks else 0
    if earned:
        right = [role for at, role in enumerate(question.roles) if at not in dict(worst)]
        advice.append(
            f"Your {listing(right)} {'earns its' if len(right) == 1 else 'earn their'} share."
        )
    may_be_misread = any(
        _may_mean_more(chosen.texts[at], role, term, key.fitting[at], answer.course.vocabulary)
        for role, at, term in wrong
    )
    is_unread = any(
        UNKNOWN in terms and text.strip()
        for terms, text in zip(chosen.terms, chosen.texts, strict=True)
    )
    mistake = f"wrong-{wrong[0][0]}" if wrong else "unrecognised" if is_unread else "unanswered"
    told = (chosen.as_given, mistake, " ".join(filter(None, advice)), earned)
    if is_unread or may_be_misread:
        raise Mismatch(keyed.InDoubt(*told, words=chosen.as_given))
    raise Mismatch(*told)


def _may_mean_more(
    text: str, role: str, term: str, fitting: tuple[str, ...], vocabulary: Vocabulary
) -> bool:
    """Whether a wrong term may be only a comment on a right one, or be changed by further words."""
    if re.search(r"\bor\b|/", text.lower()):
        return False
    is_qualified = vocabulary.terms[role][term].general and len(text.split()) > _WORDS_IN_A_NAME
    return is_qualified or not mentioned(text, role, vocabulary).isdisjoint(fitting)
