"""What each table is compiled from, so that a change to a course compiles little anew."""

import hashlib
import re
from typing import Any

from grader.course.exercises import CodeExercise, Exercise, FormulaExercise

# These follow from one formula and those that it calls. Mutants draw on all of a course's.
_OF_ONE_FORMULA = ("reference", "practice", "curves", "chart", "typeset", "explanation")
_OF_CODE = ("calls", "returns", "effect", "slack", "per_example", "spellings", "advice", "needs")


def subjects(
    catalogue: dict[str, Exercise],
    preambles: dict[str, tuple[str, ...]],
    lookalikes: dict[str, dict[str, str]],
) -> dict[tuple[str, str], str]:
    """By kind and name. Any table that is not here depends on the whole course."""
    formulas = {name: e for name, e in catalogue.items() if isinstance(e, FormulaExercise)}
    facts = {
        name: (name, each.formula._replace(origin=""), each.spellings, each.needs)
        for name, each in formulas.items()
    }
    all_formulas = _digest(facts, lookalikes)
    all_code = _digest(
        all_formulas, preambles, {n: e.source for n, e in catalogue.items() if e.source}
    )
    found: dict[tuple[str, str], str] = {}
    for name, each in catalogue.items():
        if name in formulas:
            used = _used_by(name, formulas)
            own = _digest([facts[other] for other in formulas if other in used])
            found |= {(kind, name): own for kind in _OF_ONE_FORMULA}
            found["mutants", name] = all_formulas
        elif isinstance(each, CodeExercise):
            own = _digest(all_code, [getattr(each, field) for field in _OF_CODE])
            found |= {("practice", name): own, ("mutants", name): own}
    return found


def _used_by(name: str, formulas: dict[str, FormulaExercise]) -> set[str]:
    used, waiting = set(), [name]
    while waiting:
        if (name := waiting.pop()) in formulas and name not in used:
            used.add(name)
            each, formula = formulas[name], formulas[name].formula
            waiting += [formula.name, formula.derivative_name, *each.needs]
            waiting += re.findall(r"\w+", " ".join([formula.expression, *each.spellings]))
    return used


def _digest(*facts: Any) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()
