"""Habits that show in the student's code. Each is told only of an answer that has failed."""

import ast
from collections.abc import Collection

from grader.feedback.student_code import Code, name_of
from grader.mistakes import HARD_CODED, NO_RETURN, Verdict
from grader.text import listing, printable

_IN_PLACE_METHODS = ("pop", "append", "extend", "insert", "remove", "reverse", "sort", "fill")
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
# Each takes a pass over all the code.
_MOST_LOOPS = 10
_COPIES = ("array", "copy", "astype", "list", "zeros", "ones", "empty", "full")


def without_a_result(code: Code) -> Verdict:
    if any(each.name == code.exercise.id and each.col_offset for each in code.all(ast.FunctionDef)):
        return "no-return", (
            f"There is a second `def {code.exercise.id}` inside the first, and nothing calls it."
            " Keep one, at the margin."
        )
    returns = [each.value for each in code.own(ast.Return) if each.value]
    if code.calls("print") and all(name_of(getattr(r, "func", r)) == "print" for r in returns):
        return "no-return", "`print` only shows a value. Hand it back with `return`."
    if returns:
        return "no-return", (
            "For this input your function returns None. See that every case reaches a `return`,"
            " and that what it returns has a value."
        )
    return NO_RETURN


def returns_a_tuple(code: Code) -> bool:
    values = [each.value for each in code.own(ast.Return)]
    return bool(values) and all(isinstance(value, ast.Tuple) for value in values)


def largest_for_larger(code: Code) -> Verdict | None:
    """A second number can be an axis only where the function has rows."""
    for call in code.calls("max", "min", "amax", "amin"):
        is_numpys = name_of(getattr(call.func, "value", call)) in ("np", "numpy")
        if isinstance(call.func, ast.Attribute) and len(call.args) == 1 + is_numpys:
            axis = getattr(call.args[-1], "operand", call.args[-1])
            is_an_axis = type(getattr(axis, "value", None)) is int or name_of(axis) == "axis"
            if code.is_entrywise or not is_an_axis:
                name = call.func.attr
                return "wrong-axis", (
                    f"NumPy's {name} picks one entry of an array, and reads what follows the array"
                    f" as an axis. np.{name[-3:]}imum compares two things entry by entry."
                )
    return None


def in_the_flow(code: Code) -> Verdict | None:
    return _leaves_a_loop(code) or _overwrites(code) or _tests_the_whole(code)


def unused_argument(code: Code, needed: Collection[str]) -> Verdict | None:
    read = code.names(ast.Load) | {name_of(each.target) for each in code.own(ast.AugAssign)}
    pairs = list(zip(code.parameters, code.exercise.arguments, strict=False))
    unused = [printable(own, 40) for own, name in pairs if name in needed and own not in read]
    if not unused or read & {"locals", "vars", "eval"}:
        return None
    if not read - {"np", "float"}:
        return HARD_CODED
    return "ignored-parameter", (
        f"Your code never uses {listing(unused)}, and the result has to depend on"
        f" {'it' if len(unused) == 1 else 'them'}."
    )


def _leaves_a_loop(code: Code) -> Verdict | None:
    def returns(body: list[ast.stmt]) -> bool:
        last = body[-1] if body else None
        is_split = isinstance(last, ast.If) and returns(last.body) and returns(last.orelse)
        return is_split or isinstance(last, ast.Return)

    if not code.own(ast.Continue) and any(returns(loop.body) for loop in code.own(ast.For)):
        return "early-return", (
            "Your `return` is inside the loop, so the function ends in the first pass. Collect the"
            " result in the loop, and return it afterwards."
        )
    return None


def _overwrites(code: Code) -> Verdict | None:
    """A variable that a loop sets and never reads, and that is read after it."""
    for loop in () if code.own(ast.Break) else code.own(ast.For)[:_MOST_LOOPS]:
        reads = [
            n for n in code.own(ast.Name) if isinstance(n.ctx, ast.Load) and n.lineno >= loop.lineno
        ]
        inside = {n.id for n in reads if n.lineno <= (loop.end_lineno or 0)}
        targets = (getattr(s.targets[0], "id", "") for s in loop.body if isinstance(s, ast.Assign))
        if lost := sorted({n.id for n in reads}.intersection(targets) - inside):
            return "missing-term", (
                f"Each pass of your loop overwrites {printable(lost[0], 40)}, so only the last"
                " item counts. Combine each new value with the result so far."
            )
    return None


def _tests_the_whole(code: Code) -> Verdict | None:
    if not code.is_entrywise and not getattr(code.exercise, "per_example", ()):
        return None
    # An `if` that only checks or guards the input chooses no result.
    choices = (each for each in code.own(ast.If) if isinstance(each.body[-1], ast.Return))
    tests = [each.test for each in choices] + [each.test for each in code.own(ast.IfExp)]
    for call in (node for test in tests for node in ast.walk(test) if isinstance(node, ast.Call)):
        if (name := name_of(call.func)) in ("any", "all"):
            return "wrong-branch", (
                f"`{name}` gives one verdict for a whole array, so your `if` treats all entries"
                " alike. Each needs its own test: see np.where."
            )
    return None


def in_place(code: Code) -> str:
    """The ways in which it changes an argument, or another name for one."""
    shared, ways = set(code.parameters), []

    def is_shared(node: ast.AST) -> bool:
        match node:
            case ast.Subscript(inner) | ast.Attribute(inner):
                return is_shared(inner)
            case ast.Call(function, args) if name_of(function) not in _COPIES:
                is_view = name_of(function).startswith(("as", "atleast", "ravel", "reshape", "zip"))
                return is_view and any(map(is_shared, [function, *args]))
        return isinstance(node, ast.Name) and node.id in shared

    steps = [(each.targets[0], each.value) for each in code.own(ast.Assign)]
    steps += [(each.target, each.iter) for each in code.own(ast.For)]
    for target, value in sorted(steps, key=lambda step: step[0].lineno):
        if any(map(is_shared, getattr(value, "elts", [value]))):
            shared |= {name_of(each) for each in getattr(target, "elts", [target])}
    for call in code.calls(*_IN_PLACE_METHODS):
        if isinstance(call.func, ast.Attribute) and is_shared(call.func.value):
            ways.append(f"`.{call.func.attr}()`")
    for each in code.own(ast.AugAssign):
        if is_shared(each.target):
            ways.append(f"`{_OPERATORS.get(type(each.op), '@')}=`")
    if any(isinstance(t, ast.Subscript) and is_shared(t) for t, _ in steps):
        ways.append("assigning to entries")
    advice = "The caller still needs it as it was. Leave it alone, and build a new value."
    if not ways:
        return advice
    no_copy = ", and np.asarray does not copy" * bool(code.calls("asarray"))
    return f"Your code changes it in place, by {listing(dict.fromkeys(ways))}{no_copy}. {advice}"
