"""Collecting a course's checks with pytest, once, to run them for any number of submissions."""

import atexit
import importlib.util
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pytest
from _pytest.config import _prepareconfig

from grader.checks.answer import Answer
from grader.checks.plugin import CODE_CATEGORIES, KEY_CATEGORIES, parametrize
from grader.course import Course
from grader.errors import KitError
from grader.text import printable

_OURS = Path(__file__).parent
_UNUSED_PLUGINS = """
    terminal terminalprogress debugging unittest capture skipping legacypath pastebin junitxml
    doctest cacheprovider setuponly setupplan stepwise subtests unraisableexception
    threadexception warnings logging faulthandler
"""


class Check(NamedTuple):
    item: pytest.Function
    category: str
    # Whether it is hidden, so that nothing the student's code says during it may be shown.
    is_secret: bool
    advice: str
    # Whether it is the kit's own, and not one that the course brings.
    is_built_in: bool


class _Source(NamedTuple):
    folder: Path
    is_secret: bool
    # Exercises that a later layer defines anew are not this folder's to check. None for the kit's.
    layer: int | None


class Suite:
    """Also the pytest plugin that does the collecting."""

    def __init__(self, course: Course) -> None:
        self._course = course
        self._wanted = {exercise.id for exercise in course.with_prerequisites(course.exercises)}
        self.checks: dict[str, list[Check]] = {name: [] for name in self._wanted}
        options = [
            f"--rootdir={_OURS}",
            f"--config-file={_OURS / 'pytest.ini'}",
            "--override-ini=addopts=",
            "--noconftest",
            "--assert=plain",
            "--import-mode=importlib",
            *(f"-pno:{name}" for name in _UNUSED_PLUGINS.split()),
        ]
        # Not pytest.main, since fixtures work only while their session lasts.
        with _only_our_pytest_settings():
            config = _prepareconfig(options, [self])
        config._do_configure()
        self._session = pytest.Session.from_config(config)
        config.hook.pytest_sessionstart(session=self._session)
        atexit.register(config.hook.pytest_sessionfinish, session=self._session, exitstatus=0)
        for self._source in _sources(course):
            self._collect(self._source.folder)
        for checks in self.checks.values():
            checks.sort(key=lambda check: (*CODE_CATEGORIES, *KEY_CATEGORIES).index(check.category))

    def run(self, check: Check, answer: Answer) -> None:
        """Raises what the check raises."""
        item = check.item
        if len(item.fixturenames) == len(item.callspec.params):
            # It has no fixture, so there is nothing to set up.
            item.funcargs = item.callspec.params | {"answer": answer}
            item.runtest()
            return
        self._answer = answer
        item._initrequest()
        try:
            item.ihook.pytest_runtest_setup(item=item)
            item.runtest()
        finally:
            item.ihook.pytest_runtest_teardown(item=item, nextitem=self._session)

    @pytest.fixture(name="answer")
    def answer_in_hand(self) -> Answer:
        return self._answer

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        layer = self._source.layer
        parametrize(
            metafunc,
            self._course,
            lambda exercise: (
                exercise.id in self._wanted and (layer is None or exercise.layer <= layer)
            ),
        )

    def _collect(self, folder: Path) -> None:
        files = sorted(folder.glob("test_*.py"))
        path = folder / "conftest.py"
        try:
            with _importing_from(folder):
                if path.is_file():
                    self._session.config.pluginmanager.register(_module(path), f"{path} fixtures")
                for path in files:
                    module = pytest.Module.from_parent(self._session, path=path, nodeid=str(path))
                    self._keep_all(module)
        except KitError:
            raise
        except (Exception, pytest.fail.Exception, pytest.skip.Exception) as error:
            cause = printable(str(error).strip().rpartition("\n")[2].removeprefix("E").strip())
            raise KitError(f"{path} could not be loaded: {cause}") from error

    def _keep_all(self, collector: pytest.Collector) -> None:
        for node in collector.collect():
            if isinstance(node, pytest.Collector):
                self._keep_all(node)
            elif (
                isinstance(node, pytest.Function) and node.callspec.params["answer"] in self.checks
            ):
                self._keep(node, str(node.callspec.params["answer"]))

    def _keep(self, item: pytest.Function, name: str) -> None:
        marker, own = item.get_closest_marker("checks"), item.get_closest_marker("category")
        assert marker
        allowed = KEY_CATEGORIES if self._course.catalogue[name].is_keyed else CODE_CATEGORIES
        category = own.args[0] if own else marker.kwargs.get("category", "values")
        if category not in allowed:
            raise KitError(f"{item.nodeid}: its category must be one of {', '.join(allowed)}.")
        is_secret = self._source.is_secret and category != "key"
        advice, is_built_in = marker.kwargs.get("advice", ""), self._source.layer is None
        self.checks[name].append(Check(item, category, is_secret, advice, is_built_in))


@lru_cache(maxsize=8)
def suite_of(course: Course) -> Suite:
    return Suite(course)


def _sources(course: Course) -> Iterator[_Source]:
    layers = [(_OURS, _OURS / "hidden", None)]
    folders = [folder / "checks" for folder in course.folders]
    for folder, hidden, layer in [*layers, *((f, f, n) for n, f in enumerate(folders))]:
        yield _Source(folder / "practice", False, layer)
        if course.has_keys:
            yield _Source(hidden, True, layer)


def _module(path: Path) -> object:
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Checks may share helper modules that lie beside them."""
    sys.path.append(str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))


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
