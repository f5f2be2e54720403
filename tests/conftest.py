import pytest
from support import Kit

from grader.course import parse_course
from grader.grading.engine import Grader
from grader.sandbox.launcher import Launcher


@pytest.fixture(scope="session")
def grader():
    with Launcher() as launcher:
        yield Grader(parse_course(""), launcher, seed=1)


@pytest.fixture
def kit(grader, tmp_path):
    yield Kit(grader, tmp_path)
    grader.course, grader.seed = parse_course(""), 1
