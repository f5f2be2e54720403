"""Small changes to one node of a solution's code, each the trace of one kind of mistake."""

import ast
from collections.abc import Iterator
from itertools import combinations

from grader.formulas import call_edits
from grader.formulas.code_words import (
    COMPARISONS,
    LIKELY,
    RARE,
    REDUCTIONS,
    UNLIKELY,
    Scope,
    Slip,
    called,
    is_count,
    number,
    operation,
    text,
)

_BRACKETS = "missing or misplaced brackets"
_SWAPPED_CASES = "swapping the two cases"


def slips(node: ast.expr, scope: Scope) -> Iterator[Slip]:
    if parts := operation(node):
        yield from _arithmetic(*parts, scope)
        yield from _regrouped(*parts)
        yield from _exchanged(node, scope)
    match node:
        case ast.Call(args=[first, *_]) if not parts and not is_count(node):
            yield from call_edits.slips(node, first, scope)
        case ast.UnaryOp(ast.USub(), operand):
            yield Slip("sign", text(operand), scope.wrong_sign(operand), LIKELY)
        case ast.UnaryOp(_, operand):
            yield Slip("wrong-branch", text(operand), "a test that is the wrong way round")
        case ast.Compare(left, [test], [right]) if type(test) in COMPARISONS:
            yield from _comparison(text(left), type(test), text(right))
        case ast.Attribute(matrix, "T"):
            yield Slip("wrong-axis", text(matrix), "a matrix that is the wrong way round")
        case ast.Subscript(ctx=ast.Load()) if not is_count(node):
            yield from _index(node, scope)
        case ast.Name(name, ast.Load()) if name in scope.variables:
            yield from _variable(node, scope)
    if is_count(node):
        yield Slip("off-by-one", f"{text(node)} - 1", "a count that is one too small", UNLIKELY)
        yield from (Slip("wrong-count", *count) for count in scope.counts)
    elif (value := number(node)) is not None:
        due = f"{value:g}" if value in (0, 1) else "another number"
        for other in dict.fromkeys((0, 1, -1, 0.5, 2, value + 1, value - 1)):
            yield Slip("wrong-constant", repr(other), f"{other:g} in place of {due}", UNLIKELY)


def _arithmetic(left: ast.expr, sign: str, right: ast.expr, scope: Scope) -> Iterator[Slip]:
    a, b = text(left), text(right)
    match sign:
        case "+" | "-":
            if sign == "-":
                yield Slip("sign", f"{b} - {a}", "subtracting the wrong way round", LIKELY)
            words = scope.wrong_sign(right, "a term")
            yield Slip("sign", f"{a} {'-' if sign == '+' else '+'} {b}", words, LIKELY)
            for term, rest in ((right, a), (left, f"{sign}{b}")):
                yield Slip("missing-term", rest, scope.left_out(term, "a term"), LIKELY)
            if sign == "-" and (whole := scope.words(left, "")):
                words = f"giving only what should be subtracted from {whole}"
                yield Slip("missing-term", b, words, LIKELY)
            yield Slip("wrong-operator", f"{a} * {b}", "multiplying in place of adding", UNLIKELY)
        case "*":
            for factor, rest in ((right, a), (left, b)):
                mistake = "missing-term" if number(factor) is None else "constant-factor"
                yield Slip(mistake, rest, scope.left_out(factor, "a factor"), LIKELY)
                what = scope.words(factor, "a factor")
                words = f"using {what} once too often"
                yield Slip(mistake, f"{a} * {b} * {text(factor)}", words, UNLIKELY)
                words = f"mixing up multiplying and dividing by {what}"
                yield Slip("wrong-operator", f"{rest} / {text(factor)}", words, UNLIKELY)
            yield Slip("wrong-operator", f"{a} + {b}", "adding in place of multiplying")
            words = "a dot product, which adds up entries that should stay apart"
            yield Slip("wrong-operator", f"np.dot({a}, {b})", words, UNLIKELY)
        case "@":
            words = "multiplying entry by entry, as * does, in place of a matrix product"
            yield Slip("wrong-operator", f"{a} * {b}", words, LIKELY)
            words = "a matrix product in the wrong order, or with a side transposed"
            for one, other in ((b, a), (f"{a}.T", b), (a, f"{b}.T")):
                yield Slip("swapped-arguments", f"np.dot({one}, {other})", words, LIKELY)
            for factor, rest in ((left, b), (right, a)):
                words = f"not multiplying by {scope.words(factor, 'a matrix')}"
                yield Slip("missing-term", rest, scope.left_out(factor, "", words), LIKELY)
            yield Slip("wrong-operator", f"{a} + {b}", "adding in place of multiplying", UNLIKELY)
        case "/" if is_count(right):
            yield Slip("missing-mean", a, "a sum in place of a mean", LIKELY)
            yield Slip("extra-mean", f"{a} / {b} / {b}", call_edits.DIVIDED_TWICE)
            for code in (f"np.mean({a})", f"np.mean({a}) / {b}", f"np.sum({a}) / {b}"):
                yield Slip("extra-mean", code, "one mean for entries that should stay apart")
        case "/":
            divisor = scope.words(right, "")
            words = f"not dividing by {divisor}" if divisor else "leaving out a division"
            yield Slip("missing-term", a, words, LIKELY)
            yield Slip("swapped-arguments", f"{b} / {a}", "a fraction that is upside down")
            yield Slip("wrong-operator", f"{a} * {b}", "mixing up multiplying and dividing")
            yield Slip("wrong-operator", f"{a} // {b}", "rounding a quotient down, as // does")
        case "//":
            yield Slip("wrong-operator", f"{a} / {b}", "not rounding a quotient down")
            yield Slip("wrong-operator", f"{a} % {b}", "a remainder in place of a quotient")
        case "**":
            yield Slip("missing-term", a, "leaving out a power")
            yield Slip("wrong-operator", f"{a} * {b}", "a product in place of a power")
            for step in ("+ 1", "- 1"):
                yield Slip("off-by-one", f"{a} ** ({b} {step})", "an exponent that is off by one")


