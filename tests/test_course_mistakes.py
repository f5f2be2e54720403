"""A mistake in a course names its file and key, and one that matters stops the release."""

import pytest
from course_folders import NONE, SPREAD, check, faults, solution, written
from support import by_id, parse_course, students_copy

from grader.authoring.submitting import passed_by
from grader.course import load_course
from grader.course.sources import module_files

SQUARE = solution("f(z)", "return np.square(z)")
DRAWN = 'calls = ["array([1.0, 4.0, 2.0])", "real(4)"]\n'
F, S = "course.toml: 'formulas.f", "course.toml: 'exercises.spread"


def formula(expression="z**2", more="", code=SQUARE):
    entry = f'{NONE}[formulas.f]\nexpression = "{expression}"\nderivative = false\n{more}'
    return {"course.toml": entry, "solutions/own.py": code}


def exercise(keys=DRAWN, code=SPREAD["solutions/own.py"], checks=""):
    files = {"course.toml": f"{NONE}[exercises.spread]\n{keys}", "solutions/own.py": code}
    return files | {"checks/test_it.py": checks}


def checked(*lines, **options):
    return exercise(checks=check(*lines, **options))


MISTAKES = [
    (formula("z**"), F, "cannot be read"),
    (formula("z + y"), F, "'y'"),
    (formula("foo(z)"), F, "'foo'"),
    (formula("log(z)"), F, "positive"),
    (formula("I*z"), F, ""),
    (formula("Total(z, z)"), F, ""),
    (formula(more='inputs = { z = "reel" }'), F, "inputs.z' must be one of"),
    (formula(more='points = "3"'), F, "points' must be a number"),
    (formula(more='calls = ["1"]'), "course.toml: unknown key", "formulas.f.calls"),
    (formula(more='leave_out = ["f"]'), "course.toml: 'leave_out'", "before the first [table]"),
    (formula(more='[lookalikes.row]\nA = "z"'), "course.toml: unknown key", "'rows'?"),
    (formula(code=""), F, "has no solution"),
    (formula(code=solution("ff(z)", "return z")), "own.py: ff", "Did you mean 'f'?"),
    (formula(code=solution("f(x)", "return x")), "own.py must define f(z)", F),
    (formula(code=SQUARE * 2), "own.py: f", "twice"),
    (formula() | {"solutions/b.py": SQUARE}, "own.py: f", "b.py too"),
    (formula(code=SQUARE.replace("### END SOLUTION", "")), "own.py: f", "unbalanced"),
    (formula(code=solution("f(z)", "return z +")), "own.py, line 4", "syntax"),
    (formula("z**3"), F, "the solution of f scores 0"),
    (formula() | {"lab/part.py": "def f(:"}, "part.py, line 1", "syntax"),
    ({"course.toml": '[formulas.sigmod]\nabout = "x"'}, "'formulas.sigmod'", "'sigmoid'?"),
    ({"course.toml": "[sections.loss]\npoints = 3"}, "'sections.loss'", "'losses'?"),
    ({"course.toml": 'forbid = ["scipy.special"]'}, "course.toml: 'forbid'", "'scipy'"),
    ({"course.toml": f'{NONE}[exercises.check]\ncalls = [""]'}, "'exercises.check'", "notebook"),
    ({"course.toml": f'{NONE}[exercises.setup]\ncalls = [""]'}, "'exercises.setup'", "notebook"),
    ({"course.toml": f'{NONE}[exercises.Total]\ncalls = [""]'}, "'exercises.Total'", "adjustments"),
    (exercise(f'{DRAWN}section = "late"\n[sections.late]'), S, "the name late"),
    (exercise('calls = ["reel(4)"]'), S, "'reel'"),
    (exercise('calls = ["real(4), 2"]'), S, "takes 1 positional argument"),
    (exercise(f'{DRAWN}per_example = ["y"]'), S, "'y'"),
    (exercise(code=solution("spread(x)", "return 'a'")), S, "no finite numbers"),
    (exercise(checks="import nowhere"), "test_it.py, line 1", "No module named 'nowhere'"),
    (checked("pass", header="test_it(answer, absent)"), "test_it.py: test_it", "'absent'"),
    (checked("pass", header="it(answer)"), "test_it.py: it", "never run"),
    (checked("pass", mark='"sprad"'), "test_it.py: test_it", "'spread'?"),
    (checked("pass", mark='"spread", catgory="inputs"'), "test_it.py: test_it", "'category'?"),
    (checked("1 / 0"), "test_it.py, line 6", "ZeroDivisionError"),
    (checked("assert answer(np.ones(2)) == 1"), "test_it.py: the solution fails test_it", ""),
    (SPREAD | {"checks/it_test.py": check("pass")}, "it_test.py", "never run"),
    # Exercises that cannot be failed, or can be memorised.
    (exercise(""), S, "has no check"),
    (exercise('calls = ["array([1.0, 3.0])"]'), S, "memorise"),
    (exercise(f'{DRAWN}slack = "1e9"'), S, "full marks for `return 0`"),
    (exercise("", checks=check("answer(np.ones(3))")), S, "full marks for `return None`"),
    (
        exercise(
            "",
            solution("spread(x)", "return np.outer(x, x)"),
            check("answer.values(np.ones(3), shape=(3, 3))"),
        ),
        S,
        "whatever numbers",
    ),
    (
        SPREAD | {"checks/practice/test_it.py": check("import helper"), "checks/helper.py": ""},
        "test_it.py, line 6",
        "'helper'",
    ),
]


