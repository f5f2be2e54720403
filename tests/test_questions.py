"""Numbers and statements, with the keys and without them."""

import pytest
from keyed_support import graded, marked
from support import LECTURE, by_id, parse_course, returning, students_copy

from grader.course.sources import function_source

Q4 = {"a": True, "b": False, "c": False, "d": True, "e": True, "f": False}
STUDENTS = students_copy(LECTURE)


@pytest.mark.parametrize("course", [LECTURE, STUDENTS], ids=["keys", "no keys"])
@pytest.mark.parametrize(
    ("name", "answer", "share", "mistake"),
    [
        ("q1", "0.5, 0.881, 0.119", 1, None),
        ("q1", "np.array([0.5, 0.8808, 0.1192])", 1, None),
        ("q1", "0.5, 0.88, 0.12", 1, None),
        ("q1", "0.5, 0.119, 0.881", 1 / 3, "sign"),
        ("q1", "0.5, 0.881, -0.881", 2 / 3, "sign"),
        ("q1", "0.5, 0.88, 0.1", 2 / 3, "rounded"),
        ("q1", "0.5, None, None", 1 / 3, "unanswered"),
        ("q1", "5, 17, -3", 0, "impossible"),
        ("q1", "0.5, 0,881, 0,119", 0, "decimal-comma"),
        ("q1", "0.5, 0.881", 0, None),
        ("q1", "[np.nan] * 3", 0, "impossible"),
        ("q2", "'0.105'", 1, None),
        ("q2", "0.11", 0.5, "rounded"),
        ("q2", "np.float32(0.11)", 0.5, "rounded"),
        ("q2", "0.1", 0, "rounded"),
        ("q2", "0.107", 0, None),
        ("q2", "0,105", 0, "decimal-comma"),
        ("q2", "'0,105'", 0, "decimal-comma"),
        ("q2", "-0.105", 0, "sign"),
        ("q2", "-np.log10(0.9)", 0, "log-base"),
        ("q2", "None", 0, "no-return"),
        ("q3", "-np.log2(0.1)", 0, "log-base"),
        ("q3", "2.3", 0.5, "rounded"),
        ("q3", "2", 0, None),
        ("q3", "2.31", 0, None),
        ("q3", "-7", 0, "impossible"),
        ("q3", "1e308", 0, None),
        ("q3", "0.105", 0, "wrong-branch"),
    ],
)
def test_numbers(grader, course, name, answer, share, mistake):
    result = marked(grader, name, answer, course)
    assert result.share == pytest.approx(share)
    assert result.mistakes[:1] == ([mistake] if mistake else [])
    assert bool(result.message) == result.needs_work == (share < 1)


@pytest.mark.parametrize(
    ("answer", "share", "mistake"),
    [
        (list(Q4.values()), 1, None),
        ({k.upper(): str(v) for k, v in Q4.items()}, 1, None),
        ("TFFTTF", 1, None),
        ((Q4,), 1, None),
        (Q4 | {"a": "True, because of the slopes", "b": "no"}, 1, None),
        (Q4 | {"a": False}, 4 / 6, "misconception"),
        (Q4 | {"a": None}, 5 / 6, None),
        (Q4 | {"a": "True or False"}, 5 / 6, "unrecognised"),
        (Q4 | {"a": "true, or false"}, 5 / 6, "unrecognised"),
        (Q4 | {"a": "T/F"}, 5 / 6, "unrecognised"),
        ({}, 0, "unanswered"),
    ],
)
def test_statements(grader, answer, share, mistake):
    result = marked(grader, "q4", repr(answer))
    assert result.share == pytest.approx(share)
    assert result.mistakes[:1] == ([mistake] if mistake else [])


@pytest.mark.parametrize("name", ["q4", "q5", "q6"])
@pytest.mark.parametrize("mark", [True, False])
def test_one_mark_for_all_statements_earns_nothing(grader, name, mark):
    assert marked(grader, name, f"[{mark}] * 6").share == 0


def test_a_wrong_statement_is_shown_with_the_mark_and_the_explanation(grader):
    result = marked(grader, "q4", repr(Q4 | {"b": True, "e": False}))
    for letter, statement in LECTURE.catalogue["q4"].statements.items():
        told = f"({letter}) {statement.text}\nYou marked it {not statement.truth}"
        is_wrong = letter in "be"
        assert (told in result.message) == (statement.explanation in result.message) == is_wrong
        assert (statement.text in result.missed) == is_wrong


