"""A student's session in a kernel. One kernel serves the file, and is emptied between tests."""

import base64
import json
import re

import pytest
from notebook_support import opened
from support import LECTURE, NOTEBOOK, cell, notebook, returning, save

pytestmark = pytest.mark.xdist_group("kernel")
WITH_HELPER = "def {0}(z):\n    return np.maximum(z, 0.0)\n\n" + returning("relu", "floor(z)")
FRESH_START = """
get_ipython().activation_kit.__init__(get_ipython())
get_ipython().activation_kit.cells.clear()
import sys
sys.modules["grader.notebook"]._in_hand.clear()
sys.modules.pop("google.colab", None)
%reset_selective -f ^(?!get_ipython|open)[a-z]
"""


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with opened(tmp_path_factory.mktemp("kernel"), notebook(False)) as editor:
        editor.run("setup")
        yield editor


@pytest.fixture
def editor(running):
    running.data, running.sends_ids = notebook(False), True
    for path in running.path.parent.glob("*.*"):
        path.unlink()
    assert not running.call(FRESH_START).error
    running.data = notebook(False)
    running.run("setup")
    return running


def test_a_check_cell_gives_its_points_and_shows_a_wrong_curve(editor):
    editor.run("relu", returning("relu", "np.abs(z)"))
    wrong = editor.run("check_relu")
    assert wrong.value == "0.0" and 'hint("relu")' in wrong.text and not wrong.stderr
    assert wrong.pictures[0].startswith("<svg") and wrong.pictures[0].count("<path") == 3
    editor.run("relu", returning("relu", "np.maximum(z, 0.0)"))
    right = editor.run("check_relu")
    assert (right.value, right.stderr, right.pictures) == ("2.0", "", [])


def test_the_total_is_of_the_notebook_as_it_stands_and_says_whether_that_is_saved(editor):
    editor.run("relu", returning("relu", "np.maximum(z, 0.0)"))
    unfound = editor.run("total").text
    assert "Total 2 / 100" in unfound and "only the cells that have been run" in unfound
    assert "Activations 2 / 18" in unfound and "Next: step" in unfound
    cell(editor.data, "linear")["source"] = returning("linear", "z * 1.0")
    editor.save()
    saved = editor.run("total").text
    assert "Total 4 / 100" in saved and f"This is {NOTEBOOK} as saved" in saved
    editor.run("relu", returning("relu", "z"))
    unsaved = editor.run("total").text
    assert "Total 2 / 100" in unsaved and "NOT SAVED YET" in unsaved
    editor.save()
    assert "NOT SAVED" not in editor.run("total").text


def test_what_is_next_follows_the_lesson(editor):
    for exercise in LECTURE.select(["activations"]):
        cell(editor.data, exercise.id)["source"] = cell(notebook(), exercise.id)["source"]
    editor.save()
    assert "Next: mse." in editor.run("total").text
    assert editor.call("hint()").text == editor.call('hint("mse")').text


def test_a_renamed_notebook_is_found_and_a_stale_copy_is_not_taken_for_it(editor):
    save(editor.path.with_name("old.ipynb"), editor.data)
    editor.run("relu", returning("relu", "np.maximum(z, 0.0)"))
    save(editor.path.with_name("mine.ipynb"), editor.data)
    save(editor.path.with_name("later.ipynb"), notebook())
    editor.path.with_name("damaged.ipynb").write_text("{")
    assert "This is mine.ipynb" in editor.run("total").text


def test_where_colab_gives_the_notebook_that_is_graded(editor):
    answered = notebook(False, relu=returning("relu", "np.maximum(z, 0.0)"))
    page = f"""
import json, sys, types
def blocking_request(kind, timeout_sec):
    return {{"ipynb": json.loads({json.dumps(answered)!r})}}
message = types.SimpleNamespace(blocking_request=blocking_request)
sys.modules["google.colab"] = types.SimpleNamespace(_message=message)"""
    editor.call(page)
    shown = editor.run("total").text
    assert "Total 2 / 100" in shown and "Download .ipynb" in shown
    editor.call("message.blocking_request = None")
    assert "only the cells that have been run" in editor.run("total").text


@pytest.mark.parametrize(
    ("before", "after", "name"),
    [
        (WITH_HELPER.format("floor"), WITH_HELPER.format("lowest"), "floor"),
        (returning("relu", "np.fmax(z, 0.0)"), "def my_relu(z):\n    return z", "relu"),
        (
            "from numpy import fmax\n" + returning("relu", "fmax(z, 0.0)"),
            returning("relu", "fmax(z, 0.0)"),
            "fmax",
        ),
    ],
    ids=["helper", "function", "import"],
)
@pytest.mark.parametrize("sends_ids", [True, False])
def test_what_only_the_kernel_still_holds_gets_a_warning(editor, before, after, name, sends_ids):
    editor.sends_ids = sends_ids
    editor.run("relu", before)
    editor.save()
    assert not editor.run("check_relu").stderr
    editor.run("relu", after)
    if sends_ids:
        shown = editor.run("check_relu")
        assert shown.value == "0.0" and f"`{name}` is left in the kernel's memory" in shown.stderr
    else:
        editor.save()
        assert "which is what you hand in, relu gets only 0 / 2" in editor.run("check_relu").stderr
    editor.run("relu", before)
    shown = editor.run("check_relu")
    assert (shown.value, shown.stderr) == ("2.0", "")


