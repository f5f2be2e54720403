"""An answer runs what it needs, with names as at its check cell. Other code changes nothing."""

import json
import random
import textwrap

import pytest
from support import (
    HANG,
    LECTURE,
    NOTEBOOK,
    SLOW,
    by_id,
    cell,
    code_cell,
    graded,
    notebook,
    returning,
    save,
    short_of_full,
    with_cells,
)

from grader.errors import Unreadable
from grader.notebook.history import as_submission
from grader.sandbox.calls import Call, Calls
from grader.submissions.reader import from_source


def linear(kit, code, form="file", **files):
    """The result of an answer to `linear` that is right only if `k()` gives 1."""
    code = textwrap.dedent(code) + "\ndef linear(z):\n    return z * k()\n"
    if form == "history":
        submission = as_submission(["import numpy as np", code], LECTURE)
    elif form == "notebook":
        text = json.dumps({"cells": [code_cell(code), code_cell('check("linear")')]})
        submission = from_source("s", {NOTEBOOK: text} | files, LECTURE)
    else:
        submission = from_source("s", {"a.py": f"import numpy as np\n{code}"} | files, LECTURE)
    program = submission.program
    with kit.grader.open(submission) as session:
        session.load()
        (candidate, *_) = session.candidates["linear"]
        needed = [program.sources[s].chunks[c].text[a:b] for s, c, a, b in candidate.spans]
    assert "sleep(99)" not in "".join(needed)
    return kit.grader.grade(submission, LECTURE.select(["linear"])).exercises[0]


def test_slow_experiments_cost_nothing(kit):
    sleeps = [f"import time\ntime.sleep({seconds})" for seconds in [2.5] * 12 + [10] * 6]
    data = with_cells(notebook(), None, *sleeps)
    with_cells(data, "check_relu", "for step in range(10**12):\n    z = relu(np.ones(3))")
    report = graded(kit, data)
    assert (report.score, report.notes) == (100, [])


