"""What SymPy derives, against the lecture and against numerical differentiation."""

import doctest
import runpy

import numpy as np
import pytest
import sympy
from support import ROOT, grade_json

from grader.course.exercises import EXERCISES, MODULES
from grader.course.formulas import FORMULAS
from grader.reference import symbolic
from grader.reference.symbolic import y_pred, y_true, z
from grader.reference.values import sides, value

F = {formula.name: symbolic.function(formula) for formula in FORMULAS}
SLOPE = {formula.name: symbolic.derivative(formula) for formula in FORMULAS}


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
    if formula.kind == "elementwise":
        numerical = np.diag(numerical)
    elif formula.kind in ("regression", "binary"):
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
    assert sorted(map(float, sides(EXERCISES["elu_derivative"], 0.0, 2.0))) == [1, 2]


@pytest.mark.parametrize("module", MODULES)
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
