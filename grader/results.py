"""The one result that every reporter renders. It holds no hidden input and no seed."""

from dataclasses import dataclass, field
from typing import Literal

SCHEMA = 1

Status = Literal["passed", "partial", "failed", "not_started", "error", "pending"]


@dataclass(frozen=True)
class Curve:
    """A student's values beside the right ones, at practice inputs. None is a non-finite value."""

    call: str
    variable: str
    inputs: list[float]
    given: list[float | None]
    expected: list[float]


@dataclass(frozen=True)
class ExerciseResult:
    id: str
    status: Status
    # The part of max_score that is earned, from 0 to 1.
    share: float
    max_score: float
    mistakes: list[str] = field(default_factory=list)
    message: str = ""
    location: str = ""
    categories: dict[str, bool] = field(default_factory=dict)
    # Faulty prerequisites that it calls, and is not charged for.
    credited_for: list[str] = field(default_factory=list)
    output: str = ""
    curve: Curve | None = None
    # The definition that was graded, or the words of a written answer.
    answer: str = ""
    # The statements that were marked wrongly, as their texts.
    missed: list[str] = field(default_factory=list)
    is_keyed: bool = False
    is_written: bool = False
    # A caption and MathML, for an exercise with a formula that needs work.
    formula: tuple[str, str] | None = None

    @property
    def score(self) -> float:
        return min(round(self.share * self.max_score, 6), self.max_score)

    @property
    def is_done(self) -> bool:
        return self.status in ("passed", "pending")

    @property
    def needs_work(self) -> bool:
        return self.status in ("partial", "failed", "error")


@dataclass(frozen=True)
class SectionResult:
    id: str
    title: str
    exercises: list[ExerciseResult]

    @property
    def score(self) -> float:
        return round(sum(exercise.score for exercise in self.exercises), 6)

    @property
    def max_score(self) -> float:
        return round(sum(exercise.max_score for exercise in self.exercises), 6)

    @property
    def pending(self) -> float:
        """Points that only the hidden keys can award."""
        return round(sum(e.max_score for e in self.exercises if e.status == "pending"), 6)


@dataclass(frozen=True)
class Report:
    title: str
    submission: str
    sections: list[SectionResult]
    hidden_checks: bool
    confinement: list[str]
    notes: list[str] = field(default_factory=list)
    # Those of the notes that the instructor has to see, since a mark may depend on them.
    flags: list[str] = field(default_factory=list)
    # The ids of the exercises, in the order in which they are taught.
    lesson: list[str] = field(default_factory=list)

    @property
    def exercises(self) -> list[ExerciseResult]:
        return [exercise for section in self.sections for exercise in section.exercises]

    @property
    def score(self) -> float:
        return round(sum(section.score for section in self.sections), 6)

    @property
    def max_score(self) -> float:
        return round(sum(section.max_score for section in self.sections), 6)

    @property
    def pending(self) -> float:
        return round(sum(section.pending for section in self.sections), 6)

    @property
    def left_to_do(self) -> list[ExerciseResult]:
        """In the order of the lesson."""
        place = {name: number for number, name in enumerate(self.lesson)}
        left = (exercise for exercise in self.exercises if not exercise.is_done)
        return sorted(left, key=lambda exercise: place.get(exercise.id, 0))

    @property
    def next_exercise(self) -> ExerciseResult | None:
        return next(iter(self.left_to_do), None)
