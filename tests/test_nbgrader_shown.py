"""What a marker and a student are shown, and what is left to the marker."""

import pytest
from nbgrader_support import NAME, by_both, course, markdown_cell  # noqa: F401
from support import cell, code_cell, linux_only, returning, save

# ruff: noqa: F811
pytestmark = [linux_only, pytest.mark.xdist_group("nbgrader")]
RIGHT, WRONG = returning("relu", "np.maximum(z, 0.0)  # mine"), returning("relu", "z")


def beside(data, grade_id, *cells):
    place = data["cells"].index(cell(data, grade_id)) + 1
    data["cells"][place:place] = cells
    return data


def without_metadata(data):
    return data | {"cells": [each | {"metadata": {}} for each in data["cells"]]}


def test_the_answer_that_was_graded_is_shown_as_the_students(course):
    stub = cell(course.answered(False), "relu")["source"]
    course.hand_in("new", beside(course.answered(relu=stub), "relu", code_cell(RIGHT)))
    course.hand_in("stripped", without_metadata(course.answered(relu=RIGHT)))
    course.hand_in("tried", beside(course.answered(relu=RIGHT), "check_relu", code_cell(WRONG)))
    doubled = course.answered(relu=WRONG)
    course.hand_in("doubled", beside(doubled, "relu", cell(doubled, "relu") | {"source": RIGHT}))
    folder = course.hand_in("files", course.answered(False)).parent / "exercises"
    folder.mkdir()
    (folder / "activations.py").write_text(f"import numpy as np\n{RIGHT}{returning('step', '0')}")
    course.autograde()
    for student in ("new", "stripped", "tried", "doubled", "files"):
        answer = cell(course.shown(student), "relu")["source"]
        assert "# mine" in answer and "def step" not in answer, student
        assert course.marks()[student, "relu"] == 2
        with course.gradebook() as book:
            assert book.find_comment("relu", NAME, NAME, student).comment is None
    assert "activations.py" in cell(course.shown("files"), "relu")["source"]
    assert WRONG.strip() in [each["source"] for each in course.shown("doubled")["cells"]]


@pytest.mark.parametrize("stem", [NAME, "week4"])
def test_an_older_copy_does_not_replace_the_notebook(course, stem):
    course.source.rename(course.source.with_stem(stem))
    course.source, course.released = course.source.with_stem(stem), course.released.with_stem(stem)
    course.notebook = course.source.name
    course.generate()
    stub = cell(course.answered(False), "elu_derivative")["source"]
    mistaken = ("relu", "tanh", "mse", "q2", "elu_derivative")
    older = course.answered(**{name: returning(name, "0.5") for name in mistaken})
    path = course.hand_in("ada", course.answered(elu_derivative=stub))
    save(path.with_stem(f"{stem}-Copy1"), older)
    course.autograde()
    assert course.exported() == {"ada": 98.5}
    assert "0.5" not in cell(course.shown("ada"), "relu")["source"]


def test_a_students_words_wrap_and_stay_text(course):
    words = "<img src=x onerror=alert(1)>\n\n</pre> $\\href{x}{y}$ [a](b) *why* " + "word " * 99
    course.hand_in("ada", beside(course.answered(), "relu", markdown_cell(words)))
    course.autograde()
    from bs4 import BeautifulSoup

    page = BeautifulSoup(course.page("ada"), "html.parser")
    (shown,) = (pre for pre in page.select("pre[style*=pre-wrap]") if "onerror" in pre.text)
    assert shown.text.strip() == words.strip() and not shown.find(True)


@by_both
@pytest.mark.parametrize(
    "added", ["assert relu(2) == 2", "### BEGIN HIDDEN TESTS\nassert secret\n### END HIDDEN TESTS"]
)
def test_tests_added_to_a_check_cell_are_refused(course, by, added):
    with course.editing_source() as source:
        check = cell(source, "check_relu")
        check["source"] += f"\n{added}"
    course.hand_in("ada", course.answered())
    told = course.autograde(by=by, status=2)
    assert "check_relu" in told and "checks/test_*.py" in told and "secret" not in told
    assert not course.path("autograded", "ada").exists()


@by_both
def test_an_instructors_own_cells_await_a_marker_unless_surely_unanswered(course, by):
    task = "Discuss.\n=== BEGIN MARK SCHEME ===\nMentions saturation.\n=== END MARK SCHEME ==="
    with course.editing_source() as source:
        cell(source, "check_relu")["source"] += "  # A comment is no test."
        source["cells"] += [
            markdown_cell(task, "task", locked=True, task=True, points=5),
            markdown_cell("Because.", "why", grade=True, solution=True, points=3),
        ]
    course.hand_in("blank", course.answered())
    course.hand_in("lost", without_metadata(course.answered(why="It saturates.")))
    course.hand_in("below", beside(course.answered(), "why", markdown_cell("It saturates.")))
    course.autograde(by=by)
    assert "Mentions saturation." in cell(course.shown("blank"), "task")["source"]
    tasks = {(student, "task") for student in ("blank", "lost", "below")}
    assert course.for_review() == tasks | {("lost", "why"), ("below", "why")}
    assert (course.marks()["blank", "why"], course.marks()["lost", "why"]) == (0, None)
    assert "It saturates." in str(course.shown("lost"))
    assert course.exported()["blank"] == 100


@by_both
def test_the_cell_that_carries_the_grader_is_not_shown(course, by):
    assert course.answered()["cells"][0]["source"].startswith("# activation-kit:")
    course.configure("c.OverwriteCells.add_missing_cells = True")
    course.hand_in("ada", course.answered())
    course.hand_in("stripped", without_metadata(course.answered()))
    course.autograde(by=by)
    assert course.exported() == {"ada": 100, "stripped": 100}
    assert "# activation-kit:" not in str([course.shown("ada"), course.shown("stripped")])


@by_both
def test_doubts_reach_the_instructor_once(course, by):
    course.hand_in("ada", course.answered(q7=returning("q7", "'bendy', 'a sensible one'")))
    folder = course.hand_in("ben", course.answered()).parent
    (folder / "losses.rar").write_bytes(b"Rar!")
    course.hand_in("cy", course.answered())
    told = course.autograde(by=by)
    assert "losses.rar" in told and "q7" in told
    assert "losses.rar" in course.shown("ben")["cells"][0]["source"]
    assert course.flagged() == {"ada", "ben"} and course.for_review() == {("ada", "q7")}
    course.mark_by_hand("ada", "check_q7", 3)
    (folder / "losses.rar").unlink()
    course.autograde(by=by)
    assert course.flagged() == {"ada"} and not course.for_review()
