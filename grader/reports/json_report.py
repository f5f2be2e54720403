"""The report as JSON. docs/scoring.md describes the fields."""

import json
from typing import Any, TypeVar

from grader.results import SCHEMA, Curve, ExerciseResult, Report, SectionResult
from grader.sandbox.limits import is_confined

T = TypeVar("T")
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


def as_data(report: Report, whole: bool = False) -> dict[str, Any]:
    """With `whole` it also has what only a page needs, so that `from_data` can read it back."""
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
        "output": "",  # The schema has it, but no top level is run for its prints.
        "sections": [
            {
                "id": section.id,
                "title": section.title,
                "score": section.score,
                "max_score": section.max_score,
                "exercises": [_exercise(exercise, whole) for exercise in section.exercises],
            }
            for section in report.sections
        ],
    } | ({"lesson": report.lesson} if whole else {})


def _exercise(exercise: ExerciseResult, whole: bool) -> dict[str, Any]:
    if not whole:
        return {name: getattr(exercise, name) for name in _EXERCISE_FIELDS}
    curve, formula = (
        exercise.curve and vars(exercise.curve),
        exercise.formula and [*exercise.formula],
    )
    return vars(exercise) | {"score": exercise.score, "curve": curve, "formula": formula}


def from_data(data: dict[str, Any]) -> Report | None:
    """The report that this version of the kit wrote whole. None if it has been damaged."""

    def exercise(stored: dict[str, Any]) -> ExerciseResult:
        curve, formula = stored["curve"], stored["formula"]
        return _made(
            ExerciseResult,
            stored,
            curve=curve and Curve(**curve),
            formula=formula and tuple(formula),
        )

    try:
        sections = [
            _made(SectionResult, section, exercises=list(map(exercise, section["exercises"])))
            for section in data["sections"]
        ]
        return _made(Report, data, sections=sections)
    except (KeyError, TypeError):
        return None


def _made(kind: type[T], stored: dict[str, Any], **parts: Any) -> T:
    return kind(**{name: stored[name] for name in kind.__annotations__} | parts)


def render(report: Report) -> str:
    # The same JSON, in which a CI runner finds no "##[command]" of a student's.
    return json.dumps(as_data(report), indent=1).replace("##", r"#\u0023") + "\n"
