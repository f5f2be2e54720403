"""`grade lab`."""

import itertools
import re
import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from course_folders import written
from study_support import write_course
from support import LECTURE, ROOT, parse_course, read, run

from grader.authoring.release import student_files
from grader.cli.commands import grade
from grader.course import load_course
from grader.grading.engine import Grader
from grader.study.lab import Halted, functions, page, runner

SOLUTIONS = ROOT / "solutions"
EXPERIMENTS = runner.experiments_of(LECTURE)
DEPTH, DYING, SIGNS, START, WIDER, LINEAR, DIRECTION, RETURN, RISK, VOLATILITY = EXPERIMENTS
forecasts = sys.modules[DIRECTION.run.func.__module__]
designs, prices = forecasts.designs, forecasts.prices


@pytest.fixture(scope="module")
def lab(grader):
    """Runs the lab as a student release does, without the hidden checks."""

    def results(folder, *only, course="", has_keys=False):
        own = Grader(replace(parse_course(course), has_keys=has_keys), grader.launcher)
        found = runner.run(own, read(folder), only or EXPERIMENTS)
        return {result.experiment: result for result in found if result}

    return results


@pytest.fixture(scope="module")
def solved(lab):
    return lab(SOLUTIONS)


def lines(result, chart=0):
    return {name: np.ravel(ys) for name, (_, ys) in result.findings.charts[chart].lines.items()}


def test_gradient_experiments(solved):
    sizes = lines(solved[DEPTH])
    assert sizes["Sigmoid"][-1] < 0.25**20 and 0.1 < sizes["ReLU, weights × √2"][-1] < 10
    assert sizes["ReLU"][-1] < sizes["Tanh"][-1]
    assert "same weights, Tanh delivers the most" in solved[DEPTH].findings.conclusions[-1]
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
    results = [page.drawn(solved[SIGNS]), page.drawn(solved[RISK])]
    html = page.render(results, parse_course(""), "<b>me</b>")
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
    result = CliRunner().invoke(grade, ["lab"])
    assert result.exit_code == 0 and "0 of 10" in result.output
    html = (tmp_path / "lab.html").read_text("utf-8")
    assert html.count("First solve") == 10 and "<code>q7</code>" in html
    assert f"functions in {tmp_path.resolve()}<" in html
    assert not re.search("softplus|softmax|cross_entropy", html)
    assert CliRunner().invoke(grade, ["lab", "exercises", "--output", "a.py"]).exit_code == 2


def test_a_function_that_leans_on_a_faulty_one_is_not_run(lab, kit):
    folder = kit.solved(
        activations="def relu(z): return -z",
        questions="from activations import relu\ndef dead_units(z): return (relu(z) == 0).all(0)",
    )
    results = lab(folder, DYING, course='leave_out = ["relu_derivative"]', has_keys=True)
    assert results[DYING].needs == ("relu",)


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
def test_a_fault_costs_one_experiment(lab, kit, fault, message):
    code = f"def tanh(z):\n if np.shape(z) == (100, 64):\n  {fault}\n return np.tanh(z)"
    results = lab(kit.solved(activations=code), DEPTH, SIGNS, course="limits.call_seconds = 0.5")
    assert results[DEPTH].problem.startswith(message)
    assert results[SIGNS].findings


def test_left_out_exercises(lab):
    course = 'leave_out = ["tanh", "q7"]'
    results = lab(SOLUTIONS, DEPTH, SIGNS, VOLATILITY, course=course)
    assert list(results) == [DEPTH] and list(lines(results[DEPTH]))[:2] == ["Sigmoid", "ReLU"]


def test_the_design_is_the_students_own(lab, kit):
    folder = kit.solved(
        questions="def q7(): return 'Tanh', 'MSE'",
        networks="def output_design(task): return 'linear', 'cross entropy'",
    )
    results = lab(folder, DIRECTION, VOLATILITY)
    assert "chose Tanh with mean squared error" in results[VOLATILITY].findings.conclusions[0]
    assert "takes numbers from 0 to 1, but Linear gave" in results[DIRECTION].problem


class Says:
    def __init__(self, *pair):
        self.course, self.replies = LECTURE, lambda name, calls: [list(pair)]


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


def test_a_name_that_is_not_known_is_quoted():
    with pytest.raises(Halted, match="squishy"):
        designs.chosen(Says("squishy", "MSE"), ("q7",), 1)


@pytest.mark.parametrize("loss", ["MAE", "root mean squared error", "mean squared log error"])
def test_another_loss_is_not_mistaken_for_a_known_one(loss):
    with pytest.raises(Halted, match="not among the functions"):
        designs.chosen(Says("relu", loss), ("q7",), 1)


