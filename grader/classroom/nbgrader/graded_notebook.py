"""The notebook that nbgrader shows for a submission: the released one, with the student's work and
the checks' outputs put in. So no deleted, doubled or edited cell can cost or earn anything."""

import html
import re
from typing import Any, NamedTuple

from click import unstyle

from grader.classroom.nbgrader.released import Cell, Released, carries_grader, has_flag
from grader.course import Course, Exercise
from grader.course.exercises import WrittenQuestion
from grader.course.questions import StatementQuestion
from grader.reports.terminal import STORED_WIDTH, details, wrap
from grader.results import ExerciseResult, Report
from grader.storage import digest
from grader.submissions.notebook import grade_id
from grader.submissions.python import without_kit_lines
from grader.submissions.reader import Submission
from grader.text import points

NO_RESPONSE = "No response."
FOR_MARKERS = "for-markers"
_DIGITS = 16
_LEFT_OUT = "This exercise was left out after the release, and does not count."
_MISPLACED = "(No answer was found in this cell. It may be among the student's cells nearby.)"
_STATEMENT_START = re.compile(r"\n(?=[^\s#)\]}])")
_PROSE_STYLE = "white-space: pre-wrap; word-break: normal; overflow-wrap: anywhere; font: inherit"


class Marks(NamedTuple):
    """What the gradebook takes, by grade id."""

    # None where a person has to mark the cell.
    scores: dict[str, float | None]
    unanswered: set[str]
    # The cells that a person has to look at, each with a digest of what there is to see.
    for_review: dict[str, str]
    flags: list[str]


class _Written(NamedTuple):
    """A cell of the student's that is not as it was released."""

    # The index of the released cell that it is, or follows.
    place: int
    grade_id: str
    is_code: bool
    source: str


def graded_notebook(
    released: Released, course: Course, submission: Submission, report: Report
) -> tuple[dict[str, Any], Marks]:
    results = {result.id: result for result in report.exercises}
    exercises = {scored.cell: name for name, scored in released.scored(course).items()}
    work = _Work(released, submission, results)
    marks = Marks({}, set(), {}, report.flags)
    cells = [dict(cell) for cell in released.cells]
    rubrics: dict[int, list[Cell]] = {}
    for name, place in released.places.items():
        cell = cells[place]
        if has_flag(cell, "task"):
            cell["source"] = released.full_texts.get(name, cell["source"])
        if has_flag(cell, "solution"):
            _fill_in(cell, work.take_answer(place, cell), marks)
        if name in exercises:
            exercise = course.catalogue[exercises[name]]
            _score(cell, exercise, results.get(exercise.id), marks)
            if isinstance(exercise, WrittenQuestion) and released.shows_rubrics:
                rubrics[place] = [_rubric_cell(exercise)]
    shown = [_prose_cell("\n".join(report.notes))] if report.notes else []
    extras = work.remaining()
    shown += extras.get(-1, [])
    for place, cell in enumerate(cells):
        shown += [cell, *extras.get(place, ()), *rubrics.get(place, ())]
    for number, cell in enumerate(shown):
        cell["id"] = f"cell-{number}"
    return released.frame | {"cells": shown}, marks


def _fill_in(cell: Cell, answer: str | None, marks: Marks) -> None:
    name = grade_id(cell)
    if answer is None:
        marks.unanswered.add(name)
    else:
        cell["source"] = answer if cell["cell_type"] == "code" else _prose(answer)
    if has_flag(cell, "grade"):
        marks.scores[name] = 0.0 if answer is None else None
        if answer is not None:
            marks.for_review[name] = digest(answer)[:_DIGITS]


def _score(cell: Cell, exercise: Exercise, result: ExerciseResult | None, marks: Marks) -> None:
    """Give an exercise's cell the course's points and, if it is a check, its feedback."""
    name, worth = grade_id(cell), result.max_score if result else 0.0
    about = cell["metadata"]["nbgrader"]
    cell["metadata"] = cell["metadata"] | {"nbgrader": about | {"points": worth}}
    if result is None:
        marks.scores[name] = 0.0
        marks.for_review.pop(name, None)
    flags = [f for f in marks.flags if result and result.id in re.findall(r"\w+", f)]
    if flags:
        marks.for_review[name] = digest(marks.for_review.get(name), flags)[:_DIGITS]
    if has_flag(cell, "solution"):
        return
    lines = details(result, STORED_WIDTH) if result else [_LEFT_OUT]
    lines += [line for flag in flags for line in wrap(flag, "  Note: ", "        ", STORED_WIDTH)]
    if result and isinstance(exercise, StatementQuestion):
        lines += [f"  ({letter}) does not count." for letter in sorted(exercise.left_out)]
    if result and worth != about["points"]:
        lines += [f"  Its points were changed from {points(about['points'])} after the release."]
    marks.scores[name] = score = result.score if result else 0.0
    value = {"data": {"text/plain": repr(score)}, "metadata": {}, "execution_count": None}
    cell["outputs"] = [
        {"output_type": "stream", "name": "stdout", "text": unstyle("\n".join(lines)) + "\n"},
        {"output_type": "execute_result", **value},
    ]


