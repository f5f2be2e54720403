"""`grade plot`."""

import numpy as np
import pytest
from click.testing import CliRunner
from study_support import FORMULAS, course_with
from support import LECTURE, parse_course

from grader.cli.commands import grade
from grader.course.cache import packed
from grader.course.tables import table
from grader.errors import KitError
from grader.study.charts import figure


def curves(axes):
    return [line for line in axes.lines if len(line.get_xdata()) > 2 and line.get_marker() != "o"]


def dots(axes):
    """Each dot's place, and whether it is hollow."""
    return {
        (x, round(y, 6), line.get_markerfacecolor() == "white")
        for line in axes.lines
        if line.get_marker() == "o"
        for x, y in line.get_xydata()
    }


def test_sigmoid_beside_its_derivative():
    left, right = figure(["sigmoid", "sigmoid_derivative"], LECTURE).axes
    z, outputs = curves(left)[0].get_data()
    np.testing.assert_allclose(outputs, 1 / (1 + np.exp(-z)), atol=1e-6)
    assert np.nanmax(curves(right)[0].get_ydata()) == pytest.approx(1 / 4, rel=2e-3)


def test_jumps_and_corners():
    step, step_slope, relu, relu_slope = figure(["step", "relu"], LECTURE).axes
    assert {(0, 0, False), (0, 1, True)} <= dots(step)
    assert (0, 0, True) in dots(step_slope)
    assert dots(relu) == set()
    assert dots(relu_slope) == {(0, 0, True), (0, 1, True)}
    for axes in (step, relu_slope):
        assert np.nanmax(np.abs(np.diff(curves(axes)[0].get_ydata()))) == 0


def test_losses():
    mse, _, entropy, _ = figure(["mse", "binary_cross_entropy"], LECTURE).axes
    guesses, losses = curves(mse)[0].get_data()
    np.testing.assert_allclose(losses, (1 - guesses) ** 2, atol=1e-5)
    guesses, losses = curves(entropy)[1].get_data()
    np.testing.assert_allclose(losses, -np.log(1 - guesses), atol=1e-5)


def test_lines_differ_in_more_than_colour():
    for axes in figure([], LECTURE).axes:
        dashes = [str(line._unscaled_dash_pattern) for line in curves(axes)]
        assert dashes and len(set(dashes)) == len(dashes)


def test_comparison_omits_what_is_left_out():
    chart = figure(["comparison"], parse_course('leave_out = ["tanh", "tanh_derivative"]'))
    assert [line.get_label() for line in curves(chart.axes[0])] == ["Step", "Sigmoid"]


def test_comparison_splits_into_groups_that_can_be_read():
    names = ("gelu", "selu", "softsign", "mish", "swish", "shrink", "pole", "root", "hinge")
    groups = figure(["Comparison"], course_with(*names)).axes[::2]
    assert [(axes.get_title(), len(curves(axes))) for axes in groups] == [
        ("Unbounded functions", 3),
        ("Unbounded functions", 3),
        ("Bounded functions", 1),
        ("Functions of a positive input", 1),
    ]


@pytest.mark.parametrize(
    ("options", "start"),
    [([], b"\x89PNG"), (["--output", "a/b.SVG"], b"<?xml"), (["--output", "b.pdf"], b"%PDF")],
)
def test_format_follows_the_suffix(options, start, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(grade, ["plot", "relu", *options])
    written = tmp_path / (options[1] if options else "charts.png")
    assert written.read_bytes().startswith(start) and written.name in result.output


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--output", "activations.py"], "must end in .png"),
        (["q1"], "has no chart"),
        (["comparision"], "Did you mean 'comparison'?"),
        (["sigmod"], "Did you mean 'sigmoid'?"),
    ],
)
def test_errors_take_one_line(args, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(grade, ["plot", *args])
    assert result.exit_code == 2 and message in result.output and result.output.count("\n") == 1
    assert not list(tmp_path.iterdir())


def chart_of(name):
    return table(course_with(name), "chart", name)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


@pytest.mark.parametrize(
    ("name", "label", "function", "slope"),
    [
        ("hard_tanh", "", lambda x: np.clip(x, -1, 1), lambda x: 1.0 * (abs(x) < 1)),
        ("root", "", np.sqrt, lambda x: 0.5 / np.sqrt(x)),
        ("hinge", "y_true = -1", lambda x: np.maximum(0, 1 + x), lambda x: 1.0 * (x > -1)),
        ("from_logits", "y_true = 0", lambda x: np.logaddexp(0, x), sigmoid),
        ("log_cosh", "y_true = 1", lambda x: np.log(np.cosh(x - 1)), lambda x: np.tanh(x - 1)),
        ("cross_entropy", "y_true = (1, 0)", lambda x: np.logaddexp(0, -x), lambda x: -sigmoid(-x)),
        (
            "quantile",
            "y_true = 1, q = 0.9",
            lambda x: np.where(x < 1, 0.9, 0.1) * abs(x - 1),
            lambda x: np.where(x < 1, -0.9, 0.1),
        ),
        (
            "log_softmax",
            "output 2",
            lambda x: 1 - np.log(np.exp(x) + 2 * np.cosh(1)),
            lambda x: -sigmoid(x - np.log(2 * np.cosh(1))),
        ),
        (
            "divergence",
            "y_true = (0.7, 0.3)",
            lambda p: 0.7 * np.log(0.7 / p) + 0.3 * np.log(0.3 / (1 - p)),
            lambda p: -0.7 / p,
        ),
    ],
)
def test_lines_follow_the_formula_between_their_points(name, label, function, slope):
    chart = chart_of(name)
    for panel, right in zip(chart.panels, (function, slope), strict=True):
        points = panel.lines[chart.labels.index(label)].points
        middles = (points[1:] + points[:-1]) / 2
        x, y = middles[~np.isnan(middles[:, 0])].T
        assert len(x) and np.abs(y - right(x)).max() < 0.002 * np.ptp(right(x))


@pytest.mark.parametrize("name", sorted(FORMULAS.keys() - {"r_squared"}))
def test_every_chart_is_small_and_has_something_to_show(name):
    chart = chart_of(name)
    assert len(packed(chart)) < 4000
    assert len(chart.panels) == (1 if name in ("rmse", "stairs") else 2)
    assert all(np.isfinite(line.points).all(axis=1).sum() > 1 for line in chart.panels[0].lines)


def test_the_axis_suits_the_domain():
    def across(name):
        return chart_of(name).panels[0].lines[0].points[:-1, 0][[0, -1]]

    assert across("clipped")[1] > 7 and across("root")[0] > 0
    assert 0 < across("focal")[0] < across("focal")[1] < 1


def test_a_pole_does_not_dwarf_the_curve():
    line = chart_of("pole").panels[0].lines[0]
    assert np.nanmax(np.abs(line.points)) < 20 and not len(line.filled) and not len(line.hollow)


def test_a_formula_with_no_value_for_one_example_has_no_chart():
    with pytest.raises(KitError, match="has no chart"):
        figure(["r_squared"], course_with("r_squared"))
