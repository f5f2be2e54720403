"""Finding and running a course's experiments. Whatever goes wrong in one costs only that one."""

import importlib
import sys
import traceback
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path

import numpy as np

from grader.course import Course
from grader.errors import KitError
from grader.grading.engine import Grader
from grader.study.lab.findings import Chart, Experiment, ExperimentResult, Findings
from grader.study.lab.functions import Halted, LeftOut, StudentFunctions, Unsolved
from grader.submissions.reader import Submission
from grader.text import printable


def experiments_of(course: Course) -> list[Experiment]:
    """The `EXPERIMENTS` of each file in lab/, by file name, with the base's first."""
    folders = _folders(course)
    importlib.invalidate_caches()
    files = [file for folder in folders for file in sorted(folder.glob("[!._]*.py"))]
    found: list[Experiment] = []
    for name in dict.fromkeys(file.stem for file in files):
        try:
            module = importlib.import_module(f"{_package(folders)}.{name}")
        except Exception as error:  # The course's own code may raise anything.
            raise KitError(f"lab/{printable(name)}.py: {_described(error, folders)}.") from error
        listed = getattr(module, "EXPERIMENTS", [])
        if not isinstance(listed, (list, tuple)) or {*map(type, listed)} - {Experiment}:
            raise KitError(f"lab/{printable(name)}.py: EXPERIMENTS must be a list of Experiment.")
        found += listed
    return found


def _folders(course: Course) -> tuple[Path, ...]:
    return tuple(folder / "lab" for folder in course.folders)


@cache
def _package(folders: tuple[Path, ...]) -> str:
    """One package of all the folders: a course's file may import the base's, or replace it."""
    spec = ModuleSpec(f"course_lab_{abs(hash(folders))}", None, is_package=True)
    spec.submodule_search_locations = [str(folder) for folder in reversed(folders)]
    sys.modules[spec.name] = module_from_spec(spec)
    return spec.name


def _described(error: Exception, folders: tuple[Path, ...]) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).parent in folders]
    place = f", at line {own[-1].lineno} of {Path(own[-1].filename).name}" if own else ""
    return printable(f"{type(error).__name__}: {error}{place}")


def run(
    grader: Grader, submission: Submission, experiments: Sequence[Experiment]
) -> Iterator[ExperimentResult | None]:
    """A result for each experiment in turn, or None for one that the course leaves out."""
    course, report = grader.course, grader.grade(submission)
    seconds = course.submission_seconds / len(experiments)
    # One child serves them all, since a student's imports can take longer than an experiment.
    with grader.open(submission) as session:
        for experiment in experiments:
            yield _result(experiment, StudentFunctions(course, session, report, seconds))


def _result(experiment: Experiment, student: StudentFunctions) -> ExperimentResult | None:
    try:
        with np.errstate(all="raise", under="ignore"):
            findings = experiment.run(student)
        if not _is_well_formed(findings):
            raise TypeError("it must return Findings, with a list of Chart and a list of sentences")
        return ExperimentResult(experiment, findings)
    except LeftOut:
        return None
    except Unsolved as unsolved:
        return ExperimentResult(experiment, needs=unsolved.args)
    except Halted as halted:
        problem = str(halted)
    except FloatingPointError:
        problem = "Its numbers grew too large, or stopped making sense."
    except KitError:
        raise
    except Exception as error:  # The course's own code may raise anything.
        return ExperimentResult(experiment).with_fault(_described(error, _folders(student.course)))
    return ExperimentResult(experiment, problem=problem)


def _is_well_formed(findings: object) -> bool:
    return (
        isinstance(findings, Findings)
        and all(isinstance(part, (list, tuple)) for part in findings)
        and all(isinstance(chart, Chart) for chart in findings.charts)
    )
