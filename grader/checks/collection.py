"""Collecting a course's checks with pytest."""

import atexit
import inspect
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

import pytest
from _pytest.config import _prepareconfig

from grader.checks.answer import Answer
from grader.checks.modules import ERRORS, Helpers, broken, fresh_module
from grader.checks.plugin import CODE_CATEGORIES, KEY_CATEGORIES, parametrize
from grader.course import Course
from grader.errors import KitError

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
    # With no fixture and no module beside it, there is nothing to set up.
    is_bare: bool


class _Source(NamedTuple):
    folder: Path
    is_secret: bool
    # Exercises that a later layer defines anew are not this folder's to check. None for the kit's.
    layer: int | None


class Collection:
    """Also a pytest plugin, which parametrises the checks and has their `answer` fixture."""

    # What that fixture gives.
    answer: Answer

    def __init__(self, course: Course) -> None:
        self._course = course
        self._wanted = {exercise.id for exercise in course.with_prerequisites(course.exercises)}
        self.checks: dict[str, list[Check]] = {name: [] for name in self._wanted}
        self.helpers = Helpers()
        options = [
            f"--rootdir={_OURS}",
            f"--config-file={_OURS / 'pytest.ini'}",
            "--override-ini=addopts=",
            "--override-ini=tmp_path_retention_policy=failed",
            "--noconftest",
            "--assert=plain",
            "--import-mode=importlib",
            *(f"-pno:{name}" for name in _UNUSED_PLUGINS.split()),
        ]
        # Not pytest.main, since fixtures work only while their session lasts.
        with _only_our_pytest_settings():
            config = _prepareconfig(options, [self])
        config._do_configure()
        config.addinivalue_line("markers", "skip: what pytest gives a check of no exercise")
        self._session = pytest.Session.from_config(config)
        config.hook.pytest_sessionstart(session=self._session)
        atexit.register(config.hook.pytest_sessionfinish, session=self._session, exitstatus=0)
        _require_all_collected(course)
        for self._source in _sources(course):
            self._collect(self._source.folder)
        for name, checks in self.checks.items():
            checks.sort(key=lambda check: ("form", *CODE_CATEGORIES, "key").index(check.category))
            exercise, categories = course.catalogue[name], {check.category for check in checks}
            if course.has_keys and categories == {"form"} and not exercise.is_keyed:
                raise KitError(f"{exercise.origin} has no check. Give it 'calls', or write one.")

    @pytest.fixture(name="answer")
    def answer_in_hand(self) -> Answer:
        return self.answer

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        layer = self._source.layer
        parametrize(
            metafunc,
            self._course,
            lambda exercise: (
                exercise.id in self._wanted and (layer is None or exercise.layer <= layer)
            ),
        )

    def pytest_pycollect_makeitem(self, collector: pytest.Module, name: str, obj: object) -> None:
        marks = getattr(obj, "pytestmark", []) if inspect.isfunction(obj) else []
        if any(mark.name == "checks" for mark in marks) and not collector.funcnamefilter(name):
            raise KitError(f"{collector.path}: {name} is never run. Start its name with test_.")

    def _collect(self, folder: Path) -> None:
        path, is_ours = folder / "conftest.py", self._source.layer is None
        others = (each for each in folder.glob("**/*.py") if not each.match("test_*.py"))
        self._has_modules = not is_ours and any(others)
        try:
            with nullcontext() if is_ours else self.helpers.importable(folder):
                if path.is_file():
                    self._session.config.pluginmanager.register(
                        fresh_module(path), f"{path} fixtures"
                    )
                for path in sorted(folder.glob("test_*.py")):
                    module = pytest.Module.from_parent(self._session, path=path, nodeid=str(path))
                    if not is_ours:
                        module.obj = fresh_module(path)
                    self._keep_all(module)
        except KitError:
            raise
        except ERRORS as error:
            raise broken(path, error, "it cannot be loaded") from error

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
        where = f"{item.path}: {item.originalname}"
        allowed = KEY_CATEGORIES if self._course.catalogue[name].is_keyed else CODE_CATEGORIES
        category = own.args[0] if own else marker.kwargs.get("category", "values")
        if category not in allowed and self._source.layer is not None:
            raise KitError(f"{where}: its category must be one of {', '.join(allowed)}.")
        for fixture in item.fixturenames:
            if fixture != "request" and fixture not in item._fixtureinfo.name2fixturedefs:
                raise KitError(f"{where} asks for '{fixture}', which is no fixture.")
        is_secret = self._source.is_secret and category != "key"
        advice, is_built_in = marker.kwargs.get("advice", ""), self._source.layer is None
        has_fixtures = len(item.fixturenames) > len(item.callspec.params) or (
            not is_built_in and any(map(_is_indirect, item.iter_markers("parametrize")))
        )
        is_bare = not has_fixtures and not self._has_modules
        self.checks[name].append(Check(item, category, is_secret, advice, is_built_in, is_bare))


def _is_indirect(mark: pytest.Mark) -> bool:
    return bool(mark.kwargs.get("indirect") or mark.args[2:])


def _require_all_collected(course: Course) -> None:
    for name, content in course.own_files.items():
        is_a_check = (
            name.startswith("checks/") and b"mark.checks" in content and b"def test" in content
        )
        is_collected = re.fullmatch(r"checks/(practice/)?test_[^/]*\.py", name)
        if is_a_check and name.endswith(".py") and not is_collected:
            raise KitError(
                f"{course.folders[-1] / name} is never run. Call it test_NAME.py, and put it"
                " directly in checks/ or checks/practice/."
            )


def _sources(course: Course) -> Iterator[_Source]:
    layers = [(_OURS, _OURS / "hidden", None)]
    folders = [folder / "checks" for folder in course.folders]
    for folder, hidden, layer in [*layers, *((f, f, n) for n, f in enumerate(folders))]:
        yield _Source(folder / "practice", False, layer)
        if course.has_keys:
            yield _Source(hidden, True, layer)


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
