"""Each wrong answer gets a name and advice that are true of it, or none."""

# A row of a table is easier to read on one line.
# ruff: noqa: E501

import random
import re
from dataclasses import replace

import numpy as np
import pytest
from course_folders import NONE, solution, written
from keyed_support import marked
from support import EXERCISES, LECTURE, ROOT, parse_course, returning, students_copy
from test_answers import alone

from grader.course import load_course
from grader.course.exercises import CodeExercise
from grader.course.sources import SOLUTION_REGION, function_source
from grader.course.tables import table
from grader.feedback import fitting
from grader.formulas import code_mutants
from grader.mistakes import MISTAKES

DESCENT = load_course(ROOT / "tests/courses/descent")
ERRORS = "e = 1 / (1 + np.exp(-(x @ weights + bias))) - y_true; r = learning_rate; "
SLOPES = "s = np.diff(ys) / np.diff(xs); w = np.ones(len(s)); v = np.diff(s, prepend=0); "
LAYERS = "W, b = layers[0]; for A, c in layers[1:]:;     "
CHANCE = "p = 1 / (1 + np.exp(-z)); "


def graded(kit, name, body):
    """In `body`, "; " ends a line."""
    return alone(kit, name, f"def {EXERCISES[name].signature}:; {body}".replace("; ", "\n    "))


def check(result, share, mistake, words):
    found = (result.share, result.mistakes[:1])
    assert found == (pytest.approx(share), [mistake] * bool(mistake)), result.message
    assert words in result.message and bool(result.message) == (share < 1)


