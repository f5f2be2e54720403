"""After a seed, an answer gets the random numbers that it got in the student's own run."""

import random
import time

import numpy as np
import pytest
from support import LECTURE, NOTEBOOK, SLOW, by_id, cell, code_cell, notebook, returning, save

from grader.errors import Unreadable
from grader.notebook.history import as_submission
from grader.sandbox.calls import Call, Calls
from grader.submissions.reader import from_source

SEED, RNG = "np.random.seed(0)\n", "rng = np.random.default_rng(0)\n"
DRAW = "w = np.random.rand()"
CASES = {
    "seed": f"{SEED}x = np.random.rand(3)\n{DRAW}",
    "printed": f"{SEED}for i in range(3):\n    print(np.random.randn(i))\n{DRAW}",
    "generator": f"{RNG}x = rng.normal(size=3)\nw = rng.random()",
    "old generator": "r = np.random.RandomState(1)\nr.rand(3)\nw = r.rand()",
    "made generator": "def make_rng():\n    return np.random.default_rng(1)\n"
    "r = make_rng()\nr.random()\nw = r.random()",
    "random": "import random\nrandom.seed(0)\nrandom.gauss(0, 1)\nw = random.random()",
    "own Random": "import random\nr = random.Random(0)\nr.random()\nw = r.random()",
    "imported": "from numpy.random import rand, seed\nseed(0)\nrand(2)\nw = rand()",
    "renamed": "import numpy.random as npr\nnpr.seed(0)\nnpr.beta(1, 2)\nw = npr.rand()",
    "starred": "from random import *\nseed(0)\nuniform(0, 1)\nw = gauss(0, 1)",
    "second name": f"{SEED}draw = np.random.rand\ndraw()\nw = draw()",
    "in a function": f"{SEED}def init():\n    return np.random.rand()\ninit()\nw = init()",
    "passed": f"{RNG}def init(r):\n    return r.normal()\ninit(rng)\nw = init(rng)",
    "held": f"{RNG}class C:\n    def __init__(self, r):\n        self.r = r\n"
    "    def score(self):\n        return self.r.normal()\nc = C(rng)\nc.score()\nw = rng.random()",
    "seeded by a function": f"def set_up():\n    {SEED}set_up()\nnp.random.rand()\n{DRAW}",
    "as many as data says": f"{SEED}n = 1\nn += 2\nnp.random.rand(n)\n{DRAW}",
    "two libraries": f"import random\n{SEED}np.random.rand()\nrandom.seed(1)\n{DRAW}",
    "below": f"{SEED}np.random.rand()\n{DRAW}\nnp.random.rand(), {SLOW}",
    "above the seed": f"np.random.rand(), {SLOW}\n{SEED}{DRAW}",
    "seeded again": f"{SEED}np.random.rand(), {SLOW}\n{SEED}{DRAW}",
    "seeded again by a function": f"def set_seed(s):\n    np.random.seed(s)\nset_seed(0)\n"
    f"np.random.rand(), {SLOW}\nset_seed(1)\n{DRAW}",
    "made again": f"{RNG}rng.random(), {SLOW}\n{RNG}w = rng.random()",
    "another generator": f"{SEED}{RNG}np.random.rand(), {SLOW}\nw = rng.random()",
    "no draw": f"{SEED}x = np.random.rand()\nprint(x, {SLOW})\n{DRAW}",
    "no seed": f"np.random.rand(), {SLOW}\nw = np.random.rand() * 0",
    "unseeded generator": f"r = np.random.default_rng()\nr.random(), {SLOW}\nw = r.random() * 0",
    "a draw in a comment": f"{SEED}np.random.rand(), {SLOW}\nw = np.ones(())\n# np.random.rand()",
    "a draw in a docstring": f"{SEED}np.random.rand(), {SLOW}\n"
    "def one():\n    '''Try np.random.rand().'''\n    return 1\nw = one()",
    "a seed in a comment": f"np.ones(1)\n# {SEED}np.random.rand(), {SLOW}\n{DRAW} * 0",
    "a second name with a comment": f"{SEED}draw = np.random.rand  # Short.\ndraw()\nw = draw()",
    "a hash in a string": f"{SEED}print('#f00', np.random.rand())\n{DRAW}",
    "answer draws nothing": f"{SEED}np.random.rand(), {SLOW}\nw = np.ones(())",
}