@pytest.mark.parametrize(
    ("pair", "experiment", "reason"),
    [
        (("softmax", "categorical cross-entropy"), DIRECTION, "Softmax needs one output for each"),
        (("softmax", "binary cross-entropy"), DIRECTION, "has a single output"),
        (("sigmoid", "categorical cross-entropy"), DIRECTION, "has a single output"),
        (("sigmoid", "categorical cross-entropy"), RISK, "takes rows that add up to 1"),
    ],
)
def test_a_design_whose_loss_would_mean_nothing_is_stopped(lab, kit, pair, experiment, reason):
    folder = kit.solved(networks=f"def output_design(task): return {pair}")
    assert reason in lab(folder, experiment)[experiment].problem


def clock(monkeypatch, durations):
    """Each call to a student's function seems to take the next of these."""
    steps = (step for each in itertools.cycle(durations) for step in (0, each))
    monkeypatch.setattr(functions, "perf_counter", itertools.accumulate(steps).__next__)


def test_waiting_for_a_busy_machine_is_not_charged(lab, monkeypatch):
    clock(monkeypatch, [500, 60, 60, 0.001, 60, 60, 60])
    assert lab(SOLUTIONS, START)[START].findings


def test_a_function_that_is_slow_every_time_is_named(lab, monkeypatch):
    clock(monkeypatch, [2])
    assert "your logit_gradients, at 2 s a call" in lab(SOLUTIONS, START)[START].problem


OWN = """
from grader.study.lab import Chart, Experiment, Findings
from .network import SEED

def right(student):
    height = student("sigmoid", 0.0)
    chart = Chart("$^$", "z", "s", {"$^$": ([0], [height]), "b": ([1], [1])})
    return Findings([chart], [f"It is {height}."])

EXPERIMENTS = [Experiment("Ours", "", right), Experiment("Faulty", "", lambda student: SEED[0])]
uneven = Chart("Uneven", "z", "s", {"a": ([0, 1, 2], [0, 1])})
EXPERIMENTS += [Experiment("", "", lambda _, c=c: Findings(c, [])) for c in ([uneven], uneven)]
"""


def test_a_course_adds_and_replaces_experiments(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    emptied = {f"lab/{path.name}": "" for path in ROOT.glob("course/lab/part*.py")}
    written(tmp_path, emptied | {"course.toml": "", "lab/ours.py": OWN})
    command = ["lab", str(SOLUTIONS), "--course", "."]
    assert "1 of 4 experiments ran" in CliRunner().invoke(grade, command).output
    html = (tmp_path / "lab.html").read_text("utf-8")
    assert "It is 0.5." in html and re.search(r"itself has a fault.*line 10 of ours\.py", html)
    assert re.search(r"Uneven\S+ cannot be drawn.*\(3,\)", html) and "a list of Chart" in html


def test_the_manuals_experiment(tmp_path, grader):
    manual = (ROOT / "docs/study.md").read_text("utf-8")
    code = re.search(r"(?s)```python\n(.*?)```", manual)[1]
    written(tmp_path, {"course.toml": "", "lab/saturation.py": code})
    *lecture, own = runner.experiments_of(load_course(tmp_path))
    (result,) = runner.run(grader, read(SOLUTIONS), [own])
    assert len(lecture) == len(EXPERIMENTS) and "5e-05" in result.findings.conclusions[0]


def test_a_course_with_no_lab_or_a_broken_one(tmp_path):
    command = ["lab", str(SOLUTIONS), "--course", str(write_course(tmp_path, "sine"))]
    assert CliRunner().invoke(grade, command).output == "Error: This course has no lab.\n"
    written(tmp_path, {"lab/ours.py": "import numpy\nnumpy.no_such_thing"})
    result = CliRunner().invoke(grade, command)
    assert result.exit_code == 2 and re.search(r"lab/ours.py: .*at line 2", result.output)


@pytest.mark.slow
def test_a_release_needs_no_sympy(tmp_path):
    written(tmp_path, student_files(LECTURE))
    shutil.copytree(SOLUTIONS, tmp_path / "mine")
    code = """
import sys
sys.modules["sympy"] = sys.modules["mpmath"] = None
from grader.cli.commands import grade
from grader.course.paths import IS_WHOLE_KIT
assert not IS_WHOLE_KIT
for command in ("explain sigmoid", "plot relu comparison", "lab mine", "hint relu 2"):
    assert not grade(command.split(), standalone_mode=False)
"""
    done = run(sys.executable, "-c", code, cwd=tmp_path)
    assert "s * (1 - s)" in done.stdout and "10 of 10" in done.stderr
    assert (tmp_path / "charts.png").is_file()
