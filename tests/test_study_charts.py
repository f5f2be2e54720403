"""`grade plot`."""

import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from grader.cli import grade
from grader.course import parse_course
from grader.study.charts import figure

COURSE = parse_course("")


def curves(axes):
    return [line for line in axes.lines if len(line.get_xdata()) > 2]


def dots(axes):
    """Each dot's place, and whether it is hollow."""
    return {
        (x, round(y, 6), line.get_markerfacecolor() == "white")
        for line in axes.lines
        if line.get_marker() == "o"
        for x, y in line.get_xydata()
    }


def test_sigmoid_beside_its_derivative():
    left, right = figure(["sigmoid", "sigmoid_derivative"], COURSE).axes
    z, outputs = curves(left)[0].get_data()
    np.testing.assert_allclose(outputs, 1 / (1 + np.exp(-z)))
    assert np.nanmax(curves(right)[0].get_ydata()) == pytest.approx(1 / 4)


def test_jumps_and_corners():
    step, step_slope, relu, relu_slope = figure(["step", "relu"], COURSE).axes
    assert {(0, 0, False), (0, 1, True)} <= dots(step)
    assert (0, 0, True) in dots(step_slope)
    assert dots(relu) == set()
    assert dots(relu_slope) == {(0, 0, True), (0, 1, True)}
    for axes in (step, relu_slope):
        assert np.nanmax(np.abs(np.diff(curves(axes)[0].get_ydata()))) == 0


def test_losses():
    mse, _, entropy, _ = figure(["mse", "binary_cross_entropy"], COURSE).axes
    guesses, losses = curves(mse)[0].get_data()
    np.testing.assert_allclose(losses, (1 - guesses) ** 2, atol=1e-12)
    guesses, losses = curves(entropy)[1].get_data()
    np.testing.assert_allclose(losses, -np.log(1 - guesses))


def test_lines_differ_in_more_than_colour():
    for axes in figure([], COURSE).axes:
        dashes = [str(line._unscaled_dash_pattern) for line in curves(axes)]
        assert dashes and len(set(dashes)) == len(dashes)


def test_comparison_omits_what_is_left_out():
    chart = figure(["comparison"], parse_course('leave_out = ["tanh", "tanh_derivative"]'))
    assert [line.get_label() for line in curves(chart.axes[0])] == ["Sigmoid", "ReLU"]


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


def test_one_entry_adds_a_formula_to_all_three_commands(tmp_path):
    code = """
from pathlib import Path
from grader.course import formulas as f
f.FORMULAS += (f.Formula("shifted", "Shifted", "Max(z, floor_)", "New.",
                         parameter=f.Parameter("floor_", -1.0, -2.0, 2.0)),)
from grader.reference import cache
cache._folder = lambda: Path("cache")
from grader.cli import grade
for command in ("hint", "explain", "plot"):
    assert not grade([command, "shifted_derivative"], standalone_mode=False)
"""
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "Corner at z = -1" in done.stdout and (tmp_path / "charts.png").is_file()
