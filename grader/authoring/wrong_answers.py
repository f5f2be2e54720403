"""Submitting what should earn nothing: placeholders, mutants, and the code that students get."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from grader.authoring.submitting import definition, passed_by, passing
from grader.checks.suite import suite_of
from grader.course import Course, Exercise
from grader.course.cache import cached
from grader.course.exercises import CodeExercise, FormulaExercise
from grader.course.folder import PUBLIC
from grader.course.tables import subject_of
from grader.formulas import calls
from grader.formulas.values import reference
from grader.grading.engine import Grader
from grader.text import printable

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
    for each, source in dict(reversed(passing(grader, placeholders))).items():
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
    passed = [each for each, _ in passing(grader, distorted)]
    for each in distorted:
        if passed.count(each) == len(_DISTORTIONS):
            yield f"{each.origin} gives full marks whatever numbers are returned. Check them."


def surviving_mutants(grader: Grader) -> Iterator[str]:
    course = grader.course
    exercises = [e for e in course.exercises if isinstance(e, (CodeExercise, FormulaExercise))]
    # The formula itself must pass, or mutants could be losing their points to the harness.
    formulas = [each for each in exercises if isinstance(each, FormulaExercise)]
    right = {each: definition(each, reference(course, each.id).source) for each in formulas}
    passed = passed_by(replace(grader, seed=0), right, category="values")
    for each in (each for each in formulas if each not in passed):
        yield f"{each.origin}: the formula of {each.id} fails its own checks."
    found = {
        each: {
            definition(each, source): source for source in _vetted(course, each, "doubtful_mutants")
        }
        for each in exercises
    }
    for each, answer in passing(grader, found):
        source = " ".join(found[each][answer].split())
        remedy = " Add a call that tells it from the solution." * (each not in formulas)
        yield f"{each.origin}: {each.id} earns full marks as `{source}`.{remedy}"


def wrong_spellings(grader: Grader) -> Iterator[str]:
    """Mistakes are named by editing these, so a wrong one would give wrong advice."""
    course = grader.course
    for each in course.exercises:
        if isinstance(each, (CodeExercise, FormulaExercise)) and each.spellings:
            for number in _vetted(course, each, "wrong_spellings"):
                yield f"{each.origin}: spelling {number} of {each.id} is not a right answer."


def _vetted(course: Course, exercise: Exercise, function: str) -> Any:
    """What this function of `vetting` gives. It is kept, so a second audit needs no SymPy."""

    def derive() -> Any:
        from grader.formulas import vetting

        return getattr(vetting, function)(course, exercise)

    return cached(subject_of(course, "mutants", exercise.id), f"{function}-{exercise.id}", derive)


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
    for each, source in passing(grader, tried, category="values", stands_alone=True):
        yield f"Students get {tried[each][source]}, which computes {each.id}."


def _functions_in(content: bytes) -> Iterator[tuple[ast.FunctionDef, str]]:
    """Each with the file's code, less any statement that fails without the grader."""
    try:
        body = ast.parse(content).body
    except (SyntaxError, ValueError):
        return
    source = "".join(f"try: exec({ast.unparse(node)!r})\nexcept Exception: pass\n" for node in body)
    yield from ((node, source) for node in body if isinstance(node, ast.FunctionDef))
