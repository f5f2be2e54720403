"""An instructor's own formulas and questions, answered rightly and wrongly."""

import pytest
from keyed_support import marked
from support import ROOT

from grader.course import load_course
from grader.course.sources import module_files
from grader.grading.engine import Grader
from grader.submissions.reader import from_source

WIDER = load_course(ROOT / "tests/courses/wider")
SIGMOID = "(1 / (1 + np.exp(-y_pred)))"
LAMBDA, ALPHA = 1.0507009873554805, 1.6732632423543772
MISS = "np.abs(y_true - y_pred)"
SHIFTED = "(z - np.max(z, axis=-1, keepdims=True))"


def graded(grader, name, expression):
    return marked(grader, name, f"from scipy import special\nreturn {expression}", WIDER)


def test_the_solutions_earn_full_marks_under_any_seed(grader):
    solutions = from_source("solutions", module_files(WIDER, solved=True), WIDER)
    for seed in range(5):
        report = Grader(WIDER, grader.launcher, seed).grade(solutions)
        assert [each.message for each in report.exercises if each.needs_work] == []
        assert report.score == report.max_score == 107


@pytest.mark.parametrize(
    ("name", "expression"),
    [
        ("gelu", "0.5 * z * special.erfc(-z / 2**0.5)"),
        ("gelu_derivative", "special.ndtr(z) + z * np.exp(-z * z / 2) / (2 * np.pi) ** 0.5"),
        ("selu", f"{LAMBDA} * (np.maximum(z, 0) + {ALPHA} * (np.exp(np.minimum(z, 0)) - 1))"),
        ("selu_derivative", f"np.where(z >= 0, {LAMBDA}, {LAMBDA * ALPHA} * np.exp(z))"),
        ("hard_tanh", "np.where(z > 1, 1, np.where(z < -1, -1, z))"),
        ("hard_tanh_derivative", "np.abs(z) <= 1"),
        ("hard_tanh_derivative", "(z > -1) * (z <= 1) * 1.0"),
        ("log_softmax", f"{SHIFTED} - np.log(np.exp({SHIFTED}).sum(axis=-1, keepdims=True))"),
        ("log_softmax", "special.log_softmax(z, axis=-1)"),
        ("log_softmax_jacobian", "np.identity(len(z)) - special.softmax(z)[None, :]"),
        ("huber", "special.huber(delta, y_true - y_pred).mean()"),
        ("huber", f"np.mean((q := np.minimum({MISS}, delta)) ** 2 / 2 + delta * ({MISS} - q))"),
        ("huber_derivative", f"np.minimum({MISS}, delta) * np.sign(y_pred - y_true)"),
        ("hinge", "np.clip(1 - y_true * y_pred, 0, None).mean()"),
        ("hinge_derivative", "-y_true * (y_true * y_pred <= 1)"),
        (
            "bce_from_logits",
            "np.mean(np.maximum(y_pred, 0) - y_pred * y_true + np.log1p(np.exp(-np.abs(y_pred))))",
        ),
        ("bce_from_logits_derivative", f"{SIGMOID} - y_true"),
        ("hard_shrink", "z * (np.abs(z) >= cut)"),
        ("mae_derivative", "np.where(y_pred >= y_true, 1, -1)"),
        ("brier", "np.mean((y_pred - y_true) ** 2)"),
        ("q8", "0.762, 0.1966"),
        ("q9", "[True, False, True, False]"),
    ],
)
def test_another_right_spelling(grader, name, expression):
    result = graded(grader, name, expression)
    assert result.status == "passed", result.message


@pytest.mark.parametrize(
    ("name", "expression", "share", "mistake"),
    [
        ("gelu", "z * (1 + special.erf(z / 2**0.5))", 0, "constant-factor"),
        ("gelu", "z / 2 * (1 + special.erf(z))", 0, "constant-factor"),
        ("gelu_derivative", "special.ndtr(z)", 0, "missing-term"),
        ("selu", f"np.where(z > 0, z, {ALPHA} * np.expm1(z))", 0, "constant-factor"),
        ("selu", "1.05 * np.where(z > 0, z, 1.673 * np.expm1(z))", 0, "rounded"),
        ("hard_tanh", "np.tanh(z)", 0, "other-function"),
        ("hard_tanh", "np.minimum(z, 1)", 0, "wrong-branch"),
        ("hard_tanh", "max(-1, min(1, z))", 0.8, "scalar-only"),
        ("hard_tanh_derivative", "np.abs(z) > 1", 0, "wrong-branch"),
        ("log_softmax", "special.softmax(z, axis=-1)", 0, "other-function"),
        ("log_softmax", "np.log(special.softmax(z, axis=-1))", 0.8, "overflow"),
        ("log_softmax", "z - special.logsumexp(z)", 0.3, "wrong-axis"),
        ("log_softmax_jacobian", "np.eye(len(z)) - special.softmax(z)[:, None]", 0, "wrong-axis"),
        ("huber", "special.huber(delta, y_true - y_pred).sum()", 0, "missing-mean"),
        ("huber", "special.huber(1, y_true - y_pred).mean()", 0.3, "ignored-parameter"),
        ("huber", "np.mean((y_true - y_pred) ** 2) / 2", 0, "wrong-branch"),
        ("huber_derivative", "np.clip(y_true - y_pred, -delta, delta)", 0, "sign"),
        ("hinge", "np.mean(1 - y_true * y_pred)", 0, "wrong-branch"),
        ("hinge", "np.mean(np.maximum(0, 1 + y_true * y_pred))", 0, "sign"),
        ("hinge", "np.maximum(0, 1 - y_true * y_pred)", 0, "not-reduced"),
        ("hinge_derivative", "y_true * (y_true * y_pred < 1)", 0, "sign"),
        (
            "bce_from_logits",
            "np.mean(np.log(1 + np.exp(y_pred)) - y_true * y_pred)",
            0.8,
            "overflow",
        ),
        (
            "bce_from_logits",
            f"-np.mean(np.log(np.where(y_true, {SIGMOID}, 1 - {SIGMOID}) + 1e-7))",
            0.8,
            "coarse-guard",
        ),
        ("bce_from_logits", "np.sum(np.logaddexp(0, y_pred) - y_true * y_pred)", 0, "missing-mean"),
        ("bce_from_logits_derivative", f"y_true - {SIGMOID}", 0, "sign"),
        ("clipped", "np.clip(z, low, 6)", 0.3, "ignored-parameter"),
        ("gated", "b / (1 + np.exp(-a))", 0, "swapped-arguments"),
        ("q9", "[True, False, True, True]", 0.5, "misconception"),
    ],
)
def test_a_typical_mistake(grader, name, expression, share, mistake):
    result = graded(grader, name, expression)
    assert (result.share, result.mistakes[:1]) == (pytest.approx(share), [mistake]), result.message
