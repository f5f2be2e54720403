"""Small changes to one node of a solution's code, each the trace of one kind of mistake."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from grader.formulas.code_words import (
    ONLY_THE_LAST,
    REDUCTIONS,
    Scope,
    called,
    is_count,
    number,
    text,
)

_SUM_FOR_MEAN = "a sum is taken where a mean is due"
_BRACKETS = "brackets are missing or misplaced"
_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.MatMult: "@"}
# Each comparison with its tie on the other side, and turned round.
_COMPARISONS: dict[type, tuple[str, str, str]] = {
    ast.Lt: ("<", "<=", ">"),
    ast.LtE: ("<=", "<", ">="),
    ast.Gt: (">", ">=", "<"),
    ast.GtE: (">=", ">", "<="),
}
_MIXED_UP = (
    {"sum": "a sum", "mean": "a mean", "prod": "a product"},
    {"all": '"all of them"', "any": '"any of them"'},
    {"max": "the largest", "min": "the smallest"},
    {"maximum": "the larger", "minimum": "the smaller"},
    {"argmax": "the place of the largest", "argmin": "the place of the smallest"},
    {"log": "the natural logarithm", "log10": "a logarithm to base 10", "log2": "one to base 2"},
    {"floor": "rounding down", "ceil": "rounding up", "round": "rounding to the nearest"},
    {"sin": "a sine", "cos": "a cosine"},
)


class Slip(NamedTuple):
    mistake: str
    # What takes the node's place.
    code: str
    # Ends the sentence "Your values match this slip: ...". It quotes none of the solution.
    words: str
    # Of slips that give the same values, the one with the lowest is told.
    rank: float = 1


def slips(node: ast.AST, scope: Scope) -> Iterator[Slip]:
    match node:
        case ast.Call(args=[left, right]) if called(node) in ("dot", "matmul"):
            yield from _matrix_product(left, right, scope)
        case ast.BinOp(left, ast.MatMult(), right):
            yield from _matrix_product(left, right, scope)
        case ast.BinOp():
            yield from _arithmetic(node, scope)
            yield from _regrouped(node)
        case ast.Call(args=[first, *_]):
            yield from _call(node, first, scope)
        case ast.UnaryOp(ast.USub(), operand):
            yield Slip("sign", text(operand), f"{scope.words(operand)} has the wrong sign")
        case ast.UnaryOp(_, operand):
            yield Slip("wrong-branch", text(operand), "a test is the wrong way round")
        case ast.Compare(left, [test], [right]) if type(test) in _COMPARISONS:
            yield from _comparison(left, type(test), right, scope)
        case ast.Attribute(matrix, "T"):
            yield Slip("wrong-axis", text(matrix), "a matrix is the wrong way round")
        case ast.Subscript(ctx=ast.Load()) if not is_count(node):
            yield from _index(node, scope)
        case ast.Name(name, ast.Load()) if name in scope.variables:
            yield from _variable(node, scope)
    if is_count(node):
        yield Slip("constant-factor", f"{text(node)} - 1", "a count is one too small", 2)
        for count, words in scope.counts:
            yield Slip("wrong-count", count, f"{words} is used, which is the wrong count")
    elif (value := number(node)) is not None:
        for other in dict.fromkeys((0, 1, -1, 0.5, 2, value + 1, value - 1)):
            words = (
                f"{other:g} is used where {value if value in (0, 1) else 'another number'} is due"
            )
            yield Slip("wrong-constant", repr(other), words, 2)


def _arithmetic(node: ast.BinOp, scope: Scope) -> Iterator[Slip]:
    a, b = text(node.left), text(node.right)
    pairs = ((node.right, a), (node.left, b))
    match node.op:
        case ast.Add() | ast.Sub():
            is_sum = isinstance(node.op, ast.Add)
            words = f"{scope.words(node.right, 'a term')} has the wrong sign"
            yield Slip("sign", f"{a} {'-' if is_sum else '+'} {b}", words)
            if not is_sum:
                yield Slip("sign", f"{b} - {a}", "a subtraction is the wrong way round", 0)
            for term, rest in ((node.right, a), (node.left, b if is_sum else f"-{b}")):
                yield Slip("missing-term", rest, scope.left_out(term, "a term"), 0)
            yield Slip("wrong-operator", f"{a} * {b}", "two terms are multiplied", 2)
        case ast.Mult():
            for factor, rest in pairs:
                mistake = "missing-term" if number(factor) is None else "constant-factor"
                yield Slip(mistake, rest, scope.left_out(factor, "a factor"), 0)
                words = f"{scope.words(factor, 'a factor')} is multiplied in once too often"
                yield Slip(mistake, f"{a} * {b} * {text(factor)}", words, 2)
                words = f"you divide by {scope.words(factor, 'a factor')}, and should multiply"
                yield Slip("wrong-operator", f"{rest} / {text(factor)}", words, 2)
            yield Slip("wrong-operator", f"{a} + {b}", "two factors are added", 2)
            words = "a dot product adds up entries that should stay apart"
            yield Slip("wrong-operator", f"np.dot({a}, {b})", words, 2)
        case ast.Div() if is_count(node.right):
            yield Slip("missing-mean", a, _SUM_FOR_MEAN, 0)
            yield Slip("extra-mean", f"{a} / {b} / {b}", "a mean is divided by its count again")
        case ast.Div():
            divisor = scope.words(node.right, "")
            words = f"the division by {divisor} is left out" if divisor else "a division is lost"
            yield Slip("missing-term", a, words, 0)
            yield Slip("swapped-arguments", f"{b} / {a}", "a fraction is upside down")
            yield Slip("wrong-operator", f"{a} * {b}", "you multiply where you should divide")
            yield Slip("wrong-operator", f"{a} // {b}", "a division is rounded down, as by //", 2)
        case ast.FloorDiv():
            yield Slip("wrong-operator", f"{a} / {b}", "a division is not rounded down")
            yield Slip("wrong-operator", f"{a} % {b}", "a remainder is taken for a quotient")
        case ast.Pow():
            yield Slip("missing-term", a, "a power is left out")
            yield Slip("wrong-operator", f"{a} * {b}", "you multiply where a power is due")
            for step in ("+ 1", "- 1"):
                yield Slip("off-by-one", f"{a} ** ({b} {step})", "an exponent is off by one")


def _regrouped(node: ast.BinOp) -> Iterator[Slip]:
    sign, left, right = _SIGNS.get(type(node.op)), node.left, node.right
    if not sign:
        return
    if isinstance(left, ast.BinOp) and (inner := _SIGNS.get(type(left.op))):
        code = f"{text(left.left)} {inner} ({text(left.right)} {sign} {text(right)})"
        yield Slip("precedence", code, _BRACKETS, 2)
    if isinstance(right, ast.BinOp) and (inner := _SIGNS.get(type(right.op))):
        code = f"({text(left)} {sign} {text(right.left)}) {inner} {text(right.right)}"
        yield Slip("precedence", code, _BRACKETS, 2)
    if isinstance(left, ast.Call) and called(left) in REDUCTIONS and left.args:
        code = _with(left, f"{text(left.args[0])} {sign} {text(right)}")
        yield Slip("precedence", code, "what belongs after a sum or a product is inside it")


def _matrix_product(left: ast.expr, right: ast.expr, scope: Scope) -> Iterator[Slip]:
    a, b = text(left), text(right)
    words = "a matrix product is done entry by entry, as by *, so nothing is added up"
    yield Slip("wrong-operator", f"{a} * {b}", words, 0)
    words = "the two sides of a matrix product are in the wrong order, or transposed"
    for one, other in ((b, a), (f"{a}.T", b), (a, f"{b}.T")):
        yield Slip("swapped-arguments", f"np.dot({one}, {other})", words, 0)
    for factor, rest in ((left, b), (right, a)):
        words = f"the product with {scope.words(factor, 'a matrix')} is left out"
        yield Slip("missing-term", rest, scope.left_out(factor, "", words), 0)
    yield Slip("wrong-operator", f"{a} + {b}", "arrays are added where a product is due", 2)


def _with(call: ast.Call, first: str, function: str = "", without: str = "") -> str:
    """The call with another first argument, and perhaps another function or a keyword less."""
    keywords = (ast.unparse(each) for each in call.keywords if each.arg != without)
    arguments = ", ".join([first, *map(text, call.args[1:]), *keywords])
    return f"{function or ast.unparse(call.func)}({arguments})"


def _call(node: ast.Call, first: ast.expr, scope: Scope) -> Iterator[Slip]:
    name, inner = called(node), text(first)
    for group in (group for group in _MIXED_UP if name in group):
        for other in (other for other in group if other != name):
            mistake = {"mean sum": "missing-mean", "sum mean": "extra-mean"}.get(
                f"{name} {other}", "log-base" if name == "log" else "wrong-operator"
            )
            words = f"{group[other]} is taken where {group[name]} is due"
            yield Slip(mistake, _with(node, inner, f"np.{other}"), words, 0)
    if name in REDUCTIONS:
        yield from _reduction(node, first, scope)
    elif name == "where" and len(node.args) == 3:
        yes, no = map(text, node.args[1:])
        yield Slip("wrong-branch", f"np.where({inner}, {no}, {yes})", "two cases are swapped", 0)
    elif not is_count(node):
        what = scope.words(node, "")
        words = f"{what} is left out, and its input is used in its place"
        yield Slip("missing-term", inner, words if what else "one operation is left out")
    for other, title in scope.relatives(name):
        words = f"{title} is used where {scope.words(node)} is due"
        yield Slip("other-function", _with(node, inner, other), words, 0)
    for other, title in scope.activations if name in scope.titles else ():
        words = f"{title} is applied once too often, before {scope.words(node)}"
        if name.startswith(other):
            yield Slip("expects-output", _with(node, f"{other}({inner})"), words)
    if len(node.args) == 2 and name in scope.titles:
        code = f"{name}({text(node.args[1])}, {inner})"
        yield Slip("swapped-arguments", code, f"the arguments of {scope.words(node)} are swapped")
    if isinstance(first, ast.BinOp) and (sign := _SIGNS.get(type(first.op))):
        for kept, moved in ((first.left, first.right), (first.right, first.left)):
            done = _with(node, text(kept))
            sides = (done, text(moved)) if kept is first.left else (text(moved), done)
            words = f"{scope.words(moved, 'something')} comes in after {scope.words(node)}"
            yield Slip("precedence", f" {sign} ".join(sides), f"{words}, not before it", 2)


def _reduction(node: ast.Call, first: ast.expr, scope: Scope) -> Iterator[Slip]:
    inner, function, what = text(first), ast.unparse(node.func), REDUCTIONS[called(node)]
    yield Slip("not-reduced", inner, f"the entries are never combined: {what} is left out", 0)
    for axis, words in (
        (None, "over the whole array"),
        (0, "down each column"),
        (-1, "along each row"),
    ):
        yield Slip("wrong-axis", f"{function}({inner}, axis={axis})", f"{what} runs {words}", 0)
    for pick, words in (("-1", ONLY_THE_LAST), ("0", "only the first item counts")):
        yield Slip("missing-term", f"{inner}[{pick}]", words)
    for pick, which in (("1:", "first"), (":-1", "last")):
        yield Slip("off-by-one", _with(node, f"{inner}[{pick}]"), f"{what} skips the {which} entry")
    if called(node) == "mean":
        yield Slip(
            "extra-mean", f"{text(node)} / len({inner})", "a mean is divided by its count again"
        )
        for count, words in scope.counts:
            code = f"{_with(node, inner, 'np.sum')} / {count}"
            yield Slip("wrong-count", code, f"{words} is used, which is the wrong count")
    if called(node) == "prod":
        words = "every running product is returned, and not just the last"
        yield Slip("not-reduced", f"np.cumprod({inner})", words)
    if isinstance(first, ast.Compare) and type(first.ops[0]) in _COMPARISONS:
        total = _with(node, text(first.left), "np.sum")
        code = f"{total} {_COMPARISONS[type(first.ops[0])][0]} {text(first.comparators[0])}"
        words = "the entries are added up or averaged before the test, so they can cancel"
        yield Slip("precedence", code, words)


def _comparison(left: ast.expr, test: type, right: ast.expr, scope: Scope) -> Iterator[Slip]:
    a, b = text(left), text(right)
    same, tie, turned = _COMPARISONS[test]
    words = "a value that is exactly at the threshold falls on the wrong side"
    yield Slip("wrong-threshold", f"{a} {tie} {b}", words, 0)
    for other in (turned, turned[0] + "=" * (len(turned) == 1)):
        yield Slip("wrong-branch", f"{a} {other} {b}", "a comparison is the wrong way round", 0)
    words = "only values that are exactly at the threshold pass the test"
    yield Slip("wrong-threshold", f"{a} == {b}", words)
    for other in ("0.5", "1"):
        yield Slip("wrong-threshold", f"{a} {same} {other}", f"the threshold is at {other}")


def _index(node: ast.Subscript, scope: Scope) -> Iterator[Slip]:
    whole, what = text(node.value), scope.words(node.value, "an array")
    if isinstance(node.slice, ast.Slice):
        for pick, words in (
            ("1:", f"the first of {what} is passed over, and the rest are shifted by one"),
            (":-1", f"the last of {what} is passed over"),
            (":", f"one of {what} is used once too often"),
            ("1:2", f"only the start of {what} is used"),
        ):
            yield Slip("off-by-one", f"{whole}[{pick}]", words)
    elif number(node.slice) is not None:
        for at, which in ((0, "first"), (1, "second"), (-1, "last")):
            words = f"the {which} of {what} is used where another is due"
            yield Slip("wrong-index", f"{whole}[{at}]", words)
        yield Slip("missing-term", "0", f"the entry that is needed from {what} is left out")


def _variable(node: ast.Name, scope: Scope) -> Iterator[Slip]:
    what = scope.words(node)
    yield Slip("sign", f"-{node.id}", f"{what} has the wrong sign", 2)
    if scope.ranks.get(node.id):
        yield Slip("wrong-index", f"{node.id}[::-1]", f"{what} is taken in reverse order", 2)
        yield Slip("wrong-index", f"{node.id}[0]", f"only the first of {what} is used", 2)
    for other in scope.variables:
        if other != node.id and (words := scope.words(ast.Name(other), "")):
            yield Slip("wrong-variable", other, f"{words} is used where {what} is due", 3)


def of_a_result(node: ast.expr, scope: Scope) -> Iterator[Slip]:
    """Something more is done to what is returned."""
    result = text(node)
    for name in ("mean", "sum"):
        words = f"{REDUCTIONS[name]} is taken of values that should stay apart"
        yield Slip("extra-mean", f"np.{name}({result})", words)
    words = "the result is divided by its length, and no mean is asked for"
    yield Slip("extra-mean", f"{result} / len({result})", words)
    yield Slip("sign", f"np.abs({result})", "the sign is dropped, as by abs", 2)
    yield Slip("wrong-axis", f"np.transpose({result})", "the result is transposed")
    for name, title in scope.activations:
        words = f"{title} is applied to the result, and is not asked for"
        yield Slip("other-function", f"{name}({result})", words, 2)


def of_a_test(node: ast.expr) -> Iterator[Slip]:
    yield Slip("wrong-branch", f"not {text(node)}", "two cases are swapped", 0)
    for always in ("True", "False"):
        yield Slip("wrong-branch", always, "one case is used for every input", 0)


def of_a_loop(items: ast.expr) -> Iterator[Slip]:
    for mistake, pick, words in (
        ("wrong-index", "::-1", "the items are taken in reverse order"),
        ("off-by-one", ":-1", "the last item is skipped"),
        ("off-by-one", "1:", "an item at the start is skipped"),
        ("early-return", ":1", "the work stops early, as if after one pass of a loop"),
    ):
        yield Slip(mistake, f"list({text(items)})[{pick}]", words)
