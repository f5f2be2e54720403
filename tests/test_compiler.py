"""What an instructor's entries are compiled into, and what a change to them compiles anew."""

import pytest
from course_folders import NONE, solution, written
from support import LECTURE, parse_course

from grader.course import load_course
from grader.course.tables import table
from grader.errors import KitError
from grader.formulas import vetting

SOLVED = {
    "solutions/own.py": solution("f(z)", "return z") + solution("f_derivative(z)", "return 1")
}


def own_course(folder, text, files=SOLVED):
    return load_course(written(folder, {"course.toml": text, **files}))


def with_f(folder, expression, more="", base=NONE):
    return own_course(folder, f'{base}[formulas.f]\nexpression = "{expression}"\n{more}')


def changed(course):
    """Of the lecture's tables."""
    return {key for key, subject in LECTURE.subjects.items() if course.subjects[key] != subject}


def test_a_change_compiles_anew_only_what_it_touches():
    wording = 'variant = "spring"\n[formulas.relu]\nhints = ["One.", "Two."]\nabout = "A ramp."'
    assert not changed(parse_course(wording))
    tables = changed(parse_course("[formulas.elu]\nparameters.alpha.high = 4.0"))
    assert {("practice", "elu"), ("practice", "elu_derivative"), ("mutants", "relu")} < tables
    assert tables.isdisjoint({("practice", "relu"), ("mutants", "mse"), ("mutants", "softmax")})
    assert ("practice", "perceptron") in changed(
        parse_course('[exercises.perceptron]\nslack = "0.1"')
    )
    assert ("mutants", "mse") in changed(parse_course('[lookalikes.loss]\nA = "y_true"'))


def test_a_new_formula_changes_only_the_mutants_of_its_own_sort(tmp_path):
    entrywise = {name for name, each in LECTURE.formulas.items() if each.is_entrywise}
    names = entrywise | {f"{name}_derivative" for name in entrywise}
    files = {"solutions/own.py": solution("cube(z)", "return z**3")}
    course = own_course(tmp_path, '[formulas.cube]\nexpression = "z**3"\nderivative = false', files)
    assert changed(course) == {("mutants", name) for name in names}


def test_a_formula_follows_one_that_it_calls(tmp_path):
    changes = ("", "[formulas.elu]\nparameters.alpha.default = 2.0")
    before, after = (with_f(tmp_path, "z*elu(z)", each, base="") for each in changes)
    assert before.subjects["reference", "f"] != after.subjects["reference", "f"]


def test_an_exercise_follows_the_solutions_that_it_reaches(tmp_path):
    def subject(inner, other):
        bodies = {"outer": "middle(x)", "middle": "inner(x)", "inner": inner, "other": other}
        text = NONE + "".join(f'[exercises.{name}]\ncalls = ["real(3)"]\n' for name in bodies)
        code = "".join(solution(f"{name}(x)", f"return {body}") for name, body in bodies.items())
        return own_course(tmp_path, text, {"solutions/own.py": code}).subjects["practice", "outer"]

    assert subject("x", "x") == subject("x", "2 * x") != subject("2 * x", "x")


def test_a_derivative_may_be_spelled_with_its_function(tmp_path):
    course = with_f(
        tmp_path, "1/(1 + exp(-z))", 'derivative.spellings = ["f(z) - f(z)**2", "f(z)"]'
    )
    assert vetting.wrong_spellings(course, course.catalogue["f_derivative"]) == [2]
    assert table(course, "mutants", "f_derivative").mutants


def test_a_sine_is_not_typeset_in_complex_numbers(tmp_path):
    files = {"solutions/own.py": solution("sin(z)", "return np.sin(z)")}
    text = f'{NONE}[formulas.sin]\nexpression = "sin(z)"\nderivative = false'
    assert "e^" not in table(own_course(tmp_path, text, files), "typeset", "sin")["latex"]
    assert "e^" in table(LECTURE, "typeset", "tanh")["latex"]


def by_hand(*values, asked="f(-2)"):
    rows = ", ".join(f'{{ value = "{each}", mistake = "sign", advice = "No." }}' for each in values)
    return f'by_hand = [{rows}]\n[questions.q]\ntext = "Return it."\nnumbers = ["{asked}"]'


def test_a_wrong_way_that_has_no_value_is_passed_over(tmp_path):
    (key,) = table(with_f(tmp_path, "z**3", by_hand("log(z)", "-z**3")), "numbers", "q")
    assert key.mistakes == [(8, "sign", "No.")]


def test_a_wrong_way_that_cannot_be_read_is_blamed_on_its_formula(tmp_path):
    with pytest.raises(KitError, match=r"formulas\.f.*'by_hand', uses 'x'"):
        table(with_f(tmp_path, "z**3", by_hand("-x")), "numbers", "q")


@pytest.mark.parametrize(
    ("more", "told"),
    [
        ('[lookalikes.entrywise]\nA = "exp(z"', "'A' has an expression that cannot be read"),
        ('[lookalikes.entrywise]\nA = "exp(x)"', "'A' uses 'x'"),
        ('[lookalikes.entrywise]\nA = "expo(z)"', "'A' calls 'expo'"),
        ('[lookalikes.loss]\nA = "y_true"', "[lookalikes.loss] 'A' is never tried"),
        ('[lookalikes.entrywise]\nA = "z*f(z)"', ""),
        (by_hand("-z", asked="f_derivative(2)"), "'by_hand' list that is never used"),
        (by_hand("-z +", asked="1 + f(2)"), "'by_hand', has an expression that cannot be read"),
        (by_hand("-z"), ""),
    ],
)
def test_an_entry_that_can_never_name_a_mistake_is_named(tmp_path, more, told):
    faults = "\n".join(vetting.unused_entries(with_f(tmp_path, "z**3", more)))
    assert told in faults and bool(told) == bool(faults)


def test_the_lecture_uses_all_its_entries():
    assert not list(vetting.unused_entries(LECTURE))