# fmt: off
@pytest.mark.parametrize(
    ("name", "body", "share", "mistake", "words"),
    [
        ("weighted_input", "return x @ weights", 0, "missing-term", "leaving out bias"),
        ("weighted_input", "return x[:, :2] @ weights[:2] + bias", 0, "fixed-size", "2 columns"),
        ("weighted_input", "z = x @ weights; z += bias; return z", 0.75, "integer-truncation", "+="),
        ("perceptron", "return x @ weights + bias >= 0", 1, None, ""),
        ("perceptron", "return np.round(x @ weights + bias, 2) > 0", 0, "wrong-threshold", "0 where 1"),
        ("perceptron", "return 1 if x @ weights + bias > 0 else -1", 0, "wrong-constant", "-1 in place of 0"),
        ("nand_gate", "return [-1, -1], 2", 1, None, ""),
        ("nand_gate", "return [-1, -1], 1", 0, "wrong-threshold", "At (0, 1), the perceptron's output is then 0; expected 1."),
        ("nand_gate", "return [1, 1], -1.5", 0, "sign", "one inequality for each"),
        ("nand_gate", "return [np.nan, 0], 1", 0, "wrong-threshold", "[nan, 0]"),
        ("nand_gate", "return -2, 3", 0, "shape-mismatch", "weights has 1."),
        ("nand_gate", "return 3, [-2, -2]", 0, "swapped-arguments", "order weights, bias"),
        ("collapse_layers", "return layers[-1]", 0, "missing-term", "only the last item"),
        ("collapse_layers", LAYERS + "W, b = A @ W, b + c; return W, b", 0, "missing-term", "not multiplying by"),
        ("collapse_layers", "W, b = layers.pop(0); for A, c in layers:;     W, b = A @ W, A @ b + c; return W, b", 0.75, "mutates-input", "by `.pop()`."),
        ("collapse_layers", "layers[1]; " + LAYERS + "W, b = A @ W, A @ b + c; return W, b", 0.75, "edge-case", "not for this one"),
        ("collapse_layers", LAYERS + "W, b = A @ W, A @ b + c; return W, b[:, None]", 0.75, "fixed-rank", "nor a column"),
        ("relu_layer_through", SLOPES + "return w, xs[:-1], v, ys[0]", 0, "sign", "working out b"),
        ("relu_layer_through", SLOPES + "return w, -xs[1:], v, ys[0]", 0, "off-by-one", "too late in xs"),
        ("relu_layer_through", SLOPES + "return w, -xs[:-1], s, ys[0]", 0, "missing-term", "not the change from one to the next"),
        ("relu_layer_through", SLOPES + "return w, -xs[:-1], v, 0", 0, "missing-term", "working out c"),
        ("relu_layer_through", SLOPES + "return w, -xs, v, ys[0]", 0, "shape-mismatch", "w has 2, b has 3"),
        ("relu_layer_through", SLOPES + "return w, -xs[:-1], v + np.sin(s), ys[0]", 0, None, "f is then"),
        ("relu_layer_through", "w, b = -np.ones(len(xs)), xs + 0.2; return w, b, np.linalg.solve(np.maximum(np.outer(xs, w) + b, 0), ys), 0", 1, None, ""),
        ("gradient_step", ERRORS + "return weights - r * e @ x, bias", 0, "missing-mean", "For bias: it comes back as it went in"),
        ("gradient_step", ERRORS + "return weights + r * e @ x / len(x), bias + r * e.mean()", 0, "sign", "change weights by [-0.036604, -0.0401163], where the right step is [0.036604, 0.0401163]"),
        ("gradient_step", ERRORS + "return weights - r * e @ x / len(weights), bias - r * e.mean()", 0, "wrong-count", "the number of columns of x"),
        ("gradient_step", ERRORS + "return weights + r * e @ x, bias + r * e.sum()", 0, "sign", "and also a sum in place of a mean"),
        ("chain_gradient", "return np.prod(weights * np.where(zs > 0, 1, 0))", 0, "ignored-parameter", "never uses activation"),
        ("dead_units", "return np.maximum(z, 0).mean(axis=0) < 1e-3", 0, "wrong-threshold", "1 where 0"),
        ("dead_units", "return (z < 0).all(axis=0)", 0, "wrong-threshold", "exactly at the threshold"),
        ("dead_units", "return (z <= 0).all(axis=1)", 0, "wrong-axis", "along each row"),
        ("logit_gradients", CHANCE + "e = p - 1 if y_true == 1 else p; return 2 * e * p * (1 - p), e", 0.8, "scalar-only", "`if`"),
        ("logit_gradients", CHANCE + "s = p * (1 - p); return 2 * (p - y_true) * s, s * ((1 - y_true) / (1 - p + 1e-7) - y_true / (p + 1e-7))", 0.8, "overflow", "meets a guard"),
        ("sigmoid", "return 1 / (1 + np.e ** -z)", 0.8, "overflow", "sigmoid(-1000.0) raised OverflowError"),
        ("step_derivative", "return 0", 0.8, "scalar-only", "one number for a whole array"),
        ("elu_derivative", "return np.where(z > 0, 1, alpha * (np.exp(z) - 1))", 0, "missing-term", "differs from the right formula by a term"),
        ("binary_cross_entropy", "p = np.clip(y_pred, 1e-15, 1e-7); return -np.mean(np.log(np.where(y_true, p, 1 - p)))", 0, "coarse-guard", "Its last argument is the largest"),
        ("relu", "return np.max(0, z)", 0, "wrong-axis", "np.maximum compares"),
        ("relu", "return z.max(0)", 0, "wrong-axis", "np.maximum compares"),
        ("relu", "for v in z:;     return max(v, 0)", 0, "early-return", "inside the loop"),
        ("relu", "return np.maximum(z, 0, z)", 0.8, "mutates-input", "changed what it was given"),
        ("mse", "for a, b in zip(y_true, y_pred):;     t = (a - b) ** 2; return t / len(y_true)", 0, "missing-term", "overwrites t"),
        ("leaky_relu", "alpha = 0.2; return np.where(z > 0, z, alpha * z)", 0, "ignored-parameter", "not depend on alpha"),
        ("softmax", "return z / z.sum()", 0, "missing-term", "exponential is left out"),
        ("tanh", "return np.arctanh(z)", 0, "not-finite", "nan or inf"),
        ("categorical_cross_entropy", "return -np.log(np.sum(y_true * y_pred) / len(y_true))", 0, None, "expected"),
        ("relu", "print(np.maximum(z, 0))", 0, "no-return", "`print` only shows"),
        ("relu", "raise np.maximum(z, 0)", 0, "no-return", "write `return` in its place"),
        ("relu", "def relu(z):;     return np.maximum(z, 0)", 0, "no-return", "second `def relu`"),
        ("relu", "return np.maximum(z, 0), z", 0, "returns-tuple", "Item 1 is right"),
        ("relu_derivative", "return (z > 0).astype(np.int)", 0, "removed-alias", "'int'.\nOlder code"),
        ("softplus", "return np.ln(1 + np.exp(z))", 0, "undefined-name", "np.log"),
        ("mse_derivative", "return -2(y_true - y_pred)", 0, "missing-operator", "needs a *"),
        ("mse", "return np.mean(-[y_true - y_pred])", 0, "list-arithmetic", "Square brackets"),
        ("sigmoid_derivative", "return sigmoid(z) * (1 - sigmoid(z))", 0, "undefined-name", "from activations import sigmoid"),
        ("sigmoid", "return 1 / (1 + exp(-z))", 0, "undefined-name", "write np.exp"),
        ("sigmoid", "return 1 / (1 + math.exp(-z))", 0, "undefined-name", "Add `import math`"),
        ("mse", "return np.mean((y_true - y_prd) ** 2)", 0, "undefined-name", "Did you mean y_pred?"),
        ("relu", "return np.maximum(x, 0)", 0, "undefined-name", "given only z"),
        ("relu", "return np.maximun(z, 0)", 0, "undefined-name", "Did you mean np.maximum?"),
        ("mse", "return np.avg((y_true - y_pred) ** 2)", 0, "undefined-name", "Use np.mean."),
        ("sigmoid_derivative", "s = 1 / (1 + np.exp(-z)); return s(1 - s)", 0, "missing-operator", "write s * (...)"),
        ("categorical_cross_entropy", "return -np.log(y_pred[np.arange(len(y_pred)), y_true]).mean()", 0, "wrong-index", "one-hot rows"),
        ("q4", "return {'a': T}", 0, "undefined-name", "in full"),
        ("q4", "return {'a': true}", 0, "undefined-name", "spells it True"),
        ("q7", "return a_softplus, squares", 0, "undefined-name", "put it in quotes"),
        ("q2", "print(0.105)", 0, "no-return", "`print` only shows"),
        ("q4", "return [1,0,1]", 0, None, "expected a dictionary"),
    ],
)
def test_the_lecture(kit, name, body, share, mistake, words):
    check(graded(kit, name, body), share, mistake, words)


