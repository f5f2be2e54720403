"""What a teaching assistant would say about an exception."""

import ast
import math
import re

import numpy as np

from grader.course import Course
from grader.feedback import habits
from grader.feedback.student_code import Code, name_of
from grader.mistakes import Verdict
from grader.sandbox.calls import Call, Raised
from grader.text import listing, nearest, printable

_BAD_CALL = r"(?:positional|keyword|keyword-only|required) argument|values for argument"
_NUMBER = r"(?:int|float|bool|numpy\.(?:float|int|bool)\w*|numpy\.ndarray)"
_CONSTANTS = {"true": "True", "false": "False", "none": "None", "null": "None"}
_REMOVED = {
    **{name: name.rstrip("_8") for name in ("float", "float_", "int", "bool", "bool8", "object")},
    **dict.fromkeys(("Inf", "Infinity", "infty"), "np.inf"),
    "NaN": "np.nan",
    "product": "np.prod",
    "cumproduct": "np.cumprod",
    "alltrue": "np.all",
    "sometrue": "np.any",
    "round_": "np.round",
    "asfarray": "np.asarray with dtype=float",
    "asscalar": "the method .item()",
    "mat": "np.array",
    "math": "`import math`",
}
_KNOWN_AS = {"ln": "log", "average": "mean", "avg": "mean", "sech": "cosh, and divide 1 by it"}

# Each as a pattern for "Kind: text". These are faults of the code, whatever the input.
_OF_THE_CODE: dict[str, Verdict] = {
    r"bitwise_xor|for \^:": (
        "wrong-operator",
        "In Python, ^ is not a power. Write a ** b, or np.exp(a) for a power of e.",
    ),
    r"^TypeError.*(?:operand|between instances).*'(?:function|builtin_function_or_method|method"
    r"|numpy\.ufunc|numpy\._ArrayFunctionDispatcher)'": (
        "wrong-call",
        "A function's name is used there as if it were a number. Call it, with its arguments in"
        " round brackets.",
    ),
    r"^TypeError: '(?:function|builtin_function_or_method|numpy\.\w*(?:ufunc|Dispatcher))' object"
    r" is not (?:subscriptable|iterable)": (
        "wrong-call",
        "A function is used there as if it were an array. Call it, with round brackets.",
    ),
    r"^TypeError: '(?:tuple|list|dict)' object is not callable": (
        "wrong-call",
        "Round brackets after a value call it. To pick an item use square ones, and between two"
        " items put a comma. An array's shape takes no round brackets.",
    ),
    r"^TypeError: 'str' object is not callable": (
        "wrong-call",
        "What is called there is a string, and not a function. Compare the string with each name"
        " that it can be, and choose the function yourself.",
    ),
    r"^TypeError.*(?:operand.*'list'|multiply sequence|concatenate list|instances of 'list')": (
        "list-arithmetic",
        "That is arithmetic on a Python list. Square brackets make a list, so group with round"
        " ones, and turn a list that you have built into an array with np.array.",
    ),
    r"^TypeError.*(?:operand.*'tuple'|concatenate tuple|instances of 'tuple')": (
        "list-arithmetic",
        "That is arithmetic on a tuple. Look for a stray comma, or for a function that returns"
        " several things.",
    ),
    r"^TypeError.*'NoneType'": (
        "no-return",
        "A value on that line is None. That is what a function gives when it has no `return`.",
    ),
    r"^TypeError: return arrays must be|Cannot interpret .* as a data type|either both or neither"
    rf"|^TypeError.*(?:{_BAD_CALL}|takes .*arguments?|expected .*arguments?)": (
        "wrong-call",
        "A function on that line gets too few arguments, too many, or one that it does not know."
        " Look up what it takes.",
    ),
    r"^TypeError: exceptions must derive": (
        "no-return",
        "`raise` is for errors. To hand back a result, write `return` in its place.",
    ),
    r"^UnboundLocalError": (
        "undefined-name",
        "That variable is read before it has a value. Give it one first: before the loop, or in"
        " every case of the `if`.",
    ),
    r"^RecursionError": ("endless-recursion", "The function calls itself without end."),
    r"^MemoryError": ("", "It asked for more memory than a submission may use."),
    r"^SystemExit": ("", "Return the result, and do not exit."),
    r"^EOFError": ("", "There is nobody to answer input() during grading. Use the arguments."),
    r"^PermissionError": ("", "Graded code cannot reach files, the network or other programs."),
}
# These say less than a match of the values does.
_OF_THE_INPUT: dict[str, Verdict] = {
    r"truth value of an array": (
        "scalar-only",
        "`if`, `and`, `or`, `not`, `max` and `min` decide for one number at a time. NumPy has"
        " versions that work entry by entry, such as np.where.",
    ),
    r"arrays can be converted to Python scalars": (
        "scalar-only",
        "`int`, `float` and the math module take single numbers. NumPy's functions take arrays.",
    ),
    r"Cannot cast ufunc .* to dtype\('(?:int|bool)": (
        "integer-truncation",
        "An operator such as += or *= writes into the array on its left, and that array holds"
        " integers, so it cannot take fractions. Build a new array.",
    ),
    r"Integers to negative integer powers": (
        "integer-truncation",
        "NumPy does not raise integers to negative powers. Compute in floats.",
    ),
    r"^AxisError": (
        "wrong-axis",
        "The array has no such axis. Axes count from 0, and -1 is the last.",
    ),
    r"broadcast|not aligned|mismatch in its core|not have enough dimensions|cannot reshape"
    r"|with a sequence|must have same number of dim|must match exactly": (
        "shape-mismatch",
        "Two arrays on that line have shapes that do not fit together. Print the .shape of each."
        " * pairs entries; in a @ b, the last length of a must be the first length of b.",
    ),
    r"indices must be|are valid indices|cannot be interpreted as an integer|integer scalar arr": (
        "wrong-index",
        "An index, a count or an axis has to be a whole number, and there it is something else.",
    ),
    r"^IndexError": (
        "wrong-index",
        "That item or axis is not there. Indices run from 0 to the length less 1.",
    ),
    r"values to unpack|cannot unpack": (
        "shape-mismatch",
        "The names on the left of that line are not as many as the items that they are to take.",
    ),
    rf"^TypeError: '{_NUMBER}' object is not (?:iterable|subscriptable)|has no len\(\)": (
        "shape-mismatch",
        "A single number is used there as if it were an array.",
    ),
    r"^KeyError": (
        "wrong-branch",
        "Your dictionary has no such key. Compare its keys with the docstring, letter by letter.",
    ),
    r"^OverflowError": ("overflow", "A value on the way is too large for a float."),
}


