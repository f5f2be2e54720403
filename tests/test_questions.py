"""The network exercises and Q1 to Q7."""

import pytest
from support import LECTURE, by_id, returning

from grader.authoring.compiled import for_students

Q4 = {"a": True, "b": False, "c": False, "d": True, "e": True, "f": False}
SIGMOID = "(1 / (1 + np.exp(-(x @ weights + bias))) - y_true)"


@pytest.mark.parametrize(
    ("name", "expression", "share", "mistake"),
    [
        ("q1", "0.5, 0.881, 0.119", 1, None),
        ("q1", "np.array([0.5, 0.8808, 0.1192])", 1, None),
        ("q1", "0.5, 0.119, 0.881", 1 / 3, "sign"),
        ("q1", "0.5, 0.88, 0.1", 2 / 3, "rounded"),
        ("q1", "0.5, 0.881", 0, None),
        ("q1", "[np.nan] * 3", 0, None),
        ("q2", "'0.105'", 1, None),
        ("q2", "0.11", 0, "rounded"),
        ("q2", "-0.105", 0, "sign"),
        ("q2", "-np.log10(0.9)", 0, "log-base"),
        ("q2", "None", 0, "no-return"),
        ("q3", "-np.log2(0.1)", 0, "log-base"),
        ("q3", "2.3", 0, "rounded"),
        ("q3", "0.105", 0, "wrong-branch"),
        ("q4", str(list(Q4.values())), 1, None),
        ("q4", str({k.upper(): str(v) for k, v in Q4.items()}), 1, None),
        ("q4", str(Q4 | {"a": False}), 4 / 6, "misconception"),
        ("q4", str(Q4 | {"a": None}), 5 / 6, None),
        *(
            (q, f"[{mark}] * 6", 0, "misconception")
            for q in ("q4", "q5", "q6")
            for mark in (True, False)
        ),
        ("q7", "'ReLU', 'Mean squared error'", 1, None),
        ("q7", "'Soft-plus activation', 'MSE loss'", 1, None),
        ("q7", "['np.exp', 'Huber']", 1, None),
        ("q7", "'softplus (or ReLU)', 'Mean Squared Error (MSE)'", 1, None),
        ("q7", "'exponential', 'mean_absolute_eror'", 1, None),
        ("q7", "'Rectified Linear Unit', 'L2'", 1, None),
        ("q7", "'Leaky ReLU', 'mse'", 0, "wrong-activation"),
        ("q7", "'exponential linear unit', 'mse'", 0, "wrong-activation"),
        ("q7", "'relu or sigmoid', 'mse'", 0, "wrong-activation"),
        ("q7", "'softmax', 'mse'", 0, "wrong-activation"),
        ("q7", "'softplus', 'cross-entropy'", 0, "wrong-loss"),
        ("q7", "'mse', 'softplus'", 0, "swapped-arguments"),
        ("q7", "'ReLU, non-negative', 'mse'", 1, None),
        ("q7", "'ReLU (leaky)', 'mse'", 0, "wrong-activation"),
        ("q7", "0.5", 0, None),
        ("q7", "'', ''", 0, None),
        ("q7", "',', '/'", 0, None),
        ("q7", "'ReLU, since it is never negative', 'sum of squared errors'", 1, None),
        ("q7", "'ln(1+e^x)', 'F.mse_loss'", 1, None),
        ("q7", "'torch.nn.Softplus()', 'keras.losses.MeanSquaredError'", 1, None),
        ("q7", "'Softplus - always positive', 'mean absolute deviation'", 1, None),
        ("q7", "'anything but not relu', 'mse'", 0, None),
        ("q7", "'a leaky relu unit', 'mse'", 0, "wrong-activation"),
        ("q7", "'relu', 'squared hinge'", 0, "wrong-loss"),
        ("output_design", "'softmax', 'cross entropy'", 0, "hard-coded"),
        (
            "output_design",
            "{'return': (None, 'mse'),"
            " 'sector': ('softmax over 11 classes', 'multinomial log loss')}[task]",
            0.5,
            None,
        ),
        (
            "output_design",
            "{'sector': ('softmax', 'cross-entropy (binary)')}[task]",
            0,
            "wrong-loss",
        ),
        ("perceptron", "np.round(x @ weights + bias, 2) > 0", 0, None),
        ("dead_units", "np.maximum(z, 0).mean(axis=0) < 1e-3", 0, None),
        ("nand_gate", "[-1, -1], 2", 1, None),
        ("nand_gate", "[-1, -1], 1", 0, None),
        ("nand_gate", "[np.nan, 0], 1", 0, None),
        ("perceptron", "x @ weights + bias >= 0", 1, None),
        ("weighted_input", "x @ weights", 0, "missing-term"),
        ("collapse_layers", "layers[-1]", 0, None),
        ("dead_units", "(z < 0).all(axis=0)", 0, None),
        ("dead_units", "(z <= 0).all(axis=1)", 0, "wrong-axis"),
        ("gradient_step", f"weights - learning_rate * {SIGMOID} @ x, bias", 0, "missing-mean"),
        ("gradient_step", f"weights + learning_rate * {SIGMOID} @ x / len(x), bias", 0, "sign"),
    ],
)
def test_marking(kit, name, expression, share, mistake):
    result = kit.returning(name, expression)
    assert result.score == pytest.approx(share * result.max_score)
    assert result.mistakes[:1] == ([mistake] if mistake else [])
    assert bool(result.message) == (share < 1)


