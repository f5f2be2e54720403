"""`grade lab`."""

import re
import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from grader.grading.suite import Suite
from support import read

from grader.cli import grade
from grader.course import parse_course
from grader.course.paths import SOLUTIONS
from grader.grading.engine import Grader
from grader.sandbox.launcher import Launcher
from grader.study.lab import designs, forecasts, page, prices, runner
from grader.study.lab.student import Halted

DEPTH, DYING, SIGNS, START, WIDER, LINEAR, DIRECTION, RETURN, RISK, VOLATILITY = runner.EXPERIMENTS


@pytest.fixture(scope="module")
def lab():
    """Runs the lab as a student release does, without the hidden checks."""
    with Launcher() as launcher:
        suite = Suite(hidden=False)

        def run(folder, *only, course=""):
            grader = Grader(parse_course(course), launcher, suite=suite)
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(runner, "EXPERIMENTS", only or runner.EXPERIMENTS)
                outcomes = list(runner.run(grader, read(folder)))
            return {outcome.experiment: outcome for outcome in outcomes if outcome}

        yield run


@pytest.fixture(scope="module")
def solved(lab):
    return lab(SOLUTIONS)


@pytest.fixture
def edited(tmp_path):
    def with_code(**additions):
        folder = shutil.copytree(SOLUTIONS, tmp_path / "exercises")
        for module, code in additions.items():
            with (folder / f"{module}.py").open("a") as file:
                file.write(f"\n{code}\n")
        return folder

    return with_code


def lines(outcome, chart=0):
    return {name: np.ravel(ys) for name, (_, ys) in outcome.findings.charts[chart].lines.items()}


def test_gradient_experiments(solved):
    sizes = lines(solved[DEPTH])
    assert sizes["Sigmoid"][-1] < 0.25**20 and 0.1 < sizes["ReLU"][-1] < 10
    idle, losses = lines(solved[DYING]), lines(solved[DYING], 1)
    assert idle["ReLU"][-1] == 24 > max(idle["Leaky ReLU"][-1], idle["ELU"][-1])
    assert losses["ReLU"][-1] > 10 * max(losses["Leaky ReLU"][-1], losses["ELU"][-1])
    after_sigmoid, after_tanh = solved[SIGNS].findings.conclusions
    assert "60 of 60" in after_sigmoid and "60 of 60" not in after_tanh
    predictions = lines(solved[START])
    assert predictions["MSE"][20] < 0.01 and predictions["Cross-entropy"][20] > 0.9


def test_curve_experiments(solved):
    assert np.all(np.diff(lines(solved[WIDER], 1)["loss"]) < 0)
    _, fit, collapsed = lines(solved[LINEAR]).values()
    np.testing.assert_allclose(fit, collapsed, atol=1e-9)
    np.testing.assert_allclose(np.diff(fit, 2), 0, atol=1e-9)


def test_networks_learn_from_the_training_days(solved):
    for experiment in forecasts.EXPERIMENTS:
        on_training = lines(solved[experiment])["network, training days"]
        assert on_training[-1] < on_training[0]
    assert lines(solved[DIRECTION])["best baseline, test days"][0] == pytest.approx(0.69, abs=0.01)


def test_it_is_seeded(lab, solved):
    assert (
        lab(SOLUTIONS, RETURN)[RETURN].findings.conclusions == solved[RETURN].findings.conclusions
    )


def test_page_is_self_contained_and_escaped(solved):
    html = page.render([solved[SIGNS], solved[RISK]], parse_course(""), "<b>me</b>")
    assert len(re.findall(r'<img src="data:[^"]+" alt="[^"]{40,}">', html)) == 2
    assert "<b>" not in html and "://" not in html and "Matplotlib" in html


def test_no_look_ahead():
    dates, closes = prices.sample_prices()
    real = prices.tasks(dates, closes)
    first_test_day = real["return"].test.start
    later = dates > real["return"].dates[first_test_day]
    noise = np.random.default_rng(0).uniform(0.5, 2, len(closes))
    known = slice(first_test_day + 1)
    for name, task in prices.tasks(dates, np.where(later, closes * noise, closes)).items():
        assert np.array_equal(task.targets[task.train], real[name].targets[task.train])
        assert np.array_equal(task.features[known], real[name].features[known])
        for title, guesses in task.baselines.items():
            assert np.array_equal(guesses[known], real[name].baselines[title][known])
    today = np.searchsorted(dates, real["return"].dates[0])
    assert real["return"].targets[0, 0] == pytest.approx(
        100 * (closes[today + 1] / closes[today] - 1)
    )


