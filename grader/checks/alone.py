"""Running checks under plain pytest, for whoever writes one.

pytest -p grader.checks.alone --course=my-course my-course/checks
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from grader.checks.answer import Answer
from grader.checks.plugin import parametrize
from grader.course import Course, load_course
from grader.course.sources import module_files
from grader.sandbox.launcher import Launcher
from grader.sandbox.session import Session
from grader.submissions.reader import from_source, read_path

_COURSE = pytest.StashKey[Course]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--course", type=Path, help="By default the built-in course.")
    parser.addoption("--submission", type=Path, help="By default the course's solutions.")
    parser.addoption("--seed", type=int, default=0, help="For the hidden inputs.")


def pytest_configure(config: pytest.Config) -> None:
    config.stash[_COURSE] = load_course(config.getoption("course"))
    config.addinivalue_line("markers", "checks(*exercises, category, advice): what it checks")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    parametrize(metafunc, metafunc.config.stash[_COURSE], lambda exercise: True)


@contextmanager
def child_for(course: Course, path: Path | None = None) -> Iterator[Session]:
    """With the submission at `path`, or else the solutions."""
    solutions = module_files(course, solved=True)
    submission = read_path(path, course) if path else from_source("solutions", solutions, course)
    limits = (course.call_seconds, course.submission_seconds)
    with Launcher() as launcher, Session(launcher, submission.program, *limits) as session:
        session.load()
        yield session


@pytest.fixture(scope="session")
def child(pytestconfig: pytest.Config) -> Iterator[Session]:
    with child_for(pytestconfig.stash[_COURSE], pytestconfig.getoption("submission")) as session:
        yield session


@pytest.fixture
def answer(request: pytest.FixtureRequest, child: Session) -> Answer:
    course, seed = request.config.stash[_COURSE], request.config.getoption("seed")
    is_secret = request.path.parent.name != "practice"
    return Answer(course, course.catalogue[request.param], child, seed, is_secret)
