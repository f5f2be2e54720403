"""What an experiment gives back. It is plain data, which the page then draws."""

from collections.abc import Callable
from typing import Any, NamedTuple

from grader.study.lab.functions import StudentFunctions


class Chart(NamedTuple):
    title: str
    across: str
    up: str
    # Each label's xs and ys. A single point is drawn as a mark.
    lines: dict[str, tuple[Any, Any]]
    is_logarithmic: bool = False


class Findings(NamedTuple):
    charts: list[Chart]
    # Sentences whose numbers and comparisons come from this run.
    conclusions: list[str]


class Topic(NamedTuple):
    """Experiments that share one stand together on the page."""

    title: str = "Experiments"
    introduction: str = ""
    footnote: str = ""


class Experiment(NamedTuple):
    title: str
    method: str
    run: Callable[[StudentFunctions], Findings]
    topic: Topic = Topic()


class ExperimentResult(NamedTuple):
    experiment: Experiment
    findings: Findings | None = None
    # Without findings: the exercises to solve first, or else what went wrong.
    needs: tuple[str, ...] = ()
    problem: str = ""
    # Once its charts are drawn: each one's image and description.
    pictures: tuple[tuple[str, str], ...] = ()

    def with_fault(self, cause: str) -> "ExperimentResult":
        """For a mistake in the course's own code, which the student cannot mend."""
        problem = f"The experiment itself has a fault ({cause}). Please tell your instructor."
        return ExperimentResult(self.experiment, problem=problem)
