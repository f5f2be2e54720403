"""The probes of an exercise without a formula: its calls, and what its solution gives for them."""

import copy
import re
from functools import cache
from typing import Any

import numpy as np

from grader.course import Course
from grader.course.exercises import CodeExercise
from grader.course.sources import shared_preamble
from grader.errors import KitError
from grader.formulas.inputs import Draw
from grader.probes import Batch, Feature, Probe, as_numbers, probe
from grader.probes.reading import Form
from grader.sandbox.calls import Function, evaluated
from grader.text import printable

_DRAWS = ("real", "signed", "integers", "labels")


def is_drawn(call: str) -> bool:
    return bool(re.search(rf"(?<![\w.])({'|'.join(_DRAWS)})\(", call))


@cache
def solutions(course: Course) -> dict[str, Any]:
    """The instructor's own functions, run in this process."""
    namespace: dict[str, Any] = {}
    sources = [*shared_preamble(course), *(each.source for each in course.catalogue.values())]
    for source in sources:
        try:
            exec(source, namespace)
        except (Exception, SystemExit) as error:
            start = printable(source.partition("\n")[0])
            raise KitError(f"The solutions fail at `{start}`: {printable(repr(error))}.") from error
    return namespace


def batch(course: Course, exercise: CodeExercise, category: str, seed: int | None) -> Batch:
    """With no seed, the practice calls. With one, those that draw, or all if none takes inputs."""
    draw, probes = Draw(f"{seed} {exercise.id} {category}"), []
    if seed is None:
        draw.decimals = 3
    names = {"function": Function} | {name: getattr(draw, name) for name in _DRAWS}
    for text in exercise.calls.get(category, ()):
        if seed is None or is_drawn(text) or not text.strip():
            try:
                with np.errstate(all="ignore"):
                    args = evaluated(f"(lambda *args: args)({text})", names)
                    probes.append(_probe(course, exercise, category, args))
            except KitError:
                raise
            except (Exception, SystemExit) as error:
                call, cause = printable(f"{exercise.id}({text})"), printable(str(error))
                raise KitError(
                    f"{exercise.origin} has a call that fails: {call}: {cause}"
                ) from error
    return Batch(probes)


def plain(value: Any) -> Any:
    """As it would come back from the sandbox."""
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    is_number = isinstance(value, (int, float, np.ndarray, np.generic))
    return np.asarray(value, float) if is_number else None


def _probe(course: Course, exercise: CodeExercise, category: str, args: tuple[Any, ...]) -> Probe:
    result = solutions(course)[exercise.id](*copy.deepcopy(args))
    value, form = plain(result), _form(exercise, args, result)
    right = form.numbers(value, args) if form else as_numbers(value)
    if right is None or not np.isfinite(right).all():
        raise ValueError(
            "its solution, or its effect, gives no finite numbers or tuple of them. Leave out"
            " 'calls', and judge any other result with a check."
        )
    slack = evaluated(exercise.slack or "0.0", dict(zip(exercise.arguments, args, strict=False)))
    if isinstance(slack, tuple) and form:
        each = zip(slack, form.parts.values(), strict=True)
        slack = np.concatenate([np.broadcast_to(part, shape) for part, shape in each], axis=None)
    return probe(args, right, _feature(category, args), slack)._replace(form=form)


def _form(exercise: CodeExercise, args: tuple[Any, ...], result: Any) -> Form | None:
    is_tuple = isinstance(result, tuple) or len(exercise.returns) > 1
    if not is_tuple and not exercise.effect:
        return None
    items = list(result) if is_tuple else [result]
    names = exercise.returns or [f"result_{n}" for n in range(1, len(items) + 1)]
    if len(names) != len(items):
        raise ValueError(
            f"its solution gives {len(items)} results, and 'returns' names {len(names)}"
        )
    shapes = [(-1,) * np.ndim(item) if exercise.effect else np.shape(item) for item in items]
    parts = dict(zip(names, shapes, strict=True))
    value, meaning, at = exercise.effect or ("", "", "")
    places = evaluated(at or "()", dict(zip(exercise.arguments, args, strict=False)))
    labels = tuple(f"{each:.6g}" if isinstance(each, float) else str(each) for each in places)
    return Form(parts, is_tuple, value, meaning, exercise.arguments, labels)


def _feature(category: str, args: tuple[Any, ...]) -> Feature:
    def holds_integers(value: Any) -> bool:
        if isinstance(value, (list, tuple)):
            return any(map(holds_integers, value))
        return isinstance(value, np.ndarray) and value.dtype.kind == "i"

    if category != "inputs":
        return "large" if category == "stability" else ""
    if all(isinstance(arg, (int, float)) for arg in args):
        return "number"
    return "integers" if holds_integers(args) else "shape"
