"""The quiz in the terminal and in the notebook, and an instructor's own practice questions."""

import re
import sys
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from course_folders import written
from support import LECTURE, parse_course, run

from grader import notebook
from grader.authoring.release import student_files
from grader.cli.commands import grade
from grader.errors import KitError
from grader.notebook.quiz import as_html, as_text
from grader.probes.quiz import Choices
from grader.study import quiz

OWN = """
base = "none"
[vocabulary.optimiser]
adam = { also = "adamw" }
sgd = { trait = "has one step size" }

[questions.q1]
text = "Mark each."
statements = [{ text = "Two is even.", truth = true }]
"""
TWO = (
    OWN
    + """
[practice.q1]
statements = [
  { text = "Three is odd.", truth = true, explanation = "Halve it." },
  { text = "Five is odd.", truth = true, explanation = "Halve it." },
]
"""
)
NUMBER, STATEMENT, DESIGN = (
    "What is sigmoid(1)?",
    "Three layers in a row",
    "Predict the correlation",
)


def item(start):
    return next(each for each in quiz.items_of(LECTURE) if each.text.startswith(start))


def texts(course, name=None):
    return sorted(each.text for each in quiz.drawn(parse_course(course), name, 1000))


@pytest.fixture
def sat(tmp_path):
    def sit(typed, *words, course=TWO):
        (path := tmp_path / "course.toml").write_text(course, encoding="utf-8")
        return CliRunner().invoke(grade, ["practice", *words, "--course", str(path)], input=typed)

    return sit


@pytest.mark.parametrize(
    ("start", "typed"),
    [
        *((NUMBER, t) for t in ("0.731", " .7311 ", "0,7311", "= 0.731.", "≈0.731", "7.31e-1")),
        *((STATEMENT, t) for t in ("f", "FALSE", "No.", "n", "0", "'false'", "false, it is 0.008")),
        *((DESIGN, t) for t in ("tanh, mse", "Tanh MSE", "tanh and mean squared eror", "tanh+mse")),
        *((DESIGN, t) for t in ('("tanh", "mse")', "hyperbolic tangent mean absolute error")),
        *((DESIGN, t) for t in ("tanh/mse", "(tanh, mse)", "tanh, mean squared error (MSE)")),
    ],
)
def test_a_right_answer_is_right_however_it_is_typed(start, typed):
    assert quiz.marked(LECTURE, item(start), typed).is_right


@pytest.mark.parametrize(
    ("start", "typed", "advice"),
    [
        (NUMBER, "0.269", "sign of the exponent"),
        (NUMBER, "0.909", "power of 10"),
        (NUMBER, "0.73", "rounded too far"),
        (NUMBER, "17", "impossible: sigmoid is never below 0 or above 1"),
        (NUMBER, "0.6", "^$"),
        ("The label is 1 and the prediction is 0.8.", "0.0969", "base 10"),
        (STATEMENT, "t", "^$"),
        (DESIGN, "sigmoid, mse", "between 0 and 1"),
        (DESIGN, "leaky relu mse", "go negative"),
        (DESIGN, "tanh or sigmoid, mse", "Each activation"),
        (DESIGN, "tanh, mse or hinge", "Each loss"),
        (DESIGN, "tanh, hinge", "margin"),
        ("Predict how a fund", "softmax, mae", "^That loss does not fit this task.$"),
    ],
)
def test_a_wrong_answer_has_its_mistake_named(start, typed, advice):
    verdict = quiz.marked(LECTURE, item(start), typed)
    assert not verdict.is_right
    assert re.search(advice, verdict.advice)


@pytest.mark.parametrize(
    ("start", "typed", "advice"),
    [
        *(
            (NUMBER, t, "one number")
            for t in ("1/(1+e)", "nan", "1e999", "1,386", "0.7 0.8", "true")
        ),
        *((STATEMENT, t, "t for true") for t in ("maybe", "true or false", "2", "none", "...")),
        (DESIGN, "tanh", "comma"),
        (DESIGN, "tanh or sigmoid mse", "comma"),
        (DESIGN, "tanh, banana", "no loss called"),
        (DESIGN, "mse, tanh", "activation first"),
        (DESIGN, "tanh " * 100, "too long"),
    ],
)
def test_what_is_no_answer_is_asked_again(start, typed, advice):
    with pytest.raises(quiz.NotUnderstood, match=advice):
        quiz.marked(LECTURE, item(start), typed)