def test_a_deleted_cell_no_longer_counts(editor):
    editor.run("helper", "def floor(z):\n    return np.maximum(z, 0.0)")
    editor.run("relu", returning("relu", "floor(z)"))
    editor.save()
    editor.delete("helper")
    assert "`floor` is left" in editor.run("check_relu").stderr
    shown = editor.run("total")
    assert "Total 0 / 100" in shown.text and "`floor` is left" in shown.stderr


def test_a_file_beside_the_notebook_is_not_part_of_the_one_file(editor):
    editor.path.with_name("mine.py").write_text("from numpy import fmax")
    editor.run("relu", "import mine\n" + returning("relu", "mine.fmax(z, 0.0)"))
    editor.save()
    shown = editor.run("check_relu")
    assert shown.value == "2.0" and "must hold all that an answer needs" in shown.stderr


@pytest.mark.parametrize("sends_ids", [True, False])
def test_an_interrupted_loop_is_forgotten_but_not_what_ran_before_it(editor, sends_ids):
    editor.sends_ids = sends_ids
    editor.run("relu", returning("relu", "np.maximum(z, low)"))
    editor.run("loop", "\nlow = 0.0\nwhile True:\n    low *= 1\n", interrupt_after=0.2)
    editor.save()
    assert editor.run("check_relu").value == "2.0"
    editor.delete("loop")
    editor.run("mended", "low = 0.0")
    assert editor.run("check_relu").value == "2.0"
    if not sends_ids:
        editor.save()
    assert "Total 2 / 100" in editor.run("total").text


def test_an_interrupt_ends_an_answer_that_hangs(editor):
    editor.run("relu", "def relu(z):\n    while True:\n        pass")
    shown = editor.run("scratch", 'check("relu", call_seconds=600)', interrupt_after=0.7)
    assert shown.error.startswith("Stopped.") and not shown.text
    editor.run("relu", returning("relu", "np.maximum(z, 0.0)"))
    assert editor.run("check_relu").value == "2.0"


def test_what_has_not_been_run_is_not_blamed(editor):
    editor.run("sigmoid_derivative", returning("sigmoid_derivative", "sigmoid(z) * sigmoid(-z)"))
    shown = editor.run("check_sigmoid_derivative").text
    assert "`sigmoid` has not been run yet" in shown and "needs work" not in shown
    assert "`relu` has not been run yet" in editor.run("check_relu").text
    editor.run("relu", "def relu(z):\n    return (z")
    assert "syntax-error" in editor.run("check_relu").text


@pytest.mark.parametrize(
    ("call", "told"),
    [
        ('hint("ReLU")', "relu(z) Hint 1"),
        ('hint("Leaky ReLU", 9)', "Hint 3"),
        ('hint("Q1")', "q1() Hint 1"),
        ("hint(relu, 2)", "Hint 2"),
        ("hint()", "step("),
        ("hint(2)", "Hint 2"),
        ('hint("relu", "more")', "The level is"),
        ('explain("Sigmoid")', 'chart("sigmoid")'),
        ("check(relu)", "PASSED relu"),
        ('check("Q1")', "q1 0 / 6"),
        ('check("activations")', "Together: 2 / 18"),
        ('check("q4")', "chain_gradient"),
        ('check("relu", "linear")', "Together: 2 / 4"),
        ('check("rellu")', "Did you mean 'relu'?"),
        ("check(relu(1.0))", "No exercise or section"),
        ('chart("q4")', "has no chart"),
        ('explain("relu", 2)', "That did not work"),
    ],
)
def test_the_obvious_calls_do_the_obvious_thing(editor, call, told):
    editor.run("relu", "relu = lambda z: np.maximum(z, 0.0)")
    shown = editor.call(call)
    assert told in shown.text and not shown.error


def test_a_chart_is_shown_as_a_picture(editor):
    (picture,) = editor.call('chart("ReLU")').pictures
    assert base64.b64decode(picture).startswith(b"\x89PNG")


def test_a_bare_hint_is_for_the_check_that_failed_last(editor):
    editor.run("elu", returning("elu", "z"))
    editor.run("check_elu")
    assert editor.call("hint()").text.startswith("elu(")


def test_no_hint_names_a_terminal_command(editor):
    shown = editor.call(f"for name in {list(LECTURE.points)}:\n    hint(name, 3)").text
    assert "chart(" in shown and not re.search(r"\bgrade [a-z]+", shown)


def test_an_installed_grader_does_not_answer_for_another_course(editor):
    editor.data["cells"].insert(0, cell(notebook(), "setup") | {"source": "# activation-kit:"})
    editor.data["metadata"]["activation_kit"]["variant"] = "spring"
    editor.save()
    assert editor.run("check_q1").text == "Run the notebook's first cell, and then this one again."
