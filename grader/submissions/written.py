"""The answers in words that a notebook holds."""

import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile, islice

from grader.course import Course
from grader.course.exercises import WrittenQuestion
from grader.submissions.notebook import Cell, grade_id

CLOSING_HEADING = "## Your total, and handing in"
_ASKS = re.compile(r"#.{1,200}\([\d.]+ points?\)")
_UNWRITTEN = "YOUR ANSWER HERE"


def written_answers(cells: list[Cell], course: Course) -> Iterator[tuple[str, str, bool]]:
    """Each answer in words: its exercise, its text, and whether it was in its own cell."""
    for exercise in course.catalogue.values():
        if not isinstance(exercise, WrittenQuestion) or exercise.id not in course.points:
            continue
        if text := _text_of(cell for cell in cells if grade_id(cell) == exercise.id):
            yield exercise.id, text, True
        # Its cell may have lost its metadata, or the student may have added another.
        elif text := _text_of(_after_prompt(cells, exercise.text.strip(), course)):
            yield exercise.id, text, False


def _text_of(cells: Iterable[Cell]) -> str:
    texts = (cell["source"].replace(_UNWRITTEN, "").strip() for cell in cells)
    return "\n\n".join(dict.fromkeys(filter(None, texts)))


def _after_prompt(cells: list[Cell], prompt: str, course: Course) -> Iterator[Cell]:
    """The cells of text between a question and the next section or code."""
    headings = (CLOSING_HEADING, *(f"## {section.title}" for section in course.sections))
    rest = dropwhile(lambda cell: prompt not in cell["source"], cells)
    for cell in islice(rest, 1, None):
        if (
            cell["cell_type"] == "code"
            or cell["source"].startswith(headings)
            or _ASKS.match(cell["source"])
        ):
            return
        yield cell
