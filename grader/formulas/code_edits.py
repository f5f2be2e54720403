"""Small changes to one node of a solution's code, each the trace of one kind of mistake."""

import ast
from collections.abc import Iterator
from itertools import combinations

from grader.formulas import call_edits
from grader.formulas.code_words import (
    COMPARISONS,
    DIVIDED_TWICE,
    LIKELY,
    RARE,
    REDUCTIONS,
    SWAPPED_CASES,
    UNLIKELY,
    Edit,
    Scope,
    called,
    is_count,
    number,
    operation,
    text,
)


def edits(node: ast.expr, scope: Scope) -> Iterator[Edit]:
    if parts := operation(node):
        yield from _arithmetic(*parts, scope)
        yield from _regrouped(*parts)
        yield from _exchanged(node, scope)
    match node:
        case ast.Call(args=[first, *_]) if not parts and not is_count(node):
            yield from call_edits.edits(node, first, scope)
        case ast.UnaryOp(ast.USub(), operand):
            yield Edit("sign", text(operand), scope.wrong_sign(operand), LIKELY)
        case ast.UnaryOp(_, operand):
            yield Edit("wrong-branch", text(operand), "a test that is the wrong way round")
        case ast.Compare(left, [test], [right]) if type(test) in COMPARISONS:
            yield from _comparison(text(left), type(test), text(right))
        case ast.Attribute(matrix, "T"):
            yield Edit("wrong-axis", text(matrix), "a matrix that is the wrong way round")
        case ast.Subscript(ctx=ast.Load()) if not is_count(node):
            yield from _index(node, scope)
        case ast.Name(name, ast.Load()) if name in scope.variables:
            yield from _variable(node, scope)
    if is_count(node):
        yield Edit("off-by-one", f"{text(node)} - 1", "a count that is one too small", UNLIKELY)
        yield from (Edit("wrong-count", *count) for count in scope.counts)
    elif (value := number(node)) is not None:
        due = f"{value:g}" if value in (0, 1) else "another number"
        for other in dict.fromkeys((0, 1, -1, 0.5, 2, value + 1, value - 1)):
            yield Edit("wrong-constant", repr(other), f"{other:g} in place of {due}", UNLIKELY)


