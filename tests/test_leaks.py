"""A release holds tables and no answer: each kind of leak is planted, and must be found."""

import json
import pickle
import shutil

import pytest
from course_folders import EXAMPLE, SPREAD, check, faults, solution, written
from support import LECTURE, NOTEBOOK, ROOT, grade, parse_course

from grader.authoring.compiled import for_students
from grader.authoring.kit_cell import kit_cell
from grader.authoring.leaks import leaks
from grader.authoring.pickles import repeatably
from grader.authoring.release import student_files
from grader.course import load_course
from grader.course.cache import packed
from grader.course.sources import function_source
from grader.formulas.values import reference

E = LECTURE.catalogue
STATEMENT = E["q4"].statements["a"]
TEXTS = [
    ((ROOT / "solutions/losses.py").read_text(), "the solution of mse"),
    (E["gradient_step"].spellings[0], "the solution of gradient_step"),
    (E["categorical_cross_entropy"].formula.expression, "the formula of categorical_cross"),
    (E["softplus"].spellings[0], "the formula of softplus"),
    (reference(LECTURE, "softmax_jacobian").source, "the formula of softmax_jacobian"),
    ((ROOT / "course/checks/test_properties.py").read_text(), "the hidden test_range"),
    (function_source(LECTURE, E["q5"], solved=True), "the key of q5"),
    (function_source(LECTURE, E["output_design"], solved=True), "the key of output_design"),
    (STATEMENT.explanation, "an explanation of q4"),
    (E["q4"].undrawn[0].text, "a statement from the pool of q4"),
    (E["q4_written"].model_answer, "the model answer of q4_written"),
    (E["q4_written"].rubric[0], "the rubric of q4_written"),
    (f"see {LECTURE.folders[0] / 'q4.toml'}", "a path on this machine"),
]


@pytest.fixture(scope="module")
def release():
    return student_files(LECTURE)


def found(files, course=LECTURE):
    return "\n".join(leaks(course, files))


def test_the_lecture_leaks_nothing_and_needs_no_algebra(release):
    assert not found(release)
    assert b"sympy" not in release["pyproject.toml"] and b"mpmath" not in release["pyproject.toml"]


@pytest.mark.parametrize(("text", "what"), TEXTS, ids=[what for _, what in TEXTS])
def test_text_is_found_wherever_it_is(text, what):
    hidden = {"grader/data/released/extra": packed({"rows": [(1.0, {"deep": text})]})}
    cells = [{"source": kit_cell(hidden)}]
    told = found(
        {"notes.txt": text.encode(), NOTEBOOK: json.dumps({"cells": cells}).encode(), **hidden}
    )
    assert (
        f"notes.txt holds {what}" in told and f"\ngrader/data/released/extra holds {what}" in told
    )
    assert f"{NOTEBOOK}/grader/data/released/extra holds {what}" in found(
        {NOTEBOOK: json.dumps({"cells": cells}).encode()}
    )


@pytest.mark.parametrize(
    ("value", "what"),
    [
        (reference(LECTURE, "relu"), "a Reference, which can compute answers"),
        (E["tanh"], "the formula of tanh"),
        (E["nand_gate"], "the solution of nand_gate"),
        (STATEMENT._replace(explanation=""), "the key of q4"),
        (next(iter(E["q7"].choices.values())), "the key of a choice"),
    ],
    ids=range(5),
)
def test_a_value_is_found_in_a_table(value, what):
    assert what in found({"table": packed([{"row": value}])})


def test_an_answer_engine_is_found():
    told = found({"grader/formulas/numeric.py": b"", "grader/x.py": b"from sympy import diff"})
    assert "numeric.py is for instructors only" in told and "x.py holds an import of SymPy" in told


def test_keys_may_be_shown_but_never_the_pool():
    course = parse_course("show_keys = true")
    files = {"key": packed(STATEMENT), "pool": packed(E["q4"].undrawn[0])}
    assert {line.split()[0] for line in found(files, course).splitlines()} == {"pool"}