@pytest.fixture(autouse=True)
def _generators_as_they_were():
    ours, numpys = random.getstate(), np.random.get_state()
    yield
    random.setstate(ours)
    np.random.set_state(numpys)


def in_python(source):
    values = {}
    exec(source.replace(SLOW, "0"), values)
    return values


def given(kit, submission, *names):
    with kit.grader.open(submission) as session:
        session.load()
        for name in names:
            assert session.prepare(name, is_patient=False)
            yield float(session.call(name, Calls([Call()]))[0].value)


@pytest.mark.parametrize("form", ["file", "history"])
@pytest.mark.parametrize("case", CASES)
def test_the_draws_above_an_answers_are_made_and_no_others(kit, case, form):
    source = f"import numpy as np\n{CASES[case]}\ndef q2():\n    return w"
    submission = from_source("s", {"a.py": source}, LECTURE)
    if form == "history":
        submission = as_submission([source], LECTURE)
    assert list(given(kit, submission, "q2")) == [in_python(source)["w"]]


@pytest.mark.parametrize(("start", "draw"), [(SEED, "np.random.rand()"), (RNG, "rng.random()")])
def test_each_answer_has_its_own_place_among_the_draws(kit, start, draw):
    above = f"import numpy as np\n{start}{draw}\nv = {draw}\n{draw}\nw = {draw}\n{draw}\n"
    above += f"def q2():\n    return w\ndef q3():\n    return v\ndef q1():\n    return {draw}\n"
    submission = from_source("s", {"a.py": f"{above}{draw}, {SLOW}"}, LECTURE)
    python, names = in_python(above), ("q2", "q3", "q1")
    assert list(given(kit, submission, *names)) == [python[name]() for name in names]


@pytest.mark.parametrize(
    ("helper", "start"),
    [
        ("def init():\n    return np.random.rand()", SEED),
        (f"{SEED}def init():\n    return np.random.rand()", ""),
        (f"{RNG}def init():\n    return rng.random()", ""),
    ],
)
@pytest.mark.parametrize("imports", ["from helper import init", "from helper import *"])
def test_draws_are_followed_into_a_helper(kit, helper, start, imports):
    helper = f"import numpy as np\n{helper}\n"
    rest = f"{start}init()\nv = init()\nw = init()\nq2 = lambda: w\nq3 = lambda: v"
    files = {"a.py": f"import numpy as np\n{imports}\n{rest}", "helper.py": helper}
    python = in_python(helper + rest)
    assert [*given(kit, from_source("s", files, LECTURE), "q2", "q3")] == [python["w"], python["v"]]


def test_a_helpers_functions_share_its_generator(kit):
    helper = f"import numpy as np\n{RNG}f = lambda: rng.random()\ng = lambda: rng.random()\n"
    rest = "f()\nw = g()\nq2 = lambda: w"
    files = {"a.py": f"from helper import f, g\n{rest}", "helper.py": helper}
    assert [*given(kit, from_source("s", files, LECTURE), "q2")] == [in_python(helper + rest)["w"]]


STEPS = [
    *("{a} = np.random.rand() + {b}", "{a} = rng.random()", "{a} += random.random()", "{a} = {b}"),
    *("np.random.seed({n})", "random.seed({n})", "rng = np.random.default_rng({n})", "{a} = f()"),
    *("f()", "g(rng)", "{a} = g(rng)", "print(rng.normal(size=int({a} * 5) % 7))"),
    "def f():\n    return np.random.rand() + {a}",
    "def f():\n    return rng.random() + random.random()",
    "if {a} > 0.5:\n    np.random.seed({n})",
    "for i in range({n}):\n    {a} += np.random.rand()",
]


@pytest.mark.parametrize("seed", range(25))
def test_any_mix_of_draws_gives_what_python_gives(kit, seed):
    draw, names = random.Random(seed), {"q1": "p", "q2": "q", "q3": "r"}
    lines = [f"import random, numpy as np\n{SEED}{RNG}random.seed(0)\np = q = r = 0"]
    lines += ["def f():\n    return 0", "def g(source):\n    return source.random()"]
    for _ in range(14):
        a, b = draw.sample("pqr", 2)
        lines.append(draw.choice(STEPS).format(a=a, b=b, n=draw.randrange(1, 5)))
    source = "\n".join([*lines, *(f"def {name}():\n    return {v}" for name, v in names.items())])
    python, submission = in_python(source), from_source("s", {"a.py": source}, LECTURE)
    assert [*given(kit, submission, *names)] == [python[v] for v in names.values()], source


