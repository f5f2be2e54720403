"""Choices in the words that students use. The answers are model-written and model-labelled."""

import pytest
from keyed_support import graded, marked
from support import LECTURE, parse_course, students_copy

from grader.errors import KitError

DESIGNS = {
    "return": ("linear", "mse"),
    "direction": ("sigmoid", "bce"),
    "risk level": ("softmax", "cce"),
    "sector": ("softmax", "cce"),
}


@pytest.mark.parametrize(
    ("activation", "loss", "share"),
    [
        ("ReLU", "Mean squared error", 1),
        ("Soft-plus activation", "MSE loss", 1),
        ("np.exp", "Huber", 1),
        ("softplus (or ReLU)", "Mean Squared Error (MSE)", 1),
        ("exponential", "mean_absolute_eror", 1),
        ("Rectified Linear Unit", "L2", 1),
        ("ReLU, non-negative", "mseloss", 1),
        ("ReLU, since it is never negative", "sum of squared errors", 1),
        ("ln(1+e^x)", "F.mse_loss", 1),
        ("torch.nn.Softplus()", "keras.losses.MeanSquaredError", 1),
        ("Softplus - always positive", "mean absolute deviation", 1),
        ("softplus (not linear, which can go negative)", "nn.SmoothL1Loss", 1),
        ("I would use softplus", "I'd go with the mean squared error", 1),
        ("Because a sigmoid is capped at 1, softplus", "For regression, MSE", 1),
        ("Softplus. A sigmoid would cap it at 1.", "MSE rather than cross-entropy", 1),
        ("not sigmoid but ReLU", "MAE (robust to outliers, unlike MSE)", 1),
        ("a linear layer followed by softplus", "root mean square error", 1),
        ("Dense(1, activation='softplus')", "loss='mse'", 1),
        ("Activation: ReLU", "Loss: MSE = 1/n sum (y - p)^2", 1),
        ("e^x", "Mean Sq. Error", 1),
        ("Volatility can't be negative so softplus", "a regression loss such as MSE", 1),
        ("ELU + 1", "QLIKE", 1),
        ("softplus + small epsilon", "L1/L2", 1),
        ("max(0, z)", "mean-squared-error.", 1),
        ("softplus or similar", "MSE or MAE", 1),
        ("I'd pick softpluss here", "ＭＳＥ", 1),
        ("softplus, a smooth version of ReLU", "Huber loss (delta = 1)", 1),
        ("softplus", "negative log-likelihood", 1),
        ("exp", "Gaussian NLL", 1),
        ("softplus", "NLL of a log-normal", 1),
        ("exp", "GaussianNLLLoss", 1),
        ("linear (predict log-volatility)", "MSE", 1),
        ("identity", "MSE on log volatility", 1),
        ("none, the net outputs log(sigma)", "mse", 1),
        ("linear on the log of the volatility", "MAE", 1),
        ("linear, then exponentiate", "MSE in log space", 1),
        ("linear output for log_vol", "hinge", 0.5),
        ("linear", "MSE", 0.5),
        ("linear", "log-cosh", 0.5),
        ("linear", "negative log-likelihood", 0.5),
        ("linear", "MSE, not on the log scale", 0.5),
        ("no activation", "mean squared log error", 0.5),
        ("sigmoid", "MSE on log-volatility", 0.5),
        ("Leaky ReLU", "mse", 0.5),
        ("LeakyReLU", "mse", 0.5),
        ("ReLU (leaky)", "mse", 0.5),
        ("a leaky relu unit", "mse", 0.5),
        ("exponential linear unit", "mse", 0.5),
        ("ELU (exponential linear unit)", "mse", 0.5),
        ("softmax", "mse", 0.5),
        ("Sigmoid, because it is always positive like softplus", "mse", 0.5),
        ("softplus", "cross-entropy", 0.5),
        ("softplus", "log loss", 0.5),
        ("softplus", "Bernoulli NLL", 0.5),
        ("relu", "squared hinge", 0.5),
        ("relu or sigmoid", "mse", 0.5),
        ("relu/tanh", "mse", 0.5),
        ("relu (or maybe linear)", "mse", 0.5),
        ("softplus. Or sigmoid.", "mse", 0.5),
        ("softplus (sigmoid would also work)", "mse", 0.5),
        ("linear clipped at zero", "mse", 1),
        ("relu or none", "mse", 0.5),
        ("relu or hardtanh", "mse", 0.5),
        ("anything but relu", "mse", 0.5),
        ("I wouldn't use ReLU", "mse", 0.5),
        ("non-linear", "mse", 0.5),
        ("relu or sigmoid", "mse or bce", 0),
        ("relu sigmoid tanh linear", "mse, mae, cross entropy", 0),
        ("tanh", "hinge", 0),
        ("no idea", "?", 0),
        (",", "/", 0),
    ],
)
def test_q7(grader, activation, loss, share):
    result = marked(grader, "q7", repr((activation, loss)))
    assert result.share == share, result.message


