"""The entries under [formulas] and [exercises]."""

import re
from collections.abc import Collection, Iterator
from typing import Any, get_args

from grader.course.entry import REQUIRED, Entry
from grader.course.exercises import (
    CodeExercise,
    Domain,
    Effect,
    Exercise,
    Formula,
    FormulaExercise,
    HandMistake,
    Parameter,
    Section,
)
from grader.mistakes import MISTAKES
from grader.text import listing, printable, suggestion

COMMON_KEYS = ("section", "weight", "points", "needs", "about", "idea", "hints")
_FORMULA_KEYS = ("title", "expression", "inputs", "parameters", "variable", "by_hand", "derivative")
_CATEGORIES = ("values", "inputs", "stability")
_DISCRETE = ("label", "sign", "one-hot")


def title_of(name: str) -> str:
    return name.replace("_", " ").capitalize()


def common_fields(entry: Entry, sections: dict[str, Section], section: str) -> dict[str, Any]:
    """`section` is the one to use if the entry names none. It is made if need be."""
    name = entry.text("section", section)
    if name not in sections and name != section:
        hint = suggestion(name, sections) or f" Add [sections.{printable(name)}]."
        raise entry.error("section", f"names no section.{hint}")
    return {
        "section": sections.setdefault(name, Section(name, title_of(name), name)),
        "origin": entry.origin,
        "weight": entry.amount("weight", 1),
        "points": entry.amount("points"),
        "needs": entry.texts("needs"),
        "about": entry.text("about"),
        "idea": entry.text("idea"),
        "hints": entry.texts("hints"),
    }


def called_in(expression: str, names: Collection[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(n for n in re.findall(r"(\w+)\s*\(", expression) if n in names))


def of_formula(
    name: str,
    entry: Entry,
    layer: int,
    sections: dict[str, Section],
    formulas: dict[str, tuple[Entry, int]],
) -> Iterator[Exercise]:
    """The function, and its derivative unless that is turned off."""
    entry.allow(*_FORMULA_KEYS, *COMMON_KEYS, "spellings")
    formula = _formula(entry.name("", name), entry)
    earlier = list(formulas)[: list(formulas).index(name)]
    fields = common_fields(entry, sections, "losses" if formula.is_loss else "activations")
    needs = fields["needs"] = (*fields["needs"], *called_in(formula.expression, earlier))
    shared: dict[str, Any] = {"layer": layer, "formula": formula, "arguments": formula.arguments}
    yield FormulaExercise(
        id=name,
        title=formula.title,
        is_derivative=False,
        spellings=entry.texts("spellings"),
        **shared | fields,
    )
    if not _has_derivative(entry):
        return
    if entry.values.get("derivative") is True:
        entry = entry.with_values({"derivative": {}})
    own = entry.table("derivative")
    own.allow(*COMMON_KEYS, "spellings")
    fields = common_fields(own, sections, "derivatives")
    others = [(need, formulas[need][0]) for need in needs if need in formulas]
    slopes = [_formula(n, other).derivative_name for n, other in others if _has_derivative(other)]
    fields |= {"needs": (name, *slopes, *fields["needs"]), "origin": entry.origin}
    yield FormulaExercise(
        id=formula.derivative_name,
        title=f"{formula.title}: {'Jacobian' if formula.has_jacobian else 'derivative'}",
        is_derivative=True,
        spellings=own.texts("spellings"),
        **shared | fields,
    )


def _has_derivative(entry: Entry) -> bool:
    return entry.values.get("derivative") is not False


def _formula(name: str, entry: Entry) -> Formula:
    expression, given = entry.text("expression", REQUIRED), entry.table("inputs")
    inputs: dict[str, Any] = {given.name(n, n): given.text(n) for n in given.values}
    inputs = inputs or {"z": "real"}
    for input_name, domain in inputs.items():
        if domain not in get_args(Domain):
            raise given.error(input_name, f"must be one of: {', '.join(get_args(Domain))}.")
    has_mean = bool(called_in(expression, ["Mean"]))
    is_loss = has_mean or "y_true" in inputs
    smooth = [each for each in inputs if inputs[each] not in _DISCRETE and each != "y_true"]
    usual = [each for each in ("y_pred", "z") if each in smooth] or smooth[:: -1 if is_loss else 1]
    variable = entry.text("variable", next(iter(usual or inputs)))
    if variable not in inputs:
        raise entry.error("variable", f"must be one of the inputs: {listing(inputs)}.")
    parameters = tuple(_parameter(*each) for each in entry.tables("parameters"))
    for twice in inputs.keys() & {parameter.name for parameter in parameters}:
        raise entry.error(f"parameters.{twice}", "is an input too.")
    has_total = bool(called_in(expression, ["Total"]))
    return Formula(
        name=name,
        title=printable(entry.text("title", title_of(name))),
        expression=expression,
        about=entry.text("about"),
        inputs=tuple(inputs.items()),
        parameters=parameters,
        variable=variable,
        is_loss=is_loss,
        has_mean=has_mean,
        has_rows=has_total or not {"one-hot", "distribution"}.isdisjoint(inputs.values()),
        by_hand=tuple(map(_hand_mistake, entry.rows("by_hand"))),
        origin=entry.origin,
    )


def _parameter(name: str, entry: Entry) -> Parameter:
    entry.allow("default", "low", "high")
    default, low, high = (entry.number(key) for key in ("default", "low", "high"))
    if not low < high:
        raise entry.error("high", "must be above 'low'.")
    return Parameter(entry.name("", name), default, low, high)


def _hand_mistake(entry: Entry) -> HandMistake:
    entry.allow(*HandMistake._fields)
    found = HandMistake(*(entry.text(key, REQUIRED) for key in HandMistake._fields))
    if found.mistake not in MISTAKES:
        raise entry.error("mistake", f"is no mistake's name.{suggestion(found.mistake, MISTAKES)}")
    return found


def of_code(name: str, entry: Entry, layer: int, sections: dict[str, Section]) -> Exercise:
    own = ("calls", "returns", "effect", "slack", "per_example", "spellings", "advice")
    entry.allow(*COMMON_KEYS, *own)
    if isinstance(entry.values.get("calls"), list):
        entry = entry.with_values({"calls": {"values": entry.values["calls"]}})
    calls, effect = entry.table("calls"), entry.table("effect")
    calls.allow(*_CATEGORIES)
    effect.allow(*Effect._fields)
    if calls.values:
        calls.texts("values", REQUIRED)
    return CodeExercise(
        id=entry.name("", name),
        title=name,
        layer=layer,
        calls={key: calls.texts(key) for key in _CATEGORIES if calls.texts(key)},
        returns=tuple(entry.name("returns", each) for each in entry.texts("returns")),
        effect=Effect(
            effect.text("value", REQUIRED), effect.text("meaning", REQUIRED), effect.text("at")
        )
        if effect.values
        else None,
        slack=entry.text("slack"),
        per_example=entry.texts("per_example"),
        spellings=entry.texts("spellings"),
        advice=entry.text("advice"),
        **common_fields(entry, sections, "functions"),
    )
