"""What SymPy derives, against the lecture and against numerical differentiation."""

import doctest
import runpy

import numpy as np
import pytest
import sympy
from support import EXERCISES, LECTURE, ROOT, grade_json

from grader.course.tables import table
from grader.formulas import symbolic
from grader.formulas.values import reference

FORMULAS = LECTURE.formulas.values()
F = {formula.name: symbolic.function(LECTURE, formula) for formula in FORMULAS}
SLOPE = {formula.name: symbolic.derivative(LECTURE, formula) for formula in FORMULAS}
z, y_true, y_pred = map(symbolic.symbol, ("z", "y_true", "y_pred"))


def value(name, *args):
    return reference(LECTURE, name)(*args)


@pytest.mark.parametrize(
    ("derived", "closed_form"),
    [
        (SLOPE["sigmoid"], F["sigmoid"] * (1 - F["sigmoid"])),
        (SLOPE["tanh"], 1 - F["tanh"] ** 2),
        (SLOPE["relu"], sympy.Piecewise((1, z > 0), (0, True))),
        (SLOPE["softplus"], F["sigmoid"]),
        (SLOPE["mse"], -2 * (y_true - y_pred)),
        (SLOPE["binary_cross_entropy"], -y_true / y_pred + (1 - y_true) / (1 - y_pred)),
        (F["tanh"], 2 * F["sigmoid"].subs(z, 2 * z) - 1),
        # A square, so the sigmoid's slope is never above 1/4.
        (sympy.Rational(1, 4) - SLOPE["sigmoid"], (F["sigmoid"] - sympy.Rational(1, 2)) ** 2),
    ],
)
def test_closed_forms(derived, closed_form):
    assert sympy.simplify((derived - closed_form).rewrite(sympy.exp)) == 0


@pytest.mark.parametrize("formula", FORMULAS, ids=lambda formula: formula.name)
def test_numerical_differentiation(formula):
    labels = (np.array([[0.0, 1.0, 0.0]]),) if formula.is_loss else ()
    point = np.array([[0.2, 0.7, 0.1]]) if formula.is_loss else np.array([-2.3, 0.4, 1.7])
    steps = 1e-6 * np.eye(3).reshape(3, *point.shape)
    numerical = (
        np.array(
            [
                value(formula.name, *labels, point + h) - value(formula.name, *labels, point - h)
                for h in steps
            ]
        )
        / 2e-6
    )
    if formula.is_entrywise:
        numerical = np.diag(numerical)
    elif not formula.has_rows:
        numerical *= 3
    derived = value(formula.derivative_name, *labels, point)
    assert derived.ravel() == pytest.approx(numerical.T.ravel(), abs=1e-7)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("sigmoid", [0, 1]),
        ("tanh", [-1, 1]),
        ("softplus", [0, 1000]),
        ("softmax", [0, 1]),
        ("sigmoid_derivative", [0, 0]),
        ("tanh_derivative", [0, 0]),
        ("softplus_derivative", [0, 1]),
        ("softmax_jacobian", [[0, 0], [0, 0]]),
    ],
)
def test_values_at_the_extremes(name, expected):
    assert value(name, np.array([-1000.0, 1000.0])).tolist() == expected


def test_both_sides_of_a_kink():
    probe = table(LECTURE, "practice", "elu_derivative").batches["variants"].probes[0]
    at_zero, alpha = probe.call.args[0] == 0, probe.call.args[1]
    assert [*probe.low[at_zero], *probe.high[at_zero]] == pytest.approx([1, alpha], rel=2e-6)


@pytest.mark.parametrize("module", LECTURE.modules)
def test_the_docstrings_examples_are_true(module):
    namespace = runpy.run_path(str(ROOT / "solutions" / f"{module}.py"))
    runner = doctest.DocTestRunner()
    for name in EXERCISES.keys() & namespace.keys():
        runner.run(
            doctest.DocTestParser().get_doctest(
                namespace[name].__doc__, dict(namespace), name, None, 0
            )
        )
    assert runner.tries and not runner.failures


def test_a_damaged_or_unwritable_cache_costs_only_time(tmp_path):
    cache = {"XDG_CACHE_HOME": str(tmp_path)}
    assert grade_json(ROOT / "solutions", env=cache)["score"] == 100
    entries = [path for path in tmp_path.rglob("*") if path.is_file()]
    for entry in entries:
        entry.write_bytes(entry.read_bytes().replace(b"exp", b"log")[:-1])
    assert grade_json(ROOT / "solutions", env=cache)["score"] == 100
    not_a_folder = {"XDG_CACHE_HOME": str(ROOT / "README.md")}
    assert grade_json(ROOT / "solutions", env=not_a_folder)["score"] == 100
