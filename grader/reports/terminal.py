"""The report for a terminal. Colour only repeats what the words say, and click strips it."""

import shutil
import textwrap
from collections.abc import Iterable
from typing import NamedTuple

from click import style

from grader.results import ExerciseResult, Report, SectionResult
from grader.sandbox import limits
from grader.text import listing, points

_BAR = 12
_ROOMY_TITLE = 28
_OUTPUT_LINES = 5
_MOST_NAMED = 4
_DONE = {"passed", "pending"}


class Advice(NamedTuple):
    """What the command knows about the reader, and the report does not."""

    # What they type for `grade`.
    command: str = "grade"
    # The report's last words, such as what to hand in.
    closing: str = ""


def render(report: Report, advice: Advice | None = None) -> str:
    heading = [*_title(report), *wrap(f"Graded {report.submission}")]
    return _page(heading, filter(is_worth_telling, report.exercises), report, advice)


def render_change(earlier: Report | None, report: Report, advice: Advice | None = None) -> str:
    """What a save changed, and feedback on only that and on the exercise to do next."""
    before = {e.id: (e.score, e.status, e.message) for e in (earlier or report).exercises}
    changed = [e for e in report.exercises if (e.score, e.status, e.message) != before[e.id]]
    heading = [line for e in changed for line in wrap(_change(e, before[e.id][0]), "", "  ")]
    in_hand = [e for e in report.exercises if e in changed or e is report.next_exercise]
    unchanged = ["No score changed."] if earlier else _title(report)
    return _page(heading or unchanged, filter(is_worth_telling, in_hand), report, advice)


def _change(exercise: ExerciseResult, score_before: float) -> str:
    if exercise.status == "pending":
        return f"Changed: {exercise.id}, answered"
    status = exercise.status.replace("_", " ")
    return f"Changed: {exercise.id}, {points(score_before)} -> {out_of(exercise)}, {status}"


def _title(report: Report) -> list[str]:
    return [style(line, bold=True) for line in wrap(report.title)]


def _page(
    heading: list[str], exercises: Iterable[ExerciseResult], report: Report, advice: Advice | None
) -> str:
    command, closing = advice or Advice()
    last = [what_is_left(report), next_step(report, command), closing]
    blocks = [
        heading,
        *map(details, exercises),
        notes(report),
        table(report),
        [
            *(line for sentence in last for line in wrap(sentence)),
            *(style(line, dim=True) for line in wrap(basis(report))),
        ],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def notes(report: Report) -> list[str]:
    return [line for note in report.notes for line in wrap(note, "Note: ", "      ")]


def _width() -> int:
    return max(min(shutil.get_terminal_size().columns, 100) - 1, 29)


def wrap(text: str, first: str = "", rest: str | None = None) -> list[str]:
    rest = first if rest is None else rest
    lines = textwrap.wrap(
        text, _width(), initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )
    # Cutting a long word must not leave a workflow command at the start of a line.
    return [line.replace("::", ": :", 1) if line.lstrip()[:2] == "::" else line for line in lines]


def is_worth_telling(exercise: ExerciseResult) -> bool:
    return exercise.needs_work or bool(exercise.credited_for)


def out_of(result: ExerciseResult | SectionResult | Report) -> str:
    """Points that wait for the instructor are not among those that a score is out of."""
    waiting = _waiting(result)
    if waiting >= result.max_score:
        return "answered"
    return f"{points(result.score)} / {points(result.max_score - waiting)}"


def _waiting(result: ExerciseResult | SectionResult | Report) -> float:
    if isinstance(result, ExerciseResult):
        return result.max_score * (result.status == "pending")
    return result.pending


def _points_wait(waiting: float, more: str = "") -> str:
    noun = "point waits" if waiting == 1 else "points wait"
    return f"{points(waiting)} {more}{noun} for your instructor"


def details(exercise: ExerciseResult) -> list[str]:
    colour = {"passed": "green", "partial": "yellow", "pending": "cyan"}.get(exercise.status, "red")
    status = style(exercise.status.replace("_", " ").upper(), fg=colour, bold=True)
    score = _points_wait(waiting) if (waiting := _waiting(exercise)) else out_of(exercise)
    lines = [f"{status} {style(exercise.id, bold=True)}  {score}"]
    facts = [exercise.location] if exercise.location else []
    if exercise.mistakes:
        facts.append(f"[{', '.join(exercise.mistakes)}]")
    lines += [style(line, dim=True) for line in wrap("  ".join(facts), "  ")]
    for paragraph in exercise.message.splitlines():
        lines += wrap(paragraph, "  ", "    " if paragraph.startswith("(") else "  ")
    if exercise.output:
        printed = exercise.output.splitlines()[:_OUTPUT_LINES]
        lines += [
            "  It printed:",
            *(wrap(line, "  | ")[0] for line in printed if line.strip()),
        ]
    return lines


def table(report: Report) -> list[str]:
    """Where there is little room, the bars go first, and then the titles take several lines."""
    rows: list[tuple[str, SectionResult | Report, str]] = [
        *((section.title, section, state(section)) for section in report.sections),
        ("Total", report, f"{points(report.pending)} more to be marked" * bool(report.pending)),
    ]
    halves = [out_of(result).partition(" / ") for _, result, _ in rows]
    after = max(len(total) for _, _, total in halves)
    aligned = [got + over + (total.ljust(after) if over else "") for got, over, total in halves]
    scores = max(map(len, aligned))
    longest = max(len(title) for title, _, _ in rows)
    room = _width() - scores - max(len(remark) for _, _, remark in rows) - 4
    has_bars = room - _BAR - 2 >= min(longest, _ROOMY_TITLE)
    has_remarks = room >= min(longest, _BAR)
    room = room - (_BAR + 2) * has_bars if has_remarks else _width() - scores - 2
    width, lines = min(longest, room), []
    for (title, result, remark), score in zip(rows, aligned, strict=True):
        first, *rest = textwrap.wrap(title, width, subsequent_indent="  ") or [""]
        cells = [style(first.ljust(width), bold=True) if result is report else first.ljust(width)]
        cells += [score.rjust(scores), *[_bar(result)] * has_bars, remark * has_remarks]
        lines += ["  ".join(cells).rstrip(), *rest]
    return lines


def _bar(result: SectionResult | Report) -> str:
    """Earned, waiting and still to earn. It has a dot only while something is left."""
    is_done = all(exercise.status in _DONE for exercise in result.exercises)
    earned, waiting = (int(_BAR * n / result.max_score) for n in (result.score, result.pending))
    if is_done:
        waiting = max(waiting, bool(result.pending))
        earned = _BAR - waiting
    return (
        style("#" * earned, fg="green" if is_done else "yellow")
        + style("+" * waiting, fg="cyan")
        + style("." * (_BAR - earned - waiting), dim=True)
    )


def state(section: SectionResult) -> str:
    if (words := summary(section.exercises)) != "pending":
        return words
    return f"{points(section.pending)}{' more' * bool(section.score)} to be marked"


def summary(exercises: Iterable[ExerciseResult]) -> str:
    statuses = [exercise.status for exercise in exercises]
    if set(statuses) <= _DONE:
        return "pending" if "pending" in statuses else "passed"
    if set(statuses) == {"not_started"}:
        return "not started"
    if len(statuses) == 1:
        return statuses[0]
    done = sum(status in _DONE for status in statuses)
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
        waiting = _points_wait(report.pending, "more " * bool(report.score))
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
