"""Which libraries an answer uses, and whose fault it is if one cannot be imported."""

from dataclasses import replace

import pytest
from support import (
    LECTURE,
    by_id,
    edit,
    returning,
    short_of_full,
)

from grader.errors import Unreadable
from grader.grading import candidates
from grader.grading.libraries import broken_library
from grader.notebook.history import as_submission
from grader.sandbox.calls import Call, Calls
from grader.sandbox.session import Skipped
from grader.submissions.reader import from_source


def libraries_of(kit, code, forbid=(), **files):
    course = replace(LECTURE, forbid=forbid)
    submission = from_source("s", {"activations.py": code} | files, course)
    with kit.grader.open(submission) as session:

        def practise():
            return float(not session.call("linear", Calls([Call((1.0,))]))[0].error)

        chooser = candidates.Chooser(submission.program, session)
        return chooser.choose(course.catalogue["linear"], practise).libraries


@pytest.mark.parametrize(
    ("code", "is_used"),
    [
        ("import fractions as f\ndef linear(z): return f.Fraction(z)", True),
        ("from fractions import Fraction as linear", True),
        ("from fractions import *\ndef linear(z): return Fraction(z)", True),
        ("def linear(z):\n    if z == 77:\n        import fractions\n    return z", True),
        ("import helper\ndef linear(z): return helper.uses(z)", True),
        ("from helper import *\ndef linear(z): return uses(z)", True),
        ("def linear(z): return __import__('snoitcarf'[::-1]).Fraction(z)", True),
        (
            "from importlib import import_module as m\nf = m('fractions')\nlinear = f.Fraction",
            True,
        ),
        (
            "import fractions as f\ndef relu(z): return f.Fraction(z)\nlinear = relu",
            True,
        ),
        ("import fractions, math\ndef linear(z): return math.fabs(z)", False),
        ("try:\n    import math, fractions\nexcept OSError:\n    pass\nlinear = math.fabs", False),
        ("from fractions import *\ndef linear(z): return abs(z)", False),
        ("import helper\ndef linear(z): return helper.plain(z)", False),
    ],
)
def test_the_libraries_that_an_answer_really_uses(kit, code, is_used):
    helper = "import fractions\ndef uses(z): return fractions.Fraction(z)\ndef plain(z): return z"
    assert ("fractions" in libraries_of(kit, code, **{"helper.py": helper})) == is_used


def test_an_answer_without_a_forbidden_library_is_preferred(kit):
    clean = {"mine.py": returning("linear", "z")}
    code = "import fractions\n" + returning("linear", "fractions.Fraction(z)")
    assert libraries_of(kit, code, **clean) == {"fractions"}
    assert libraries_of(kit, code, ("fractions",), **clean) == set()


@pytest.mark.parametrize(
    "code",
    [
        "import tensorflow as tf\n" + returning("linear", "tf.identity(z)"),
        "from tensorflow import identity as linear",
        "from tensorflow import *\n" + returning("linear", "identity(z)"),
        "def linear(z):\n    import tensorflow.nn\n    return z",
        "from tensorflow import identity\nK = identity(1)\n" + returning("linear", "z * K"),
        "from tensorflow import identity as same\nfrom mine import *",
    ],
)
def test_a_library_that_is_not_installed_is_the_graders_fault(kit, code):
    folder = kit.solved(linear=code)
    (folder / "mine.py").write_text(
        "from activations import same\nlinear = lambda z: same(z)" * ("mine" in code)
    )
    if "mine" in code:
        edit(folder / "activations.py", "def linear(", "def unused(")
    with pytest.raises(Unreadable, match=r"linear uses tensorflow.*pip install tensorflow"):
        kit.grade(folder)


def test_a_library_that_cannot_be_imported_is_the_graders_fault_too():
    def cause(kind, text):
        return broken_library("f", [Skipped("a.py:1", kind, text, "", "import torch")], {"torch"})

    assert "failed to map" in cause("ImportError", "libtorch.so: failed to map segment")
    assert "memory" in cause("", "used up the memory")
    assert not cause("ImportError", "cannot import name 'sigmod' from 'torch'")


def test_a_check_cell_says_what_to_install(kit):
    cells = ["import tensorflow as tf", returning("linear", "tf.identity(z)")]
    report = kit.grader.grade(as_submission(cells, LECTURE), LECTURE.select(["linear"]))
    assert report.score == 0
    assert "pip install tensorflow" in " ".join(report.notes)


@pytest.mark.parametrize("name", ["nunpy", "scipi", "maths", "solutions", "helpers", "scipy.no"])
def test_a_wrong_import_is_the_students_fault(kit, name):
    report = kit.with_answers(linear=f"import {name} as m\n" + returning("linear", "m.same(z)"))
    assert short_of_full(report) == {"linear"}
    assert name in by_id(report)["linear"].message
