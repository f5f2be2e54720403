"""A student who knows no mathematics must do no better on the statements than by guessing."""

import re
from collections import Counter

import numpy as np
import pytest
from support import LECTURE

QUESTIONS = ("q4", "q5", "q6")
# Kinds of word that test-wise students go by.
CUES = {
    "absolute": r"always|never|every|all|cannot|only|whatever|however|exactly|sure|neither|no|none",
    "always": r"always|never",
    "hedge": r"can|may|some|still|enough|suitable",
    "can": r"can",
    "negation": r"not|no|never|cannot|neither|none",
    "reason": r"because|since|so",
    "condition": r"if|when|with|given",
    "comparison": r"than|more|less|larger|smaller",
    "number": r"\d+",
}


def pool(*names):
    questions = [LECTURE.catalogue[name] for name in names]
    return [each for q in questions for each in (*q.statements.values(), *q.undrawn)]


def words(statement):
    return set(re.findall(r"[a-z-]+", statement.text.lower()))


def share_right(guesses, statements):
    """By the rule or by its opposite, whichever does better."""
    share = np.mean([guess == each.truth for guess, each in zip(guesses, statements, strict=True)])
    return max(share, 1 - share)


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_pool_is_large_and_half_true(name):
    statements = pool(name)
    assert len({each.text for each in statements}) == len(statements) >= 24
    assert 2 * sum(each.truth for each in statements) == len(statements)
    assert all(each.explanation for each in statements)


@pytest.mark.parametrize("name", QUESTIONS)
def test_nothing_points_to_another_statement(name):
    question = LECTURE.catalogue[name]
    texts = [*question.hints, question.idea, question.about]
    texts += [text for each in pool(name) for text in (each.text, each.explanation)]
    pointer = r"(?<!\w)\([a-f]\)|statement [a-f]\b|(previous|next|last|other) statement"
    assert [text for text in texts if re.search(pointer, text)] == []


# Tossing a coin passes these limits about nine times in ten.
@pytest.mark.parametrize(
    ("names", "most"), [*(([q], 16 / 24) for q in QUESTIONS), (QUESTIONS, 0.6)]
)
def test_no_simple_rule_beats_guessing(names, most):
    statements = pool(*names)
    rules = {
        cue: [bool(re.search(rf"\b({pattern})\b", each.text.lower())) for each in statements]
        for cue, pattern in CUES.items()
    }
    for measure, size in {"length": len, "commas": lambda text: text.count(",")}.items():
        sizes = [size(each.text) for each in statements]
        rules[measure] = sizes > np.median(sizes)
    shares = {rule: share_right(guesses, statements) for rule, guesses in rules.items()}
    assert {rule: share for rule, share in shares.items() if share > most + 1e-9} == {}


def test_no_word_is_nearly_always_on_one_side():
    true, false = (
        Counter(word for each in pool(*QUESTIONS) if each.truth == truth for word in words(each))
        for truth in (True, False)
    )
    common = {word: true[word] / count for word, count in (true + false).items() if count >= 6}
    assert {word: share for word, share in common.items() if not 0.15 < share < 0.85} == {}


def test_the_wording_of_two_pools_does_not_tell_the_third():
    """Naive Bayes, as a student with the keys of other questions might learn it."""
    right = []
    for name in QUESTIONS:
        known = pool(*(other for other in QUESTIONS if other != name))
        true, false = (
            Counter(word for each in known if each.truth == truth for word in words(each))
            for truth in (True, False)
        )
        for each in pool(name):
            odds = np.prod([(true[word] + 1) / (false[word] + 1) for word in words(each)])
            right.append((odds > 1) == each.truth)
    assert 0.4 <= np.mean(right) <= 0.6
