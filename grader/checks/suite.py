"""Running a course's checks, which are collected once, for any number of submissions."""

from functools import lru_cache

import pytest
from _pytest.tmpdir import tmppath_result_key

from grader.checks.answer import Answer
from grader.checks.collection import Check, Collection
from grader.checks.modules import ERRORS, broken
from grader.course import Course
from grader.errors import KitError
from grader.sandbox.calls import Calls
from grader.sandbox.connection import Stopped

_VERDICTS = (AssertionError, pytest.fail.Exception, Stopped)


class Suite:
    def __init__(self, course: Course) -> None:
        self._course, self._collection = course, Collection(course)
        self.checks = self._collection.checks
        self._sound: set[tuple[pytest.Function, int]] = set()
        # By exercise and phase: the seed, and what the checks asked of an answer that passed them.
        self.scripts: dict[tuple[str, bool], tuple[int | None, list[Calls]]] = {}

    def run(self, check: Check, answer: Answer) -> None:
        """Raises what the check raises."""
        try:
            self._run(check, answer)
        except (*_VERDICTS, KitError):
            raise
        except ERRORS as error:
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
        self._collection.answer = answer
        item._initrequest()
        # tmp_path looks for this when it is torn down.
        item.stash[tmppath_result_key] = {}
        with self._collection.helpers.importable(item.path.parent):
            try:
                item.ihook.pytest_runtest_setup(item=item)
                item.runtest()
            finally:
                item.ihook.pytest_runtest_teardown(item=item, nextitem=item.session)

    def _require_sound(self, check: Check, answer: Answer) -> None:
        """Raise unless the solution passes the check. A release has been audited for that."""
        if not self._course.has_keys or (check.item, answer.seed) in self._sound:
            return
        from grader.checks.alone import child_for

        try:
            with child_for(self._course) as child:
                right = Answer(self._course, answer.exercise, child, answer.seed, check.is_secret)
                self._run(check, right)
        except ERRORS as error:
            raise broken(check.item.path, error, f"{check.item.originalname} breaks") from error
        self._sound.add((check.item, answer.seed))


@lru_cache(maxsize=8)
def suite_of(course: Course) -> Suite:
    return Suite(course)