ZERO = "w = np.zeros(())\n"
NEEDED = {
    "update": "w = 0\nfor _ in range(4):\n    w += 0.25",
    "entry": "W = np.zeros(1)\nW[0] = 1\nw = W[0]",
    "in place": "w = np.zeros(())\nw.fill(1)",
    "out": "w = np.zeros(())\nnp.add(w, 1, out=w)",
    "argument": "w = np.zeros(())\ndef train(v):\n    v += 1\ntrain(w)",
    "two calls": "w = np.zeros(())\ndef up(v):\n    v += 1\ndef fit():\n    up(w)\nlog = fit()",
    "global": "w = 0\ndef train():\n    global w\n    w = 1\ntrain()",
    "only global": "def train():\n    global w\n    w = 1\ntrain()",
    "alias": "w = np.zeros(())\nv = w\nv += 1",
    "through a loop": "w = np.zeros(())\nfor v, g in zip([w], [1]):\n    v += g",
    "returned": ZERO + "def get():\n    return w\nv = get()\nv += 1",
    "returned, in one line": ZERO + "get = lambda: w\nget()[...] = 1",
    "returned to a function": ZERO + "get = lambda: w\ndef up():\n    get().fill(1)\nup()",
    "returned argument": ZERO + "def second(a, b):\n    return b\nv = second(0, w)\nv += 1",
    "returned earlier": "v = np.zeros(())\ndef get():\n    return v\nw = get()\nv += 1",
    "returned by a method": ZERO + "class C:\n"
    "    def weights(self): return [self.v]\nc = C()\nc.v = w\nvs = c.weights()\nvs[0] += 1",
    "yielded": ZERO + "def every():\n    yield w\nfor v in every():\n    v += 1",
    "closure": ZERO + "def f(v):\n    def up(): v.fill(1)\n    return up\ngo = f(w)\ngo()",
    "default": ZERO + "def up(v=w):\n    v += 1\nup()",
    "appended": ZERO + "vs = []\nvs.append(w)\nfor v in [u for u in vs] + []:\n    v += 1",
    "chained": "w = v = np.zeros(())\nu: object = v if v.size else None\nu += 1",
    "by a constructor": ZERO + "class C:\n    def __init__(self, v):\n        v += 1\nC(w)",
    "def under if": ZERO + "if True:\n    def up(v):\n        v += 1\nup(w)",
    "held by an object": """
        class Trainer:
            def __init__(self, v):
                self.v = v
            def run(self):
                self.v += RATE
        w = np.zeros(())
        trainer = Trainer(w)
        RATE = 1
        history = trainer.run()
        RATE = 7
        """,
    "decorator": "R = []\ndef note(f):\n    R.append(f)\n@note\ndef one(): pass\nw = len(R)",
    "passed on": "w = np.zeros(())\ndef up(v):\n    v += 1\ndef do(f):\n    f(w)\ndo(up)",
    "branch": "w = 1\nif False:\n    w = 2",
    "fallback import": "try:\n    from no_such import w\nexcept ImportError:\n    w = 1",
    "failed rebinding": "w = 1\nw = 1 / 0",
    "seed": "np.random.seed(0)\nw = float(np.random.randint(10**6) == 985772)",
    "saved file": "np.save('w.npy', 1)\nw = np.load('w.npy')",
    "saved by a function": "def keep():\n    np.save('w.npy', 1)\nkeep()\nw = np.load('w.npy')",
    "saved in a new folder": "import os\nos.mkdir('a')\nnp.save('a/w', 1)\nw = np.load('a/w.npy')",
    "closed": "f = open('w.txt', 'w')\nf.write('1')\nf.close()\nw = int(open('w.txt').read())",
    "star": "from math import *\nw = cos(0)",
    "by name": "def one():\n    return 1\nw = globals()['o' + 'ne']()",
    "exec": "exec('w = 1')",
    "later helper": "w = one()\ndef one():\n    return 1",
    "class": "from dataclasses import dataclass\n@dataclass\nclass C:\n    v: int = 1\nw = C().v",
    "submodules": "import xml.dom\nimport xml.sax\nw = xml.dom.Node.ELEMENT_NODE",
    "annotations": "def one(z: torch.Tensor = 1) -> A[np.float_]:\n    return z\nw: No = one()",
}
NOT_NEEDED = {
    "same variable": f"for i in [9]:\n    g = {SLOW}\nw = 0\nfor i in [1]:\n    g = i\n    w += g",
    "replaced": f"w = {SLOW}\nw = 1",
    "reader": f"w = np.ones(())\nwhile True:\n    print(w.sum(), np.exp(w), {SLOW})",
    "caller": f"w = np.ones(())\ndef show(v):\n    print(v + w, {SLOW})\nshow(w)",
    "guard": f"w = np.ones(())\ndef fit(v):\n    v += np.clip(w, 0, 1), {SLOW}\nfit(np.ones(1))",
    "number": f"w = 10**0\ndef fit(v, by):\n    v += by, {SLOW}\nfit(np.ones(1), w)",
    "new result": f"w = np.ones(())\ndef twice():\n    return 2 * w\nv = twice()\nv += {SLOW}",
    "another result": f"w = np.ones(())\nf = lambda a, b: a\nv = f(np.ones(1), w)\nv += {SLOW}",
    "repeated import": f"import math\nfor _ in [1]:\n    import math\n    {SLOW}\nw = math.cos(0)",
    "history": f"w = np.ones(())\nlog = []\nfor i in [1]:\n    log.append((w, {SLOW}))",
    "results": f"w = np.ones(())\nget = lambda: w\nlog = dict()\nlog[0] = get(), {SLOW}",
    "checkpoints": f"np.save(f'{{1}}.npy', {SLOW})\nnp.save('w.npy', 1)\nw = np.load('w.npy')",
    "seed as a name": f"seed = 1\nprint(seed, {SLOW})\nw = np.ones(())",
    "same line": "other = 1 / 0; w = 1",
    "attribute's name": f"e = {SLOW}\nw = np.log(np.e)",
    "other file": f"np.save('log.npy', {SLOW})\nnp.save('w.npy', 1)\nw = np.load('w.npy')",
    "other import": "import no_such_library, math\nw = math.cos(0)",
}


