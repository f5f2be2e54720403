"""One penalty for each mistake."""

import pytest
from support import EXERCISES, LECTURE, by_id, edit, read, returning, short_of_full, students_copy

WRONG_SIGMOID = returning("sigmoid", "1 / (2 + np.exp(-z))")
DERIVATIVE = returning("sigmoid_derivative", "sigmoid(z) * (1 - sigmoid(z))")
IMPORTS = "from activations import sigmoid\n"


@pytest.mark.parametrize(
    "imports",
    [
        IMPORTS,
        "from .activations import sigmoid\n",
        "from exercises.activations import *\n",
        "from . import activations\nsigmoid = lambda z: activations.sigmoid(z)\n",
        "import exercises.activations as mine\nsigmoid = mine.sigmoid\n",
    ],
)
def test_a_right_answer_keeps_its_points(kit, imports):
    report = kit.with_answers(sigmoid=WRONG_SIGMOID, sigmoid_derivative=imports + DERIVATIVE)
    assert short_of_full(report) == {"sigmoid"}
    assert "calls your sigmoid" in by_id(report)["sigmoid_derivative"].message


@pytest.mark.parametrize(
    "sigmoid",
    [
        "import math\n" + returning("sigmoid", "1 / (1 + math.exp(-z))"),
        returning("sigmoid", "np.exp(z) / (1 + np.exp(z))"),
        returning("sigmoid", "1 / (1 + exp(-z))"),
        returning("sigmoid", "1 / (1 + np.epx(-z))"),
        "def sigmoid(z):\n    x = my_clip(z)\n    return 1 / (1 + np.exp(-x))",
        returning("sigmoid", "mine(z)") + "def mine(x):\n    return 1 / (2 + np.exp(-x))",
        "def sigmoid(z):\n    return (1 /\n(2 + np.exp(-z)))",
        "sigmoid = lambda z: 1 / (2 + np.exp(-z))",
        "sigmoid = np.tanh",
        "def one(v):\n    return 1 / (1 + exp(-v))\nsigmoid = np.vectorize(one, otypes=[float])",
        "sigmoid = np.vectorize(lambda v: 1 / (1 + math.exp(-v)))",
        "many = np.vectorize(lambda v: 1 / (1 + exp(-v)))\n" + returning("sigmoid", "many(z)"),
        "class Mine:\n    sigmoid = np.tanh\n" + returning("sigmoid", "Mine.sigmoid(z)"),
        "def sigmoid(z):\n    x = np.asarray(z)\n    return 1 / (1 + np.exp(x))",
        returning("sigmoid", "np.exp(\n        z\n    )"),
        "def sigmoid(z):\n    print(1 / (1 + np.exp(-z)))",
        returning("sigmoid", "1 / (1 + np.exp(-z)) + (np.round(z, 6) != z)"),
    ],
)
def test_whatever_the_prerequisites_fault(kit, sigmoid):
    report = kit.with_answers(sigmoid=sigmoid, sigmoid_derivative=IMPORTS + DERIVATIVE)
    assert short_of_full(report) == {"sigmoid"}


def test_a_mistake_of_its_own_is_still_charged_and_named(kit):
    own = IMPORTS + returning("sigmoid_derivative", "sigmoid(z) * (1 + sigmoid(z))")
    result = by_id(kit.with_answers(sigmoid=WRONG_SIGMOID, sigmoid_derivative=own))[
        "sigmoid_derivative"
    ]
    assert (result.score, result.mistakes) == (0, ["sign"])
    assert result.message.startswith("With a right sigmoid in place of yours:")
    assert "(1 + sigmoid(z))*sigmoid(z)" in result.message


def test_credit_does_not_run_backwards(kit):
    report = kit.with_answers(
        sigmoid=returning("sigmoid", "(1 + tanh(z / 2)) / 2"),
        tanh=returning("tanh", "2 * sigmoid(2 * z) - 1"),
    )
    assert by_id(report)["sigmoid"].score == 0


def test_a_borrowed_function_cannot_be_kept_for_its_own_checks(kit):
    code = """
        kept = []
        def sigmoid(z):
            return kept[0](z) if kept else z
        def tanh(z):
            kept[:] = [sigmoid]
            return 2 * sigmoid(2 * z) - 1
    """
    assert by_id(kit.with_answers(sigmoid=code))["sigmoid"].score == 0


def test_questions_and_networks_get_credit_too(kit):
    report = kit.with_answers(
        binary_cross_entropy=returning("binary_cross_entropy", "np.mean(y_true * np.log(y_pred))"),
        q2="from losses import *\n" + returning("q2", "binary_cross_entropy(y_pred=0.9, y_true=1)"),
        weighted_input=returning("weighted_input", "x @ weights"),
        perceptron=returning("perceptron", "weighted_input(x, weights, bias) > 0"),
    )
    assert short_of_full(report) == {"binary_cross_entropy", "weighted_input"}


def test_only_gives_the_same_score(kit):
    folder = kit.solved(sigmoid_derivative=IMPORTS + DERIVATIVE)
    edit(folder / "activations.py", "def sigmoid(z):", "def sigmoid(z)")
    report = kit.grader.grade(read(folder), [EXERCISES["sigmoid_derivative"]])
    assert (report.score, report.max_score) == (1.5, 1.5)


@pytest.mark.parametrize(
    "body",
    [
        "raise NotImplementedError()",
        "pass",
        "return 0.5",
        "return np.zeros_like(z)",
        "return 0 * z + 0.5",
        "return np.random.random()",
        "return (",
        "return z",
        "print(z)",
        "raise ValueError(z)",
        "z = np.asarray(z, dtype=float)\n    return None",
        "return sigmoid(z)",
        "return my_sig(z)",
        "return np.sigmoid(z)",
        "y = my_sig(np.asarray(z), scale=1)\n    return y",
        "from my_helpers import my_sig\n    return my_sig(x=z)",
        "return my_sig(z)\ndef my_sig(x):\n    raise NotImplementedError()",
        "return my_sig(z)\ndef my_sig(x):\n    return other(x)",
        "return my_sig(z)\ndef my_sig(x):\n    pass",
        "pass\nsigmoid = lambda z: my_sig(z)",
        "pass\nsigmoid = my_sig",
        "pass\nsigmoid = np.vectorize(my_sig)",
        None,
    ],
)
def test_what_was_never_written_is_not_lent(kit, body):
    folder = kit.solved(
        q1=IMPORTS + returning("q1", "sigmoid(3) * 0 + 1, sigmoid(2), sigmoid(-2)"),
        sigmoid_derivative=IMPORTS
        + returning("sigmoid_derivative", "(sigmoid(z + 1e-5) - sigmoid(z - 1e-5)) / 2e-5"),
    )
    placeholder = f"def sigmoid(z):\n    {body}\n\n\n" if body else ""
    edit(folder / "activations.py", "def sigmoid(z):", f"{placeholder}def unused(z):")
    results = by_id(kit.grade(folder))
    assert [results[name].score for name in ("sigmoid", "sigmoid_derivative", "q1")] == [0, 0, 0]
    assert "sigmoid, which is not written yet" in results["q1"].message


def test_the_students_grader_says_what_to_mend_first(kit):
    work = kit.solved(sigmoid=WRONG_SIGMOID, sigmoid_derivative=IMPORTS + DERIVATIVE)
    result = by_id(kit.grade(work, students_copy(LECTURE)))["sigmoid_derivative"]
    assert result.mistakes == [] and "your sigmoid, which needs work. Mend that" in result.message
