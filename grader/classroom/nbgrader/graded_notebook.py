"""The notebook that nbgrader shows for a submission: the released one, with the student's work and
the checks' outputs put in. So no deleted, doubled or edited cell can cost or earn anything."""

import json
import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from click import unstyle

from grader.course import DEFAULT_LIMITS, Course, parse_course
from grader.errors import KitError
from grader.reports import terminal
from grader.reports.markdown import verbatim
from grader.results import Report
from grader.submissions.notebook import grade_id, without_kit_lines
from grader.submissions.reader import Submission

Cell = dict[str, Any]
_CHECK_CALL = re.compile(r'^from grader\.notebook import check\ncheck\("(\w+)"', re.MULTILINE)
_LIMIT = re.compile(rf"({'|'.join(DEFAULT_LIMITS)})=([\d.]+)")


def checked_exercise(source: str) -> str:
    """The exercise that a cell is the kit's check of, if it is one."""
    call = _CHECK_CALL.search(source)
    return call[1] if call else ""


class Graded(NamedTuple):
    notebook: dict[str, Any]
    # By grade id. None where a person has to mark the cell.
    scores: dict[str, float | None]
    # The answer cells that are as they were released.
    unanswered: set[str]


class Released:
    """The notebook in a course's release/ folder."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise KitError(f"{path} does not exist. Run `nbgrader generate_assignment` first.")
        self._notebook = json.loads(path.read_bytes())
        self._cells = [c | {"source": "".join(c["source"])} for c in self._notebook["cells"]]
        self._points: dict[str, float] = {}
        self._limits: dict[str, Any] = {}
        for cell in self._cells:
            if _flag(cell, "grade") and not _flag(cell, "solution"):
                if not (name := checked_exercise(cell["source"])):
                    raise KitError(
                        f"The test cell '{grade_id(cell)}' in {path.name} is not one of the kit's,"
                        " and would not be run. Move it to another assignment."
                    )
                self._points[name] = float(cell["metadata"]["nbgrader"]["points"])
                self._limits |= {key: float(n) for key, n in _LIMIT.findall(cell["source"])}

    @property
    def course(self) -> Course:
        """The notebook says what is set, for how many points, and within what time."""
        return replace(parse_course(""), points=self._points, **self._limits)

    def with_work(self, submission: Submission, report: Report) -> Graded:
        answers, extras = self._sort_out(_student_cells(submission))
        results = {exercise.id: exercise for exercise in report.exercises}
        cells = [_text_cell("\n".join(report.notes))] if report.notes else []
        cells += extras.get("", [])
        graded = Graded(self._notebook | {"cells": cells}, {}, set())
        for released in self._cells:
            cell, name = dict(released), grade_id(released)
            if _flag(cell, "solution"):
                cell["source"] = answers.get(name, cell["source"])
                # Work in .py files is shown whole, under its first function.
                is_blank = name not in results or results[name].status == "not_started"
                if is_blank and cell["source"] == released["source"]:
                    graded.unanswered.add(name)
                if _flag(cell, "grade"):
                    graded.scores[name] = 0.0 if name in graded.unanswered else None
            elif _flag(cell, "grade"):
                result = results[checked_exercise(cell["source"])]
                cell["outputs"] = _outputs(
                    unstyle("\n".join(terminal.details(result))), result.score
                )
                graded.scores[name] = result.score
            cells += [cell, *(extras.get(name, []) if name else [])]
        for number, cell in enumerate(cells):
            cell["id"] = f"cell-{number}"
        return graded

    def _sort_out(self, cells: list[Cell]) -> tuple[dict[str, str], dict[str, list[Cell]]]:
        """Each answer's source by grade id, and the student's other cells by the id they follow."""
        stubs = {grade_id(c): c["source"] for c in self._cells if _flag(c, "solution")}
        as_released = {cell["source"].strip(): grade_id(cell) for cell in self._cells}
        answers: dict[str, str] = {}
        extras: dict[str, list[Cell]] = {}
        follows, marked = "", {grade_id(cell) for cell in cells}
        for cell in cells:
            source, name = cell["source"], grade_id(cell)
            if source.strip() in as_released:
                follows = as_released[source.strip()] or follows
                continue
            if name not in stubs:
                name = next(iter(re.findall(r"^def (\w+)", source, re.MULTILINE)), "")
                name = "" if name in marked else name
            if name in stubs and name not in answers:
                answers[name], follows = source, name
            elif rest := without_kit_lines(source).strip("\n"):
                is_code = cell["cell_type"] == "code"
                extras.setdefault(follows, []).append(
                    _code_cell(rest) if is_code else _text_cell(rest)
                )
        return answers, extras


@lru_cache(maxsize=4)
def _released(path: Path, modified: float) -> Released:
    return Released(path)


def released(path: Path) -> Released:
    return _released(path, path.stat().st_mtime if path.exists() else 0)


def _flag(cell: Cell, name: str) -> bool:
    return bool(cell["metadata"].get("nbgrader", {}).get(name))


def _student_cells(submission: Submission) -> list[Cell]:
    return [
        cell
        for file in dict.fromkeys(submission.files.values())
        for cell in (file.cells if file.is_notebook else [_code_cell(file.chunks[0].text)])
    ]


def _code_cell(source: str) -> Cell:
    return {
        "cell_type": "code",
        "metadata": {},
        "source": source,
        "outputs": [],
        "execution_count": None,
    }


def _text_cell(text: str) -> Cell:
    """Fenced, so that a student's HTML stays text in the instructor's browser."""
    return {"cell_type": "markdown", "metadata": {}, "source": "\n".join(verbatim(text))}


def _outputs(feedback: str, score: float) -> list[dict[str, Any]]:
    result = {"data": {"text/plain": repr(score)}, "metadata": {}, "execution_count": None}
    return [
        {"output_type": "stream", "name": "stdout", "text": feedback + "\n"},
        {"output_type": "execute_result", **result},
    ]
