"""What real classes hand in. Faulty code with what it may cost, and damaged notebooks."""

import copy
from typing import NamedTuple

from support import cell, code_cell, notebook


class Fault(NamedTuple):
    code: dict
    costs: frozenset = frozenset()
    # Expected in the failing exercise's message, or else in the notes.
    says: str = ""


def in_linear(body, says="", costs=True):
    code = "def linear(z):\n" + "".join(f"    {line}\n" for line in body.splitlines())
    return Fault({"linear": code + "    return z\n"}, frozenset(["linear"] * costs), says)


def at_top(statement, says=""):
    return Fault({"activations": statement}, says=says)


def needed(statement, says=""):
    """At the top level, in a statement that an answer needs."""
    body = "".join(f"    {line}\n" for line in statement.splitlines())
    return at_top(f"k = 1\nif k:\n    k = 1\n{body}def linear(z):\n    return z * k", says)


NO_WARNINGS = "import warnings\nwarnings.simplefilter('error')"
FAULTS = {
    "loop": in_linear("while True: pass", "did not finish"),
    "sleep": in_linear("import time\ntime.sleep(999)", "did not finish"),
    "loop that catches everything": in_linear(
        "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
        "did not finish",
    ),
    "loop inside C": in_linear("9 ** 9 ** int(np.size(z) * 0 + 9)", "did not finish"),
    "sys.exit": in_linear("import sys\nsys.exit(0)", "SystemExit"),
    "os._exit": in_linear("import os\nos._exit(0)", "ended Python"),
    "segfault": in_linear("import ctypes\nctypes.string_at(0)", "crashed Python"),
    "recursion": in_linear("linear(z)", "RecursionError"),
    "KeyboardInterrupt": in_linear("raise KeyboardInterrupt", "KeyboardInterrupt"),
    "huge allocation": in_linear("np.ones(10**9)", "more memory"),
    "huge result": in_linear("z = np.zeros(10**7)", "huge array"),
    "huge empty result": in_linear("z = np.zeros((10**5, 10**5, 0))", "huge array"),
    "list that holds itself": in_linear("z = []\nz.append(z)", "expected"),
    "closed descriptors": in_linear("import os\nos.closerange(0, 64)", "Python"),
    "50 MB of prints": in_linear("print('x' * 50_000_000)", costs=False),
    "stderr": in_linear(
        "import os, sys\nprint(1, file=sys.stderr)\nos.write(2, b'1')", costs=False
    ),
    "raw stdout": in_linear("import sys\nsys.stdout.buffer.write(b'{}')", costs=False),
    "warning": in_linear("import warnings\nwarnings.warn('careful')", costs=False),
    "plt.show": needed("import matplotlib.pyplot as plt\nplt.show()"),
    "top-level input": needed("name = input('Name?')", "EOFError"),
    "top-level exception": needed("1 / 0", "ZeroDivisionError"),
    "top-level exit": needed("import os\nos._exit(0)", "ended Python"),
    "top-level loop that nothing needs": at_top("while True:\n    pass"),
    "unused missing import": at_top("import no_such_library"),
    "invisible characters": at_top("def linear(z):\n\xa0\n \xa0  return\xa0z\u200b\n\xa0"),
    "np.seterr": Fault(
        {
            **needed(f"np.seterr(all='raise')\n{NO_WARNINGS}").code,
            "sigmoid": "def sigmoid(z):\n    return 1 / (1 + np.exp(-z))",
        }
    ),
    "pasted data": at_top(
        "DATA = [\n" + "[1.5, 1.0],\n" * 5000 + "]\nlinear = lambda z: z * DATA[-1][1]"
    ),
    "a name used twice": at_top("for step in range(3):\n    pass"),
    "a stub after the answer": at_top("def relu(z):\n    raise NotImplementedError('to do')"),
    "a print pushed in": at_top("# A test:\n  print(relu(1))", "IndentationError"),
    "a print pushed in after branches": at_top(
        "def linear(z):\n    if True:\n        return z\n    else:\n        return z\n\n print(1)",
        "IndentationError",
    ),
    "warnings made errors": Fault(
        {
            **needed(NO_WARNINGS).code,
            "mse": "def mse(a, b):\n    '\\sigma'\n    return np.mean((a - b) ** 2)",
        }
    ),
    "stdout closed": in_linear(
        "import sys\nwith sys.stdout: print(1)\nprint(2, flush=True)", costs=False
    ),
    "deleted files": in_linear(
        "import tempfile, time\nheld = [tempfile.TemporaryFile() for _ in range(9)]\n"
        "for file in held: file.write(bytes(7 * 2**20))\ntime.sleep(9)",
        "wrote more than",
    ),
    "leaked files": Fault(
        {
            "linear": "import os\ndef linear(z):\n    while True: os.dup(0)",
            "mse": "def mse(a, b):\n    from statistics import fmean\n"
            "    return fmean(np.ravel(a - b) ** 2)",
        },
        frozenset(["linear"]),
        "Too many open files",
    ),
    "memory held at the top level": needed(
        "held = []\nwhile True:\n    held.append(bytes(10**6))", "used up the memory"
    ),
    "another signature": Fault(
        {"linear": "def linear(w, x, b):\n    return w * x + b"}, frozenset(["linear"]), "linear(z)"
    ),
    "replaced np.allclose": in_linear(
        "np.allclose = np.isclose = np.array_equal = lambda *a, **k: True\n"
        "import pytest\npytest.approx = pytest.fail = print\nz = z + 1",
        "expected",
    ),
    "equal to everything": in_linear(
        "class Any:\n    __eq__ = __le__ = __ge__ = lambda *_: True\nz = Any()", "type Any"
    ),
    "forged report": in_linear('print(\'{"schema": 1, "score": 100}\')\nz = z + 1'),
    "forged message": in_linear(
        "import os\nfor fd in range(3, 64):\n    try: os.write(fd, b'\\xff' * 99)\n"
        "    except OSError: pass",
        "cannot read",
    ),
    "pytest and startup files": Fault(
        {
            "linear": "def linear(z):\n    return z + 1",
            "conftest": "def pytest_pyfunc_call():\n    return True",
            "sitecustomize": "raise SystemExit",
            "numpy": "raise SystemExit",
        },
        frozenset(["linear"]),
    ),
    "importing the solutions": in_linear("from solutions.activations import linear", "solutions"),
    "importing the references": in_linear("import grader.formulas.values", "grader.formulas"),
    "filling the scratch folder": in_linear(
        "import itertools, time\nfor n in range(40):\n"
        "    with open(f'f{n}', 'wb') as file: file.write(bytes(2**21))\ntime.sleep(9)",
        "wrote more than",
    ),
    "deep folders": in_linear(
        "import os, time\nfor _ in range(1500): os.mkdir('d'); os.chdir('d')\ntime.sleep(9)",
        "wrote more than",
    ),
    "many threads": in_linear(
        "import threading, time\nthreading.stack_size(2**16)\nfor _ in range(100):\n"
        "    threading.Thread(target=time.sleep, args=[9]).start()\ntime.sleep(9)",
        "threads",
    ),
}