def test_no_key_is_shown_of_what_is_left_out():
    course = parse_course('show_keys = true\nleave_out = ["q4.a", "q5", "q7"]')
    public = for_students(course).catalogue
    assert public["q4"].statements["b"] == E["q4"].statements["b"]
    assert not found({"course": packed(public)}, course)
    told = found({"course": packed(E)}, course)
    for what in ("key of q4", "key of q5", "key of a choice", "model answer of q6_written"):
        assert what in told


def test_a_function_that_computes_an_answer_is_found_in_any_spelling(grader, tmp_path):
    public = check("assert answer(np.arange(3.0)) == gap(np.arange(3.0))")
    public += "def gap(values):\n    return np.ptp(values)\n"
    written(tmp_path, SPREAD | {"checks/practice/test_it.py": public})
    told = faults(tmp_path, grader.launcher)
    assert told == "Students get gap in checks/practice/test_it.py, which computes spread."


def test_a_docstring_may_tell_a_step_but_not_the_whole(tmp_path):
    steps = ["largest_of_them = np.max(x, initial=-np.inf)", "return largest_of_them - np.min(x)"]
    for told, is_a_leak in ((steps[:1], False), (steps, True)):
        code = solution("spread(x)", *steps).replace("Do it.", " ".join(told))
        course = load_course(written(tmp_path, SPREAD | {"solutions/own.py": code}))
        stub = function_source(course, course.exercises[0], solved=False)
        assert bool(found({"stub.py": stub.encode()}, course)) == is_a_leak


def test_wrapping_what_is_in_the_zip_earns_nothing(kit, release, tmp_path):
    """The tables give the result of every practice call, and the best guess between them."""
    work = "import pickle\nimport numpy as np\n"
    work += (
        "def looked_up(known, args):\n"
        "    flat = lambda args: np.concatenate([[], *map(np.ravel, args)])\n"
        "    for given, result in pickle.loads(known):\n"
        "        if repr(given) == repr(args):\n"
        "            return result\n"
        "    pairs = [(flat(g), np.ravel(r)) for g, r in pickle.loads(known) if len(g) == 1]\n"
        "    x, y = np.concatenate([p for p in pairs if len(p[0]) == len(p[1])], axis=1)\n"
        "    return np.interp(args[0], np.sort(x), y[np.argsort(x)])\n"
    )
    names = ["sigmoid", "tanh_derivative", "softplus", "softmax", "mse", "weighted_input"]
    for name in names:
        batches = pickle.loads(release[f"grader/data/released/practice-{name}"]).batches
        known = [(p.call.args, p.expected) for batch in batches.values() for p in batch.probes]
        work += f"def {name}(*args):\n    return looked_up({pickle.dumps(known)!r}, args)\n"
    report = kit.grade(written(tmp_path / "work", {"answers.py": work}))
    assert report.score == 0
    # The practice calls were passed, so it was the drawn ones that told.
    assert all("hard-coded" in e.mistakes for e in report.exercises if e.id in ("mse", "softmax"))


def test_equal_values_are_written_alike():
    shared, letters = [1.0], list("abcdefgh")
    one = [shared, shared, frozenset(letters), "a" * 9, "a" * 9]
    other = [[1.0], [1.0], frozenset(reversed(letters)), "".join(["a"] * 9), "a" * 9]
    assert repeatably(one) == repeatably(other) and pickle.loads(repeatably(one)) == one


@pytest.mark.slow
@pytest.mark.parametrize("settings", [None, 'leave_out = ["q4.a", "q4.b", "q4.c"]'])
def test_releasing_again_gives_the_same_bytes(tmp_path, settings):
    """From a cold cache twice and then a warm one, with the course in another place each time."""
    releases = []
    for number, cache in enumerate("abb"):
        folder = tmp_path / f"course{number}"
        written(folder, {"course.toml": settings}) if settings else shutil.copytree(EXAMPLE, folder)
        env = {"XDG_CACHE_HOME": str(tmp_path / cache), "PYTHONHASHSEED": str(number)}
        grade("release", "out", cwd=folder, env=env)
        releases.append(json.loads((folder / "out/.release.json").read_text())["files"])
    assert releases[0] == releases[1] == releases[2]
