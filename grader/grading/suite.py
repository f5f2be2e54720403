"""Collecting the checks with pytest, once, so that they can be run for any number of submissions.

Fixtures are set up once too, and not for each submission.
"""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import pytest

from grader.checks.answer import Answer
from grader.checks.marks import exercises_of
from grader.course import paths
from grader.course.exercises import EXERCISES
from grader.errors import GraderFault

# In the order in which they run. "variants" is the part of "values" with other parameters or
# batches. Keyed answers have a "form" that anyone can check, and then the "key".
CATEGORIES = ("values", "variants", "inputs", "stability", "form", "key")
_UNUSED_PLUGINS = """
    terminal terminalprogress debugging unittest capture skipping legacypath tmpdir monkeypatch
    recwarn pastebin junitxml doctest cacheprovider setuponly setupplan stepwise subtests
    unraisableexception threadexception warnings logging faulthandler
"""


class Check(NamedTuple):
    item: pytest.Item
    category: str
    # Whether it uses the seed, so that nothing the student's code says during it may be shown.
    is_secret: bool
    advice: str


class Suite:
    """Also the pytest plugin that does the collecting."""

    def __init__(self, hidden: bool = paths.IS_WHOLE_KIT) -> None:
        self.hidden = hidden
        self.answers = {name: Answer(exercise) for name, exercise in EXERCISES.items()}
        self.checks: dict[str, list[Check]] = defaultdict(list)
        self._faults: list[str] = []
        folders = [paths.PRACTICE_CHECKS, *([paths.HIDDEN_CHECKS] if hidden else [])]
        options = [
            *map(str, folders),
            f"--rootdir={paths.PRACTICE_CHECKS.parent}",
            f"--config-file={paths.PRACTICE_CHECKS.with_name('pytest.ini')}",
            "--noconftest",
            "--assert=plain",
            "--import-mode=importlib",
            *(f"-pno:{name}" for name in _UNUSED_PLUGINS.split()),
        ]
        with _only_our_pytest_settings():
            status = pytest.main(options, plugins=[self])
        if self._faults or status != pytest.ExitCode.OK:
            cause = self._faults[0] if self._faults else f"pytest ended with status {status}"
            raise GraderFault(f"The checks could not be loaded: {cause}")

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        names = exercises_of(metafunc)
        metafunc.parametrize("answer", [self.answers[name] for name in names], ids=names)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._faults.append(f"{report.nodeid}: {report.longreprtext.splitlines()[-1]}")

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        """Set each item up and keep it. `Item.runtest` then runs it for each submission."""
        items = [item for item in session.items if isinstance(item, pytest.Function)]
        for item, following in zip(items, [*items[1:], None], strict=False):
            if set(item.fixturenames) <= item.callspec.params.keys():
                item.funcargs.update(item.callspec.params)
            else:
                item.ihook.pytest_runtest_setup(item=item)
                item.ihook.pytest_runtest_teardown(item=item, nextitem=following)
            self._keep(item)
        for checks in self.checks.values():
            checks.sort(key=lambda check: CATEGORIES.index(check.category))
        return True

    def _keep(self, item: pytest.Function) -> None:
        marker, own = item.get_closest_marker("checks"), item.get_closest_marker("category")
        answer = item.funcargs["answer"]
        assert marker and isinstance(answer, Answer)
        category = own.args[0] if own else marker.kwargs.get("category", "")
        allowed = CATEGORIES[-2:] if answer.exercise.is_keyed else CATEGORIES[:-2]
        if category not in allowed:
            self._faults.append(f"{item.nodeid}: its category must be one of {', '.join(allowed)}.")
            return
        is_secret = item.nodeid.startswith(paths.HIDDEN_CHECKS.name) and category != "key"
        check = Check(item, category, is_secret, marker.kwargs.get("advice", ""))
        self.checks[answer.exercise.id].append(check)


@contextmanager
def _only_our_pytest_settings() -> Iterator[None]:
    """No plugin or option may come from the environment, nor be left in it."""

    def take_out() -> dict[str, str]:
        return {name: os.environ.pop(name) for name in list(os.environ) if "PYTEST_" in name}

    saved = take_out()
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    try:
        yield
    finally:
        take_out()
        os.environ.update(saved)
