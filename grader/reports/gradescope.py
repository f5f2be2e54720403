"""The report as Gradescope's results.json, with one test for each section and question."""

import json
from typing import Any

from click import unstyle

from grader.reports.terminal import STORED_WIDTH, details
from grader.reports.wording import basis
from grader.results import Report, SectionResult
from grader.text import points

_PLAIN = {"output_format": "text", "test_output_format": "text", "test_name_format": "text"}


def render(report: Report) -> str:
    lines = [*report.notes, basis(report)]
    if report.pending:
        lines.insert(
            0, f"This score is not final. Points still to be marked: {points(report.pending)}."
        )
    tests = [_test(number, section) for number, section in enumerate(report.sections, start=1)]
    return _results({"score": report.score, "output": "\n".join(lines), "tests": tests})


def render_failure(cause: str) -> str:
    """Gradescope takes no results without a score, so a visible test disowns the zero."""
    told = f"Not graded. {cause}"
    test = {
        "name": "Not graded",
        "score": 0,
        "status": "failed",
        "output": f"{told}\nThis 0 is not a mark. Submit again, or tell your instructor.",
        "tags": ["not-graded"],
        "visibility": "visible",
    }
    return _results({"output": told, "tests": [test]})


def _results(fields: dict[str, Any]) -> str:
    return json.dumps(fields | _PLAIN | {"stdout_visibility": "hidden"}, indent=1) + "\n"


def _test(number: int, section: SectionResult) -> dict[str, Any]:
    told = ["\n".join(details(exercise, STORED_WIDTH)) for exercise in section.exercises]
    # Resubmitting against a visible score would give the keys away.
    has_keys = any(exercise.is_keyed for exercise in section.exercises)
    return {
        "name": f"{section.title} (still to be marked)" if section.pending else section.title,
        "number": str(number),
        "score": section.score,
        "max_score": section.max_score,
        "status": "passed" if section.score == section.max_score else "failed",
        "output": unstyle("\n".join(told)),
        "tags": [section.id, *(["pending"] if section.pending else [])],
        "visibility": "after_due_date" if has_keys else "visible",
    }