def _looked_up(table: dict[str, Verdict], error: Raised) -> Verdict | None:
    said = f"{error.kind}: {error.text[:500]}"
    return next((verdict for sign, verdict in table.items() if re.search(sign, said)), None)


def of_the_code(course: Course, code: Code, error: Raised, call: Call) -> Verdict | None:
    if error.kind in ("MissingFunction", "NotImplementedError"):
        other = printable(error.text if error.kind == "MissingFunction" else error.function)
        if other == code.exercise.id:
            return "", "One of its cases is not written yet."
        return "", f"It calls {other or 'a function'}, which is not written yet."
    if error.kind == "TypeError" and not error.place and re.search(_BAD_CALL, error.text):
        has_parameters = code.formula and len(call.args) > len(code.formula.inputs)
        is_ignored = has_parameters and "positional" in error.text
        return "ignored-parameter" if is_ignored else "signature", keep_the_signature(code)
    if error.kind == "NameError":
        name = re.search(r"'(\w{1,60})'", error.text)
        return "undefined-name", _undefined(course, code, error, name[1] if name else "")
    if error.kind == "AttributeError" and (verdict := _no_attribute(error.text)):
        return verdict
    if re.match(rf"'{_NUMBER}' object is not callable", error.text):
        return _called_a_number(code)
    return _looked_up(_OF_THE_CODE, error)


def keep_the_signature(code: Code) -> str:
    return f"Keep the signature of the stub: {code.exercise.signature}."