def test_a_draw_is_of_what_was_asked_for_and_a_mixed_one_is_spread():
    assert [each.subject for each in quiz.drawn(LECTURE, "Q4")] == ["q4"] * 5
    assert len({each.subject for each in quiz.drawn(LECTURE, None, 7)}) == 7
    assert len({each.text for _ in range(30) for each in quiz.drawn(LECTURE, "q4")}) > 5
    with pytest.raises(KitError, match=r"no practice questions for 'relu'.* q6 and q7"):
        quiz.drawn(LECTURE, "relu")


def test_what_the_course_leaves_out_is_not_asked():
    course = 'leave_out = ["q4", "elu", "elu_derivative"]'
    assert quiz.offered(parse_course(course)) == {"q1", "q2", "q3", "q5", "q6", "q7"}
    assert set(texts("", "q5")) - set(texts(course, "q5")) == {item("An ELU").text}
    with pytest.raises(KitError, match="'q4' is left out"):
        texts(course, "q4")


def test_an_instructor_replaces_adds_and_removes_questions():
    course = """
    [practice.q4]
    statements = [{ text = "Mine.", truth = true }]
    [practice.more]
    for = "q5"
    statements = [{ text = "One more.", truth = false }]
    [practice.q6]
    statements = []
    [practice.tanh]
    numbers = [{ text = "What is tanh(2)?", value = "tanh(2)" }]
    """
    assert texts(course, "q4") == ["Mine."]
    assert texts(course, "q5") == sorted([*texts("", "q5"), "One more."])
    assert "q6" not in quiz.offered(parse_course(course))
    (own,) = quiz.drawn(parse_course(course), "activations")
    assert own.answer == "0.9640"
    assert "slope, and not its value" in quiz.marked(LECTURE, own, "0.0707").advice


def test_what_a_course_comes_to_grade_is_dropped_from_the_quiz():
    course = f"""
    [questions.q8]
    text = "Return sigmoid(-1) and sigmoid(1.5)."
    numbers = ["sigmoid(-1)", "sigmoid(1.5)"]
    [questions.q9]
    text = "Mark it."
    statements = [{{ text = "{item(STATEMENT).text}", truth = false }}]
    """
    dropped = set(texts("")) - set(texts(course))
    assert dropped == {NUMBER, "What is sigmoid(1.5)?", item(STATEMENT).text}


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ("[practice.q11]\nstatements = []", r"'practice.q11' is for 'q11'.*mean 'q1'"),
        ("[practice.q1]", r"'practice.q1' must have"),
        ("[practice.q1]\nstatments = []", r"'practice.q1.statments'.*mean 'statements'"),
        ('statements = [{ text = "A" }]', r"'practice.q1.statements\[1\].truth' is missing"),
        ("statements = [{ truth = true }]", r"statements\[1\].text' is missing"),
        ('statements = [{ text = "A", truth = true, needs = ["x"] }]', r"\[1\].needs' names 'x'"),
        ('numbers = [{ text = "A", value = "1 +" }]', r"'practice.q1.numbers\[1\]'"),
        ('numbers = [{ text = "A", value = "log(0)" }]', r"numbers\[1\]'.*no real number"),
        ('numbers = [{ text = "A", value = "f(1)" }]', r"'practice.q1.numbers\[1\]'"),
        ('numbers = [{ text = "A", value = 3 }]', r"numbers\[1\].value' must be some text"),
        ('choices = [{ text = "A", optimiser = ["sgd"] }]', r"'practice.q1.roles' is missing"),
        (
            'roles = ["optimiser"]\nchoices = [{ text = "A", optimiser = ["adan"] }]',
            r"'practice.q1.choices\[1\].optimiser' names 'adan'",
        ),
    ],
)
def test_a_faulty_entry_names_its_file_and_key(sat, entry, complaint):
    result = sat("", course=OWN + (entry if entry[0] == "[" else f"[practice.q1]\n{entry}"))
    assert result.exit_code == 2
    assert re.search(rf"course\.toml: .*{complaint}", result.output)


