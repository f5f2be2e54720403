"""One run of an exercise's checks, and the share of its points that follows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pytest

from grader.checks.answer import Answer
from grader.checks.forms import Unanswered
from grader.checks.mismatch import BadReply
from grader.errors import GraderFault, KitError
from grader.grading.suite import Check
from grader.reference.lending import lend
from grader.sandbox.session import Lender, Session, Stopped

_WEIGHTS = {"values": 0.6, "inputs": 0.2, "stability": 0.2}
# For an answer that is right in its plainest call only. It is wrong, so this is under a half.
_PLAINEST_CALL_SHARE = 0.3
_ESSENTIAL = ("values", "variants", "form")

Failure = BaseException


@dataclass
class Trial:
    answer: Answer
    checks: list[Check]
    # Faulty prerequisites whose right values the answer may ask for, and those that it did.
    lent: tuple[str, ...] = ()
    borrowed: set[str] = field(default_factory=set)
    failures: list[tuple[Check, Failure]] = field(default_factory=list)
    # Categories with a check that failed or could not be run.
    lost: set[str] = field(default_factory=set)
    keys_passed: int = 0
    slips: list[BadReply] = field(default_factory=list)
    output: str = ""
    was_stopped: bool = False

    def attach(self, session: Session, seed: int, secret: bool = False) -> None:
        self.answer.begin(session, seed, self._lenders(), secret)

    def run(self, session: Session, seed: int, secret: bool) -> None:
        """Run either the open or the secret checks, passing over those that can earn nothing."""
        self.attach(session, seed, secret)
        for check in self.checks:
            if check.is_secret != secret or self._is_settled(check.category):
                continue
            if self.was_stopped and not (secret and check.category in _ESSENTIAL):
                self.lost.add(check.category)  # One timeout for an exercise is enough.
                continue
            self._run(check)
        if self.answer.slips:
            self.lost.add("inputs")
        if not secret:
            self.slips, self.output = self.answer.slips, self.answer.output

    def _run(self, check: Check) -> None:
        try:
            check.item.runtest()
            self.keys_passed += check.category == "key"
        except (AssertionError, Stopped, pytest.fail.Exception) as failure:
            self.failures.append((check, failure))
            self.was_stopped |= isinstance(failure, Stopped)
            if check.category != "key":
                self.lost.add(check.category)
        except KitError:
            raise
        except (Exception, pytest.skip.Exception) as error:
            cause = type(error).__name__
            raise GraderFault(f"The check {check.item.nodeid} broke with {cause}.") from error

    def _is_settled(self, category: str) -> bool:
        if category == "values":
            return category in self.lost
        return self.is_wrong or category in self.lost

    def _lenders(self) -> Mapping[str, Lender]:
        return {name: partial(self._lend, name) for name in self.lent}

    def _lend(self, name: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        self.borrowed.add(name)
        return lend(name, args, kwargs)

    def carried_on(self, lent: Iterable[str]) -> "Trial":
        """A copy that has this trial's results so far, and may borrow more from here on."""
        failures, lost, borrowed = list(self.failures), set(self.lost), set(self.borrowed)
        return replace(self, failures=failures, lost=lost, borrowed=borrowed, lent=tuple(lent))

    @property
    def categories(self) -> dict[str, bool]:
        """Which of the three categories hold, out of those that the exercise has."""
        present = {check.category for check in self.checks} | self.lost
        return {
            name: not self.is_wrong and name not in self.lost
            for name in _WEIGHTS
            if name in present
        }

    @property
    def share(self) -> float:
        if self.answer.exercise.is_keyed:
            return self._share_by_keys()
        if "values" in self.lost:
            return 0.0
        if "variants" in self.lost:
            return _PLAINEST_CALL_SHARE
        categories = self.categories
        earned = sum(_WEIGHTS[name] for name, holds in categories.items() if holds)
        return earned / sum(_WEIGHTS[name] for name in categories)

    @property
    def is_wrong(self) -> bool:
        return not self.lost.isdisjoint(_ESSENTIAL)

    @property
    def is_faulty(self) -> bool:
        return bool(self.lost or self.failures)

    def _share_by_keys(self) -> float:
        keys, earned = sum(check.category == "key" for check in self.checks), self.keys_passed
        if self.answer.exercise.marking == "statements":
            earned -= sum(not isinstance(failure, Unanswered) for _, failure in self.failures)
        return max(earned, 0) / keys if keys else 0.0