@pytest.mark.parametrize(
    ("name", "body", "mistake", "words"),
    [
        ("momentum_step", "v = momentum * velocity - learning_rate * gradient; return weights + velocity, v", "wrong-variable", "velocity in place of the new velocity"),
        ("momentum_step", "v = velocity - learning_rate * gradient; return weights + v, v", "missing-term", "leaving out momentum"),
        ("numerical_gradient", "return [(f(point + d) - f(point - d)) / 2 * h for d in h * np.eye(len(point))]", "precedence", "lambda w: np.sum(w**3)"),
        ("numerical_gradient", "return [(f(point + d) - f(point - d)) / h for d in h * np.eye(len(point))]", "constant-factor", "a constant factor"),
        ("step_decay", "return initial * factor ** (epoch / every)", "wrong-operator", "not rounding a quotient down"),
        ("step_decay", "return initial * factor ** ((epoch + 1) // every)", "off-by-one", "in epoch"),
        ("step_decay", "return initial * factor ** epoch", "ignored-parameter", "never uses every"),
        ("steps_to_converge", "n = 0; while start >= tolerance:;     start, n = start * (1 - 2 * learning_rate), n + 1; return n", "missing-term", "the absolute value"),
    ],
)
def test_an_instructors_own_exercises(grader, name, body, mistake, words):
    """Many mutants of the last one never end."""
    check(marked(grader, name, body.replace("; ", "\n"), DESCENT), 0, mistake, words)
# fmt: on


