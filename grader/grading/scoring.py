"""The share of an exercise's points that follows from what its checks found."""

from grader.checks.trial import Trial

_WEIGHTS = {"values": 0.6, "inputs": 0.2, "stability": 0.2}
# For an answer that is right in its plainest call only. It is wrong, so this is under a half.
_PLAINEST_CALL_SHARE = 0.3


def categories(trial: Trial) -> dict[str, bool]:
    """Which of the three hold, out of those that the exercise has."""
    present = {check.category for check in trial.checks} | trial.lost
    return {n: not trial.is_wrong and n not in trial.lost for n in _WEIGHTS if n in present}


def share(trial: Trial) -> float:
    if trial.exercise.is_keyed:
        return _share_by_keys(trial)
    held = categories(trial)
    if "values" in trial.lost or not held:
        return 0.0
    if "variants" in trial.lost:
        return _PLAINEST_CALL_SHARE
    return sum(_WEIGHTS[name] for name in held if held[name]) / sum(map(_WEIGHTS.__getitem__, held))


def _share_by_keys(trial: Trial) -> float:
    parts = sum(check.category == "key" for check in trial.checks)
    # A part that could not be asked, after a timeout, has no finding and earns nothing.
    if not parts or trial.lost:
        return 0.0
    return max(parts + sum(finding.failure.earned - 1 for finding in trial.findings), 0) / parts