@pytest.mark.parametrize("form", ["file", "notebook", "history"])
@pytest.mark.parametrize("case", NEEDED | NOT_NEEDED)
def test_what_an_answer_needs_is_run_and_nothing_else(kit, case, form):
    code = textwrap.dedent((NEEDED | NOT_NEEDED)[case])
    result = linear(kit, f"{code}\nk = lambda: w", form)
    assert result.status == "passed", result.message


@pytest.mark.parametrize(
    "use",
    [
        "%run helper.py",
        "%run -i lib/helper",
        "import sys\nsys.path.append('lib')\nfrom helper import k",
        "from lib import helper\nk = lambda: helper.k()",
        "import lib.helper\nk = lib.helper.k",
        "import importlib\nk = importlib.import_module('helper').k",
        "def k():\n    from lib.helper import k\n    return k()",
        "import json\nwith open('lib/config.json') as f:\n    c = json.load(f)\nk = lambda: c['k']",
    ],
)
def test_helpers_and_small_files_are_there(kit, use):
    helper = f"{HANG}\n_one = 1\ndef k():\n    return _one"
    files = {"lib/helper.py": helper, "lib/config.json": '{"k": 1}'}
    result = linear(kit, use, "notebook", **files)
    assert result.status == "passed", result.message


@pytest.mark.parametrize(
    ("use", "name", "content"),
    [
        ("%run '1st my-helper.py'", "1st my-helper.py", "w = 1"),
        ("%run -i train", "train.py", "if __name__ == '__main__':\n    w = np.ones(())"),
        ("w = np.loadtxt('my weights (1).txt')", "my weights (1).txt", "1"),
        ("from glob import glob\nw = np.loadtxt(glob('*.dat')[0])", "a.dat", "1"),
        ("from data import w\nw.fill(1)", "data.py", "import numpy\nw = numpy.zeros(())"),
        ("%run data.py\nw.fill(1)", "data.py", "import numpy\nw = numpy.zeros(())"),
        ("%pylab inline\nw = cos(0)", "a.dat", ""),
        (">>> if True:\n...     w = 1", "a.dat", ""),
    ],
)
def test_what_jupyter_finds_is_found(kit, use, name, content):
    result = linear(kit, f"{use}\nk = lambda: w", "notebook", **{name: content})
    assert result.status == "passed", result.message


def test_writefile_appends_and_replaces(kit):
    (kit.folder / "mine.py").write_text("A = K = 5")
    cells = ("%%writefile mine.py\nA = 1", "%%writefile -a mine.py\nK = A", "%%time\nimport mine")
    data = with_cells(notebook(linear=returning("linear", "z * mine.K")), "setup", *cells)
    save(kit.folder / NOTEBOOK, data)
    report = kit.grade(kit.folder)
    assert (report.score, report.notes) == (100, [])


@pytest.mark.parametrize(
    "exported",
    [
        r"get_ipython().run_cell_magic('time', '', 'w = 1\nk = lambda: w\n')",
        "# Commented out IPython magic to ensure Python compatibility.\n# %%time\n# k = lambda: 1",
    ],
)
def test_a_timed_cell_of_an_exported_notebook_is_code(kit, exported):
    assert linear(kit, exported).status == "passed"


@pytest.mark.parametrize("body", ["pass  # later", "...", "return None", "return {'a': None}"])
def test_an_empty_keyed_answer_is_no_guess(kit, body):
    data = notebook()
    answer, cell(data, "q4")["source"] = cell(data, "q4")["source"], f"def q4():\n    {body}"
    assert graded(kit, with_cells(data, None, "".join(answer))).score == 100


def test_training_that_lacks_a_library_is_not_graded(kit):
    imports = "from no_such_bars import bar\n"
    training = "w = 0\nfor _ in bar([1]):\n    w += 1\n" + returning("linear", "z * w")
    with pytest.raises(Unreadable, match="linear uses no_such_bars"):
        graded(kit, notebook(linear=imports + training))
    unused = returning("linear", "bar(z) if z is None else -z")
    assert short_of_full(graded(kit, notebook(linear=imports + unused))) == {"linear"}


