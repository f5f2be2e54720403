"""A fault costs only the exercise that has it, and the message names the cause and the line."""

import pytest
from faults import FAULTS
from support import (
    LECTURE,
    QUICK,
    by_id,
    edit,
    linux_only,
    parse_course,
    read,
    returning,
    short_of_full,
)

from grader.errors import Unreadable
from grader.grading.engine import Grader
from grader.sandbox.launcher import Launcher


@linux_only
@pytest.mark.parametrize("name", FAULTS)
def test_fault(kit, name):
    fault = FAULTS[name]
    report = kit.with_answers(QUICK if "finish" in fault.says else "", **fault.code)
    assert short_of_full(report) == fault.costs
    if fault.costs:
        result = by_id(report)["linear"]
        assert result.score == 0
        assert fault.says in result.message
        assert result.location.startswith("activations.py:")
    elif fault.says:
        (note,) = report.notes
        assert fault.says in note and "activations.py:" in note
    else:
        assert report.notes == []


def test_a_hanging_function_is_waited_for_once(kit, monkeypatch):
    kit.with_answers(QUICK)
    starts = []
    start = kit.grader.launcher.start
    monkeypatch.setattr(kit.grader.launcher, "start", lambda: starts.append(1) or start())
    report = kit.with_answers(
        QUICK,
        sigmoid="def sigmoid(z):\n    while True: pass",
        softplus_derivative="from activations import sigmoid\n"
        + returning("softplus_derivative", "sigmoid(z)"),
    )
    assert short_of_full(report) == {"sigmoid"}
    # It ends the calls that are made ahead, which have a moment only, and then its own.
    assert len(starts) == 3


def test_the_limit_is_for_each_call_and_not_for_imports(kit):
    slow = "def linear(z):\n    import sklearn.ensemble, time\n    time.sleep(0.06)\n    return z"
    assert kit.with_answers(QUICK, linear=slow).score == 100


def test_the_whole_submission_has_a_limit(kit):
    course = "[limits]\nsubmission_seconds = 0.5"
    with pytest.raises(Unreadable, match=r"whole submission ran out.*submission_seconds"):
        kit.with_answers(course, mse="def mse(a, b):\n    while True: pass")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("def tanh(z):", "def tanh(z)"),
        ("def tanh(z):", " def tanh(z):"),
        ("def tanh(z):", "    def tanh(z):"),
        ("def tanh(z):", "\N{NO-BREAK SPACE}def tanh(z):"),
        ("np.tanh(np.asarray(z, dtype=float))", "np.tanh(z"),
        ("np.tanh(np.asarray(z, dtype=float))", "np.tanh(z))"),
        ("np.tanh(np.asarray(z, dtype=float))", "'open"),
        ("    return np.tanh(", "  return np.tanh("),
        ("    return np.tanh(", "\treturn np.tanh("),
        ('0.46211716])\n    """', "0.46211716])"),
    ],
)
def test_a_syntax_error_costs_one_function(kit, old, new):
    folder = kit.solved(tanh_derivative="from activations import relu, tanh, sigmoid")
    edit(folder / "activations.py", old, new)
    report = kit.grade(folder)
    assert short_of_full(report) == {"tanh"}
    assert by_id(report)["tanh"].mistakes == ["syntax-error"]
    assert by_id(report)["tanh"].location.startswith("activations.py:")


def test_a_fault_before_the_definitions_is_skipped(kit):
    folder = kit.solved()
    edit(folder / "losses.py", "import numpy as np", "import torchh\ninput()\nimport numpy as np")
    report = kit.grade(folder)
    assert (report.score, report.notes) == (100, [])


@pytest.mark.parametrize(
    "imports", ["import torchh, numpy as np", "import numpy as np\n import math"]
)
def test_a_faulty_import_spares_its_neighbour(kit, imports):
    folder = kit.solved()
    edit(folder / "losses.py", "import numpy as np", imports)
    assert kit.grade(folder).score == 100


def test_a_misspelled_function_gets_its_near_match(kit):
    folder = kit.solved()
    edit(folder / "activations.py", "def leaky_relu(", "def leakyRelu(")
    report = kit.grade(folder)
    assert short_of_full(report) == {"leaky_relu"}
    assert "You have one called leakyRelu" in by_id(report)["leaky_relu"].message


@pytest.mark.parametrize(
    ("code", "mistake", "says"),
    [
        ("def q3():\n    raise NotImplementedError()\n    return 2.3", "leftover-raise", "Delete"),
        ("def q3():\n    loss = 2.3\n    raise NotImplementedError()", "leftover-raise", "return"),
        ("def q3():\n    return 0,0105", "syntax-error", "decimal point"),
        ("def q3():\n    return 2np.log(3)", "syntax-error", "a * for every product"),
        ("def q3():\n    return (1 - 0)np.log(3)", "syntax-error", "a * for every product"),
        ("def q3():\n    return \N{MINUS SIGN}2.3", "syntax-error", "pasted"),
        ("def q3():\n    return max(1 2)", "syntax-error", "forgot a comma?"),
        ("class Mine:\n    def q3():\n        return 2.3", "missing-function", "to the margin"),
        ("q3 = 2.3026", "missing-function", "def q3():"),
        (
            "def q3():\n    raise NotImplementedError()\nq3 = 2.3026",
            "missing-function",
            "def q3():",
        ),
    ],
)
def test_why_there_is_no_answer_to_check(kit, code, mistake, says):
    folder = kit.solved(q3=code)
    edit(folder / "questions.py", "def q3(", "def unused(")
    result = by_id(kit.grade(folder))["q3"]
    assert (result.status, result.mistakes) == ("error", [mistake])
    assert says in result.message and "?." not in result.message


def test_prints_are_kept_and_capped(kit):
    result = kit.result("linear", "def linear(z):\n    print('hello\\n' * 10**6)\n    return -z")
    assert result.output.startswith("hello\nhello")
    assert len(result.output) <= 1000


def test_without_fork(kit):
    folder = kit.solved(
        linear="def linear(z):\n    while True: pass",
        mse="import os\nmse = lambda a, b: os._exit(3)",
    )
    with Launcher(fork=False) as launcher:
        grader = Grader(parse_course(QUICK), launcher)
        report = grader.grade(read(folder))
    assert short_of_full(report) == {"linear", "mse"}
    assert "exit code 3" in by_id(report)["mse"].message


@pytest.mark.parametrize(
    "odd", ["np.empty(0)", "np.empty((0, 3))", "[[]]", "{}", "'1'", "iter([])", "np.inf", "[None]"]
)
@pytest.mark.parametrize("when", ["True", "np.size(first) == 2", "np.ndim(first) != 1"])
def test_no_result_can_break_the_grader(kit, odd, when):
    swap = f"""
        def _odd(right):
            def answer(*args, **kwargs):
                first = args[0] if args and not isinstance(args[0], list) else 0
                return {odd} if {when} else right(*args, **kwargs)
            return answer
        globals().update({{n: _odd(f) for n, f in globals().items() if type(f) is type(_odd)}})
    """
    report = kit.with_answers(**dict.fromkeys(LECTURE.modules, swap))
    assert all(e.message for e in report.exercises if e.status != "passed")
    assert report.score < (10 if when == "True" else 100)
