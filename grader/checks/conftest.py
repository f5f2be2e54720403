"""Running the checks under plain pytest, for whoever writes one. Grading does not load this."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from grader.checks.answer import Answer
from grader.checks.marks import exercises_of
from grader.course import load_course
from grader.course.exercises import EXERCISES
from grader.course.paths import HIDDEN_CHECKS, SOLUTIONS
from grader.sandbox.launcher import Launcher
from grader.sandbox.session import Session
from grader.submissions.reader import read_path


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--submission", type=Path, default=SOLUTIONS, help="What to check.")
    parser.addoption("--seed", type=int, default=0, help="For the hidden inputs.")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    metafunc.parametrize("answer", exercises_of(metafunc), indirect=True)


@pytest.fixture(scope="session")
def child(pytestconfig: pytest.Config) -> Iterator[Session]:
    course = load_course()
    program = read_path(pytestconfig.getoption("submission"), course).program
    limits = (course.call_seconds, course.submission_seconds)
    with Launcher() as launcher, Session(launcher, program, *limits) as session:
        yield session


@pytest.fixture
def answer(request: pytest.FixtureRequest, child: Session) -> Answer:
    answer = Answer(EXERCISES[request.param])
    is_hidden = request.path.is_relative_to(HIDDEN_CHECKS)
    answer.begin(child, request.config.getoption("seed"), {}, secret=is_hidden)
    return answer