@pytest.mark.parametrize(
    "path", ["'config.json'", "'work/config.json'", "Path(__file__).parent / 'config.json'"]
)
def test_a_data_file_is_found_from_wherever_python_was_started(kit, path):
    solved = kit.solved(
        linear=f"from pathlib import Path\nK = float(open({path}).read())\n"
        + returning("linear", "z * K")
    )
    (solved.rename(kit.folder / "work") / "config.json").write_text("1")
    assert kit.grade(kit.folder).score == 100


@pytest.mark.parametrize(
    "use",
    [
        "import helper\nhelper.K = 1\nk = helper.k",
        "import helper\nhelper.set_up()\nhelper.show()\nk = lambda: helper.K",
        "from helper import k, set_up, show\nset_up()\nshow()",
        "%run helper.py\nset_up()\nshow()",
    ],
)
def test_a_helpers_state_may_be_set_from_outside(kit, use):
    helper = f"K = 5\ndef k(): return K\ndef show(): {SLOW}\ndef set_up():\n    global K\n    K = 1"
    result = linear(kit, use, "notebook", **{"helper.py": helper})
    assert result.status == "passed", result.message


def test_an_answer_may_be_made_by_name(kit):
    made = "for name, k in [('linear', 1.0)]:\n    globals()[name] = lambda z: z * k"
    assert graded(kit, notebook(linear=made)).score == 100


def test_the_kernels_folder_is_there_for_a_check(kit, monkeypatch):
    monkeypatch.chdir(kit.folder)
    (kit.folder / "helper.py").write_text("k = lambda: float(open('k.txt').read())")
    (kit.folder / "k.txt").write_text("1")
    assert linear(kit, "%run helper.py", "history").status == "passed"


def test_training_may_outlast_a_call_and_runs_once(kit):
    training = """
        import time
        w = np.zeros(())
        for _ in range(2):
            time.sleep(0.3)
            w += 0.5
            open("runs", "a").write("x")
        """
    data = notebook(
        linear=returning("linear", "z * w"),
        relu=returning("relu", "np.maximum(z, 0) * w * len(open('runs').read()) / 2"),
    )
    with_cells(data, "check_step", training)
    assert graded(kit, data, "[limits]\ncall_seconds = 0.4").score == 100


def test_each_answer_sees_the_names_of_its_own_check_cell(kit):
    data = notebook(
        linear="w = np.ones(())\ne = np.e\n" + returning("linear", "z * w * np.log(e)"),
        relu="w += 1\ne = 0.5\n" + returning("relu", "np.maximum(z, 0) * w * e"),
    )
    assert graded(kit, with_cells(data, None, "e = 0.01", "w *= 9")).score == 100


def test_training_below_an_answer_counts_where_there_are_no_check_cells(kit):
    training = "import time\nfor _ in range(2):\n    time.sleep(0.25)\n    w += 0.5"
    cells = ["w = 0\n" + returning("linear", "z * w"), training]
    course = "[limits]\ncall_seconds = 0.3"
    assert graded(kit, {"cells": list(map(code_cell, cells))}, course).score == 2


def test_a_helper_may_be_defined_or_mended_further_down(kit):
    data = notebook(
        linear=returning("linear", "same(z)"),
        relu="zero = 1\n" + returning("relu", "np.maximum(z, zero)"),
    )
    assert graded(kit, with_cells(data, None, "same = lambda z: z", "zero = 0")).score == 100


def test_in_a_file_names_mean_what_they_do_in_python(kit):
    code = "k = 1\n" + returning("linear", "z * k") + "k = 2"
    assert short_of_full(kit.with_answers(linear=code)) == {"linear"}
    guarded = code.replace("k = 2", "if __name__ == '__main__':\n    k = 2")
    assert kit.with_answers(linear=guarded).score == 100
    starred = "from math import *\n" + returning("linear", "z * cos(0 * z)") + "from numpy import *"
    assert kit.with_answers(linear=starred).score == 100


@pytest.mark.parametrize(
    "later", ["from pylab import *", "from math import *", "from scipy.special import softmax"]
)
def test_a_later_import_displaces_no_answer(kit, later):
    assert graded(kit, with_cells(notebook(), None, later)).score == 100
    assert kit.with_answers(activations=later, networks=later).score == 100


