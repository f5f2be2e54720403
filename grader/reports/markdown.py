"""The report as Markdown, for a CI step summary."""

import re

from grader.reports.wording import basis, is_worth_telling, next_step, out_of, state, what_is_left
from grader.results import Report


def render(report: Report) -> str:
    lines = [f"## {escaped(report.title)}: {out_of(report)}", ""]
    lines += ["| Section | Score | State |", "|---|--:|---|"]
    lines += [f"| {escaped(s.title)} | {out_of(s)} | {state(s)} |" for s in report.sections]
    # The next step would name a student's file, which is safe only in a code block.
    lines += ["", escaped(what_is_left(report) or next_step(report))]
    for exercise in filter(is_worth_telling, report.exercises):
        names = "".join(f" `{mistake}`" for mistake in exercise.mistakes)
        lines += ["", f"### `{exercise.id}`: {out_of(exercise)}{names}", ""]
        lines += verbatim(f"{exercise.location}\n{exercise.message}".strip())
    if report.notes:
        lines += ["", "### Notes", "", *verbatim("\n".join(report.notes))]
    return "\n".join([*lines, "", basis(report), ""])


def escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&#~$!@]", r"\\\g<0>", text)


def verbatim(text: str) -> list[str]:
    """Only in a code block does nothing become a link, a mention or an image."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return [f"{fence}text", text, fence]
