"""The notebook in a course's release/ folder: what it sets, and which courses can grade it."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from grader.course import DEFAULT_LIMITS, Course, Exercise
from grader.course.questions import StatementQuestion
from grader.errors import KitError
from grader.submissions.notebook import grade_id
from grader.text import listing, printable

Cell = dict[str, Any]
_CHECK = re.compile(r'^from grader\.notebook import check\ncheck\("(\w+)"(.*)\)', re.MULTILINE)
_NUMBER = re.compile(r"(\w+)=([\d.]+)")
_COMMENT = re.compile(r"#.*")


def checked_exercise(source: str) -> str:
    """The exercise that a cell is the kit's check of, if it is one."""
    call = _CHECK.search(source)
    return call[1] if call else ""


def has_flag(cell: Cell, name: str) -> bool:
    return bool(cell["metadata"].get("nbgrader", {}).get(name))


def carries_grader(cell: Cell) -> bool:
    return grade_id(cell) == "kit" or str(cell["source"]).startswith("# activation-kit:")


def _as_asked(exercise: Exercise, original: Exercise | None) -> Exercise:
    """A statement that students never saw cannot be put back."""
    if not isinstance(exercise, StatementQuestion) or not isinstance(original, StatementQuestion):
        return exercise
    unseen = exercise.statements.keys() - set(original.parts)
    asked = replace(exercise, left_out=exercise.left_out | unseen)
    if exercise.parts and not asked.parts:
        raise KitError(f"The course sets no statement of {exercise.id} that students were given.")
    return asked


class Scored(NamedTuple):
    """The cell that holds an exercise's marks."""

    cell: str
    points: float
    # What the course gave it at the release. Points edited in the notebook differ from this.
    course_points: float | None


class Released:
    def __init__(self, path: Path, full_texts: dict[str, str], shows_rubrics: bool) -> None:
        """`full_texts`, by grade id, still have the hidden tests and mark schemes."""
        if not path.is_file():
            raise KitError(f"{path} does not exist. Run `nbgrader generate_assignment` first.")
        self.name, self.full_texts, self.shows_rubrics = path.name, full_texts, shows_rubrics
        self._stem = path.stem
        notebook = json.loads(path.read_bytes())
        cells = (cell | {"source": "".join(cell["source"])} for cell in notebook.pop("cells"))
        self.frame: dict[str, Any] = notebook
        self.cells = [cell for cell in cells if not carries_grader(cell)]
        self.places = {grade_id(c): place for place, c in enumerate(self.cells) if grade_id(c)}
        self.places_by_text: dict[str, list[int]] = {}
        for place, cell in enumerate(self.cells):
            self.places_by_text.setdefault(cell["source"].strip(), []).append(place)
        self.checks: dict[str, Scored] = {}
        self._manual: dict[str, float] = {}
        self._limits: dict[str, Any] = {}
        for cell in (cell for cell in self.cells if has_flag(cell, "grade")):
            name, points = grade_id(cell), float(cell["metadata"]["nbgrader"]["points"])
            if has_flag(cell, "solution"):
                self._manual[name] = points
                continue
            self._require_plain_check(name, full_texts.get(name, cell["source"]))
            call = self._require_plain_check(name, cell["source"])
            numbers = {key: float(number) for key, number in _NUMBER.findall(call[2])}
            self.checks[call[1]] = Scored(name, points, numbers.get("points"))
            self._limits |= {key: numbers[key] for key in DEFAULT_LIMITS if key in numbers}

    def _require_plain_check(self, name: str, source: str) -> re.Match[str]:
        call = _CHECK.search(source)
        if call and not _COMMENT.sub("", source.replace(call[0], "", 1)).strip():
            return call
        raise KitError(
            f"The test cell '{printable(name)}' in {self.name} holds tests of your own, which would"
            " not be run. They go into checks/test_*.py of a course folder (see `grade new`), or"
            " into another assignment. Take them out of source/, and run"
            " `nbgrader generate_assignment --force`."
        )

    @property
    def needs_own_course(self) -> bool:
        return bool(self._about.get("own_course") or self._about.get("variant"))

    @property
    def _about(self) -> dict[str, Any]:
        return dict(self.frame["metadata"].get("activation_kit", {}))

    def scored(self, course: Course) -> dict[str, Scored]:
        """By exercise: the check cells, and the cells of the course's written answers."""
        return self.checks | {
            name: Scored(name, points, course.points.get(name))
            for name, points in self._manual.items()
            if name in course.catalogue and course.catalogue[name].is_written
        }

    def as_set(self, course: Course) -> Course:
        """`course` with the exercises, points and time limits that the notebook states."""
        self._require_keys(course, self.checks)
        points = {name: scored.points for name, scored in self.scored(course).items()}
        return replace(course, name=self._stem, points=points, **self._limits)

    def under(self, course: Course, original: Course) -> Course:
        """`course` for this notebook, which was released with `original`."""
        scored = self.scored(course) | self.scored(original)
        self._require_keys(course, scored)
        points = {
            name: scored[name].points if points == scored[name].course_points else points
            for name, points in course.points.items()
            if name in scored
        }
        if not points:
            raise KitError(f"The course leaves out every exercise of {self.name}.")
        catalogue = {
            name: _as_asked(exercise, original.catalogue.get(name))
            for name, exercise in course.catalogue.items()
        }
        return replace(course, name=self._stem, points=points, catalogue=catalogue)

    def _require_keys(self, course: Course, exercises: dict[str, Scored]) -> None:
        which = f"the course in {course.path}" if course.path else "the built-in course"
        advice = "Give the course that it was released with, or an edited copy, with --course."
        if lacking := [name for name in exercises if name not in course.catalogue]:
            raise KitError(
                f"{self.name} has exercises that {which} lacks:"
                f" {printable(listing(lacking))}. {advice}"
            )
        variants = [self._about.get("variant") or "", course.variant]
        if variants[0] != variants[1]:
            ours, theirs = (f"variant '{printable(v)}'" if v else "no variant" for v in variants)
            raise KitError(
                f"{self.name} was released with {ours}, but {which} has {theirs}, and so other"
                f" keys. {advice}"
            )
