"""The lecture's public pool: it is right, and it gives away no graded key of any variant."""

import difflib
import itertools
import math
import re
import tomllib

import pytest
from support import LECTURE, ROOT

from grader.course.questions import ChoiceQuestion, StatementQuestion
from grader.probes.quiz import Choices
from grader.study import quiz

ITEMS = quiz.items_of(LECTURE)
NUMBERS = [item for item in ITEMS if item.is_number]
STATEMENTS = [item for item in ITEMS if isinstance(item.key, bool)]
DESIGNS = [item for item in ITEMS if isinstance(item.key, Choices)]
BY_HAND = {
    "sigmoid": lambda z: 1 / (1 + math.exp(-z)),
    "binary_cross_entropy": lambda y, p: -math.log(p if y else 1 - p),
    "ln": math.log,
    "e": math.e,
}


def value(text):
    return eval(text.replace("^", "**"), dict(BY_HAND))


def graded_numbers():
    """Every key that any variant can draw, with the mirror image of each."""
    entries = tomllib.loads((ROOT / "course/q1-q3.toml").read_text("utf-8"))["questions"]
    for entry in entries.values():
        for text, (name, options) in itertools.product(entry["numbers"], entry["vary"].items()):
            if (place := f"{{{{{name}}}}}") in text:
                for option in options:
                    mirror = 1 - option if "cross_entropy" in text else -option
                    yield from (value(text.replace(place, f"({n})")) for n in (option, mirror))


def test_every_row_is_offered_and_explained():
    rows = [
        row for entry in LECTURE.practice.values() for rows in entry.values.values() for row in rows
    ]
    assert len(ITEMS) == len(rows)
    assert all(item.explanation for item in ITEMS)
    for name in ("q1", "q2", "q3", "q4", "q5", "q6", "q7"):
        assert len(quiz.drawn(LECTURE, name, 100)) >= (8 if name in ("q4", "q5", "q6") else 6)
    assert 2 * sum(item.key for item in STATEMENTS) == len(STATEMENTS)


def test_a_number_is_the_one_that_its_text_asks_for():
    for item in NUMBERS:
        if call := re.search(r"sigmoid\(.*\)", item.text):
            expected = value(call[0])
        else:
            p = float(re.search(r"0\.\d+", item.text)[0])
            happened = re.search(r"label is 1|loan defaults|it is fraud", item.text)
            expected = BY_HAND["binary_cross_entropy"](bool(happened), p)
        assert item.key.value == pytest.approx(expected), item.text
        assert len(item.key.mistakes) >= 3


def test_the_sums_in_the_explanations_are_right():
    working = (
        r"((?:[-(]*(?:\d|e\^|ln\())(?:[-+*/^() \d]|\.\d|e\^|ln\()*) (?:=|is) (-?\d+(?:\.(\d+))?)"
    )
    sums = [found for item in ITEMS for found in re.findall(working, item.explanation)]
    assert len(sums) > 50
    for left, right, decimals in sums:
        assert round(value(left), len(decimals)) == float(right), left


def test_no_number_is_a_graded_one_or_its_mirror_image():
    graded = list(graded_numbers())
    assert len(graded) > 100
    for item in NUMBERS:
        assert min(abs(item.key.value - key) for key in graded) > 0.001, item.text


def test_no_text_has_an_input_or_a_result_of_a_graded_loss():
    predictions = tomllib.loads((ROOT / "course/q1-q3.toml").read_text("utf-8"))
    options = predictions["questions"]["q2"]["vary"]["p"]
    graded = {round(each, 2) for p in options for each in (p, 1 - p)}
    for item in ITEMS:
        text = f"{item.text} {item.explanation}"
        given = re.findall(r"(?:ln\(|prediction (?:is|was) |probability of )(0\.\d+)", text)
        assert graded.isdisjoint(map(float, given)), text


def test_a_statement_is_a_worked_case_and_like_no_graded_one():
    """Whether one entails another takes a reader. This finds laws, and near copies."""
    graded = [
        statement
        for question in LECTURE.catalogue.values()
        if isinstance(question, StatementQuestion)
        for statement in (*question.statements.values(), *question.undrawn)
    ]
    hidden = [text.lower().split() for each in graded for text in (each.text, each.explanation)]
    for item in STATEMENTS:
        assert len(re.findall(r"\d+(?:\.\d+)?", item.text)) >= 2, item.text
        assert not re.search(
            r"\b(always|never|can|cannot|any|whatever)\b", item.solution + item.text
        )
        for text in (item.text, item.explanation):
            words = text.lower().split()
            assert max(difflib.SequenceMatcher(None, words, h).ratio() for h in hidden) < 0.5, text


def test_no_design_answers_a_graded_task():
    graded = {
        design
        for question in LECTURE.catalogue.values()
        if isinstance(question, ChoiceQuestion)
        for choice in question.choices.values()
        for fitting in (choice.fitting, *(pair.fitting for pair in choice.pairs))
        for design in itertools.product(*fitting)
    }
    assert {("softplus", "mse"), ("sigmoid", "binary_cross_entropy")} < graded
    for item in DESIGNS:
        assert graded.isdisjoint(itertools.product(*item.key.fitting)), item.text
        told = f"{item.text} {item.solution}".lower()
        assert not re.search("volatil|return|direction|risk|sector|softplus|entropy", told)


def test_each_answer_that_is_shown_is_marked_right():
    assert all(quiz.marked(LECTURE, item, item.answer).is_right for item in ITEMS)