def of_the_input(code: Code, error: Raised) -> Verdict | None:
    if code.formula and error.kind == "IndexError" and "used as indices" in error.text:
        indices = {
            name_of(node) for each in code.all(ast.Subscript) for node in ast.walk(each.slice)
        }
        for name, domain in code.formula.inputs:
            if domain == "one-hot" and name in indices:
                advice = f"You index with {name}. It holds one-hot rows, not class numbers."
                return "wrong-index", advice
    if missing := re.match(r"'([\w.]{1,40})' object has no attribute '(\w{1,60})'", error.text):
        kind = "A NumPy array" if missing[1] == "numpy.ndarray" else f"A {missing[1]}"
        advice = f" NumPy has the function np.{missing[2]}." * (missing[2] in np.__all__)
        return "undefined-name", f"{kind} has nothing called {missing[2]}.{advice}"
    if error.kind in ("TypeError", "AxisError") and (verdict := habits.largest_for_larger(code)):
        return verdict
    return _looked_up(_OF_THE_INPUT, error)


def _undefined(course: Course, code: Code, error: Raised, name: str) -> str:
    exercise, own = code.exercise, [*code.parameters, *sorted(code.names(ast.Store))]
    is_called = bool(code.calls(name))
    if name.lower() in _CONSTANTS:
        return f"Python spells it {_CONSTANTS[name.lower()]}, with one capital letter."
    if name in ("np", "numpy", "math"):
        line = "import numpy as np" if name == "np" else f"import {name}"
        return f"Add `{line}` above your function."
    if exercise.is_keyed and not is_called and name.lower() in ("t", "f"):
        return "Write True and False in full."
    if name in course.points and is_called:
        module = course.catalogue[name].section.module
        if module == exercise.section.module or not re.search(r"\.py:\d+$", error.place):
            return f"Nothing called {name} is defined yet. Write that exercise first."
        return f"It is in another file. Add `from {module} import {name}` at the top of this one."
    if name in ("e", "pi") or (is_called and name in (*np.__all__, *_KNOWN_AS)):
        return f"NumPy has it: write np.{_KNOWN_AS.get(name, name)}."
    if name not in own and (close := nearest(name, own[:200], cutoff=0.7)):
        return f"Did you mean {printable(close, 40)}?"
    if exercise.is_keyed and not is_called:
        return "If that is meant as a word, put it in quotes. A variable needs a value first."
    advice = "Check its spelling, and that you have imported or defined it."
    if code.parameters and not is_called:
        advice += f" Your function is given only {printable(listing(code.parameters))}."
    return advice


def _no_attribute(text: str) -> Verdict | None:
    found = re.match(
        r"module '(numpy|math)' has no attribute '(\w{1,60})'|`np\.(\w{1,60})` was", text
    )
    if not found:
        return None
    name = found[2] or found[3]
    short, module = ("math", math) if found[1] == "math" else ("np", np)
    if module is np and (name in _REMOVED or found[3]):
        instead = f" Write {_REMOVED[name]}." if name in _REMOVED else ""
        return "removed-alias", f"Older code has np.{name}, but NumPy has removed it.{instead}"
    if name == "ln":
        return "undefined-name", f"The natural logarithm is called {short}.log."
    if name in np.__all__ or name in _KNOWN_AS:
        return "undefined-name", f"Use np.{_KNOWN_AS.get(name, name)}."
    close = nearest(name, dir(module), cutoff=0.85)
    advice = f"Did you mean {short}.{close}?" if close else "Build it from simpler functions."
    return "undefined-name", f"There is no {short}.{name}. {advice}"


def _called_a_number(code: Code) -> Verdict:
    called = {call.func.id for call in code.all(ast.Call) if isinstance(call.func, ast.Name)}
    if variables := called & {*code.parameters, *code.names(ast.Store)}:
        name = printable(min(variables), 40)
        return "missing-operator", (
            f"{name} holds a value here, and {name}(...) tries to call it. For a product, write"
            f" {name} * (...). If you mean a function, give the variable another name."
        )
    return "missing-operator", (
        "Brackets straight after a value try to call it. Python needs a * for every product, as in"
        " 2 * (a - b)."
    )
