"""The class as a whole: grades.csv and index.html."""

import csv
import io
import statistics
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from grader.classroom.store import Outcome
from grader.course import Course
from grader.reports.pages import render_page
from grader.text import printable

_TEMPLATE = Path(__file__).with_name("templates") / "index.html"
_BINS = 10
_COMMONEST = 12


class Mistake(NamedTuple):
    name: str
    students: int
    exercises: list[tuple[str, int]]


def grades_csv(outcomes: list[Outcome], course: Course) -> str:
    sections = [section.id for section in course.sections]
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(["student", "status", "score", *sections, "max_score", "name", "late", "notes"])
    for outcome in outcomes:
        student = outcome.student
        table.writerow(
            [
                _as_text(printable(student.id)),
                "not_graded" if outcome.score is None else "graded",
                outcome.score,
                *(outcome.sections.get(section) for section in sections),
                course.max_score,
                _as_text(student.name),
                "yes" if student.late else "no",
                _as_text(" ".join(outcome.notes)),
            ]
        )
    return text.getvalue()


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from running the cell, even one that splits the line at semicolons."""
    parts = cell.split(";")
    return ";".join(f"'{p}" if p.lstrip(' "').startswith(tuple("=+-@")) else p for p in parts)


def index_html(outcomes: list[Outcome], course: Course, notes: list[str]) -> str:
    graded = [outcome for outcome in outcomes if outcome.score is not None]
    scores = [outcome.score or 0.0 for outcome in graded]
    width = course.max_score / _BINS
    in_bin = Counter(min(int(score / width + 1e-9), _BINS - 1) for score in scores)
    members = {s: {e.id for e in course.exercises if e.section == s} for s in course.sections}
    return render_page(
        _TEMPLATE,
        course=course,
        outcomes=outcomes,
        graded=len(graded),
        mean=statistics.fmean(scores or [0]),
        median=statistics.median(scores or [0]),
        bins=[(index * width, (index + 1) * width, in_bin[index]) for index in range(_BINS)],
        fullest_bin=max(in_bin.values(), default=1),
        passed=Counter(name for outcome in graded for name in outcome.passed),
        sections=[
            (
                section,
                sum(names <= outcome.passed for outcome in graded),
                statistics.fmean([outcome.sections[section.id] for outcome in graded] or [0]),
                sum(course.points[name] for name in names),
            )
            for section, names in members.items()
        ],
        mistakes=_commonest_mistakes(graded),
        to_look_at=sorted(
            (outcome for outcome in outcomes if outcome.notes or outcome.student.late),
            key=lambda outcome: outcome.score is not None,
        ),
        notes=notes,
    )


def _commonest_mistakes(graded: list[Outcome]) -> list[Mistake]:
    students = Counter(name for o in graded for name in dict.fromkeys(o.mistakes.values()))
    places = Counter(pair for outcome in graded for pair in outcome.mistakes.items()).most_common()
    return [
        Mistake(name, count, [(where, n) for (where, made), n in places if made == name][:3])
        for name, count in students.most_common(_COMMONEST)
    ]
