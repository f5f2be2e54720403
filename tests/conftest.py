import compileall

import pytest
from support import LECTURE, ROOT, Kit

from grader.grading.engine import Grader
from grader.sandbox.launcher import Launcher


@pytest.fixture(scope="session")
def grader():
    with Launcher() as launcher:
        yield Grader(LECTURE, launcher, seed=1)


@pytest.fixture
def kit(grader, tmp_path):
    return Kit(grader, tmp_path)


def pytest_configure(config):
    # Where bytecode is not written, each of the many commands would compile the kit again.
    if not hasattr(config, "workerinput"):
        compileall.compile_dir(ROOT / "grader", quiet=1)


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="Run the slow tests too.")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("slow"):
        slow = [item for item in items if item.get_closest_marker("slow")]
        config.hook.pytest_deselected(items=slow)
        items[:] = [item for item in items if item not in slow]
