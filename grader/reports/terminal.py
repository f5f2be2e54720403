"""The report for a terminal. Colour only repeats what the words say, and click strips it."""

import shutil
import textwrap
from collections.abc import Iterable

from click import style

from grader.results import ExerciseResult, Report, SectionResult
from grader.sandbox import limits
from grader.text import points

_BAR = 12
_OUTPUT_LINES = 5


def render(report: Report) -> str:
    heading = [style(report.title, bold=True), *wrap(f"Graded {report.submission}")]
    return _page(heading, filter(is_worth_telling, report.exercises), report)


def render_change(earlier: Report | None, report: Report) -> str:
    """What a save changed, and feedback on only that and on the exercise to do next."""
    before = {e.id: (e.score, e.message) for e in (earlier or report).exercises}
    changed = [e for e in report.exercises if (e.score, e.message) != before[e.id]]
    heading = [
        f"Changed: {e.id}, {points(before[e.id][0])} -> {out_of(e)}, {e.status.replace('_', ' ')}"
        for e in changed
    ]
    in_hand = [e for e in report.exercises if e in changed or e is report.next_exercise]
    unchanged = "No score changed." if earlier else style(report.title, bold=True)
    return _page(heading or [unchanged], filter(is_worth_telling, in_hand), report)


def _page(heading: list[str], exercises: Iterable[ExerciseResult], report: Report) -> str:
    blocks = [
        heading,
        *map(details, exercises),
        notes(report),
        _table(report),
        [*wrap(next_step(report)), *(style(line, dim=True) for line in wrap(basis(report)))],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def notes(report: Report) -> list[str]:
    return [line for note in report.notes for line in wrap(note, "Note: ", "      ")]


def wrap(text: str, first: str = "", rest: str | None = None) -> list[str]:
    width = max(min(shutil.get_terminal_size().columns, 100) - 1, 40)
    rest = first if rest is None else rest
    lines = textwrap.wrap(
        text, width, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )
    # Cutting a long word must not leave a workflow command at the start of a line.
    return [line.replace("::", ": :", 1) if line.lstrip()[:2] == "::" else line for line in lines]


def is_worth_telling(exercise: ExerciseResult) -> bool:
    return exercise.needs_work or bool(exercise.credited_for)


def out_of(result: ExerciseResult | SectionResult | Report) -> str:
    return f"{points(result.score)} / {points(result.max_score)}"


def details(exercise: ExerciseResult) -> list[str]:
    colour = {"passed": "green", "partial": "yellow", "pending": "cyan"}.get(exercise.status, "red")
    status = style(exercise.status.replace("_", " ").upper(), fg=colour, bold=True)
    lines = [f"{status} {style(exercise.id, bold=True)}  {out_of(exercise)}"]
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


def _table(report: Report) -> list[str]:
    width = max(len(section.title) for section in report.sections)

    def row(title: str, result: SectionResult | Report, remark: str) -> str:
        filled = int(_BAR * result.score / result.max_score)
        colour = "green" if result.score == result.max_score else "yellow"
        bar = style("#" * filled, fg=colour) + style("." * (_BAR - filled), dim=True)
        score = f"{points(result.score):>6} / {points(result.max_score):<5}"
        return f"{title:<{width}} {score} {bar}  {remark}".rstrip()

    rows = [row(section.title, section, summary(section.exercises)) for section in report.sections]
    pending = f"{points(report.pending)} pending" if report.pending else ""
    return [*rows, row(style(f"{'Total':<{width}}", bold=True), report, pending)]


def summary(exercises: Iterable[ExerciseResult]) -> str:
    statuses = [exercise.status for exercise in exercises]
    if set(statuses) <= {"passed", "pending"}:
        return "pending" if "pending" in statuses else "passed"
    if set(statuses) == {"not_started"}:
        return "not started"
    if len(statuses) == 1:
        return statuses[0]
    return f"{statuses.count('passed')} of {len(statuses)} passed"


def next_step(report: Report) -> str:
    exercise = report.next_exercise
    if exercise is None:
        return "Nothing left to fix here." if report.pending else "Full marks."
    verb = "Start with" if all(e.status == "not_started" for e in report.exercises) else "Next:"
    where = f" at {exercise.location}" if exercise.location else ""
    return f"{verb} {exercise.id}{where}. For help: grade hint {exercise.id}"


def basis(report: Report) -> str:
    """Which checks ran, and under what confinement."""
    checks = "" if report.hidden_checks else "Practice checks only. "
    return checks + limits.describe(report.confinement)