def test_a_course_without_questions_says_so(sat):
    result = sat("", course=OWN)
    assert (result.exit_code, result.output) == (
        2,
        "Error: This course has no practice questions.\n",
    )


def test_choices_are_read_with_the_courses_vocabulary(sat):
    rows = 'choices = [{ text = "Which?", optimiser = ["adam"], because = "It adapts." }]'
    course = f'{OWN}[practice.q1]\nroles = ["optimiser"]\n{rows}'
    assert "Right.\n  The answer is adam. It adapts." in sat("AdamW\n", course=course).output
    assert "That optimiser has one step size." in sat("sgd\n", course=course).output


def test_the_terminal_asks_again_tells_at_once_and_counts(sat):
    result = sat("what\nT\nno\n")
    told = r"Type t for true.*Right\.\s+It is true\. Halve it\..*2 of 2.*Not right\.\s+It is true"
    assert re.search(told, result.output, re.DOTALL)
    assert "1 right, of the 2 that you answered" in result.output
    assert "1 of 1" in sat("t\n", "--count", "1").output


@pytest.mark.parametrize("typed", ["t\n", "t\nq\nt\n", "t\n\n", b"t\n\xff\xfe\n"])
def test_the_end_of_input_quitting_and_passing_end_cleanly(sat, typed):
    result = sat(typed)
    assert result.exit_code == 0
    assert "1 right, of the 1 that you answered" in result.output


def test_an_interrupt_ends_cleanly(sat, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(quiz, "marked", interrupted)
    result = sat("t\n")
    assert result.exit_code == 0
    assert result.output.endswith("For another draw: grade practice\n")


def test_an_instructors_text_stays_text(sat):
    row = r'{ text = "<b>$1 \u001b[2J & $2", truth = true, explanation = "</details><script>" }'
    course = f"{OWN}[practice.q1]\nstatements = [{row}]"
    assert r"\x1b[2J" in sat("t\n", course=course).output
    page = as_html(quiz.drawn(parse_course(course), None))
    assert "&lt;b&gt;$1" in page
    assert "<script" not in page


def test_the_notebooks_form_hides_each_verdict_behind_its_answer():
    items = quiz.items_of(LECTURE)
    page = ElementTree.fromstring(as_html(items))
    assert {each.tag for each in page.iter()}.isdisjoint({"script", "style", "input"})
    for each, row in zip(items, page.iter("li"), strict=True):
        assert row.text.strip() == each.text
        options = {o.findtext("summary"): o.findtext("div") for o in row.iter("details")}
        assert all(each.explanation in told for told in options.values())
        if isinstance(each.key, Choices):
            assert list(options.values()) == [each.solution]
            continue
        assert len(options) > 1
        assert list(options) == (
            sorted(options, key=float) if each.is_number else ["True", "False"]
        )
        for answer, told in options.items():
            assert told.startswith("Right") == quiz.marked(LECTURE, each, answer).is_right
    assert all(each.solution in as_text(items).partition("\nAnswers\n")[2] for each in items)


def test_the_notebook_shows_it_without_waiting_and_not_under_nbgrader(monkeypatch):
    shown = []
    monkeypatch.setattr("IPython.display.display", lambda data, raw: shown.append(data))
    assert notebook.practice("Q4") is None
    assert shown[0]["text/html"].count("<li") == 5
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    notebook.practice("q4")
    assert len(shown) == 1


@pytest.mark.slow
def test_a_release_has_it_without_sympy(tmp_path):
    written(tmp_path, student_files(LECTURE))
    code = (
        "import sys; sys.modules.update(sympy=None, mpmath=None, pytest=None)\n"
        "from grader.course.paths import IS_WHOLE_KIT; assert not IS_WHOLE_KIT\n"
        "from grader.cli import main; main()"
    )
    done = run(sys.executable, "-c", code, "practice", "q1", cwd=tmp_path, input="17\n" * 5)
    assert "0 right, of the 5" in done.stdout
