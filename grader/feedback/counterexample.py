"""Shrinking a failed call to one that is small enough to read, by really making it."""

from dataclasses import replace

import numpy as np

from grader.checks.answer import Answer
from grader.checks.mismatch import BadReply
from grader.probes import Array, Probe, as_numbers

_SMALL = 3


def smallest(answer: Answer, failure: BadReply) -> BadReply:
    """For an entrywise formula, a call on one number or a few that fails in the same way."""
    probe, given = failure.probe, failure.numbers
    if not probe or probe.expected.ndim != 1:
        return failure
    has_values = probe.fits(given)
    if probe.expected.size <= _SMALL and not has_values:
        return failure
    at = int(np.argmin(probe.accepts(given))) if probe.fits(given) else 0
    picks: list[int | list[int]] = [[at], [0, at], list(range(min(_SMALL, probe.expected.size)))]
    if probe.feature != "integers":
        picks.insert(0, at)
    if failure.error:
        entries = range(probe.expected.size)
        picks = [*entries] if probe.feature == "large" else [*picks, *([i] for i in entries)]
    candidates = [_part(probe, pick) for pick in picks]
    replies = answer.replies([candidate.call for candidate in candidates])
    for candidate, reply in zip(candidates, replies, strict=True):
        numbers = as_numbers(reply.value)
        # One number may show None where the whole array showed nan, but not the other way round.
        is_alike = bool(reply.error) == bool(failure.error) and (
            has_values or not candidate.fits(numbers)
        )
        if is_alike and not candidate.holds(numbers):
            return replace(
                failure,
                call=candidate.call,
                reply=reply,
                probe=candidate,
                numbers=numbers,
                preface="",
            )
    return failure


def _part(probe: Probe, pick: int | list[int]) -> Probe:
    def picked(array: Array) -> Array:
        return np.asarray(array[pick])

    args = (
        arg if not np.ndim(arg) else arg[pick] if isinstance(pick, list) else float(arg[pick])
        for arg in probe.call.args
    )
    call = probe.call._replace(args=tuple(args))
    return Probe(call, picked(probe.expected), picked(probe.low), picked(probe.high), probe.feature)
