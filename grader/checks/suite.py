"""Collecting a course's checks with pytest, once, to run them for any number of submissions."""

import atexit
import inspect
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import pytest
from _pytest.config import _prepareconfig
from _pytest.tmpdir import tmppath_result_key

from grader.checks.answer import Answer
from grader.checks.mismatch import Mismatch
from grader.checks.plugin import CODE_CATEGORIES, KEY_CATEGORIES, parametrize
from grader.course import Course
from grader.errors import GraderFault, KitError
from grader.sandbox.calls import Calls
from grader.sandbox.session import Stopped
from grader.text import printable

_OURS = Path(__file__).parent
_UNUSED_PLUGINS = """
    terminal terminalprogress debugging unittest capture skipping legacypath pastebin junitxml
    doctest cacheprovider setuponly setupplan stepwise subtests unraisableexception
    threadexception warnings logging faulthandler
"""
_VERDICTS = (AssertionError, pytest.fail.Exception, Mismatch, Stopped)
_ERRORS = (Exception, SystemExit, pytest.fail.Exception, pytest.skip.Exception)
_ABOUT_CODE = (AttributeError, ImportError, NameError, OSError, SyntaxError)


class BrokenCheck(GraderFault):
    """No score can be trusted, but the mistake is the course's."""

    exit_status = KitError.exit_status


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


class Suite:
    """Also the pytest plugin that does the collecting."""

    def __init__(self, course: Course) -> None:
        self._course = course
        self._wanted = {exercise.id for exercise in course.with_prerequisites(course.exercises)}
        self.checks: dict[str, list[Check]] = {name: [] for name in self._wanted}
        self._modules: dict[Path, dict[str, ModuleType]] = {}
        self._sound: set[tuple[pytest.Function, int]] = set()
        # By exercise and phase: the seed, and what the checks asked of an answer that passed them.
        self.scripts: dict[tuple[str, bool], tuple[int | None, list[Calls]]] = {}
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

    def run(self, check: Check, answer: Answer) -> None:
        """Raises what the check raises."""
        try:
            self._run(check, answer)
        except (*_VERDICTS, KitError):
            raise
        except _ERRORS as error:
            if check.is_built_in:
                raise
            # A check that unpacks what it is given trips over an answer that returns None.
            self._require_sound(check, answer)
            raise AssertionError(
                f"A check could not use what it returned ({type(error).__name__})."
            ) from error

    def _run(self, check: Check, answer: Answer) -> None:
        item = check.item
        if check.is_bare:
            item.funcargs = item.callspec.params | {"answer": answer}
            item.runtest()
            return
        self._answer = answer
        item._initrequest()
        # tmp_path looks for this when it is torn down.
        item.stash[tmppath_result_key] = {}
        with self._modules_beside(item.path.parent):
            try:
                item.ihook.pytest_runtest_setup(item=item)
                item.runtest()
            finally:
                item.ihook.pytest_runtest_teardown(item=item, nextitem=self._session)

    def _require_sound(self, check: Check, answer: Answer) -> None:
        """Raise unless the solution passes the check. A release has been audited for that."""
        if not self._course.has_keys or (check.item, answer.seed) in self._sound:
            return
        from grader.checks.alone import child_for

        try:
            with child_for(self._course) as child:
                right = Answer(self._course, answer.exercise, child, answer.seed, check.is_secret)
                self._run(check, right)
        except _ERRORS as error:
            raise _broken(check.item.path, error, f"{check.item.originalname} breaks") from error
        self._sound.add((check.item, answer.seed))

    @contextmanager
    def _modules_beside(self, folder: Path) -> Iterator[None]:
        """Checks may share helper modules. Those of another folder may have the same names."""
        own, before = self._modules.setdefault(folder, {}), set(sys.modules)
        sys.modules.update(own)
        sys.path.append(str(folder))
        try:
            yield
        finally:
            sys.path.remove(str(folder))
            for name in sys.modules.keys() - before:
                if (getattr(sys.modules[name], "__file__", "") or "").startswith(
                    f"{folder}{os.sep}"
                ):
                    own[name] = sys.modules.pop(name)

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

    def pytest_pycollect_makeitem(self, collector: pytest.Module, name: str, obj: object) -> None:
        marks = getattr(obj, "pytestmark", []) if inspect.isfunction(obj) else []
        if any(mark.name == "checks" for mark in marks) and not collector.funcnamefilter(name):
            raise KitError(f"{collector.path}: {name} is never run. Start its name with test_.")

    def _collect(self, folder: Path) -> None:
        path, is_ours = folder / "conftest.py", self._source.layer is None
        others = (each for each in folder.glob("**/*.py") if not each.match("test_*.py"))
        self._has_modules = not is_ours and any(others)
        try:
            with nullcontext() if is_ours else self._modules_beside(folder):
                if path.is_file():
                    self._session.config.pluginmanager.register(_module(path), f"{path} fixtures")
                for path in sorted(folder.glob("test_*.py")):
                    module = pytest.Module.from_parent(self._session, path=path, nodeid=str(path))
                    if not is_ours:
                        module.obj = _module(path)
                    self._keep_all(module)
        except KitError:
            raise
        except _ERRORS as error:
            raise _broken(path, error, "it cannot be loaded") from error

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


@lru_cache(maxsize=8)
def suite_of(course: Course) -> Suite:
    return Suite(course)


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


def _module(path: Path) -> ModuleType:
    """Always afresh: pytest would keep one for each name, and Python a stale compiled copy."""
    module = ModuleType(f"checks_{path.stem}")
    sys.modules[module.__name__] = module
    module.__file__ = str(path)
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def _broken(path: Path, error: BaseException, what: str) -> BrokenCheck:
    import traceback

    frames = traceback.extract_tb(error.__traceback__)
    places = [
        (f.filename, f.lineno) for f in frames if Path(f.filename).is_relative_to(path.parent)
    ]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    where = "{}, line {}".format(*places[-1]) if places else str(path)
    cause = type(error).__name__
    if isinstance(error, pytest.FixtureLookupError):
        cause = f"there is no fixture called '{error.argname}'"
    elif isinstance(error, (*_ABOUT_CODE, pytest.fail.Exception)):
        # Other errors may quote a hidden input.
        cause += f": {printable(str(getattr(error, 'msg', error)))}"
    return BrokenCheck(f"{printable(where, 1_000)}: {what} ({cause}).")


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
