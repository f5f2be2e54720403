"""What every format says of a score, of where a student stands, and of what to do next."""

from grader.results import ExerciseResult, Report, SectionResult
from grader.sandbox import limits
from grader.text import listing, points

_MOST_NAMED = 4


def is_worth_telling(exercise: ExerciseResult) -> bool:
    return exercise.needs_work or bool(exercise.credited_for)


def out_of(result: ExerciseResult | SectionResult | Report) -> str:
    """Points that wait for the instructor are not among those that a score is out of."""
    if isinstance(result, ExerciseResult):
        waiting = result.max_score * (result.status == "pending")
    else:
        waiting = result.pending
    if waiting >= result.max_score:
        return "answered"
    return f"{points(result.score)} / {points(result.max_score - waiting)}"


def points_wait(waiting: float, more: str = "") -> str:
    noun = "point waits" if waiting == 1 else "points wait"
    return f"{points(waiting)} {more}{noun} for your instructor"


def state(section: SectionResult) -> str:
    if (words := summary(section)) != "pending":
        return words
    return f"{points(section.pending)}{' more' * bool(section.score)} to be marked"


def summary(section: SectionResult) -> str:
    statuses = [exercise.status for exercise in section.exercises]
    done = sum(exercise.is_done for exercise in section.exercises)
    if done == len(statuses):
        return "pending" if "pending" in statuses else "passed"
    if set(statuses) == {"not_started"}:
        return "not started"
    if len(statuses) == 1:
        return statuses[0]
    return f"{done} of {len(statuses)} {'done' if 'pending' in statuses else 'passed'}"


def what_is_left(report: Report) -> str:
    to_mend = [e.id for e in report.left_to_do if e.needs_work]
    unstarted = [e.id for e in report.left_to_do if e.status == "not_started"]
    parts = [
        f"{listing(ids) if len(ids) <= _MOST_NAMED else f'{len(ids)} exercises'} to {verb}"
        for verb, ids in (("mend", to_mend), ("start", unstarted))
        if ids
    ]
    return f"Left: {'; '.join(parts)}." if parts else ""


def next_step(report: Report, command: str = "grade") -> str:
    exercise = report.next_exercise
    if exercise is None:
        if not report.pending:
            return "Full marks."
        waiting = points_wait(report.pending, "more " * bool(report.score))
        return f"Finished: all that can be checked here is right. {waiting}."
    where = f" at {exercise.location}" if exercise.location else ""
    if exercise.is_written:
        return f"Next: write your answer to {exercise.id}{where}."
    verb = "Start with" if all(e.status == "not_started" for e in report.exercises) else "Next:"
    return f"{verb} {exercise.id}{where}. For help: {command} hint {exercise.id}"


def basis(report: Report) -> str:
    """Which checks ran, and under what confinement."""
    checks = "" if report.hidden_checks else "Practice checks only. "
    return checks + limits.describe(report.confinement)