def test_a_variable_may_share_an_exercises_name(kit):
    data = notebook(
        linear="step = 1\n" + returning("linear", "z * step"),
        perceptron=returning("perceptron", "step(weighted_input(x, weights, bias))"),
    )
    assert graded(kit, data).score == 100


def test_a_failed_statement_is_the_cause_that_is_reported(kit):
    result = linear(kit, "v = 1 / 0\nw = v\nk = lambda: w")
    assert "ZeroDivisionError" in result.message
    assert result.location == "a.py:2"


def test_a_needed_statement_that_never_ends_is_not_a_zero(kit):
    code = "k = 1\nwhile True:\n    k *= 1\n" + returning("linear", "z * k")
    folder, course = kit.solved(linear=code), "[limits]\nsubmission_seconds = 0.5"
    with pytest.raises(Unreadable, match=r"linear needs.*time limit.*activations\.py:\d+"):
        kit.grade(folder, course)
    # In the student's own grader it costs only that exercise.
    submission = from_source("s", {p.name: p.read_text("utf-8") for p in folder.iterdir()}, LECTURE)
    own = submission._replace(program=submission.program._replace(is_marked=False))
    report = kit.grader.grade(own, LECTURE.select(["linear", "relu"]))
    assert short_of_full(report) == {"linear"}
    assert "time limit" in by_id(report)["linear"].message


def test_a_check_shows_the_latest_run_of_a_cell(kit):
    right, wrong = returning("linear", "z"), returning("linear", "-z")
    stub = "def linear(z):\n    raise NotImplementedError()"

    def status(*cells):
        submission = as_submission(list(cells), LECTURE)
        return by_id(kit.grader.grade(submission, LECTURE.select(["linear"])))["linear"].status

    assert status(wrong, HANG, right, "linear = 3") == "passed"
    assert [status(right, later) for later in (wrong, stub, "def linear(z:")] == [
        "failed",
        "not_started",
        "error",
    ]


STEPS = [
    "{a} = np.full(2, {n}.0)",
    "{a} = {b} + {c}",
    "{a} += {b}",
    "{a}[0] = {b}[1] + {n}",
    "{a}, {b} = {b} + 1, {a} + 2",
    "{a} = {b}.copy(); {c} = {a} * 2",
    "for i in range({n}):\n    g = {b} * i\n    {a} -= g",
    "for v in [{a}, {b}]:\n    v += 1",
    "if {b}[0] > {n}:\n    {a} = {c} - 1",
    "try:\n    {a} = {b} + 1\nexcept ValueError:\n    {c} = 0",
    "{a} = np.array([x + {b}[0] for x in {c}])",
    "def f():\n    return {a} + {n}",
    "def f():\n    global {a}\n    {a} = {b} + {n}\n    return {c} + 0",
    "def f():\n    up({a})\n    return {b} + 0",
    "{a} = f()",
    "f()",
    "up({a})",
    "print({a}.sum())",
    "{a} = {b}",
    "{a} = {b}[::-1]",
]


@pytest.mark.parametrize("seed", [*range(30), 363, 668, 794])
def test_answers_get_the_values_that_python_would_give(kit, seed):
    draw, names = random.Random(seed), ["linear", "relu", "tanh", "sigmoid"]
    lines = ["import numpy as np", *(f"{name} = np.ones(2)" for name in "pqrst")]
    lines += ["def up(v):\n    v += 1", "def f():\n    return p + 0"]
    for _ in range(14):
        a, b, c = draw.sample("pqrst", 3)
        lines.append(draw.choice(STEPS).format(a=a, b=b, c=c, n=draw.randrange(1, 5)))
    lines += [f"def {name}():\n    return {v}" for name, v in zip(names, "pqrs", strict=True)]
    source, python = "\n".join(lines), {}
    exec(source, python)
    with kit.grader.open(from_source("s", {"a.py": source}, LECTURE)) as session:
        for name in names:
            (reply,) = session.call(name, Calls([Call()]))
            assert list(reply.value) == list(python[name]()), (name, source)
