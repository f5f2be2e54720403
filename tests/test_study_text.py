"""`grade hint` and `grade explain`."""

import re
import subprocess
import sys
import tomllib

import pytest
import sympy
from click.testing import CliRunner
from grader.course.formulas import FORMULAS, Formula, Parameter
from grader.reference import symbolic

from grader.cli import grade
from grader.course.exercises import EXERCISES, SECTIONS, Exercise
from grader.course.paths import PACKAGE
from grader.study.account import account
from grader.study.derivation import Derivation
from grader.study.hints import hints_for

SILU = Formula("silu", "SiLU", "z/(1 + exp(-z))", "")
SWISH = Formula("swish", "Swish", "z/(1 + exp(-beta*z))", "", parameter=Parameter("beta", 2, 1, 3))
SOFTSIGN = Formula("softsign", "Softsign", "z/(1 + Abs(z))", "")
RELU6 = Formula("relu6", "ReLU6", "Piecewise((0, z < 0), (z, z < 6), (6, True))", "")
GELU = Formula("gelu", "GELU", "z*(1 + erf(z/sqrt(2)))/2", "")
SINE = Formula("sine", "Sine", "sin(z)", "")


def run(*args):
    return CliRunner().invoke(grade, args, env={"COLUMNS": "80"})


def flat(*args):
    result = run(*args)
    assert result.exit_code == 0, result.output
    return " ".join(result.output.split())


def test_every_exercise_has_three_different_hints():
    assert all(len(set(hints_for(exercise))) == 3 for exercise in EXERCISES.values())


def test_texts_belong_to_exercises():
    written = tomllib.loads((PACKAGE / "study/hints.toml").read_text("utf-8"))["written"]
    ideas = tomllib.loads((PACKAGE / "study/ideas.toml").read_text("utf-8"))
    assert written.keys() <= EXERCISES.keys()
    assert ideas.keys() == {name for name, exercise in EXERCISES.items() if not exercise.formula}


def test_hints_come_one_level_at_a_time():
    first, second, third = hints_for(EXERCISES["tanh"])
    shown = flat("hint", "tanh")
    assert first in shown and second not in shown and "grade hint tanh --level 2" in shown
    shown = flat("hint", "tanh", "--level", "3")
    assert third in shown and "--level" not in shown
    assert run("hint", "tanh", "--level", "4").exit_code == 2


def test_a_question_includes_its_code_part():
    assert all(hints_for(EXERCISES[n])[0] in flat("hint", "q4") for n in ("chain_gradient", "q4"))


def test_a_new_formula_gets_general_hints():
    slope = Exercise("silu_derivative", SECTIONS["derivatives"], formula=SILU)
    assert "grade explain silu`" in hints_for(slope)[2]
    assert "silu" in hints_for(Exercise("silu", SECTIONS["activations"], formula=SILU))[0]


def test_hint_imports_nothing_heavy():
    code = (
        "import sys; from grader.cli import grade; grade(['hint', 'q4'], standalone_mode=False);"
        "assert not {'numpy', 'sympy', 'pytest', 'matplotlib'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


@pytest.mark.parametrize("command", ["hint", "explain"])
def test_unknown_and_left_out_ids(command, tmp_path):
    course = tmp_path / "course.toml"
    course.write_text('leave_out = ["elu"]')
    assert "Did you mean 'sigmoid'?" in run(command, "sigmod").output
    result = run(command, "elu", "--course", str(course))
    assert result.exit_code == 2 and "left out" in result.output
    assert not re.search(
        r"^(elu\(|ELU$)", run(command, "activations", "--course", str(course)).output, re.M
    )


@pytest.mark.parametrize("section", SECTIONS)
def test_text_fits_80_columns_and_gives_no_numeric_key(section):
    for result in (run("hint", section, "--level", "3"), run("explain", section)):
        assert result.exit_code == 0
        assert max(map(len, result.output.splitlines())) < 80
        assert not re.search(r"\x1b|0\.88|0\.119|0\.105|2\.30", result.output)


@pytest.mark.parametrize("section", ["q7", "output_design"])
def test_design_questions_name_no_design(section):
    text = flat("hint", section, "--level", "3") + flat("explain", section)
    assert not re.search("softplus|relu|sigmoid|softmax|linear|mse|squared|entropy", text.lower())


@pytest.mark.parametrize(
    ("name", "facts"),
    [
        ("sigmoid", ["0 < output < 1", "slope: 1/4, at z = 0", "s * (1 - s)", "Quotient rule"]),
        ("tanh_derivative", ["-1 < output < 1", "slope: 1, at z = 0", "1 - s^2", "Chain rule"]),
        ("relu", ["output >= 0", "slope: 1, where z > 0", "Corner at z = 0", "Cases"]),
        ("step", ["only 0 and 1", "Jump at z = 0", "z > threshold"]),
        ("leaky_relu", ["all real numbers", "from 0.01 to 1"]),
        ("elu", ["output > -1", "z -> -infinity: -1", "alpha * e^z otherwise"]),
        ("softplus", ["output > 0", "slope: 1, approached as z -> infinity"]),
        ("softmax", ["ds_i/dz_i = s_i * (1 - s_i)", "ds_i/dz_j = -s_i * s_j"]),
        ("mse", ["dL/dy_pred = 2 * y_pred - 2 * y_true", "output >= 0"]),
        ("binary_cross_entropy", ["y_pred -> 0: infinity", "y_pred -> 1: infinity"]),
    ],
)
def test_explained_facts(name, facts):
    text = flat("explain", name)
    assert [fact for fact in facts if fact not in text] == []


@pytest.mark.parametrize(
    ("formula", "facts"),
    [
        (SILU, ["output >= -0.2785", "slope: 1.1, at z = 2.399", "-infinity: 0"]),
        (SWISH, ["beta = 2", "output >= -0.1392", "at z = 1.2"]),
        (SOFTSIGN, ["-1 < output < 1", "Largest slope: 1, at z = 0"]),
        (RELU6, ["0 <= output <= 6", "1, where 0 < z < 6", "Corner at z = 6"]),
        (GELU, ["output >= -0.17", "slope: 1.129, at z = 1.414", "Product rule"]),
        (SINE, ["-1 <= output <= 1", "infinity: none", "slope: 1, at z = 0"]),
    ],
    ids=lambda item: getattr(item, "name", ""),
)
def test_facts_of_new_formulas(formula, facts):
    text = " ".join(line for item in account(formula).items() for line in (item[0], *item[1]))
    assert [fact for fact in facts if fact not in text] == [], text


@pytest.mark.parametrize("formula", [*FORMULAS, SILU, SWISH, SOFTSIGN, GELU], ids=lambda f: f.name)
def test_every_step_agrees_with_sympy(formula):
    variable = symbolic.y_pred if formula.is_loss else symbolic.z
    for step in Derivation(symbolic.per_example(formula), variable).steps:
        error = step.slope - sympy.diff(step.expression, variable)
        for point in (-0.7, 0.3):
            values = dict.fromkeys(error.free_symbols, 0.6) | {variable: point}
            assert abs(error.subs(values)) < 1e-12
