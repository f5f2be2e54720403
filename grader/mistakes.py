"""Every mistake that the grader can name, and what the name means. The names are stable."""

MISTAKES = {
    # The mathematics is right.
    "overflow": "A value on the way is too large or too small for a float.",
    "log-zero": "A logarithm is taken of 0.",
    "scalar-only": "It works on one number or one example, but not on an array of them.",
    "array-only": "It works on arrays, but not on a single number.",
    "mutates-input": "It changes what the caller passed in.",
    "integer-truncation": "It computes in integers, so fractions are lost.",
    "fixed-rank": "It works for one shape of input only.",
    "edge-case": "It fails only on an unusual input, such as a list of one item.",
    "wrong-default": "A parameter has another default than the stub's.",
    "coarse-guard": "A guard or a clip is coarse enough to change the result.",
    "signature": "Its arguments are not those of the stub.",
    # The numbers are wrong.
    "sign": "A plus or a minus is the wrong way round.",
    "constant-factor": "A constant factor is missing, wrong or one too many.",
    "missing-mean": "It adds up where it should average.",
    "extra-mean": "It averages or combines where it should not.",
    "log-base": "A logarithm or a power has another base than e.",
    "swapped-arguments": "Two arguments or results have changed places.",
    "expects-output": "A derivative takes its input for the function's output.",
    "other-function": "It computes another function than the one asked for.",
    "ignored-parameter": "An argument has no effect on the result.",
    "wrong-axis": "A sum or a maximum runs along the wrong axis.",
    "missing-term": "A term, a factor or an operation is missing or one too many.",
    "wrong-branch": "A case is wrong, or is chosen by the wrong test.",
    "wrong-threshold": "A test has the wrong threshold, or puts a tie on the wrong side.",
    "wrong-operator": "One operation stands for another, as * for a matrix product.",
    "wrong-constant": "A number in the code is wrong.",
    "wrong-count": "It counts the wrong thing, as the features for the examples.",
    "wrong-variable": "One quantity is used where another is due.",
    "wrong-index": "It picks the wrong item, or takes the items in the wrong order.",
    "off-by-one": "An index, a range or an exponent is off by one.",
    "early-return": "It stops before it has been through all the items.",
    "unchanged": "It returns an argument that it should have updated.",
    "precedence": "Brackets are missing or misplaced.",
    "not-reduced": "It gives a value for each example where one number is due.",
    "wrong-shape": "The result has the wrong shape, or the wrong number of parts.",
    "wrong-type": "The result is not the kind of value that is asked for.",
    "not-finite": "An ordinary input gives nan or inf.",
    "returns-tuple": "It returns several things where one is due.",
    "fixed-size": "It is right for one size of input only.",
    "rounded": "The result or a constant is rounded too far.",
    "no-return": "It returns nothing.",
    "hard-coded": "The result is fixed, or holds only for the practice inputs.",
    # It did not run.
    "syntax-error": "Python cannot read it.",
    "missing-function": "No function has the exercise's name.",
    "leftover-raise": "The stub's `raise` is still above the answer.",
    "undefined-name": "It uses a name that is misspelled, or not imported or defined.",
    "removed-alias": "It uses a name that NumPy no longer has.",
    "missing-operator": "A product has no *, so Python reads it as a call.",
    "wrong-call": "A function gets the wrong arguments, or is not called at all.",
    "list-arithmetic": "It does arithmetic on a list or a tuple.",
    "shape-mismatch": "It combines values whose shapes do not fit together.",
    "endless-recursion": "It calls itself without end.",
    "timeout": "It did not finish in time.",
    "crash": "It ended or crashed Python.",
    "forbidden-library": "It uses a library that the course forbids.",
    # Questions. A wrong choice is named after its role, as "wrong-ROLE".
    "misconception": "A statement is marked wrongly.",
    "unanswered": "All or part of the answer is left blank.",
    "unrecognised": "The grader could not read its words.",
    "decimal-comma": "A number has a comma in place of its decimal point.",
    "impossible": "The number is one that the function never gives.",
}

# A mistake's name, and the advice that goes with it.
Verdict = tuple[str, str]
NO_RETURN = ("no-return", "Your function returns nothing. End it with `return` and the result.")
HARD_CODED = (
    "hard-coded",
    "Your result is fixed, or comes from a short list of cases. Compute it from the input, so that"
    " it holds for every input.",
)


def meaning(mistake: str) -> str:
    """A course's own checks and roles may bring names that are not in the table."""
    role = mistake.removeprefix("wrong-")
    other = f"The {role} that was chosen does not fit." if role != mistake else ""
    return MISTAKES.get(mistake, other)