@pytest.mark.parametrize(
    ("header", "expression", "share"),
    [
        ("leaky_relu(z, alpha=0.1)", "np.where(z > 0, z, alpha * z)", 0.8),
        ("elu(z, alpha=2.0)", "np.where(z > 0, z, alpha * np.expm1(z))", 0.8),
        ("step(z, threshold=0.5)", "1 if z > threshold else 0", 0.8),
        ("elu(z, alpha=2.0)", "np.where(z > 0, z, alpha * np.exp(z))", 0),
    ],
)
def test_another_default_is_fragile_if_the_rest_is_right(kit, header, expression, share):
    result = alone(kit, header.partition("(")[0], f"def {header}:\n    return {expression}")
    assert (result.share, "wrong-default" in result.mistakes) == (pytest.approx(share), share > 0)


def test_a_slip_that_starts_with_a_capital_is_still_told_as_a_match(grader, tmp_path):
    files = {
        "course.toml": NONE + '[exercises.ratio]\ncalls = ["real(3), real(3)", "real(2), real(2)"]',
        "solutions/own.py": solution("ratio(A, B)", "return np.exp(A) / (2 + B**2)"),
    }
    course = load_course(written(tmp_path, files))
    result = marked(grader, "ratio", "np.exp(B) / (2 + A**2)", course)
    assert result.message.endswith("Your values match this slip: A and B in each other's places.")


def test_nobody_is_sent_to_an_exercise_that_is_left_out(grader):
    assert "Write that exercise" in marked(grader, "sigmoid", "(1 + tanh(z / 2)) / 2").message
    course = parse_course('leave_out = ["tanh", "tanh_derivative"]')
    assert "np.tanh" in marked(grader, "sigmoid", "(1 + tanh(z / 2)) / 2", course).message


def test_the_slope_of_a_loss_shows_one_examples_loss_and_a_true_plot(kit):
    result = graded(kit, "mse_derivative", "return 2 * (y_pred - y_true) / np.size(y_true)")
    assert "one example" in result.formula[0] and "mean" not in result.formula[1]
    assert result.curve.call.endswith("with all 120 values of y_pred in one array")
    assert graded(kit, "mse_derivative", "return y_pred - y_true").curve.call.endswith("y_pred)")


def test_a_plot_shows_the_mistake_or_is_left_out(kit):
    curve = graded(kit, "leaky_relu", "return np.where(z > 0, z, -alpha * z)").curve
    assert curve.call != "leaky_relu(z)" and curve.given[0] - curve.expected[0] > 1
    assert graded(kit, "sigmoid", "return np.round(1 / (1 + np.exp(-z)), 3)").curve is None


@np.errstate(all="ignore")
def test_advice_uses_the_exercises_own_input():
    formula = EXERCISES["relu"].formula._replace(variable="u")
    probes = table(LECTURE, "practice", "relu").batches["values"].probes
    inputs = np.concatenate([each.call.args[0] for each in probes])
    given, expected = np.where(inputs > 0, inputs, np.sin(inputs)), np.maximum(inputs, 0)
    assert "for negative u is wrong" in fitting.fit(formula, True, probes, given, expected)[1]


CODE = [each for each in EXERCISES.values() if isinstance(each, CodeExercise) and each.calls]


@pytest.mark.parametrize("exercise", CODE, ids=lambda each: each.id)
def test_mutants_have_known_names_and_quote_no_solution(exercise):
    assert code_mutants.wrong_spellings(LECTURE, exercise) == []
    assert students_copy(LECTURE).catalogue[exercise.id].spellings == ()
    code = SOLUTION_REGION.search(exercise.source)[0] + "".join(exercise.spellings)
    pieces = set(re.findall(r"\w+ [-+*/@<>=]+ \w+|\w+[(\[]\w+", code))
    for group in table(LECTURE, "mutants", exercise.id).mutants.values():
        for mistake, message in group.verdicts:
            assert mistake in MISTAKES and not any(piece in message for piece in pieces), message


