"""Weights that are trained through the result of another file's function."""

import pytest
from support import by_id

HELPERS = """
import numpy as np
W = np.zeros(2)
def weights(): return W
def same(w): return w
def fresh(): return np.zeros(2)
"""


@pytest.mark.parametrize(
    ("code", "result"),
    [
        ("from helpers import weights\nv = weights()\nv -= 1", "weights()"),
        ("from helpers import weights as get\nget()[:] = -1", "get()"),
        ("import helpers\nv = helpers.weights()\nfor _ in 'ab': v -= 0.5", "helpers.W"),
        ("from helpers import *\nv = weights()\nv -= 1", "W"),
        ("from helpers import same\nw = np.zeros(2)\nv = same(w)\nv -= 1", "w"),
        # Experiments that leave the data alone are still not run.
        ("from helpers import *\nv = fresh()\nwhile True: v -= 1", "weights() - 1"),
        ("from helpers import weights\nwhile True: print(weights())", "weights() - 1"),
    ],
)
def test_the_answer_gets_the_weights_that_python_would_give_it(kit, code, result):
    answer = f"{code}\ndef nand_gate():\n    return {result}, 1.5"
    report = kit.with_answers("[limits]\nsubmission_seconds = 5", nand_gate=answer, helpers=HELPERS)
    assert by_id(report)["nand_gate"].share == 1
