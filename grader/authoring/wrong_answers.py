"""Submitting what should earn nothing: placeholders, mutants, and the code that students get."""

import ast
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from grader.checks.suite import suite_of
from grader.course import Course, Exercise
from grader.course.cache import cached
from grader.course.exercises import CodeExercise, FormulaExercise
from grader.course.folder import PUBLIC
from grader.course.sources import shared_preamble
from grader.course.tables import subject_of
from grader.formulas import calls, numeric, vetting
from grader.formulas.values import reference
from grader.grading.engine import Grader
from grader.submissions.reader import from_source
from grader.text import printable

# Fixed, so that an audit passes or fails alike on every run.
_SEEDS = range(6)
_PLACEHOLDERS = ("None", "0", "1", "args[0]", "0 * args[0]", "args[-1]")
_DISTORTIONS = ("1000 + 7 * x", "-1000 - 7 * x", "0 * x")
_DISTORTED = """
def distorted(x):
    if isinstance(x, dict):
        return {{key: distorted(item) for key, item in x.items()}}
    if isinstance(x, (list, tuple)):
        return [distorted(item) for item in x]
    return x + "?" if isinstance(x, str) else x if x is None else {change}
def {name}(*args, right={name}, **kwargs):
    return distorted(right(*args, **kwargs))
"""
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


def unguarded(grader: Grader) -> Iterator[str]:
    course = grader.course
    checks, exercises = suite_of(course).checks, []
    for each in course.exercises:
        if not isinstance(each, CodeExercise):
            continue  # A formula's probes and a question's key come with the entry.
        is_hidden = any(check.is_secret and not check.is_built_in for check in checks[each.id])
        is_drawn = any(map(calls.is_drawn, each.calls.get("values", ())))
        if each.arguments and not is_hidden and not is_drawn:
            yield (
                f"{each.origin} is tried only on inputs that students see, so they could memorise"
                " the results. Add to 'calls.values' one that draws, as real(3) does, or write a"
                " hidden check."
            )
        else:
            exercises.append(each)
    placeholders = {
        each: {
            f"def {each.id}(*args, **kwargs):\n    return {value}": value
            for value in _PLACEHOLDERS[: None if each.arguments else 1]
        }
        for each in exercises
    }
    for each, source in dict(reversed(_passing(grader, placeholders))).items():
        value = placeholders[each][source]
        if each.arguments:
            value = value.replace("args[0]", each.arguments[0])
            value = value.replace("args[-1]", each.arguments[-1])
        exercises.remove(each)
        yield f"{each.origin} gives full marks for `return {value}`. Add a check against it."
    distorted = {
        each: [_DISTORTED.format(name=each.id, change=change) for change in _DISTORTIONS]
        for each in exercises
        if not each.calls or each.effect
    }
    passed = [each for each, _ in _passing(grader, distorted)]
    for each in distorted:
        if passed.count(each) == len(_DISTORTIONS):
            yield f"{each.origin} gives full marks whatever numbers are returned. Check them."


def surviving_mutants(grader: Grader) -> Iterator[str]:
    course = grader.course
    exercises = [e for e in course.exercises if isinstance(e, (CodeExercise, FormulaExercise))]
    # The formula itself must pass, or mutants could be losing their points to the harness.
    formulas = [each for each in exercises if isinstance(each, FormulaExercise)]
    right = {each: _definition(each, reference(course, each.id).source) for each in formulas}
    passed = _passed(grader, right, category="values")
    for each in (each for each in formulas if each not in passed):
        yield f"{each.origin}: the formula of {each.id} fails its own checks."
    found = {
        each: {
            _definition(each, source): source
            for source in _kept(course, each, vetting.doubtful_mutants)
        }
        for each in exercises
    }
    for each, definition in _passing(grader, found):
        source = " ".join(found[each][definition].split())
        remedy = " Add a call that tells it from the solution." * (each not in formulas)
        yield f"{each.origin}: {each.id} earns full marks as `{source}`.{remedy}"


def wrong_spellings(grader: Grader) -> Iterator[str]:
    """Mistakes are named by editing these, so a wrong one would give wrong advice."""
    course = grader.course
    for each in course.exercises:
        if isinstance(each, (CodeExercise, FormulaExercise)) and each.spellings:
            for number in _kept(course, each, vetting.wrong_spellings):
                yield f"{each.origin}: spelling {number} of {each.id} is not a right answer."


def _kept(course: Course, exercise: Exercise, derive: Callable[[Course, Any], Any]) -> Any:
    name = f"{derive.__name__}-{exercise.id}"
    return cached(
        subject_of(course, "mutants", exercise.id), name, partial(derive, course, exercise)
    )


def answers_in_public_code(grader: Grader) -> Iterator[str]:
    """Tries each function of the course's own lab and practice checks as an answer."""
    course = grader.course
    own = [e for e in course.exercises if e.source and e.layer == len(course.folders) - 1]
    tried: dict[Exercise, dict[str, str]] = {each: {} for each in own}
    for file, content in course.own_files.items():
        if file.startswith(PUBLIC) and file.endswith(".py"):
            for function, source in _functions_in(content):
                count = len(function.args.args)
                for each in own:
                    if 0 < count - len(function.args.defaults) <= len(each.arguments) <= count:
                        answer = f"{source}\n{each.id} = {function.name}"
                        tried[each][answer] = f"{function.name} in {printable(file)}"
    for each, source in _passing(grader, tried, category="values", stands_alone=True):
        yield f"Students get {tried[each][source]}, which computes {each.id}."


def _functions_in(content: bytes) -> Iterator[tuple[ast.FunctionDef, str]]:
    """Each with the file's code, less any statement that fails without the grader."""
    try:
        body = ast.parse(content).body
    except (SyntaxError, ValueError):
        return
    source = "".join(f"try: exec({ast.unparse(node)!r})\nexcept Exception: pass\n" for node in body)
    yield from ((node, source) for node in body if isinstance(node, ast.FunctionDef))


def _definition(exercise: Exercise, source: str) -> str:
    """A formula's reference or mutant is an expression."""
    if not isinstance(exercise, FormulaExercise):
        return source
    return f"def {exercise.signature}:\n    return _evaluate({source!r}, dict(locals()))\n"


def _passing(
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
            passed = _passed(replace(grader, seed=seed), left, category, stands_alone)
            left = {each: left[each] for each in passed}
        found += left.items()
    return found


def _passed(
    grader: Grader, answers: Mapping[Any, str], category: str = "", stands_alone: bool = False
) -> list[Any]:
    """The exercises that earn full marks, or else that hold in `category`."""
    if not answers:
        return []
    course = grader.course
    evaluator = Path(numeric.__file__).read_text(encoding="utf-8")
    sources = [
        f"exec({evaluator!r}, _numeric := {{}}); _evaluate = _numeric['evaluate']",
        *shared_preamble(course),
        *(each.source for each in course.catalogue.values()),
    ]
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
