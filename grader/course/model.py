"""A course: what there is to set, and how it is set."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from grader.course.entry import Entry
from grader.course.exercises import Exercise, Formula, FormulaExercise, Section
from grader.course.paths import BUILT_IN_COURSE, BUILT_IN_SOLUTIONS
from grader.course.questions import Question, Vocabulary
from grader.errors import KitError
from grader.storage import digest
from grader.text import printable, suggestion

# An honest call takes microseconds. Imports and waiting for a core are not counted against it.
DEFAULT_LIMITS = {"call_seconds": 3.0, "submission_seconds": 180.0}


class Late(NamedTuple):
    percent_per_day: float
    most: float

    def percent(self, days: float) -> float:
        """Each day that is begun counts."""
        return min(self.most, self.percent_per_day * max(0, math.ceil(days - 1e-9)))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Course:
    # The notebook's and the nbgrader assignment's.
    name: str
    title: str
    # The notebook's first words.
    opening: str
    # Every exercise, set or not, with prerequisites first.
    catalogue: dict[str, Exercise]
    all_sections: dict[str, Section]
    # By module, its docstring and the statements above its first function.
    preambles: dict[str, tuple[str, ...]]
    vocabulary: Vocabulary
    # By the sort of exercise, the titles and expressions of formulas that get written in its place.
    lookalikes: dict[str, dict[str, str]]
    # By question, the entry that its quiz is compiled from.
    practice: dict[str, Entry]
    # Where its checks and its lab are: the base's folder, then its own.
    folders: tuple[Path, ...]
    # Changes with anything that a table is compiled from.
    subject: str
    # The same for single tables, by kind and name, where less than the whole goes into them.
    subjects: dict[tuple[str, str], str]
    variant: str = ""
    # False in a student release, which has no hidden check and can compute no answer.
    has_keys: bool = True

    # The exercises that are set, in the order of a report.
    points: dict[str, float] = field(default_factory=dict)
    call_seconds: float = DEFAULT_LIMITS["call_seconds"]
    submission_seconds: float = DEFAULT_LIMITS["submission_seconds"]
    late: Late | None = None
    forbid: tuple[str, ...] = ()
    show_keys: bool = False

    # The file or folder that it was loaded from. None for the built-in course.
    path: Path | None = None
    # Saved into a folder, these load as this course.
    own_files: dict[str, bytes] = field(default_factory=dict)

    @cached_property
    def exercises(self) -> list[Exercise]:
        return [self.catalogue[name] for name in self.points]

    @property
    def max_score(self) -> float:
        return round(sum(self.points.values()), 6)

    @cached_property
    def sections(self) -> list[Section]:
        return list(dict.fromkeys(exercise.section for exercise in self.exercises))

    @cached_property
    def lesson(self) -> dict[Section, list[Exercise]]:
        """In the order of teaching. A section waits for those that it builds on, if it can."""
        waiting = {s: [e for e in self.exercises if e.section == s] for s in self.sections}

        def is_ready(section: Section) -> bool:
            needs = {name for exercise in waiting[section] for name in exercise.needs}
            builds_on = {self.catalogue[name].section for name in needs if name in self.points}
            return builds_on.isdisjoint(waiting.keys() - {section})

        taught = {}
        while waiting:
            section = next(filter(is_ready, waiting), next(iter(waiting)))
            taught[section] = waiting.pop(section)
        return taught

    @cached_property
    def modules(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(section.module for section in self.all_sections.values()))

    @cached_property
    def formulas(self) -> dict[str, Formula]:
        with_one = (e for e in self.catalogue.values() if isinstance(e, FormulaExercise))
        return {exercise.formula.name: exercise.formula for exercise in with_one}

    @cached_property
    def digest(self) -> str:
        """Changes with anything of the course's that can change a report."""
        parts = [e.parts for e in self.exercises if isinstance(e, Question)]
        limits = (self.call_seconds, self.submission_seconds)
        keys = (self.has_keys, self.show_keys)
        facts = (self.subject, self.title, self.points, parts, limits, self.forbid, keys)
        return digest(*facts)

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        """Two courses are equal if they grade alike, so that they share what is cached."""
        return isinstance(other, Course) and self.digest == other.digest

    def shows_key_of(self, exercise: Exercise) -> bool:
        """What is left out may be kept for an exam."""
        return self.show_keys and exercise.id in self.points

    @property
    def secrets(self) -> tuple[Path, ...]:
        """What student code must be unable to read."""
        return (*self.folders, BUILT_IN_COURSE, BUILT_IN_SOLUTIONS)

    def select(self, ids: Iterable[str]) -> list[Exercise]:
        """The exercises named by these exercise or section ids; all of them for no ids."""
        known = [*self.points, *(section.id for section in self.sections)]
        in_any_case = {name.lower(): name for name in known} | {name: name for name in known}
        chosen = []
        for name in ids:
            if found := in_any_case.get(name) or in_any_case.get(name.lower()):
                chosen.append(found)
            elif name in self.catalogue or name in self.all_sections:
                raise KitError(f"'{name}' is left out of this course.")
            else:
                hint = suggestion(name, known)
                raise KitError(f"No exercise or section is called '{printable(name)}'.{hint}")
        return [e for e in self.exercises if not chosen or e.id in chosen or e.section.id in chosen]

    def with_prerequisites(self, exercises: Iterable[Exercise]) -> list[Exercise]:
        """In the order of grading."""
        needed = {name for exercise in exercises for name in (exercise.id, *exercise.needs)}
        return [exercise for name, exercise in self.catalogue.items() if name in needed]


def fresh_seed() -> int:
    """For the hidden inputs. It fits in the 53 bits that any JSON reader keeps."""
    return int.from_bytes(os.urandom(6))
