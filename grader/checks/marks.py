"""Reading the mark that says which exercises a check is for.

    @pytest.mark.checks("sigmoid", "tanh", category="values", advice="Shown if it fails.")

"formulas" stands for every exercise that has one.
"""

import pytest

from grader.checks.batches import kinds_of_batch
from grader.course.exercises import EXERCISES
from grader.errors import GraderFault
from grader.text import suggestion


def exercises_of(metafunc: pytest.Metafunc) -> list[str]:
    marker = metafunc.definition.get_closest_marker("checks")
    if marker is None or "answer" not in metafunc.fixturenames:
        raise GraderFault(f"{metafunc.function.__name__} needs `checks` and `answer`.")
    names = [name for name in marker.args if name != "formulas"]
    if "formulas" in marker.args:
        is_variant = marker.kwargs.get("category") == "variants"
        with_formula = [exercise for exercise in EXERCISES.values() if exercise.formula]
        names += [e.id for e in with_formula if not is_variant or "variants" in kinds_of_batch(e)]
    for name in set(names) - EXERCISES.keys():
        raise GraderFault(f"'{name}' is no exercise.{suggestion(name, EXERCISES)}")
    return names
