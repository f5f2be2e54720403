"""Judging one part of a keyed answer, once it is read. Each raises Mismatch unless it is right."""

import itertools
import math
import re

from grader.checks import keyed
from grader.checks.mismatch import Mismatch
from grader.checks.spelling import UNKNOWN, affirmed, mentioned
from grader.course import Course
from grader.course.questions import Choice, ChoiceQuestion, Vocabulary
from grader.probes.tables import NumberKey
from grader.text import listing

_ROUNDED_SHARE = 0.5
_WORDS_IN_A_NAME = 3
# Room for the error of floats, so that a number on a boundary is inside it.
_JUST_OVER = 1 + 1e-9


def number(key: NumberKey, given: float | None, gave: str) -> None:
    """`gave` starts the message, and shows the number."""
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


def choice(course: Course, question: ChoiceQuestion, key: Choice, chosen: keyed.Chosen) -> None:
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
        trait = course.vocabulary.terms[role][term].trait or "does not fit"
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
        _may_mean_more(chosen.texts[at], role, term, key.fitting[at], course.vocabulary)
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
