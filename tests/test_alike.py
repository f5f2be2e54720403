import json
import os
import random
import subprocess
import sys
from itertools import combinations

import pytest
from made_up_classes import answers, disguised, made_up_class, pairs_in

from grader.classroom import alike
from grader.results import ExerciseResult

PLAIN = "def f(z, a):\n    return np.sum(np.exp(z - 1) * a) / g(z)"


def answer(code, id="f", mistakes=()):
    return ExerciseResult(id, "failed" if mistakes else "passed", 0, 1, [*mistakes], answer=code)


def digest(code):
    return alike.fingerprints([answer(code), answer("", "g"), answer("", "h")])["f"][0]


def ids(pairs):
    return {(pair.a, pair.b) for pair in pairs}


def usual_work():
    return [by_verdict["right"][0] for by_verdict in answers().values()]


@pytest.mark.parametrize(
    "code",
    [
        'def f(x: float, k):\n  """Mine."""\n  return (k*numpy.exp(x - 1.0)).sum()/g(x) # a',
        "def f(z, a):\n  d = g(z)\n  no = 2 * z\n  t = exp(z - 1)\n  t *= a\n  return sum(t) / d",
        f"def g(z):\n    return 1\n{PLAIN}\n    print(z)\n    raise NotImplementedError()",
        "f = lambda z, a: np.sum(np.exp(np.asarray(z) - 1) * a) / g(z)",
        PLAIN.replace("def f", "def F"),
    ],
)
def test_a_disguise_changes_nothing(code):
    assert digest(code) == digest(PLAIN)


@pytest.mark.parametrize(
    ("old", "new"), [("z - 1", "1 - z"), ("1", "2"), ("exp", "log"), ("g(", "h("), ("* a", "* z")]
)
def test_other_working_is_other_code(old, new):
    assert digest(PLAIN.replace(old, new)) != digest(PLAIN)


def test_every_sample_answer_keeps_its_fingerprint_in_disguise():
    rng, names = random.Random(1), [answer("", id) for id in answers()]
    for by_verdict in answers().values():
        for result in (result for results in by_verdict.values() for result in results):
            twin = disguised(result, rng)
            assert alike.fingerprints([*names, twin]) == alike.fingerprints([*names, result])


@pytest.mark.parametrize(
    "code",
    [
        "f = " + "-" * 9000 + "1",
        "f = " + "1+" * 4000 + "1",
        "f = " + "(" * 9000,
        "\0",
        "f='\ud800'",
        "f = 0x" + "f" * 9000,
        "f = 1\n" * 10**6,
        "f = '\\d'",
        "f = 1e999",
    ],
    ids=lambda code: ascii(code[:12]),
)
def test_any_text_gives_a_small_fingerprint(code, recwarn):
    assert len(json.dumps(alike.fingerprints([answer(code)]))) < 100
    assert not recwarn


def test_fingerprints_are_the_same_in_every_process():
    script = "import sys; from grader.classroom.code_shape import shape_of as s; "
    script += "print(s(sys.argv[1], 'f', frozenset('fgh')).digest)"
    code = PLAIN + " if a is None else [k for k in z[1:]]"
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", script, code], env=environment)
    assert int(printed) == digest(code)


@pytest.mark.parametrize("alike_by_nature", [False, True])
@pytest.mark.parametrize(("size", "members"), [(2, 2), (5, 3), (20, 6), (200, 4)])
def test_copies_are_found_and_nobody_else(size, members, alike_by_nature):
    work, (group,) = made_up_class(size, [(members, 1.0)], 1, alike_by_nature)
    assert ids(pairs_in(work)) == set(combinations(group, 2))
    assert pairs_in(made_up_class(size, [], 2, alike_by_nature)[0]) == []


def test_the_strongest_come_first_whatever_the_order():
    work, (part, whole) = made_up_class(40, [(2, 0.7), (2, 1.0)], 3)
    pairs = pairs_in(work)
    assert [[pair.a, pair.b] for pair in pairs] == [whole, part]
    assert pairs_in(dict(reversed(work.items()))) == pairs


def test_a_disguise_that_adds_a_mistake_is_still_a_copy():
    work, ((source, copier),) = made_up_class(20, [(2, 1.0)], 1)
    work[copier] = [answer(result.answer, result.id, ["signature"]) for result in work[copier]]
    assert ids(pairs_in(work)) == {(source, copier)}


def test_a_few_unusual_answers_among_usual_ones():
    work = {f"s{n}": usual_work() for n in range(30)}
    odd = [answers()[id]["wrong"][-1] for id in ("elu", "mse", "softmax")]
    work["s1"] += odd
    work["s2"] += [disguised(result, random.Random(1)) for result in odd]
    work["s3"] += odd[:1]
    work["s4"] += odd[:1]
    (pair,) = pairs_in(work)
    assert (pair.a, pair.b, sorted(pair.exercises)) == ("s1", "s2", ["elu", "mse", "softmax"])
    assert "The same mistakes in " in pair.evidence
    assert pair.evidence.endswith("Nobody else among 30 students shares 2 of these.")


@pytest.mark.parametrize(("names", "found"), [("abcdef", 1), ("aaaaaa", 0)])
def test_the_same_mistakes_in_other_code_count_once_each(names, found):
    work = {f"s{n}": [answer(PLAIN, f"e{k}") for k in range(24)] for n in range(60)}
    for n in (1, 2):
        work[f"s{n}"] += [answer(f"f = {n}", f"e{k}", [name]) for k, name in enumerate(names)]
    assert len(pairs_in(work)) == found


def test_one_habit_in_every_answer_is_not_copying():
    def work(form):
        return [answer(f"f = lambda z: {form.format(k)}", f"e{k}") for k in range(2, 22)]

    students = {f"s{n}": work("z * {}") for n in range(40)}
    students["s1"] = students["s2"] = work("np.vectorize(lambda v: v * {})(z)")
    assert pairs_in(students) == []


def test_work_that_was_not_started_is_not_alike():
    stubs = [ExerciseResult(r.id, "not_started", 0, 1, answer=r.answer) for r in usual_work()]
    assert pairs_in(made_up_class(10, [], 1)[0] | {"a": stubs, "b": stubs}) == []


def test_the_same_words_in_a_written_answer():
    prose = "Each layer multiplies the gradient by a slope of a quarter at most, so after twenty "
    prose += "of them hardly anything is left for the first weights to learn from."
    work = {f"s{n}": [answer(f"Small slopes, {n} times.")] for n in range(20)}
    work |= {"a": [answer(prose)], "b": [answer(prose.upper().replace(" ", "\n"))]}
    assert ids(pairs_in(work)) == {("a", "b")}


def test_hundreds_of_copies_give_one_pair_each():
    work, _ = made_up_class(400, [], 1)
    copies = {f"copy{n}": work["s1"] for n in range(300)}
    pairs = pairs_in(work | copies)
    assert {id for pair in ids(pairs) for id in pair} == {"s1", *copies}
    assert len(pairs) == 300
    assert "group of 301" in pairs[0].evidence


def test_one_pair_stands_for_what_most_of_the_class_handed_in():
    long = [max(v["right"], key=lambda result: len(result.answer)) for v in answers().values()]
    (pair,) = pairs_in(made_up_class(10, [], 1)[0] | {f"copy{n}": long for n in range(300)})
    assert pair.evidence.startswith("300 of 310 students have the same code")