@pytest.mark.parametrize(
    ("task", "activation", "loss", "is_right"),
    [
        ("return", None, "mse", True),
        ("return", "No activation needed", "L1 loss", True),
        ("return", "none (identity)", "Gaussian negative log likelihood", True),
        ("return", "linear, no sigmoid", "nn.MSELoss()", True),
        ("return", "without any final activation", "mse", True),
        ("direction", "sigmiod", "bce", True),
        ("return", "f(x) = x", "squared loss", True),
        ("return", "no idea", "mse", False),
        ("return", "tanh", "mse", False),
        ("return", "linear", "msle", False),
        ("return", "rectified linear", "mse", False),
        ("direction", "logistic", "log loss", True),
        ("direction", "1/(1+e^-z)", "negative log likelihood", True),
        ("direction", "sigmoid of the logit", "binary_crossentropy", True),
        ("direction", "sigmoid, up or down", "cross-entropy (binary)", True),
        ("direction", "none", "nn.BCEWithLogitsLoss", True),
        ("direction", "raw logits", "binary_cross_entropy_with_logits", True),
        ("direction", "linear", "BinaryCrossentropy(from_logits=True)", True),
        ("direction", "identity", "sigmoid cross-entropy", True),
        ("direction", "softmax over 2 classes", "categorical cross-entropy", True),
        ("direction", "linear", "BinaryCrossentropy(from_logits=False)", False),
        ("direction", "linear", "bce", False),
        ("direction", "linear or sigmoid", "bce", False),
        ("direction", "logits", "BCELoss", False),
        ("direction", "softmax", "bce", False),
        ("direction", "sigmoid", "mse", False),
        ("direction", "sigmoid", "Gaussian NLL", False),
        ("sector", "softmax over 11 classes", "multinomial log loss", True),
        ("sector", "Softmax (one of 11)", "sparse_categorical_crossentropy", True),
        ("sector", "LogSoftmax", "NLLLoss", True),
        ("sector", "log_softmax", "negative log-likelihood", True),
        ("sector", "none (logits)", "nn.CrossEntropyLoss", True),
        ("sector", "identity", "F.cross_entropy", True),
        ("sector", "linear", "SparseCategoricalCrossentropy(from_logits=True)", True),
        ("sector", "linear", "cross entropy loss", False),
        ("sector", "linear or softmax", "cross entropy", False),
        ("sector", "linear", "NLLLoss", False),
        ("sector", "linear", "BCEWithLogitsLoss", False),
        ("sector", "log-softmax", "mse", False),
        ("sector", "softmax", "cross-entropy (binary)", False),
        ("risk level", "softmax (low, medium or high)", "multi-class cross entropy", True),
        ("risk level", "softmax or sigmoid", "cce", False),
    ],
)
def test_a_task_is_right_only_as_a_whole(grader, task, activation, loss, is_right):
    result = marked(grader, "output_design", f"{DESIGNS | {task: (activation, loss)}}[task]")
    assert result.share == (1 if is_right else 0.75), result.message


