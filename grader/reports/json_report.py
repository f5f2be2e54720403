"""The report as JSON. docs/scoring.md describes the fields."""

import json
from typing import Any

from grader.results import SCHEMA, ExerciseResult, Report
from grader.sandbox.limits import is_confined

_EXERCISE_FIELDS = (
    "id",
    "status",
    "score",
    "max_score",
    "mistakes",
    "message",
    "location",
    "categories",
    "credited_for",
    "output",
    "answer",
    "missed",
)


def as_data(report: Report) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "title": report.title,
        "submission": report.submission,
        "score": report.score,
        "max_score": report.max_score,
        "pending": report.pending,
        "hidden_checks": report.hidden_checks,
        "confined": is_confined(report.confinement),
        "confinement": report.confinement,
        "notes": report.notes,
        "flags": report.flags,
        "output": report.output,
        "sections": [
            {
                "id": section.id,
                "title": section.title,
                "score": section.score,
                "max_score": section.max_score,
                "exercises": [_exercise(exercise) for exercise in section.exercises],
            }
            for section in report.sections
        ],
    }


def _exercise(exercise: ExerciseResult) -> dict[str, Any]:
    return {name: getattr(exercise, name) for name in _EXERCISE_FIELDS}


def render(report: Report) -> str:
    return json.dumps(as_data(report), indent=1) + "\n"
