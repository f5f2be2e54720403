"""Grading answers for the audit, one to each of many exercises in one submission."""

import itertools
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from grader.course import Course, Exercise
from grader.course.exercises import FormulaExercise
from grader.course.sources import shared_preamble
from grader.formulas import numeric
from grader.grading.engine import Grader
from grader.submissions.reader import from_source

# Fixed, so that an audit passes or fails alike on every run.
_SEEDS = range(6)
# Each answer gets the solutions of all the others, so that one's fault cannot hide another's.
_SUBMISSION = """
from functools import cache
@cache
def _solutions():
    names = {{"__name__": "solutions"}}
    for source in {sources!r}:
        exec(source, names)
    return names
@cache
def _answer(name, source, stands_alone):
    names = {{"__name__": "answer"}} if stands_alone else dict(_solutions())
    exec(source, names)
    return names[name]
"""


def definition(exercise: Exercise, source: str) -> str:
    """A formula's reference or mutant is an expression."""
    if not isinstance(exercise, FormulaExercise):
        return source
    return f"def {exercise.signature}:\n    return _evaluate({source!r}, dict(locals()))\n"


def passing(
    grader: Grader,
    answers: Mapping[Any, Iterable[str]],
    category: str = "",
    stands_alone: bool = False,
) -> list[tuple[Any, str]]:
    """Those that pass under every seed. One submission tries an answer to each exercise."""
    found: list[tuple[Any, str]] = []
    for sources in itertools.zip_longest(*answers.values()):
        left = {each: source for each, source in zip(answers, sources, strict=True) if source}
        for seed in _SEEDS:
            passed = passed_by(replace(grader, seed=seed), left, category, stands_alone)
            left = {each: left[each] for each in passed}
        found += left.items()
    return found


def passed_by(
    grader: Grader, answers: Mapping[Any, str], category: str = "", stands_alone: bool = False
) -> list[Any]:
    """The exercises that earn full marks, or else that hold in `category`."""
    if not answers:
        return []
    course = grader.course
    sources = [*shared_preamble(course), *_called_by("\n".join(answers.values()), course)]
    text = _SUBMISSION.format(sources=sources) + "".join(
        f"def {each.id}(*args, **kwargs):\n"
        f"    return _answer({each.id!r}, {source!r}, {stands_alone})(*args, **kwargs)\n"
        for each, source in answers.items()
    )
    submission = from_source("the audit", {"answers.py": text}, course)
    report = grader.grade(submission, list(answers), explain=False)
    return [
        course.catalogue[result.id]
        for result in report.exercises
        if (result.categories.get(category) if category else result.status == "passed")
    ]


def _called_by(code: str, course: Course) -> list[str]:
    """Only the solutions that it may reach, since each child has to compile them."""
    evaluator = Path(numeric.__file__).read_text(encoding="utf-8")
    sources = {
        "_evaluate": f"exec({evaluator!r}, _numeric := {{}}); _evaluate = _numeric['evaluate']",
        **{name: each.source for name, each in course.catalogue.items()},
    }
    unreached, texts = dict(sources), [code, *shared_preamble(course)]
    for text in texts:
        texts += [unreached.pop(name) for name in re.findall(r"\w+", text) if name in unreached]
    return [source for name, source in sources.items() if name not in unreached]
