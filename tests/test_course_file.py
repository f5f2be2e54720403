import re

import pytest
from support import ROOT, exercises_of, grade, grade_json

from grader.course import load_course, parse_course
from grader.errors import KitError


def test_points_and_leaving_out():
    course = parse_course(
        'leave_out = ["elu", "q7"]\n[points]\nlosses = 10\nmse = 5\nrelu = 3\nq4 = 1'
    )
    assert [course.points[name] for name in ("mse", "binary_cross_entropy", "relu", "q4")] == [
        5,
        2.5,
        3,
        0.5,
    ]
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