class _Work:
    """The student's cells, from which each answer is taken out in turn."""

    def __init__(
        self, released: Released, submission: Submission, results: dict[str, ExerciseResult]
    ) -> None:
        self._results = results
        self._cells: list[_Written] = []
        self._untouched: set[int] = set()
        for cells in _cells_by_file(submission):
            place = -1
            for cell in (cell for cell in cells if not carries_grader(cell)):
                source, name = cell["source"].replace("\r\n", "\n"), grade_id(cell)
                alike = released.places_by_text.get(source.strip(), [])
                if name in released.places:
                    place = released.places[name]
                else:
                    place = next((each for each in alike if each > place), place)
                if place in alike:
                    self._untouched.add(place)
                elif not alike:
                    is_code = cell["cell_type"] == "code"
                    self._cells.append(_Written(place, name, is_code, source))

    def take_answer(self, place: int, released: Cell) -> str | None:
        """What to show as the student's answer, or None if there is surely none."""
        name = grade_id(released)
        result = self._results.get(name)
        own = [cell for cell in self._cells if cell.grade_id == name]
        if result and result.answer and result.status != "not_started":
            return self._take_words(result) if result.is_written else self._take_code(result, own)
        if own:
            return self._take(own[0])
        if not has_flag(released, "grade"):
            is_elsewhere = result and result.status != "not_started"
            return f"# Graded from {result.location}" if result and is_elsewhere else None
        # No program reads a manually graded cell, so a zero needs certainty.
        has_neighbour = any(
            cell.place in (place - 1, place)
            and not cell.grade_id
            and cell.source.strip()
            and cell.is_code == (released["cell_type"] == "code")
            for cell in self._cells
        )
        is_lost = place not in self._untouched and result is None
        return _MISPLACED if has_neighbour or is_lost else None

    def _take_words(self, result: ExerciseResult) -> str:
        self._cells = [
            cell
            for cell in self._cells
            if cell.grade_id not in ("", result.id) or cell.source.strip() not in result.answer
        ]
        return result.answer

    def _take_code(self, result: ExerciseResult, own: list[_Written]) -> str:
        """The answer's own cell if it was that one which counted, and else the code that did."""
        definition = _definition(result)
        for cell in own:
            _, found, after = cell.source.rpartition(definition)
            if found and after.partition("\n")[0].lstrip()[:1] in ("", "#"):
                return self._take(cell)
        for cell in self._cells:
            if cell.source.strip() == definition and cell not in own:
                self._take(cell)
                break
        return f"# Graded from {result.location}\n{result.answer.strip()}"

    def _take(self, cell: _Written) -> str:
        self._cells.remove(cell)
        return cell.source

    def remaining(self) -> dict[int, list[Cell]]:
        """The student's other cells, by the place that they follow."""
        extras: dict[int, list[Cell]] = {}
        for cell in self._cells:
            if rest := without_kit_lines(cell.source).strip("\n"):
                shown = _code_cell(rest) if cell.is_code else _prose_cell(rest)
                extras.setdefault(cell.place, []).append(shown)
        return extras


def _cells_by_file(submission: Submission) -> list[list[Cell]]:
    return [
        file.cells if file.is_notebook else [_code_cell(file.chunks[0].text)]
        for file in dict.fromkeys(submission.files.values())
    ]


def _definition(result: ExerciseResult) -> str:
    """The graded code has the answer's imports and helpers too, which may be in other cells."""
    statements = _STATEMENT_START.split(result.answer.strip())
    starts = (f"def {result.id}(", f"{result.id} =")
    return next((s for s in reversed(statements) if s.startswith(starts)), statements[-1]).strip()


def _code_cell(source: str) -> Cell:
    return {
        "cell_type": "code",
        "metadata": {},
        "source": source,
        "outputs": [],
        "execution_count": None,
    }


def _rubric_cell(question: WrittenQuestion) -> Cell:
    lines = ["For the marker only.", *(f"- {line}" for line in question.rubric), ""]
    cell = _prose_cell("\n".join([*lines, f"Model answer: {question.model_answer}"]))
    return cell | {"metadata": {"tags": [FOR_MARKERS]}}


def _prose_cell(text: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": _prose(text)}


def _prose(text: str) -> str:
    """Inside <pre>, neither Markdown nor MathJax acts on a student's text."""
    return f'<pre style="{_PROSE_STYLE}">{html.escape(text, quote=False)}</pre>'