@pytest.mark.parametrize(
    ("answer", "share", "mistake"),
    [
        ("'softplus, MSE'", 1, None),
        ("{'Loss function': 'mse', 'output_activation': 'relu'}", 1, None),
        ("'softmax', 'mse'", 0.5, "wrong-activation"),
        ("'relu', 'bce'", 0.5, "wrong-loss"),
        ("'squareplus', 'mse'", 0.5, "unrecognised"),
        ("'', 'mse'", 0.5, "unanswered"),
        ("'mse', 'softplus'", 0, "swapped-arguments"),
        ("None", 0, "no-return"),
        ("0.5", 0, None),
    ],
)
def test_the_forms_of_a_choice(grader, answer, share, mistake):
    result = marked(grader, "q7", answer)
    assert (result.share, result.mistakes[:1]) == (share, [mistake] if mistake else [])


@pytest.mark.parametrize(
    ("name", "answer", "words"),
    [
        ("q7", "'a curve that stays above zero', 'mse'", "a curve that stays above zero"),
        ("q7", "'softplus beats sigmoid here', 'mse'", "softplus beats sigmoid here"),
        ("q7", "'Sigmoid is bounded so use softplus', 'mse'", "so use softplus"),
        ("q7", "'linear with a floor under it', 'mse'", "with a floor"),
        ("q7", "np.exp, np.square", "ufunc"),
        ("q7", "'softplus', 'mse', 'as it is positive'", "as it is positive"),
        ("output_design", f"{DESIGNS | {'sector': ('sparsemax', 'cce')}}[task]", "sparsemax"),
        ("q4", "{'a': 'only for one neuron', 'b': False}", "only for one neuron"),
        ("q2", "'about a tenth'", "about a tenth"),
        ("q7", "'tanh', 'mse'", None),
        ("q7", "'relu or tanh', 'mse'", None),
        ("q7", "'', ''", None),
    ],
)
def test_words_that_cannot_be_read_are_put_before_the_instructor(grader, name, answer, words):
    flags = graded(grader, name, answer).flags
    assert [flag.startswith(f"{name} ") and words in flag for flag in flags] == [True] * bool(words)


@pytest.mark.parametrize("course", [LECTURE, students_copy(LECTURE)], ids=["keys", "no keys"])
@pytest.mark.parametrize("lookup", ["[task]", ".get(task)"])
def test_a_task_that_is_tested_under_another_name(grader, course, lookup):
    designs = {task.replace(" ", "_"): design for task, design in DESIGNS.items()}
    result = marked(grader, "output_design", f"{designs}{lookup}", course)
    assert result.needs_work
    assert result.mistakes == ["wrong-branch"]
    assert 'tests for "risk level"' in result.message


def test_one_pair_for_every_task_earns_nothing(grader):
    result = marked(grader, "output_design", "'softmax', 'cross entropy'")
    assert (result.share, result.mistakes) == (0, ["hard-coded"])


OWN = """
[vocabulary.optimiser]
adam = {}
sgd = { also = "gradientdescent" }

[questions.q8]
text = "Name an optimiser."
roles = ["optimiser"]
argument = "size"
choices = [
    { case = "small", optimiser = ["adam", "sgd"] },
    { case = "medium", optimiser = ["adam"] },
    { case = "large", optimiser = ["adam"] },
]
"""


def test_one_choice_may_be_right_for_every_case(grader):
    course = parse_course(OWN)
    assert marked(grader, "q8", "'Adam'", course).share == 1
    assert marked(grader, "q8", "'Adam'", students_copy(course)).status == "pending"
    assert marked(grader, "q8", "'SGD'", course).share == pytest.approx(1 / 3)


def test_a_pair_with_a_broken_pattern_is_refused():
    broken = OWN.replace('"sgd"] }', '"sgd"], pairs = [{ optimiser = ["sgd"], saying = "(" }] }')
    with pytest.raises(KitError, match=r"pairs\[1\].saying' is no regular expression"):
        parse_course(broken)
