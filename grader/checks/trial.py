"""Running an exercise's checks on one answer, and the record of what they found."""

from typing import NamedTuple

import pytest

from grader.checks.answer import Answer
from grader.checks.collection import Check
from grader.checks.mismatch import BadReply, Failure, Mismatch
from grader.checks.suite import Suite
from grader.course import Exercise
from grader.errors import GraderFault, KitError
from grader.sandbox.calls import Raised
from grader.sandbox.connection import Stopped
from grader.text import printable

_ESSENTIAL = frozenset(("values", "variants", "form"))


class Finding(NamedTuple):
    check: Check
    failure: Failure


class Trial(NamedTuple):
    exercise: Exercise
    checks: list[Check]
    findings: tuple[Finding, ...] = ()
    # Categories with a check that failed or could not be run.
    lost: frozenset[str] = frozenset()
    # Signs of fragility in the practice checks.
    fragilities: tuple[BadReply, ...] = ()
    output: str = ""
    # Faulty prerequisites that were stood in for, and those of them that the answer called.
    lent: tuple[str, ...] = ()
    borrowed: frozenset[str] = frozenset()

    @property
    def is_wrong(self) -> bool:
        return not self.lost.isdisjoint(_ESSENTIAL)

    @property
    def is_faulty(self) -> bool:
        return bool(self.lost or self.findings)

    @property
    def was_stopped(self) -> bool:
        return any(finding.failure.was_stopped for finding in self.findings)

    @property
    def first_error(self) -> Raised | None:
        first = self.findings[0].failure if self.findings else None
        return first.error if isinstance(first, BadReply) else None

    @property
    def is_untouched(self) -> bool:
        error = self.first_error
        return error is not None and (error.kind, error.function.lower()) == (
            "NotImplementedError",
            self.exercise.id.lower(),
        )

    @property
    def is_missing(self) -> bool:
        error = self.first_error
        return error is not None and (error.kind, error.text) == (
            "MissingFunction",
            self.exercise.id,
        )


def carried_on(trial: Trial, suite: Suite, answer: Answer, is_secret: bool) -> Trial:
    """With the open or the secret checks run too, passing over those that can earn nothing."""
    for check in trial.checks:
        category = check.category
        if check.is_secret != is_secret:
            continue
        if trial.lost and (category in trial.lost or (category != "values" and trial.is_wrong)):
            continue
        if trial.findings and trial.was_stopped and not (is_secret and category in _ESSENTIAL):
            # One timeout for an exercise is enough.
            trial = trial._replace(lost=trial.lost | {category})
        elif failure := _failure(suite, check, answer):
            lost = trial.lost | ({category} - {"key"})
            trial = trial._replace(findings=(*trial.findings, Finding(check, failure)), lost=lost)
    if answer.fragilities:
        trial = trial._replace(lost=trial.lost | {"inputs"})
    if is_secret or not (answer.fragilities or answer.output):
        return trial
    return trial._replace(fragilities=tuple(answer.fragilities.values()), output=answer.output)


def _failure(suite: Suite, check: Check, answer: Answer) -> Failure | None:
    try:
        suite.run(check, answer)
    except Mismatch as mismatch:
        # Its frames would keep all of the submission alive until the next garbage collection.
        return mismatch.with_traceback(None).failure
    except Stopped as stopped:
        return Failure(str(stopped), "timeout" if stopped.timed_out else "crash", was_stopped=True)
    except (AssertionError, pytest.fail.Exception) as error:
        return Failure(printable(str(error)) or "A practice check failed.", advice=check.advice)
    except KitError:
        raise
    except (Exception, pytest.skip.Exception) as error:
        # A hidden check's error may quote a hidden input.
        cause = type(error).__name__
        if isinstance(error, pytest.FixtureLookupError):
            cause = f"no fixture called '{error.argname}'"
        raise GraderFault(f"The check {check.item.nodeid} broke with {cause}.") from error
    return None
