"""Running the experiments, so that whatever goes wrong in one costs only that one."""

from collections.abc import Iterator

import numpy as np

from grader.grading.engine import Grader
from grader.study.lab import curves, forecasts, gradients
from grader.study.lab.findings import Experiment, Outcome
from grader.study.lab.student import Halted, LeftOut, Student, Unsolved
from grader.submissions.reader import Submission

EXPERIMENTS = (*gradients.EXPERIMENTS, *curves.EXPERIMENTS, *forecasts.EXPERIMENTS)


def run(grader: Grader, submission: Submission) -> Iterator[Outcome | None]:
    """An outcome for each experiment in turn, or None for one that the course leaves out."""
    report = grader.grade(submission)
    seconds = grader.course.submission_seconds / len(EXPERIMENTS)
    # One child serves them all, since a student's imports can take longer than an experiment.
    with grader.open(submission) as session:
        for experiment in EXPERIMENTS:
            yield _outcome(experiment, Student(session, report, seconds))


def _outcome(experiment: Experiment, student: Student) -> Outcome | None:
    try:
        with np.errstate(all="raise", under="ignore"):
            return Outcome(experiment, experiment.run(student))
    except LeftOut:
        return None
    except Unsolved as unsolved:
        return Outcome(experiment, needs=unsolved.args)
    except Halted as halted:
        return Outcome(experiment, problem=str(halted))
    except FloatingPointError:
        return Outcome(experiment, problem="Its numbers grew too large, or stopped making sense.")