def test_any_network_through_the_points_is_right(kit):
    by_least_squares = """
        def relu_layer_through(xs, ys):
            w, b = -np.ones(len(xs)), xs + 0.01
            return w, b, np.linalg.solve(np.maximum(np.outer(xs, w) + b, 0) + 1e-300, ys), 0
    """.replace("0.01", "0.2")
    assert kit.result("relu_layer_through", by_least_squares).status == "passed"


def test_the_chain_rule_through_a_guarded_slope_is_right_until_it_saturates(kit):
    code = """
        def logit_gradients(z, y_true):
            p = 1 / (1 + np.exp(-z))
            guarded = -y_true / (p + 1e-7) + (1 - y_true) / (1 - p + 1e-7)
            return 2 * (p - y_true) * p * (1 - p), guarded * p * (1 - p)
    """
    categories = kit.result("logit_gradients", code).categories
    assert categories == {"values": True, "inputs": True, "stability": False}


def test_slopes_for_single_numbers_only_are_fragile(kit):
    code = """
        def logit_gradients(z, y_true):
            p = 1 / (1 + np.exp(-z))
            error = p - 1 if y_true == 1 else p
            return 2 * error * p * (1 - p), error
    """
    result = kit.result("logit_gradients", code)
    assert (result.score, result.mistakes) == (2.4, ["scalar-only"])


def test_each_wrong_statement_is_explained(kit):
    message = kit.returning("q4", str(Q4 | {"b": True, "e": False})).message
    assert [line[:3] for line in message.splitlines()[1:]] == ["(b)", "(e)"]


def test_feedback_gives_no_key_away(kit):
    wrong = {
        name: returning(name, "7.0") for name in ("q2", "q3", "sigmoid", "binary_cross_entropy")
    }
    report = kit.with_answers(
        q1=returning("q1", "7, 7, 7"), q7=returning("q7", "'tanh', 'bce'"), **wrong
    )
    told = " ".join(exercise.message for exercise in report.exercises).lower()
    assert not any(key in told for key in ("0.880", "0.119", "0.105", "2.30", "softplus"))


def test_without_the_keys_only_numbers_are_marked(kit):
    work = kit.solved(q2=returning("q2", "7"), q4=returning("q4", "'x'"))
    report = kit.grade(work, for_students(LECTURE))
    statuses = [by_id(report)[name].status for name in ("q1", "q2", "q4", "q5", "q7")]
    assert statuses == ["passed", "failed", "failed", "pending", "pending"]
    assert (report.score, report.pending) == (77, 14)
