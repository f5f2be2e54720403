"""A course's own pytest checks: fixtures, classes, helpers and data, and checks that trip."""

import pytest
from course_folders import SPREAD, check, written
from support import by_id

from grader.course import load_course
from grader.errors import KitError

CONFTEST = """
import pytest
from diary import note

@pytest.fixture(scope="session")
def shared():
    note("session up")
    yield "shared"

@pytest.fixture
def scratch(tmp_path, shared):
    note("up")
    assert not list(tmp_path.iterdir())
    (tmp_path / "data").write_text("there")
    yield tmp_path / "data"
    (tmp_path / "data").unlink()
    note("down")
"""
CHECKS = """
from pathlib import Path

import numpy as np
import pytest
from diary import note

@pytest.fixture
def size(request):
    return 100 * request.param

@pytest.mark.checks("spread", advice="Try large numbers.")
class TestSpread:
    @pytest.mark.parametrize("size", [1, 2], indirect=True)
    def test_large(self, answer, scratch, size):
        note(f"{size} {scratch.read_text()}")
        assert answer(np.array([0.0, size])) == size

@pytest.mark.checks("spread", category="stability")
@pytest.mark.parametrize("size", [3], indirect=True)
def test_with_data_and_a_late_import(answer, size):
    import numbers_file

    assert size == 300 and answer(np.loadtxt(numbers_file.PATH)) == 5000
"""


def work(folder, expression):
    return written(folder, {"a.py": f"import numpy as np\ndef spread(x):\n    return {expression}"})


def test_fixtures_last_through_each_check_of_each_submission(kit, tmp_path):
    diary = tmp_path / "diary"
    note = f"def note(text):\n    with open({str(diary)!r}, 'a') as f: print(text, file=f)"
    files = {
        "checks/conftest.py": CONFTEST,
        "checks/test_own.py": CHECKS,
        "checks/diary.py": note,
        "checks/numbers_file.py": "PATH = __file__.replace('numbers_file.py', 'far.txt')",
        "checks/far.txt": "-2500 2500",
        # A helper of the same name as a hidden one.
        "checks/practice/diary.py": "IS_PRACTICE = True",
        "checks/practice/test_own.py": check("import diary", "assert diary.IS_PRACTICE"),
    }
    course = load_course(written(tmp_path / "course", SPREAD | files))
    assert "checks/far.txt" in course.own_files
    right, capped, fragile = (
        kit.grade(work(tmp_path / f"work{number}", text), course).exercises[0]
        for number, text in enumerate(["np.ptp(x)", "min(np.ptp(x), 50)", "min(np.ptp(x), 999)"])
    )
    assert (right.share, capped.share, fragile.share) == (1, 0, pytest.approx(0.75))
    assert "Try large numbers." in capped.message
    both = ["up", "100 there", "down", "up", "200 there", "down"]
    assert diary.read_text().splitlines() == ["session up", *both, *both[:3], *both]


def test_an_answer_that_trips_a_check_fails_it(kit, tmp_path):
    trips = check("assert answer(np.array([0.0, 90.0])) + 1 == 91")
    course = load_course(written(tmp_path / "course", SPREAD | {"checks/test_own.py": trips}))
    report = kit.grade(work(tmp_path / "work", "np.ptp(x) if x.max() < 9 else None"), course)
    assert by_id(report)["spread"].status == "failed"


def test_a_check_that_trips_on_the_solution_too_gives_no_mark(kit, tmp_path):
    slip = check("assert np.allclosee(answer(np.array([0.0, 90.0])), 90)")
    course = load_course(written(tmp_path / "course", SPREAD | {"checks/test_own.py": slip}))
    with pytest.raises(KitError, match=r"test_own.py, line 6: test_it breaks.*allclosee") as raised:
        kit.grade(work(tmp_path / "work", "np.ptp(x)"), course)
    assert raised.value.exit_status == 2


def test_an_edited_check_is_loaded_again(kit, tmp_path):
    for expected, share in ((90, 1), (91, 0)):
        text = check(f"assert answer(np.array([0.0, 90.0])) == {expected}")
        course = load_course(written(tmp_path / "course", SPREAD | {"checks/test_own.py": text}))
        assert kit.grade(work(tmp_path / "work", "np.ptp(x)"), course).exercises[0].share == share
