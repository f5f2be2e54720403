"""The report for a terminal. Colour only repeats what the words say, and click strips it."""

import shutil
import textwrap
from collections.abc import Iterable
from typing import NamedTuple

from click import style

from grader.reports import wording
from grader.reports.wording import is_worth_telling, out_of
from grader.results import ExerciseResult, Report, SectionResult
from grader.text import points

# For text that is read elsewhere, whatever the window in which it was made.
STORED_WIDTH = 79
_BAR = 12
_ROOMY_TITLE = 28
_OUTPUT_LINES = 5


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
    steps = (wording.what_is_left(report), wording.next_step(report, command), closing)
    ending = [line for step in steps for line in wrap(step)]
    ending += [style(line, dim=True) for line in wrap(wording.basis(report))]
    return paragraphs(heading, *map(details, exercises), notes(report), table(report), ending)


def paragraphs(*blocks: list[str]) -> str:
    """The lines of each block that has any, with an empty line between blocks."""
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def notes(report: Report, width: int | None = None) -> list[str]:
    return [line for note in report.notes for line in wrap(note, "Note: ", "      ", width)]


def _width() -> int:
    return max(min(shutil.get_terminal_size().columns, 100) - 1, 29)


def wrap(
    text: str, first: str = "", rest: str | None = None, width: int | None = None
) -> list[str]:
    rest = first if rest is None else rest
    width, lines = width or _width(), [first + text]
    # Most lines fit as they are, and textwrap is slow to see that.
    if not text.isprintable() or not text[-1:].strip() or len(lines[0]) > width:
        lines = textwrap.wrap(
            text, width, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
        )
    # Cutting a long word must not leave a workflow command at the start of a line.
    return [line.replace("::", ": :", 1) if line.lstrip()[:2] == "::" else line for line in lines]


def details(exercise: ExerciseResult, width: int | None = None) -> list[str]:
    colour = {"passed": "green", "partial": "yellow", "pending": "cyan"}.get(exercise.status, "red")
    status = style(exercise.status.replace("_", " ").upper(), fg=colour, bold=True)
    is_pending = exercise.status == "pending"
    score = wording.points_wait(exercise.max_score) if is_pending else out_of(exercise)
    lines = [f"{status} {style(exercise.id, bold=True)}  {score}"]
    facts = [exercise.location] if exercise.location else []
    if exercise.mistakes:
        facts.append(f"[{', '.join(exercise.mistakes)}]")
    lines += [style(line, dim=True) for line in wrap("  ".join(facts), "  ", width=width)]
    for paragraph in exercise.message.splitlines():
        lines += wrap(paragraph, "  ", "    " if paragraph.startswith("(") else "  ", width)
    if exercise.output:
        printed = exercise.output.splitlines()[:_OUTPUT_LINES]
        lines.append("  It printed:")
        lines += [wrap(line, "  | ", width=width)[0] for line in printed if line.strip()]
    return lines


def table(report: Report) -> list[str]:
    """Where there is little room, the bars go first, and then the titles take several lines."""
    rows: list[tuple[str, SectionResult | Report, str]] = [
        *((section.title, section, wording.state(section)) for section in report.sections),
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
    is_done = all(exercise.is_done for exercise in result.exercises)
    earned, waiting = (int(_BAR * n / result.max_score) for n in (result.score, result.pending))
    if is_done:
        waiting = max(waiting, bool(result.pending))
        earned = _BAR - waiting
    return (
        style("#" * earned, fg="green" if is_done else "yellow")
        + style("+" * waiting, fg="cyan")
        + style("." * (_BAR - earned - waiting), dim=True)
    )
