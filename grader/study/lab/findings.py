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
