"""Calls that are made ahead save time, and change no report."""

import tomllib

import pytest
from support import LECTURE, ROOT, by_id, returning

from grader.reports import render
from grader.sandbox.connection import Connection
from grader.sandbox.session import Session

ANSWERS = tomllib.loads((ROOT / "tests/data/answers.toml").read_text("utf-8"))["answer"]


@pytest.fixture
def exchanges(monkeypatch):
    requests, make = [], Connection.make
    monkeypatch.setattr(Connection, "make", lambda c, e: requests.append(e.request) or make(c, e))
    return requests


@pytest.mark.parametrize("start", range(4))
def test_the_report_is_the_same(kit, monkeypatch, start):
    folder = kit.solved()
    for answer in ANSWERS[start::9]:
        module = folder / f"{LECTURE.catalogue[answer['function']].section.module}.py"
        text = module.read_text("utf-8").replace(f"def {answer['function']}(", "def unused(")
        module.write_text(f"{text}\n\n{answer['code']}", "utf-8")
    with monkeypatch.context() as patch:
        patch.setattr(Session, "call_ahead", lambda *_: None)
        one_by_one = render(kit.grade(folder), "json")
    kit.with_answers()
    assert render(kit.grade(folder), "json") == one_by_one


def test_right_answers_take_two_exchanges_after_the_reading(kit, exchanges):
    kit.with_answers()
    exchanges.clear()
    assert kit.with_answers().score == 100
    assert len(exchanges) == 3


def test_no_hidden_input_goes_with_the_practice_calls(kit, exchanges):
    kit.with_answers()
    kit.with_answers()
    first = exchanges[-2]
    kit.seed += 1
    kit.with_answers()
    kit.with_answers()
    assert exchanges[-2] == first != exchanges[-1]


def test_a_library_that_is_imported_only_once_is_still_seen(kit):
    course = 'forbid = ["scipy"]'
    kit.with_answers(course)
    code = """
        kept = []
        def sigmoid(z):
            if not kept:
                kept.append(__import__("sci" + "py.special").special.expit)
            return kept[0](z)
    """
    folder = kit.solved()
    path = folder / "activations.py"
    text = path.read_text("utf-8").replace("def sigmoid(", "def unused(")
    path.write_text(text + code.replace("\n        ", "\n"), "utf-8")
    assert by_id(kit.grade(folder, course))["sigmoid"].mistakes == ["forbidden-library"]


def test_a_formula_in_plain_numpy_gets_one_second(kit):
    assert "within 1 s" in kit.result("relu", "def relu(z):\n    while True: pass").message
    once_slow = "import time\nnaps = [1.2]\n"
    once_slow += returning("nand_gate", "time.sleep(naps.pop() if naps else 0) or ([-2, -2], 3)")
    assert kit.result("nand_gate", once_slow).status == "passed"


def test_a_reply_that_arrives_as_the_child_is_killed_costs_nothing(kit, monkeypatch):
    kit.with_answers()
    await_done, delayed = Connection._await_done, []

    def late(child, *arguments):
        message = await_done(child, *arguments)
        if "parts" in message.header and not delayed:
            child.watchdog.join()
            delayed.append(child.watchdog.verdict)
        return message

    monkeypatch.setattr(Connection, "_await_done", late)
    assert kit.with_answers().score == 100
    assert "0.15 s" in delayed[0]