def test_feedback_gives_no_key_away(grader):
    answers = [("q1", "7, 7, 7"), ("q1", "0.4, 0.9, 0.1"), ("q2", "0.11"), ("q3", "7")]
    answers += [("q7", "'tanh', 'bce'"), ("q7", "'softplos or tanh', 'bce'")]
    told = " ".join(marked(grader, *each).message for each in answers).lower()
    assert not any(key in told for key in ("0.88", "0.119", "0.105", "2.30", "softplus", "mse"))


@pytest.mark.parametrize(
    ("name", "answer", "status", "told"),
    [
        ("q4", repr(dict.fromkeys(Q4, True)), "pending", "In the right form"),
        ("q4", "{}", "failed", "marks no statement"),
        ("q4", repr(dict.fromkeys(Q4)), "failed", "marks no statement"),
        (
            "q4",
            repr(Q4 | {"c": None, "f": None}),
            "partial",
            "(c) and (f) are not marked.\nYou may",
        ),
        ("q4", "{'a': True}", "partial", "(b), (c), (d), (e) and (f) are not marked"),
        ("q4", repr(Q4 | {"c": "perhaps"}), "failed", "(c) 'perhaps'"),
        ("q4", repr(Q4 | {"g": True}), "failed", "the key 'g'"),
        ("q7", "'tanh', 'hinge'", "pending", "In the right form"),
        ("q7", "'relu', ''", "failed", "The loss is blank"),
        ("q7", "'relo', 'mse'", "failed", "no activation called 'relo'"),
        (
            "output_design",
            "('relu', 'mse') if task != 'sector' else ('softmax', 'magic')",
            "failed",
            "no loss called 'magic'",
        ),
    ],
)
def test_what_can_be_said_without_a_key(grader, name, answer, status, told):
    report = graded(grader, name, answer, STUDENTS)
    (result,) = report.exercises
    assert (result.status, result.score, report.flags) == (status, 0, [])
    assert told in result.message
    assert (report.next_exercise is None) == (status == "pending")


def test_without_the_keys_only_numbers_are_marked(kit):
    work = kit.solved(q2=returning("q2", "7"), q4=returning("q4", "'x'"))
    report = kit.grade(work, STUDENTS)
    statuses = [by_id(report)[name].status for name in ("q1", "q2", "q4", "q5", "q7")]
    assert statuses == ["passed", "failed", "failed", "pending", "pending"]
    assert (report.score, report.pending) == (77, 14)


OWN = """
[questions.q8]
text = "Return tanh(1) and the slope of the sigmoid at 1."
numbers = ["tanh(1)", "sigmoid_derivative(1)"]

[questions.q9]
text = "Return three values."
numbers = ["softplus(log(3))", "leaky_relu(-2, 0.3)", "log(20)/2"]

[questions.tiny]
text = "Return two slopes."
numbers = ["sigmoid_derivative(10)", "sigmoid_derivative(20)"]
"""


@pytest.mark.parametrize(
    ("name", "answer", "share", "mistakes"),
    [
        ("q8", "0.7616, 0.1966", 1, []),
        ("q8", "0.76, 0.2", 0.5, ["rounded"]),
        ("q8", "0.42, 0.7311", 0, ["other-function"]),
        ("q8", "-0.7616, 0.1966", 0.5, ["sign"]),
        ("q8", "1.5, 0.1966", 0.5, ["impossible"]),
        ("q9", "np.log10(4), -0.02, np.log2(20) / 2", 0, ["log-base", "ignored-parameter"]),
        ("q9", "1, 0, 9", 0, []),
        ("tiny", "0, 0", 0, []),
        ("tiny", "4.5e-5, 4.5e-5", 0.5, []),
        ("tiny", "4.5e-5, 2.1e-9", 1, []),
    ],
)
def test_an_instructors_own_numbers(grader, name, answer, share, mistakes):
    result = marked(grader, name, answer, parse_course(OWN))
    assert (result.share, result.mistakes) == (share, mistakes)


def test_tiny_keys_are_written_with_enough_figures(grader):
    course = parse_course(OWN)
    solution = function_source(course, course.catalogue["tiny"], solved=True)
    assert marked(grader, "tiny", solution.splitlines()[-2].strip(), course).share == 1


def test_feedback_shows_no_working_that_the_question_does_not(grader):
    message = marked(grader, "q8", "0.3, 0.3", parse_course(OWN)).message
    assert "For tanh(1), " in message
    assert "For number 2, " in message
