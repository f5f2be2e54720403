import re

import pytest
from support import ROOT, exercises_of, grade, grade_json, kit_copy, parse_course

from grader.course import load_course
from grader.errors import KitError


def test_points_and_leaving_out():
    course = parse_course(
        'leave_out = ["elu", "q7"]\n[points]\nlosses = 10\nmse = 5\nrelu = 3\nq4 = 1'
    )
    expected = {"mse": 5, "binary_cross_entropy": 2.5, "relu": 3, "q4": 0.5}
    assert {name: course.points[name] for name in expected} == expected
    assert course.max_score == 100 - 2 - 6 + 1 + 1 - 5
    assert "q7" not in [section.id for section in course.sections]


def test_shares_add_up_exactly():
    assert parse_course("[points]\nactivations = 10\nderivatives = 10").max_score == 84


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('titel = "x"', "'titel'. Did you mean 'title'?"),
        ("title = 3", "'title'"),
        ('leave_out = "elu"', "'leave_out'"),
        ('leave_out = ["eluu"]', "Did you mean 'elu'?"),
        ("[points]\nsigmod = 1", "'points.sigmod'"),
        ("[points]\nrelu = -1", "'points.relu'"),
        ("[points]\nrelu = nan", "'points.relu'"),
        ("[points]\nrelu = true", "'points.relu'"),
        ("[points]\nlosses = 4\nmse = 5", "'points.losses'"),
        ('leave_out = ["mse"]\n[points]\nmse = 5', "'points.mse'"),
        ('[limits]\ncall_seconds = "3"', "'limits.call_seconds'"),
        ('[limits]\ntitle = "x"', "'title' must come before"),
        ("title = ", "line 1"),
        ('title =\xa0"x"', r"It reads: title =\xa0"),
    ],
)
def test_a_mistake_names_its_key(tmp_path, text, says):
    (tmp_path / "course.toml").write_text(text + "\n", encoding="utf-8")
    with pytest.raises(KitError, match=f"course.toml.*{re.escape(says)}"):
        load_course(tmp_path / "course.toml")


def test_it_applies_before_or_after_the_command(tmp_path):
    path = tmp_path / "course.toml"
    path.write_bytes('title = "Séance 4"\r\nleave_out = ["relu"]\r\n'.encode("utf-8-sig"))
    data = grade_json(ROOT / "solutions", "--course", path)
    assert (data["title"], data["score"]) == ("Séance 4", 98) and "relu" not in exercises_of(data)
    assert "left out" in grade("--course", path, "hint", "relu", status=2).stderr


def test_a_written_part_is_asked_for_by_its_question():
    questions = "".join(
        f'[questions.{name}]\nsection = "losses"\ntext = "?"\nnumbers = ["1"]\n'
        f'written = {{ text = "Why?", model_answer = "So.", rubric = ["So."] }}\n'
        for name in ("one", "two")
    )

    def asked(names):
        course = parse_course(f"written = {names}\n{questions}")
        return [each.id for each in course.exercises if each.is_written]

    assert asked([]) == [] and asked(["one"]) == ["one_written"]
    assert asked(["losses"]) == ["one_written", "two_written"]


def test_another_filler_word_makes_another_course():
    """Or a class would keep the marks that it got without the word."""
    assert parse_course('filler = ["thing"]').digest != parse_course("").digest


def test_a_course_file_in_the_lectures_folder_is_not_taken_for_the_lecture(tmp_path):
    env = kit_copy(tmp_path)
    (tmp_path / "course/mine.toml").write_text('leave_out = ["relu"]')
    told = grade("hint", "relu", "--course", tmp_path / "course/mine.toml", env=env, status=2)
    assert "left out" in told.stderr
