"""What each table is compiled from, so that a change to a course compiles little anew."""

import re

from grader.course.exercises import CodeExercise, Exercise, FormulaExercise
from grader.storage import digest

# These follow from one formula and those that it calls.
_OF_ONE_FORMULA = ("reference", "practice", "curves", "chart", "typeset", "explanation")
_OF_CODE = ("calls", "returns", "effect", "slack", "per_example", "spellings", "advice", "needs")
# Or a large course would cost the square of its size.
_MOST_RELATIVES = 40


def relatives_of(
    exercise: FormulaExercise, catalogue: dict[str, Exercise]
) -> list[FormulaExercise]:
    """Those that take the same sort of inputs, so that a student may mix them up with it."""

    def sort(each: FormulaExercise) -> tuple[bool, bool, int]:
        formula = each.formula
        return formula.is_loss, formula.has_jacobian, len(formula.inputs)

    with_one = (each for each in catalogue.values() if isinstance(each, FormulaExercise))
    alike = [each for each in with_one if sort(each) == sort(exercise)]
    first = sorted(alike, key=lambda each: each.formula.name != exercise.formula.name)
    kept = set(first[:_MOST_RELATIVES])
    return [each for each in alike if each in kept]


def formulas_for(exercise: CodeExercise, catalogue: dict[str, Exercise]) -> list[FormulaExercise]:
    """What its mutants may call. A formula that is added to a base leaves the base's alone."""
    named = _words(exercise.source, *exercise.spellings)
    with_one = (each for each in catalogue.values() if isinstance(each, FormulaExercise))
    return [each for each in with_one if each.layer <= exercise.layer or each.id in named]


def subjects(
    catalogue: dict[str, Exercise],
    preambles: dict[str, tuple[str, ...]],
    lookalikes: dict[str, dict[str, str]],
) -> dict[tuple[str, str], str]:
    """By kind and name. Any table that is not here depends on the whole course."""
    formulas = {name: e for name, e in catalogue.items() if isinstance(e, FormulaExercise)}
    mentions = {
        name: _words(e.formula.expression, *e.spellings, e.formula.derivative_name, *e.needs)
        for name, e in formulas.items()
    }
    facts = {
        name: (name, each.formula._replace(origin="", about="", by_hand=()), each.spellings)
        for name, each in formulas.items()
    }
    own = {name: digest([facts[used] for used in _reached({name}, mentions)]) for name in formulas}
    in_lookalikes = _words(repr(lookalikes))
    of_lookalikes = digest(lookalikes, [own[name] for name in own if name in in_lookalikes])
    # The solutions run in one namespace, where they need not import one another.
    imports = tuple(f"from {module} import" for module in preambles)
    preamble = {text for _, *texts in preambles.values() for text in texts}
    shared = sorted(text for text in preamble if not text.startswith(imports))
    callees = {name: _words(each.source) for name, each in catalogue.items()}
    found: dict[tuple[str, str], str] = {}
    for name, each in catalogue.items():
        if isinstance(each, FormulaExercise):
            found |= {(kind, name): own[name] for kind in _OF_ONE_FORMULA}
            related = [own[other.id] for other in relatives_of(each, catalogue)]
            found["mutants", name] = digest(own[name], related, of_lookalikes)
        elif isinstance(each, CodeExercise):
            known = {other.id: own[other.id] for other in formulas_for(each, catalogue)}
            run = _reached({name, *known, *_words(*each.spellings)}, callees)
            entry = [getattr(each, field) for field in _OF_CODE]
            subject = digest(entry, known, shared, [catalogue[other].source for other in run])
            found |= {("practice", name): subject, ("mutants", name): subject}
    return found


def _words(*texts: str) -> set[str]:
    return set(re.findall(r"\w+", " ".join(texts)))


def _reached(names: set[str], mentions: dict[str, set[str]]) -> list[str]:
    """These, and all that they mention in any number of steps."""
    reached: set[str] = set()
    while names := {name for name in names - reached if name in mentions}:
        reached |= names
        names = {other for name in names for other in mentions[name]}
    return sorted(reached)