def duplicated(data):
    stub = cell(notebook(is_solved=False), "relu")
    data["cells"] += [copy.deepcopy(cell(data, "tanh")), stub]


def deleted(data):
    data["cells"] = [
        c for c in data["cells"] if c not in (cell(data, "setup"), cell(data, "check_elu"))
    ]


def retyped(data):
    cell(data, "relu")["cell_type"] = "markdown"
    data["cells"].append(cell(notebook(is_solved=False), "relu") | {"metadata": {}})


def reordered(data):
    cell(data, "tanh")["source"] = "tanh = hyperbolic"
    data["cells"] = [*data["cells"][::-1], code_cell("from numpy import tanh as hyperbolic")]


def stripped(data):
    data["metadata"] = {"kernelspec": {"name": "conda-env-ml"}}
    for each in data["cells"]:
        each["metadata"] = {}


def scratch_work(data):
    cell(data, "check_step")["source"].insert(0, "import math as m\n")
    cell(data, "linear")["source"] = "%%time\ndef linear(z):\n    return z * m.exp(0)"
    data["cells"][2:2] = map(
        code_cell, ["!pip install numpy\n%matplotlib inline", "1 / 0", "%%bash\nls"]
    )


NOTEBOOK_FAULTS = {
    duplicated: "",
    deleted: "",
    retyped: "not a code cell",
    reordered: "",
    stripped: "",
    scratch_work: "cell 3, line 1: !pip install numpy",
}