@pytest.mark.parametrize(("files", "where", "what"), MISTAKES, ids=range(len(MISTAKES)))
def test_a_mistake_stops_the_release(grader, tmp_path, monkeypatch, files, where, what):
    # Without the student's files, which take a second to make.
    for claim in ("the_release_leaks_nothing", "practice_checks_work_in_the_release"):
        monkeypatch.setattr(f"grader.authoring.audit.Audit.{claim}", lambda self: ())
    told = faults(written(tmp_path, files), grader.launcher)
    assert where in told and what in told


@pytest.mark.parametrize(
    ("files", "what"),
    [
        (formula(more='spellings = ["z*z", "z**3"]'), "spelling 2 of f"),
        (exercise(f'{DRAWN}spellings = ["return x[0]"]'), "spelling 1 of spread"),
        (formula(code=SQUARE.replace("SOLUTION\n\n", "SOLUTION\n    return z\n", 1)), None),
        (formula(code=SQUARE.replace("    ", "\t")), None),
    ],
    ids=range(4),
)
@pytest.mark.slow
def test_the_whole_audit(grader, tmp_path, files, what):
    told = faults(written(tmp_path, files), grader.launcher, is_whole=True)
    assert what in told if what else not told, told


def test_a_practice_check_must_work_without_the_hidden_part_of_the_kit(grader, tmp_path):
    files = SPREAD | {"checks/practice/test_it.py": "import grader.formulas\n" + check("pass")}
    assert "practice/test_it.py, line 1" in faults(written(tmp_path, files), grader.launcher)


def test_an_exercise_with_only_hidden_checks_waits_for_the_instructor(kit, tmp_path):
    files = exercise("", checks=check("assert answer(np.array([2.0, 9.0, 4.0])) == 7"))
    course = load_course(written(tmp_path / "course", files))
    stubs, solved = (written(tmp_path / f"{n}", module_files(course, n)) for n in (False, True))
    assert [
        (result.status, result.share)
        for each in (course, students_copy(course))
        for result in (by_id(kit.grade(work, each))["spread"] for work in (stubs, solved))
    ] == [("not_started", 0), ("passed", 1), ("not_started", 0), ("pending", 0)]


def test_solutions_may_call_one_another_across_sections(kit, tmp_path):
    entries = (
        f'[exercises.{n}]\nsection = "{s}"\ncalls = ["real(3)"]\n' for n, s in ("fa", "gb", "ha")
    )
    files = {
        "course.toml": f"{NONE}[sections.a]\n[sections.b]\n{''.join(entries)}",
        "solutions/one.py": solution("f(x)", "return 2 * x") + solution("g(x)", "return f(x) + 1"),
        "solutions/two.py": "from one import g\n" + solution("h(x)", "return g(x) ** 2"),
    }
    kit.course = load_course(written(tmp_path, files))
    assert kit.grader.grade_solutions().score == 3
    last = kit.course.catalogue["h"]
    assert passed_by(kit.grader, {last: last.source}) == [last]
    assert "from one" not in module_files(kit.course, solved=False)["a.py"]


def test_a_library_is_forbidden_under_the_name_that_imports_it():
    assert parse_course('forbid = ["SciPy", "scikit-learn"]').forbid == ("scipy", "sklearn")
