"""The report as Gradescope's results.json, with one test for each section and question."""

import json
from typing import Any

from click import unstyle

from grader.course.exercises import EXERCISES
from grader.reports.terminal import basis, details
from grader.results import Report, SectionResult

_PLAIN = {"output_format": "text", "test_output_format": "text", "test_name_format": "text"}


def render(report: Report) -> str:
    output = "\n".join([*report.notes, basis(report)])
    tests = [_test(number, section) for number, section in enumerate(report.sections, start=1)]
    return _results({"score": report.score, "output": output, "tests": tests})


def render_failure(cause: str) -> str:
    """With no score, Gradescope marks the run as failed instead of recording a zero."""
    return _results({"output": f"Not graded. {cause}"})


def _results(fields: dict[str, Any]) -> str:
    return json.dumps(fields | _PLAIN | {"stdout_visibility": "hidden"}, indent=1) + "\n"


def _test(number: int, section: SectionResult) -> dict[str, Any]:
    told = ["\n".join(details(exercise)) for exercise in section.exercises]
    # Resubmitting against a visible score would give the keys away.
    has_keys = any(EXERCISES[exercise.id].is_keyed for exercise in section.exercises)
    return {
        "name": section.title,
        "number": str(number),
        "score": section.score,
        "max_score": section.max_score,
        "status": "passed" if section.score == section.max_score else "failed",
        "output": unstyle("\n".join(told)),
        "tags": [section.id],
        "visibility": "after_due_date" if has_keys else "visible",
    }