def _arithmetic(left: ast.expr, sign: str, right: ast.expr, scope: Scope) -> Iterator[Edit]:
    a, b = text(left), text(right)
    match sign:
        case "+" | "-":
            if sign == "-":
                yield Edit("sign", f"{b} - {a}", "subtracting the wrong way round", LIKELY)
            words = scope.wrong_sign(right, "a term")
            yield Edit("sign", f"{a} {'-' if sign == '+' else '+'} {b}", words, LIKELY)
            for term, rest in ((right, a), (left, f"{sign}{b}")):
                yield Edit("missing-term", rest, scope.left_out(term, "a term"), LIKELY)
            if sign == "-" and (whole := scope.words(left, "")):
                words = f"giving only what should be subtracted from {whole}"
                yield Edit("missing-term", b, words, LIKELY)
            yield Edit("wrong-operator", f"{a} * {b}", "multiplying in place of adding", UNLIKELY)
        case "*":
            for factor, rest in ((right, a), (left, b)):
                mistake = "missing-term" if number(factor) is None else "constant-factor"
                yield Edit(mistake, rest, scope.left_out(factor, "a factor"), LIKELY)
                what = scope.words(factor, "a factor")
                words = f"using {what} once too often"
                yield Edit(mistake, f"{a} * {b} * {text(factor)}", words, UNLIKELY)
                words = f"mixing up multiplying and dividing by {what}"
                yield Edit("wrong-operator", f"{rest} / {text(factor)}", words, UNLIKELY)
            yield Edit("wrong-operator", f"{a} + {b}", "adding in place of multiplying")
            words = "a dot product, which adds up entries that should stay apart"
            yield Edit("wrong-operator", f"np.dot({a}, {b})", words, UNLIKELY)
        case "@":
            words = "multiplying entry by entry, as * does, in place of a matrix product"
            yield Edit("wrong-operator", f"{a} * {b}", words, LIKELY)
            words = "a matrix product in the wrong order, or with a side transposed"
            for one, other in ((b, a), (f"{a}.T", b), (a, f"{b}.T")):
                yield Edit("swapped-arguments", f"np.dot({one}, {other})", words, LIKELY)
            for factor, rest in ((left, b), (right, a)):
                words = f"not multiplying by {scope.words(factor, 'a matrix')}"
                yield Edit("missing-term", rest, scope.left_out(factor, "", words), LIKELY)
            yield Edit("wrong-operator", f"{a} + {b}", "adding in place of multiplying", UNLIKELY)
        case "/" if is_count(right):
            yield Edit("missing-mean", a, "a sum in place of a mean", LIKELY)
            yield Edit("extra-mean", f"{a} / {b} / {b}", DIVIDED_TWICE)
            for code in (f"np.mean({a})", f"np.mean({a}) / {b}", f"np.sum({a}) / {b}"):
                yield Edit("extra-mean", code, "one mean for entries that should stay apart")
        case "/":
            divisor = scope.words(right, "")
            words = f"not dividing by {divisor}" if divisor else "leaving out a division"
            yield Edit("missing-term", a, words, LIKELY)
            yield Edit("swapped-arguments", f"{b} / {a}", "a fraction that is upside down")
            yield Edit("wrong-operator", f"{a} * {b}", "mixing up multiplying and dividing")
            yield Edit("wrong-operator", f"{a} // {b}", "rounding a quotient down, as // does")
        case "//":
            yield Edit("wrong-operator", f"{a} / {b}", "not rounding a quotient down")
            yield Edit("wrong-operator", f"{a} % {b}", "a remainder in place of a quotient")
        case "**":
            yield Edit("missing-term", a, "leaving out a power")
            yield Edit("wrong-operator", f"{a} * {b}", "a product in place of a power")
            for step in ("+ 1", "- 1"):
                yield Edit("off-by-one", f"{a} ** ({b} {step})", "an exponent that is off by one")


def _regrouped(left: ast.expr, sign: str, right: ast.expr) -> Iterator[Edit]:
    a, b, codes = text(left), text(right), []
    if parts := operation(left):
        first, inner, second = text(parts[0]), parts[1], text(parts[2])
        codes += [
            f"{first} {inner} ({second} {sign} {b})",
            f"({first} {sign} {b}) {inner} {second}",
        ]
    if parts := operation(right):
        codes.append(f"({a} {sign} {text(parts[0])}) {parts[1]} {text(parts[2])}")
    yield from (Edit("precedence", code, "missing or misplaced brackets", 1.5) for code in codes)
    if isinstance(left, ast.Call) and left.args and (what := REDUCTIONS.get(called(left))):
        code = call_edits.changed(left, f"{text(left.args[0])} {sign} {b}")
        yield Edit(
            "precedence", code, f"doing inside {what}, for each entry, what belongs after it"
        )


def _exchanged(node: ast.expr, scope: Scope) -> Iterator[Edit]:
    names = [n for n in ast.walk(node) if isinstance(n, ast.Name) and n.id in scope.variables]
    for one, other in combinations(names, 2) if len(names) <= 4 else ():
        if all(told := (scope.words(one, ""), scope.words(other, ""))):
            one.id, other.id = other.id, one.id
            code = text(node)
            one.id, other.id = other.id, one.id
            words = f"{told[0]} and {told[1]} in each other's places"
            yield Edit("swapped-arguments", code, words, UNLIKELY)


def _comparison(a: str, test: type, b: str) -> Iterator[Edit]:
    same, tie, turned = COMPARISONS[test]
    words = "putting a value that is exactly at the threshold on the wrong side"
    yield Edit("wrong-threshold", f"{a} {tie} {b}", words, LIKELY)
    for other in (turned, turned[0] + "=" * (len(turned) == 1)):
        words = "a comparison that is the wrong way round"
        yield Edit("wrong-branch", f"{a} {other} {b}", words, LIKELY)
    words = "testing for equality, where a whole side of the threshold counts"
    yield Edit("wrong-threshold", f"{a} == {b}", words)
    for other in ("0.5", "1"):
        yield Edit("wrong-threshold", f"{a} {same} {other}", f"a threshold at {other}")