def trained_after(experiment):
    """A notebook whose `linear` is right only with the second number after the seed."""
    second = np.random.RandomState(0).rand(2)[1]
    answer = returning("linear", f"z * (w == {float(second)!r})")
    return notebook(linear=f"{SEED}{experiment}\n{DRAW}\n{answer}")


def test_an_answer_is_not_charged_for_what_an_experiment_uses(kit):
    data = trained_after("from scipy import stats\nprint(stats.norm.cdf(np.random.rand()))")
    pytest.importorskip("scipy")
    report = kit.grade(save(kit.folder / NOTEBOOK, data), 'forbid = ["scipy"]')
    assert (report.score, report.notes) == (100, [])
    assert "stats" not in by_id(report)["linear"].answer


def test_draws_that_lack_a_library_are_not_a_zero(kit):
    data = trained_after("import no_such_plots\nno_such_plots.plot(np.random.rand())")
    with pytest.raises(Unreadable, match="no_such_plots"):
        kit.grade(save(kit.folder / NOTEBOOK, data))


def test_a_metric_needs_no_draws(kit):
    loss = returning("q2", "log_loss([1], [0.9], labels=[0, 1])")
    experiment = "import no_such_plots\nno_such_plots.plot(np.random.rand())"
    data = notebook(q2=f"{SEED}{experiment}\nfrom sklearn.metrics import log_loss\n{loss}")
    assert kit.grade(save(kit.folder / NOTEBOOK, data)).score == 100


def test_slow_draws_are_not_waited_for_by_an_answer_that_is_right_without(kit):
    answer = f"{SEED}np.random.rand(), {SLOW}\n{DRAW}\n" + returning("linear", "z * (w > 0)")
    path = save(kit.folder / NOTEBOOK, notebook(linear=answer))
    report = kit.grade(path, "[limits]\ncall_seconds = 0.4\nsubmission_seconds = 20")
    assert (report.score, report.notes) == (100, [])


def test_random_experiments_below_the_answers_cost_nothing(kit):
    data = trained_after("np.random.rand()")
    cell(data, "relu")["source"] = returning("relu", "np.maximum(z, 0 * np.random.rand())")
    experiment = f"for step in range(9):\n    relu(np.random.rand(3)), {SLOW}"
    data["cells"] += map(code_cell, [experiment, SEED, experiment])
    started = time.monotonic()
    assert kit.grade(save(kit.folder / NOTEBOOK, data), "[limits]\ncall_seconds = 90").score == 100
    assert time.monotonic() - started < 60


def test_an_answer_that_is_wrong_after_the_draws_gets_no_second_chance(kit):
    second = float(np.random.RandomState(0).rand(2)[1])
    answer = returning("linear", f"z * (np.random.rand() != {second!r})")
    data = notebook(linear=f"{SEED}np.random.rand()\n{answer}")
    assert by_id(kit.grade(save(kit.folder / NOTEBOOK, data)))["linear"].score == 0


def test_draws_that_fail_here_cost_nothing_if_the_answer_is_right_without(kit):
    experiment = "open('not_handed_in.txt').read(np.random.randint(9))"
    answer = f"{SEED}{experiment}\n{DRAW}\n" + returning("linear", "z * (w > 0)")
    assert kit.grade(save(kit.folder / NOTEBOOK, notebook(linear=answer))).score == 100


def test_seeded_versions_take_one_place_each(kit):
    start = f"import numpy as np\n{SEED}np.random.rand()\n"
    versions = [returning("linear", f"z * (np.random.rand() > 0) + {n}") for n in range(12)]
    data = notebook()
    data["cells"] = [code_cell(text) for text in (start, *versions)]
    result = by_id(kit.grade(save(kit.folder / NOTEBOOK, data)))["linear"]
    assert (result.status, "cell 2" in result.location) == ("passed", True)
