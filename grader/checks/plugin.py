"""The pytest plugin that gives each check the exercises that it is for.

    @pytest.mark.checks("one", "another", category="values", advice="Shown if it fails.")

A check takes `answer`. One of a key also takes `part`, and is run for each.
"""

from collections.abc import Callable, Collection, Mapping

import pytest

from grader.course import Course, Exercise
from grader.course.exercises import CodeExercise, FormulaExercise
from grader.course.questions import ChoiceQuestion, NumberQuestion, Question, StatementQuestion
from grader.course.tables import table
from grader.errors import KitError
from grader.text import suggestion

# In the order in which they run. "variants" is the part of "values" with other parameters or
# batches. Keyed answers have a "form" that anyone can check, and then the "key".
CODE_CATEGORIES = ("values", "variants", "inputs", "stability")
KEY_CATEGORIES = ("form", "key")
_OPTIONS = ("category", "advice", "batch")
# These stand for all exercises of a kind.
_GROUPS: dict[str, type[Exercise] | tuple[type[Exercise], ...]] = {
    "formulas": FormulaExercise,
    "probed": (FormulaExercise, CodeExercise),
    "unprobed": CodeExercise,
    "numbers": NumberQuestion,
    "statements": StatementQuestion,
    "choices": ChoiceQuestion,
}


def parametrize(
    metafunc: pytest.Metafunc, course: Course, is_wanted: Callable[[Exercise], bool]
) -> None:
    where = f"{metafunc.definition.path}: {metafunc.function.__name__}"
    marker = metafunc.definition.get_closest_marker("checks")
    if marker is None or "answer" not in metafunc.fixturenames:
        raise KitError(f"{where} needs the mark `checks` and the argument `answer`.")
    if not marker.args or not all(isinstance(name, str) for name in marker.args):
        raise KitError(f'{where} must name what it checks, as in checks("one", "another").')
    for option, value in marker.kwargs.items():
        if option not in _OPTIONS:
            raise KitError(
                f"{where} has the unknown option '{option}'.{suggestion(option, _OPTIONS)}"
            )
        if not isinstance(value, str):
            raise KitError(f"{where}: its {option} must be some text in quotes.")
    for name in marker.args:
        if name not in course.catalogue and name not in _GROUPS:
            hint = suggestion(str(name), course.catalogue)
            raise KitError(f"{where} checks '{name}', which is no exercise.{hint}")
    wanted = [exercise for exercise in course.catalogue.values() if is_wanted(exercise)]
    chosen = [each for each in wanted if _is_named(each, marker.args, marker.kwargs, course)]
    if "part" in metafunc.fixturenames and all(isinstance(each, Question) for each in chosen):
        parts = [(e.id, part) for e in chosen if isinstance(e, Question) for part in e.parts]
        metafunc.parametrize(("answer", "part"), parts, indirect=["answer"])
    else:
        metafunc.parametrize("answer", [exercise.id for exercise in chosen], indirect=True)


def _is_named(
    exercise: Exercise, names: Collection[str], options: Mapping[str, str], course: Course
) -> bool:
    category = options.get("category")
    if exercise.id in names:
        return True
    if not any(isinstance(exercise, _GROUPS[name]) for name in names if name in _GROUPS):
        return False
    if isinstance(exercise, Question):
        return category != "key" or exercise.has_key
    # The kit's own check of a batch is for those that have it. A course's is for all of the kind.
    batches = table(course, "practice", exercise.id).batches
    if "unprobed" in names:
        return not batches
    return "probed" not in names or options.get("batch", category) in batches