def _index(node: ast.Subscript, scope: Scope) -> Iterator[Edit]:
    whole, what = text(node.value), scope.words(node.value, "an array")
    if isinstance(node.slice, ast.Slice):
        for pick, words in (
            ("1:", f"starting one entry too late in {what}"),
            (":-1", f"starting one entry too early in {what}"),
            (":", f"using one of {what} once too often"),
            ("1:2", f"using only the start of {what}"),
        ):
            yield Edit("off-by-one", f"{whole}[{pick}]", words)
    elif "None" in text(node.slice) or "newaxis" in text(node.slice):
        words = "pairing the entries of two arrays along the wrong axis"
        yield Edit("wrong-axis", whole, words, LIKELY)
    elif number(node.slice) is not None:
        for at, which in ((0, "first"), (1, "second"), (-1, "last")):
            words = f"taking the {which} of {what} in place of another"
            yield Edit("wrong-index", f"{whole}[{at}]", words)
        yield Edit("missing-term", "0", f"0 in place of an entry of {what}", LIKELY)


def _variable(node: ast.Name, scope: Scope) -> Iterator[Edit]:
    what = scope.words(node)
    yield Edit("sign", f"-{node.id}", scope.wrong_sign(node), UNLIKELY)
    yield Edit("sign", f"np.abs({node.id})", f"dropping the sign of {what}, as abs does", UNLIKELY)
    if scope.dimensions.get(node.id):
        yield Edit("wrong-index", f"{node.id}[::-1]", f"taking {what} in reverse order", UNLIKELY)
        yield Edit("wrong-index", f"{node.id}[0]", f"using only the first of {what}", UNLIKELY)
    for step in "+-" if node.id in scope.whole_numbers else ():
        yield Edit("off-by-one", f"{node.id} {step} 1", f"being off by one in {what}")
    for other in (other for other in scope.variables if other != node.id):
        if words := scope.words(ast.Name(other, ast.Load()), ""):
            yield Edit("wrong-variable", other, f"{words} in place of {what}", RARE)
        dimensions = scope.dimensions.get(other)
        if dimensions == 0 or dimensions == scope.dimensions.get(node.id) == 1:
            words = f"a factor {other} beside {what}, where it does not belong"
            yield Edit("missing-term", f"{node.id} * {other}", words, RARE)


def of_a_result(node: ast.expr, scope: Scope, what: str) -> Iterator[Edit]:
    """Something more is done to what is returned."""
    result = text(node)
    yield Edit("sign", f"-{result}", f"the wrong sign for {what}", LIKELY)
    for name in ("mean", "sum"):
        words = f"taking {REDUCTIONS[name]} of values that should stay apart"
        yield Edit("extra-mean", f"np.{name}({result})", words)
    words = "dividing the result by its length, though no mean is asked for"
    yield Edit("extra-mean", f"{result} / len({result})", words)
    yield Edit("sign", f"np.abs({result})", "dropping the sign, as abs does", UNLIKELY)
    yield Edit("wrong-axis", f"np.transpose({result})", "transposing the result")
    for name, title in scope.activations:
        words = f"applying {title} to the result, though that is not asked for"
        yield Edit("other-function", f"{name}({result})", words, UNLIKELY)


def of_a_test(node: ast.expr) -> Iterator[Edit]:
    yield Edit("wrong-branch", f"not {text(node)}", SWAPPED_CASES, LIKELY)
    for always in ("True", "False"):
        yield Edit("wrong-branch", always, "using one case for every input", LIKELY)


def of_a_loop(items: ast.expr) -> Iterator[Edit]:
    for mistake, pick, words in (
        ("wrong-index", "::-1", "taking the items in reverse order"),
        ("off-by-one", ":-1", "skipping the last item"),
        ("off-by-one", "1:", "skipping an item at the start"),
        ("early-return", ":1", "stopping before the later items"),
    ):
        yield Edit(mistake, f"list({text(items)})[{pick}]", words, 0.9)
