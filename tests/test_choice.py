"""Of several answers the finished one counts; guesses and unwritten work gain nothing."""

import copy
import json
import random
import re
import shutil

import pytest
from support import (
    BRIEF,
    HANG,
    LECTURE,
    NOTEBOOK,
    ROOT,
    by_id,
    cell,
    code_cell,
    edit,
    graded,
    notebook,
    read,
    returning,
    save,
    short_of_full,
    with_cells,
)

from grader.submissions.reader import from_source

SOLUTIONS = {path.name: path.read_text("utf-8") for path in (ROOT / "solutions").glob("*.py")}
STUBS = {path.name: path.read_text("utf-8") for path in (ROOT / "exercises").glob("*.py")}
WRONG_Q2, RIGHT_Q2 = returning("q2", "5.0"), returning("q2", "-np.log(0.9)")
WRONG_RELU = returning("relu", "z")


def of_files(kit, files):
    return kit.grader.grade(from_source("s", files, LECTURE))


def barely_started():
    files = {}
    for name, text in STUBS.items():
        first = re.search(r"(?ms)^def .*?(?=^def |\Z)", SOLUTIONS[name])[0]
        files[f"exercises/{name}"] = f"{text}\n\n{first}"
    return files


@pytest.mark.parametrize(
    "work", [{NOTEBOOK: json.dumps(notebook())}, {"homework.py": "".join(SOLUTIONS.values())}]
)
def test_finished_work_counts_beside_barely_started_files(kit, work):
    assert of_files(kit, barely_started() | work).score == 100


@pytest.mark.parametrize("name", ["activations_final.py", "activations (1).py", "old/whatever.py"])
@pytest.mark.parametrize(
    "original", [STUBS["activations.py"], SOLUTIONS["activations.py"]], ids="ab"
)
def test_other_files_import_the_answer_that_counts(kit, name, original):
    dependant = "from activations import sigmoid\n" + returning("softplus_derivative", "sigmoid(z)")
    files = SOLUTIONS | {
        "activations.py": original + returning("sigmoid", "z"),
        name: SOLUTIONS["activations.py"],
        "derivatives.py": SOLUTIONS["derivatives.py"] + dependant,
    }
    report = of_files(kit, files)
    assert report.score == 100
    assert by_id(report)["sigmoid"].location.startswith(name.removeprefix("old/"))


@pytest.mark.parametrize(
    ("name", "older"),
    [
        (NOTEBOOK, "activation_kit-Copy1.ipynb"),
        ("hw3.ipynb", "hw3-Copy1.ipynb"),
        ("hw3.ipynb", NOTEBOOK),
        (NOTEBOOK, "activation_kit (1).ipynb"),
    ],
)
def test_an_older_copy_with_more_attempts_takes_nothing_away(kit, name, older):
    stub = "".join(cell(notebook(is_solved=False), "elu_derivative")["source"])
    save(kit.folder / name, notebook(elu_derivative=stub))
    mistakes = {each: returning(each, "-z") for each in ("relu", "tanh", "elu", "elu_derivative")}
    save(kit.folder / older, notebook(q2=WRONG_Q2, **mistakes))
    report = kit.grade(kit.folder)
    assert short_of_full(report) == {"elu_derivative"}
    assert any(note.startswith(f"The q2 at {name}") and older in note for note in report.notes)


def test_the_folder_with_the_better_code_has_the_later_keyed_answers(kit):
    stale = {"activations.py": WRONG_RELU, "questions.py": WRONG_Q2}
    files = {f"a/{name}": text + stale.get(name, "") for name, text in SOLUTIONS.items()}
    report = of_files(kit, files | {f"b/{name}": text for name, text in SOLUTIONS.items()})
    assert report.score == 100
    assert [flag.partition(":")[0] for flag in report.flags] == ["The q2 at b/questions.py"]


def test_a_try_out_below_does_not_displace_the_answer(kit):
    data = with_cells(notebook(), None, returning("leaky_relu", "z * 99"), WRONG_Q2)
    report = graded(kit, data)
    result = by_id(report)["leaky_relu"]
    assert report.score == 100
    assert "def leaky_relu" in result.answer and "99" not in result.answer
    number = data["cells"].index(cell(data, "leaky_relu")) + 1
    assert result.location == f"{NOTEBOOK}, cell {number}, line 1"
    assert f"The leaky_relu at {result.location} counts." in " ".join(report.notes)