def _regrouped(left: ast.expr, sign: str, right: ast.expr) -> Iterator[Slip]:
    a, b, codes = text(left), text(right), []
    if parts := operation(left):
        first, inner, second = text(parts[0]), parts[1], text(parts[2])
        codes += [
            f"{first} {inner} ({second} {sign} {b})",
            f"({first} {sign} {b}) {inner} {second}",
        ]
    if parts := operation(right):
        codes.append(f"({a} {sign} {text(parts[0])}) {parts[1]} {text(parts[2])}")
    yield from (Slip("precedence", code, _BRACKETS, 1.5) for code in codes)
    if isinstance(left, ast.Call) and left.args and (what := REDUCTIONS.get(called(left))):
        code = call_edits.changed(left, f"{text(left.args[0])} {sign} {b}")
        yield Slip(
            "precedence", code, f"doing inside {what}, for each entry, what belongs after it"
        )


def _exchanged(node: ast.expr, scope: Scope) -> Iterator[Slip]:
    names = [n for n in ast.walk(node) if isinstance(n, ast.Name) and n.id in scope.variables]
    for one, other in combinations(names, 2) if len(names) <= 4 else ():
        if (told := (scope.words(one, ""), scope.words(other, ""))) and all(told):
            one.id, other.id = other.id, one.id
            code = text(node)
            one.id, other.id = other.id, one.id
            words = f"{told[0]} and {told[1]} in each other's places"
            yield Slip("swapped-arguments", code, words, UNLIKELY)


def _comparison(a: str, test: type, b: str) -> Iterator[Slip]:
    same, tie, turned = COMPARISONS[test]
    words = "putting a value that is exactly at the threshold on the wrong side"
    yield Slip("wrong-threshold", f"{a} {tie} {b}", words, LIKELY)
    for other in (turned, turned[0] + "=" * (len(turned) == 1)):
        words = "a comparison that is the wrong way round"
        yield Slip("wrong-branch", f"{a} {other} {b}", words, LIKELY)
    words = "testing for equality, where a whole side of the threshold counts"
    yield Slip("wrong-threshold", f"{a} == {b}", words)
    for other in ("0.5", "1"):
        yield Slip("wrong-threshold", f"{a} {same} {other}", f"a threshold at {other}")


