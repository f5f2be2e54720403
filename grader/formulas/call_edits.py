"""Small changes to one call in a solution's code."""

import ast
from collections.abc import Iterator

from grader.formulas.code_words import (
    COMPARISONS,
    DIVIDED_TWICE,
    LIKELY,
    ONLY_THE_LAST,
    RARE,
    REDUCTIONS,
    SWAPPED_CASES,
    UNLIKELY,
    Edit,
    Scope,
    called,
    operation,
    text,
)

_MIXED_UP = (
    {"sum": "a sum", "mean": "a mean", "prod": "a product"},
    {"all": "asking whether all entries pass", "any": "asking whether any entry passes"},
    {"max": "the largest", "min": "the smallest"},
    {"maximum": "the larger", "minimum": "the smaller"},
    {"argmax": "the place of the largest", "argmin": "the place of the smallest"},
    {"log": "the natural one", "log10": "a logarithm to base 10", "log2": "a logarithm to base 2"},
    {"floor": "rounding down", "ceil": "rounding up", "round": "rounding to the nearest"},
    {"sin": "a sine", "cos": "a cosine"},
)
_NAMES = {("mean", "sum"): "missing-mean", ("sum", "mean"): "extra-mean"}
_AXES = {None: "over the whole array", 0: "down each column", -1: "along each row"}


def changed(call: ast.Call, first: str, function: str = "") -> str:
    """The call with another first argument, and perhaps of another function."""
    arguments = ", ".join([first, *map(text, call.args[1:]), *map(ast.unparse, call.keywords)])
    return f"{function or ast.unparse(call.func)}({arguments})"


def edits(node: ast.Call, first: ast.expr, scope: Scope) -> Iterator[Edit]:
    name, inner, what = called(node), text(first), scope.words(node, "")
    for group in (group for group in _MIXED_UP if name in group):
        for other in (other for other in group if other != name):
            mistake = _NAMES.get((name, other), "log-base" if name == "log" else "wrong-operator")
            words = f"{group[other]} in place of {group[name]}"
            yield Edit(mistake, changed(node, inner, f"np.{other}"), words, LIKELY)
    if name in REDUCTIONS:
        yield from _reduction(node, first, scope)
    elif name == "where" and len(node.args) == 3:
        code = f"np.where({inner}, {text(node.args[2])}, {text(node.args[1])})"
        yield Edit("wrong-branch", code, SWAPPED_CASES, LIKELY)
    elif name == "negative":
        yield Edit("sign", inner, scope.wrong_sign(first), LIKELY)
    elif name == "diff":
        words = f"using {scope.words(first, 'entries')}, and not the change from one to the next"
        yield Edit("missing-term", inner, words, LIKELY)
        words = "a running sum in place of the steps between neighbours"
        yield Edit("wrong-operator", f"np.cumsum({inner})", words)
        yield Edit("wrong-index", f"{text(node)}[0]", f"using only the first of {what}")
        code = f"np.diff({inner}, prepend={inner}[0])"
        yield Edit("off-by-one", code, f"losing the first of {what}")
    elif what:
        words = f"skipping {what}, and using {scope.words(first, 'its input')} in its place"
        yield Edit("missing-term", inner, words, LIKELY)
    else:
        yield Edit("missing-term", inner, "leaving out one operation", RARE)
    if name in scope.titles:
        yield from _of_the_course(node, inner, scope)
    if parts := operation(first):
        left, sign, right = text(parts[0]), parts[1], text(parts[2])
        for moved, code in (
            (parts[2], f"{changed(node, left)} {sign} {right}"),
            (parts[0], f"{left} {sign} {changed(node, right)}"),
        ):
            words = f"bringing in {scope.words(moved)} after {what or 'a step'}, and not before it"
            yield Edit("precedence", code, words, UNLIKELY)


def _of_the_course(node: ast.Call, inner: str, scope: Scope) -> Iterator[Edit]:
    """A call of one of its formulas."""
    name = called(node)
    for other, words, is_its_own in scope.relatives(name):
        code = changed(node, inner, other)
        yield Edit("other-function", code, words, LIKELY if is_its_own else 1)
        if is_its_own and other in dict(scope.activations):
            words = "taking the slope at the activation's output, and not at its input"
            yield Edit("expects-output", changed(node, f"{other}({inner})"), words)
    if len(node.args) == 2:
        words = f"swapping the two arguments of {scope.words(node)}"
        yield Edit("swapped-arguments", f"{name}({text(node.args[1])}, {inner})", words)


def _reduction(node: ast.Call, first: ast.expr, scope: Scope) -> Iterator[Edit]:
    name, inner = called(node), text(first)
    what = REDUCTIONS[name]
    yield Edit(
        "not-reduced", inner, "keeping a result for each entry, and never combining them", LIKELY
    )
    for axis, words in _AXES.items():
        code = f"{ast.unparse(node.func)}({inner}, axis={axis})"
        yield Edit("wrong-axis", code, f"{what} that runs {words}", LIKELY)
    for pick, words in (("-1", ONLY_THE_LAST), ("0", "using only the first item")):
        yield Edit("missing-term", f"{inner}[{pick}]", words)
    for pick, which in (("1:", "first"), (":-1", "last")):
        yield Edit("off-by-one", changed(node, f"{inner}[{pick}]"), f"skipping the {which} item")
    if name == "mean":
        yield Edit("extra-mean", f"{text(node)} / len({inner})", DIVIDED_TWICE)
        for count, words in scope.counts:
            yield Edit("wrong-count", f"{changed(node, inner, 'np.sum')} / {count}", words)
    if name == "prod":
        words = "returning every running product, and not just the last"
        yield Edit("not-reduced", f"np.cumprod({inner})", words)
    if (parts := operation(first)) and parts[1] == "*":
        code = f"{changed(node, text(parts[0]))} * {changed(node, text(parts[2]))}"
        yield Edit("precedence", code, f"taking {what} of each factor before multiplying them")
    if isinstance(first, ast.Compare) and type(first.ops[0]) in COMPARISONS:
        total = changed(node, text(first.left), "np.sum")
        code = f"{total} {COMPARISONS[type(first.ops[0])][0]} {text(first.comparators[0])}"
        words = "adding up or averaging the entries before the test, so that they can cancel"
        yield Edit("precedence", code, words)