def test_a_quick_copy_of_a_prerequisite_harms_nothing(kit):
    quick = "import math\n" + returning("sigmoid", "1 / (1 + math.exp(-z))")
    data = notebook(
        q1=quick + returning("q1", "sigmoid(0), sigmoid(2), sigmoid(-2)"),
        logit_gradients="".join(cell(notebook(), "logit_gradients")["source"]).replace(
            "### BEGIN SOLUTION", "sigmoid(np.ones(2))"
        ),
        q2=returning("q2", "binary_cross_entropy(1, 0.9)"),
        q3="def binary_cross_entropy(p, y):\n    return -np.log(p if y else 1 - p)\n"
        + returning("q3", "binary_cross_entropy(0.9, 0)"),
    )
    with_cells(data, "check_q1", returning("binary_cross_entropy", "7.0"))
    assert short_of_full(graded(kit, data)) == set()


def test_in_one_file_or_cell_the_last_def_is_the_answer(kit):
    assert short_of_full(kit.with_answers(relu=WRONG_RELU)) == {"relu"}
    both = returning("relu", "np.maximum(z, 0)") + WRONG_RELU
    assert short_of_full(graded(kit, notebook(relu=both))) == {"relu"}


def test_a_last_def_with_a_syntax_error_is_the_answer_of_its_file_or_cell(kit):
    right, broken = returning("linear", "z"), returning("linear", "(z")
    assert kit.result("linear", broken).mistakes == ["syntax-error"]
    assert kit.result("linear", broken + right).status == "passed"
    data = notebook(linear=right + broken)
    assert short_of_full(kit.grade(save(kit.folder / NOTEBOOK, data))) == {"linear"}
    data = notebook()
    data["cells"].append(code_cell(broken))
    assert kit.grade(save(kit.folder / NOTEBOOK, data)).score == 100


def test_a_files_own_wrong_copy_of_a_prerequisite_is_what_it_calls(kit):
    code = returning("sigmoid", "z") + returning("softplus_derivative", "sigmoid(z)")
    assert "softplus_derivative" in short_of_full(kit.with_answers(derivatives=code))


def test_a_stale_copy_that_hangs_is_not_waited_for(kit):
    stale = f"def slow():\n    {HANG.replace(chr(10), '; ')}\nk = slow()\n"
    save(kit.folder / "final.ipynb", notebook(relu=stale + returning("relu", "k")))
    assert graded(kit, notebook(), BRIEF + "call_seconds = 0.3").score == 100


@pytest.mark.parametrize("layout", range(4))
def test_which_guess_counts_does_not_depend_on_which_is_right(kit, layout):
    """Each of three places holds the right guess in turn, and only one of them ever earns."""
    scores = []
    for right in range(3):
        guesses = [RIGHT_Q2 if n == right else returning("q2", f"{n + 5}.0") for n in range(3)]
        guesses = [f"import numpy as np\n{guess}" for guess in guesses]
        files = [
            {NOTEBOOK: json.dumps(with_cells(notebook(q2=guesses[0]), None, *guesses[1:]))},
            {f"questions ({n}).py": guess for n, guess in enumerate(guesses)},
            {f"{n}.ipynb": json.dumps(notebook(q2=guess)) for n, guess in enumerate(guesses)},
            {NOTEBOOK: json.dumps({"cells": [code_cell(f'{g}check("q2")') for g in guesses]})},
        ][layout]
        scores.append(by_id(of_files(kit, files))["q2"].score)
    assert sorted(scores) == [0, 0, 6]


def test_a_keyed_answer_is_the_one_that_its_check_cell_saw(kit):
    assert graded(kit, with_cells(notebook(q2=WRONG_Q2), "q2", RIGHT_Q2)).score == 100
    assert graded(kit, with_cells(notebook(q2=WRONG_Q2), None, RIGHT_Q2)).score == 94


def test_unwritten_work_earns_nothing(kit):
    scratch = "from numpy import *\nfrom numpy import tanh\nfrom scipy.special import softmax\n"
    scratch += "step = 0.1\nmse = np.mean([1])\n"
    for after in ("check_step", None):
        report = graded(kit, with_cells(notebook(is_solved=False), after, scratch))
        assert {result.status for result in report.exercises} == {"not_started"}
    assert of_files(kit, {name: text + scratch for name, text in STUBS.items()}).score == 0
    assert of_files(kit, {"derivatives.py": scratch}).score == 0