def test_verdict_follows_the_results():
    noise = np.tile([1.0, -1.0], 5)
    assert "neither is clearly better" in forecasts.verdict(noise + 0.1)
    assert "does better" in forecasts.verdict(noise + 2)
    assert "does worse" in forecasts.verdict(noise - 2)


def test_stubs_give_a_page_of_what_is_needed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    CliRunner().invoke(grade, ["init", "."])
    result = CliRunner().invoke(grade, ["lab", "exercises"])
    assert result.exit_code == 0 and "0 of 10" in result.output
    html = (tmp_path / "lab.html").read_text("utf-8")
    assert html.count("First solve") == 10 and "<code>q7</code>" in html
    assert not re.search("softplus|softmax|cross_entropy", html)
    assert CliRunner().invoke(grade, ["lab", "exercises", "--output", "a.py"]).exit_code == 2


def test_a_function_that_leans_on_a_faulty_one_is_not_run(lab, edited):
    folder = edited(
        activations="def relu(z): return -z",
        questions="from activations import relu\ndef dead_units(z): return (relu(z) == 0).all(0)",
    )
    outcomes = lab(folder, DYING, course='leave_out = ["relu_derivative"]')
    assert outcomes[DYING].needs == ("relu",)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("raise ValueError('\\x1b')", "Your tanh raised ValueError: \\x1b."),
        ("while True: pass", "Your tanh "),
        ("import os; os._exit(1)", "Your tanh ended Python"),
        ("return z * np.nan", "Your tanh gave nan"),
        ("return z[0]", "Your tanh gave shape (64,)"),
        ("return 'no'", "Your tanh gave 'no'"),
    ],
)
def test_a_fault_costs_one_experiment(lab, edited, fault, message):
    code = f"def tanh(z):\n if np.shape(z) == (100, 64):\n  {fault}\n return np.tanh(z)"
    outcomes = lab(edited(activations=code), DEPTH, SIGNS, course="limits.call_seconds = 0.5")
    assert outcomes[DEPTH].problem.startswith(message)
    assert outcomes[SIGNS].findings


def test_left_out_exercises(lab):
    course = 'leave_out = ["tanh", "q7"]'
    outcomes = lab(SOLUTIONS, DEPTH, SIGNS, VOLATILITY, course=course)
    assert list(outcomes) == [DEPTH] and list(lines(outcomes[DEPTH])) == ["Sigmoid", "ReLU"]


def test_the_design_is_the_students_own(lab, edited):
    folder = edited(
        questions="def q7(): return 'Tanh', 'MSE'",
        networks="def output_design(task): return 'linear', 'cross entropy'",
    )
    outcomes = lab(folder, DIRECTION, VOLATILITY)
    assert "chose Tanh with mean squared error" in outcomes[VOLATILITY].findings.conclusions[0]
    assert "takes numbers from 0 to 1, but Linear gave" in outcomes[DIRECTION].problem


class Says:
    def __init__(self, *pair):
        self.replies = lambda name, calls: [list(pair)]


@pytest.mark.parametrize(
    ("typed", "outputs", "names"),
    [
        (("ReLU", "Mean squared error (MSE)"), 1, ["relu", "mse"]),
        (("exp or Leaky-ReLU", "MSELoss"), 1, ["leaky_relu", "mse"]),
        (("identity", "cross-entropy loss"), 1, ["linear", "binary_cross_entropy"]),
        (("ELU activation", "cross entropy"), 3, ["elu", "categorical_cross_entropy"]),
    ],
)
def test_names_as_people_type_them(typed, outputs, names):
    assert [formula.name for formula in designs.chosen(Says(*typed), ("q7",), outputs)] == names


@pytest.mark.parametrize("loss", ["MAE", "root mean squared error", "mean squared log error"])
def test_another_loss_is_not_mistaken_for_a_known_one(loss):
    with pytest.raises(Halted, match="not among the functions"):
        designs.chosen(Says("relu", loss), ("q7",), 1)
