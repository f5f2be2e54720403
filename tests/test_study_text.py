"""`grade hint` and `grade explain`."""

import re
import sys
from dataclasses import replace

import pytest
import sympy
from click.testing import CliRunner
from study_support import course_with
from support import EXERCISES, LECTURE, parse_course, returning, solved

from grader.cli.commands import grade
from grader.errors import KitError
from grader.formulas import symbolic
from grader.formulas.derivation import Derivation
from grader.formulas.symbolic import at_entry, one_example
from grader.notebook import study
from grader.study.hints import hints_for, render


def run(*args):
    return CliRunner().invoke(grade, args, env={"COLUMNS": "80"})


def flat(*args):
    result = run(*args)
    assert result.exit_code == 0, result.output
    return " ".join(result.output.split())


def test_hints_come_one_level_at_a_time():
    first, second, third = hints_for(EXERCISES["tanh"])
    shown = flat("hint", "tanh")
    assert first in shown and second not in shown and "grade hint tanh --level 2" in shown
    shown = flat("hint", "tanh", "--level", "3")
    assert third in shown and "--level" not in shown
    assert flat("hint", "tanh", "3") == flat("hint", "tanh", "9") == shown
    assert first in flat("hint", "TanH") and flat("hint", "Q1").startswith("q1()")
    assert run("hint", "tanh", "0").exit_code == 2


def test_any_number_of_levels():
    five = replace(EXERCISES["tanh"], hints=tuple("abcde"))
    course = replace(LECTURE, catalogue=EXERCISES | {"tanh": five})
    shown = render("tanh", 4, course)
    assert "Hint 4 of 5: d" in shown and "--level 5" in shown
    assert "Next hint" not in render("tanh", 5, course)


def test_bare_hint_is_for_the_next_exercise(tmp_path, monkeypatch):
    solved(tmp_path / "exercises", relu="def relu(z): return z", mse="def mse(a, b): return 0")
    monkeypatch.chdir(tmp_path)
    assert flat("hint") == flat("hint", "relu") and flat("hint", "2") == flat("hint", "relu", "2")
    (tmp_path / "one.toml").write_text("leave_out = ['relu', 'mse']")
    assert "Nothing" in flat("hint", "--course", "one.toml")


def test_what_is_next_follows_the_lesson_and_not_the_report(tmp_path, monkeypatch):
    wrong = {name: returning(name, "None") for name in ("relu_derivative", "mse")}
    monkeypatch.chdir(solved(tmp_path / "work", **wrong))
    assert "Left: mse and relu_derivative to mend. Next: mse " in flat("run")
    assert flat("hint") == flat("hint", "mse")


@pytest.mark.parametrize(
    ("text", "calls"),
    [
        ("`grade plot relu elu` shows both.", '`chart("relu", "elu")` shows both.'),
        ("Read grade explain q4 first.", 'Read explain("q4") first.'),
        ("Next: grade hint tanh --level 2", 'Next: hint("tanh", 2)'),
        ("`grade hint tanh 3` or `grade plot`", '`hint("tanh", 3)` or `chart()`'),
    ],
)
def test_commands_become_calls(text, calls):
    assert study.as_calls(text) == calls


def test_a_notebook_is_told_of_no_command():
    for section in LECTURE.sections:
        text = study.hints(LECTURE, section.id, 9)
        text += study.explanation(LECTURE, section.id)
        assert f'explain("{section.id}")' in text and not re.search(r"\x1b|\bgrade\s", text)


def test_a_chart_without_matplotlib_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(KitError, match="%pip install matplotlib"):
        study.show_chart(LECTURE, ["relu"])


def test_a_question_includes_its_code_part():
    assert all(hints_for(EXERCISES[n])[0] in flat("hint", "q4") for n in ("chain_gradient", "q4"))


def test_general_hints_suit_each_kind():
    course = parse_course('written = ["q4"]')
    hints = {e.id: hints_for(replace(e, hints=())) for e in course.exercises}
    assert all(len(set(each)) == 3 for each in hints.values())
    assert "y_pred" in hints["mse_derivative"][1] and "explain mse`" in hints["mse_derivative"][2]
    assert not any(re.search(r"\bz\b", " ".join(hints[name])) for name in ("mse", "mse_derivative"))
    assert "sentences" in hints["q4_written"][2] and "counterexample" in hints["q4"][1]