def _index(node: ast.Subscript, scope: Scope) -> Iterator[Slip]:
    whole, what = text(node.value), scope.words(node.value, "an array")
    if isinstance(node.slice, ast.Slice):
        for pick, words in (
            ("1:", f"starting one entry too late in {what}"),
            (":-1", f"starting one entry too early in {what}"),
            (":", f"using one of {what} once too often"),
            ("1:2", f"using only the start of {what}"),
        ):
            yield Slip("off-by-one", f"{whole}[{pick}]", words)
    elif "None" in text(node.slice) or "newaxis" in text(node.slice):
        words = "pairing the entries of two arrays along the wrong axis"
        yield Slip("wrong-axis", whole, words, LIKELY)
    elif number(node.slice) is not None:
        for at, which in ((0, "first"), (1, "second"), (-1, "last")):
            words = f"taking the {which} of {what} in place of another"
            yield Slip("wrong-index", f"{whole}[{at}]", words)
        yield Slip("missing-term", "0", f"0 in place of an entry of {what}", LIKELY)


def _variable(node: ast.Name, scope: Scope) -> Iterator[Slip]:
    what = scope.words(node)
    yield Slip("sign", f"-{node.id}", scope.wrong_sign(node), UNLIKELY)
    yield Slip("sign", f"np.abs({node.id})", f"dropping the sign of {what}, as abs does", UNLIKELY)
    if scope.ranks.get(node.id):
        yield Slip("wrong-index", f"{node.id}[::-1]", f"taking {what} in reverse order", UNLIKELY)
        yield Slip("wrong-index", f"{node.id}[0]", f"using only the first of {what}", UNLIKELY)
    for step in "+-" if node.id in scope.whole_numbers else ():
        yield Slip("off-by-one", f"{node.id} {step} 1", f"being off by one in {what}")
    for other in (other for other in scope.variables if other != node.id):
        if words := scope.words(ast.Name(other, ast.Load()), ""):
            yield Slip("wrong-variable", other, f"{words} in place of {what}", RARE)
        if scope.ranks.get(other) == 0 or scope.ranks.get(other) == scope.ranks.get(node.id) == 1:
            words = f"a factor {other} beside {what}, where it does not belong"
            yield Slip("missing-term", f"{node.id} * {other}", words, RARE)


def of_a_result(node: ast.expr, scope: Scope, what: str) -> Iterator[Slip]:
    """Something more is done to what is returned."""
    result = text(node)
    yield Slip("sign", f"-{result}", f"the wrong sign for {what}", LIKELY)
    for name in ("mean", "sum"):
        words = f"taking {REDUCTIONS[name]} of values that should stay apart"
        yield Slip("extra-mean", f"np.{name}({result})", words)
    words = "dividing the result by its length, though no mean is asked for"
    yield Slip("extra-mean", f"{result} / len({result})", words)
    yield Slip("sign", f"np.abs({result})", "dropping the sign, as abs does", UNLIKELY)
    yield Slip("wrong-axis", f"np.transpose({result})", "transposing the result")
    for name, title in scope.activations:
        words = f"applying {title} to the result, though that is not asked for"
        yield Slip("other-function", f"{name}({result})", words, UNLIKELY)


def of_a_test(node: ast.expr) -> Iterator[Slip]:
    yield Slip("wrong-branch", f"not {text(node)}", _SWAPPED_CASES, LIKELY)
    for always in ("True", "False"):
        yield Slip("wrong-branch", always, "using one case for every input", LIKELY)


def of_a_loop(items: ast.expr) -> Iterator[Slip]:
    for mistake, pick, words in (
        ("wrong-index", "::-1", "taking the items in reverse order"),
        ("off-by-one", ":-1", "skipping the last item"),
        ("off-by-one", "1:", "skipping an item at the start"),
        ("early-return", ":1", "stopping before the later items"),
    ):
        yield Slip(mistake, f"list({text(items)})[{pick}]", words, 0.9)


def of_an_update(target: ast.Name, scope: Scope) -> Iterator[Slip]:
    """In a loop."""
    yield Slip("unchanged", target.id, f"never updating {scope.words(target)}", LIKELY)
