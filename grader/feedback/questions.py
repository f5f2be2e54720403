"""What the checks of a keyed answer mean for its status, and for the instructor."""

from grader.checks.keyed import InDoubt, PartlyAnswered
from grader.checks.trial import Trial


def flags(trial: Trial) -> list[str]:
    """One line for all the words that lost marks and that the grader may have misread."""
    words = [failure.words for _, failure in trial.findings if isinstance(failure, InDoubt)]
    start = f"{trial.exercise.id} has words that the grader could not read, for a person to mark:"
    return [" ".join([start, *words])] if words else []


def is_partly_answered(trial: Trial) -> bool:
    return any(isinstance(failure, PartlyAnswered) for _, failure in trial.findings)