def test_an_exercise_without_a_formula_shows_its_idea():
    assert " ".join(EXERCISES["perceptron"].idea.split()) in flat("explain", "perceptron")


def test_with_no_idea_it_shows_what_is_asked_and_no_solution():
    bare = {name: replace(EXERCISES[name], idea="") for name in ("perceptron", "q7")}
    course = replace(LECTURE, catalogue=EXERCISES | bare)
    shown = study.explanation(course, "perceptron")
    assert bare["perceptron"].source.split('"""')[1][:30] in shown and "SOLUTION" not in shown
    assert "volatility" in study.explanation(course, "q7").partition("==\n")[2]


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


@pytest.mark.parametrize("section", [section.id for section in LECTURE.sections])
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


FACTS = {
    "gelu": ["output >= -0.17", "slope: 1.129, at z = 1.414", "Product rule"],
    "selu": ["= 1.0507009873554805 *", "output > -1.758", "from 1.758 to 1.051"],
    "hard_tanh": ["{-1 if z <= -1; z if z < 1; 1 otherwise}", "1, where -1 < z < 1"],
    "clipped": ["low = 0, high = 6", "0 <= output <= 6", "Corner at z = 6"],
    "shrink": ["output < -1/2, or output = 0, or output > 1/2", "Jump at z = -1/2"],
    "mish": ["output >= -0.3088", "slope: 1.088, at z = 1.491"],
    "swish": ["beta = 2", "output >= -0.1392", "at z = 1.2", "-infinity: 0"],
    "softsign": ["-1 < output < 1", "Largest slope: 1, at x = 0"],
    "root": ["output > 0", "x -> 0: 0", "ever steeper as x -> 0"],
    "gated": ["(a is a constant)", "slope: 1/4, at b = 0"],
    "log_softmax": ["ds_i/dz_j = -e^z_j / sum(e^z)", "output < 0"],
    "log_sum_exp": ["/dz_i = e^z_i / sum(e^z)"],
    "huber": ["output >= 0", "1, where y_pred > 2 and where y_pred < 0"],
    "hinge": ["y_true = -1", "Corner at y_pred = -1: the slope goes from 0 to 1"],
    "from_logits": ["y_true = 0 Range: output > 0", "1, approached as z -> infinity"],
    "divergence": ["dL/dy_pred = -y_true / y_pred", "output >= 0"],
    "rmse": ["With one example, this is L = abs(y_pred - y_true)", "Corner at y_pred = 1"],
    "sine": ["-1 <= output <= 1", "infinity: none", "slope, in size: 1, at z = 0"],
    "pole": ["output <= -1/2, or output > 0", "Pole at z = 1.414"],
}


def explained(name):
    return " ".join(study.explanation(course_with(name), name).split())


@pytest.mark.parametrize("name", FACTS)
def test_facts_of_new_formulas(name):
    text = explained(name)
    assert [fact for fact in FACTS[name] if fact not in text] == [], text
    assert ("Derivative" in text) == (name != "rmse")


@pytest.mark.parametrize("name", ["tower", "growing_wave", "far_bump", "stairs", "r_squared"])
def test_what_is_not_settled_is_not_claimed(name):
    text = explained(name)
    assert f"{name}(" in text and not re.search("Range|Largest|zoo|nan", text)


@pytest.mark.parametrize(
    "name",
    [
        *sorted(FACTS.keys() - {"rmse"}),
        "focal",
        "quantile",
        "log_cosh",
        "self_power",
        "cross_entropy",
    ],
)
def test_the_steps_reach_the_derivative_that_is_graded(name):
    course = course_with(name)
    formula = course.formulas[name]
    index = "j" if formula.has_rows else ""
    output = at_entry(one_example(course, formula), formula, "i" * formula.has_rows)
    graded = at_entry(symbolic.derivative(course, formula), formula, index).subs(symbolic.same, 0)
    error = Derivation(output, formula, index).result - graded
    error = error.replace(symbolic.Total, lambda term: 3 * term)
    for point in (0.3, 2.4):
        symbols = enumerate(sorted(error.free_symbols, key=str))
        assert abs(sympy.N(error.subs({s: point + n / 7 for n, s in symbols}))) < 1e-12