def test_a_name_in_other_letter_case_is_graded_with_a_note(kit):
    folder = kit.solved(relu_derivative="from activations import relu")
    edit(folder / "activations.py", "def relu(", "def ReLU(")
    edit(folder / "activations.py", "def elu(", "def _unused(")
    report = kit.grade(folder)
    assert short_of_full(report) == {"elu"}
    assert "ReLU was graded as relu" in report.notes[0]
    assert "rename" not in by_id(report)["elu"].message


SCRATCH = [
    HANG,
    "while True:\n    pass",
    "1 / 0",
    "print(sigmoid(np.array([1.0])",
    "for step in range(10**12):\n    z = relu(step)",
    "eps = 1e-3\ne = 0.01\nz = x = np.ones(3)",
    "mse = np.mean([1.0])\nsoftmax = None",
    "rate = 0.1\nstep = rate\nelu = np.pi\nrelu = str(relu)\nmse = mse(1, 2)\nmse = float(mse)",
    "from math import *",
    "from numpy import *",
    "from no_such_library import *",
    "from math import tanh",
    "import no_such_library",
    "np.random.seed(1)\nnp.seterr(all='raise')",
    "name = input()",
    "%matplotlib inline\n!pip install torch",
    "def helper(z):\n    return z\nhelper(tanh(1))",
]
DEPENDANTS = {
    "sigmoid_derivative": returning("sigmoid_derivative", "sigmoid(z) * (1 - sigmoid(z))"),
    "tanh_derivative": returning("tanh_derivative", "1 - tanh(z) ** 2"),
    "perceptron": returning("perceptron", "step(weighted_input(x, weights, bias))"),
    "linear": "e = np.e\n" + returning("linear", "z * np.log(e)"),
    "q1": returning("q1", "sigmoid(0), sigmoid(2), sigmoid(-2)"),
}


@pytest.mark.parametrize("seed", range(25))
def test_nothing_added_to_a_solved_notebook_lowers_its_score(kit, seed):
    draw, data = random.Random(seed), notebook(**DEPENDANTS)
    names = [exercise.id for exercise in LECTURE.exercises]
    code = [exercise.id for exercise in LECTURE.exercises if not exercise.is_keyed]

    def try_out(name):
        return returning(name, draw.choice(["0.5", "undefined", "None", "(", "np.ones(2)"]))

    stale = copy.deepcopy(data)
    for name in [*draw.sample(names, 4), draw.choice(code)]:
        cell(stale, name)["source"] = try_out(name)
    for _ in range(20):
        tried = draw.choice(draw.choice([names, ["sigmoid", "tanh", "step"]]))
        source = draw.choice([try_out(tried), draw.choice(SCRATCH)])
        with_cells(data, f"check_{draw.choice(names)}", source)
    copy_name = draw.choice(["activation_kit-Copy1", "activation_kit (1)", "final", "a/Untitled"])
    others = [{f"{copy_name}.ipynb": json.dumps(stale)}, barely_started(), {"try.py": SCRATCH[1]}]
    files = {NOTEBOOK: json.dumps(data)}
    for other in draw.sample(others, draw.randrange(4)):
        files |= other
    assert short_of_full(of_files(kit, files)) == set()


@pytest.mark.parametrize("seed", range(10))
def test_nothing_added_to_solved_files_lowers_their_score(kit, seed):
    draw, files = random.Random(seed), {}
    scratch = [source for source in SCRATCH if "%" not in source]
    for name, text in SOLUTIONS.items():
        first, *functions = re.split(r"(?m)^(?=def )", text)
        files[name] = first + "".join(f"{each}\n{draw.choice(scratch)}\n" for each in functions)
    stale = SOLUTIONS["activations.py"] + WRONG_RELU + returning("sigmoid", "z")
    files[draw.choice(["activations (1).py", "activations_old.py", "a/activations.py"])] = stale
    assert short_of_full(of_files(kit, files)) == set()


def test_the_digest_follows_the_data_and_not_the_grading(kit):
    folder = kit.solved(linear="K = float(open('k.txt').read())\n" + returning("linear", "z * K"))
    shutil.copy(ROOT / "solutions/activations.py", folder / "spare.py")
    (folder / "k.txt").write_text("2")
    submission = read(folder)
    before = submission.digest
    assert kit.grader.grade(submission).score == 100
    assert submission.digest == before
    (folder / "k.txt").write_text("1")
    assert read(folder).digest != before