def test_any_python_in_a_solution_can_be_mutated():
    body = "slopes = np.sum(a=[point], axis=0) * 0; slopes[0] += (k := 1) - k; return [(lambda d: f(point + d) - f(point - d))(d) / (2 * h) for d in h * np.eye(len(point))] + slopes"
    exercise = replace(
        DESCENT.catalogue["numerical_gradient"], spellings=(body.replace("; ", "\n"), "return (")
    )
    assert code_mutants.wrong_spellings(DESCENT, exercise) == [2]
    assert any(":=" in each.source for each in code_mutants.mutants(DESCENT, exercise))


def test_the_manual_lists_every_mistake():
    rows = re.findall(
        r"(?m)^\| `([a-z-]+)` \| (.*) \|$", (ROOT / "docs/mistakes.md").read_text("utf-8")
    )
    assert dict(rows) == MISTAKES


def test_every_name_in_the_engine_has_a_meaning():
    """Only names with a hyphen can be told from other strings."""
    folders = ("checks", "compiler", "feedback", "formulas")
    sources = (
        path.read_text("utf-8") for f in folders for path in ROOT.glob(f"grader/{f}/**/*.py")
    )
    names = {name for source in sources for name in re.findall(r'"([a-z]+(?:-[a-z]+)+)"', source)}
    assert names - MISTAKES.keys() == {"one-hot"}


SOME_CALLS = (
    "True",
    "True",
    "A.size % 2",
    "A.size > 3",
    "A.ndim != 1",
    "A.dtype != float",
    "abs(A).max() > 20",
)
# fmt: off
ODD = (
    "np.nan", "np.inf", "-np.inf", "0", "1e308", "True", "None", "'text'", "''", "{}", "[]", "()",
    "{'a': 1}", "[[]]", "[[1], [1, 2]]", "[None, 'a']", "np.empty(0)", "np.empty((0, 3))", "1j",
    "np.ones((1, 1, 1))", "np.ones((3, 3))", "np.ones(3000)", "np.ones(200_000)", "len", "10**400",
    "np.full(np.shape(A), np.nan)", "np.full(np.shape(A), np.inf)", "np.zeros(np.shape(A), int)",
    "np.full(np.shape(A), -1e308)", "A", "[A]", "np.ravel(A)", "np.transpose(A)", "np.ravel(A)[1:]",
    "np.sin(np.cumsum(A))", "np.arange(2)", "np.sum(A)", "A[9]", "1 / 0",
)
# fmt: on


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_no_reply_breaks_diagnosis(kit, seed):
    """Alone or in tuples, and for all calls or only for some."""
    draw = random.Random(seed)

    def odd(exercise):
        count = draw.choice([0, 0, 1, 2, len(getattr(exercise, "returns", ()))])
        text = "".join(f"{draw.choice(ODD)}, " for _ in range(count)) or draw.choice(ODD)
        return re.sub(r"\bA\b", draw.choice(exercise.arguments or ["3"]), f"({text})")

    def answer(exercise):
        name, first = exercise.id, next(iter(exercise.arguments), "0")
        right = function_source(LECTURE, exercise, True).replace(f"def {name}(", f"def _{name}(")
        usual = draw.choice([odd(exercise), f"_{name}({', '.join(exercise.arguments)})"])
        numbers = f"np.asarray({first} if isinstance({first}, (np.ndarray, float)) else len(str({first})))"
        test = draw.choice(SOME_CALLS).replace("A", numbers)
        return right + returning(name, f"{odd(exercise)} if {test} else {usual}")

    for _ in range(20 if seed else 4):
        answers = {name: answer(each) for name, each in EXERCISES.items() if not each.is_written}
        for result in kit.with_answers(**answers).exercises:
            assert result.message or result.share == 1, answers[result.id]


def test_code_that_is_too_deep_or_too_long_to_read_is_still_graded(kit):
    for expression in ("z" + " + 0" * 2_000 + " + 1", "z + 1  # " + "x" * 30_000):
        assert graded(kit, "linear", f"return {expression}").share == 0
    result = graded(kit, "linear", "z" + ".T" * 1_100 + "[...] += 1; return z - 1")
    assert result.mistakes[0] == "mutates-input"
