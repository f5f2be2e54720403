"""A made-up course of many formulas, no two of them the same."""

from pathlib import Path

from cohort import Work

# For a constant k: the expression, its solution, and that of its derivative.
_FAMILIES = (
    ("z/({k} + Abs(z))", "z / ({k} + np.abs(z))", "{k} / ({k} + np.abs(z)) ** 2"),
    ("z/sqrt({k} + z**2)", "z / np.sqrt({k} + z**2)", "{k} / ({k} + z**2) ** 1.5"),
    ("log({k} + z**2)", "np.log({k} + z**2)", "2 * z / ({k} + z**2)"),
    ("exp(-z**2/{k})", "np.exp(-z**2 / {k})", "-2 * z / {k} * np.exp(-z**2 / {k})"),
    (
        "log({k} + exp(z))",
        "np.logaddexp(np.log({k}), z)",
        "np.exp(z - np.logaddexp(np.log({k}), z))",
    ),
    (
        "Piecewise((z, z > 0), (z/{k}, True))",
        "np.maximum(z, z / {k})",
        "np.where(z > 0, 1, 1 / {k})",
    ),
)
_SOLUTION = '''def {name}(z):
    """For a number or an array of any shape."""
    ### BEGIN SOLUTION
    z = np.asarray(z, dtype=float)
    return {code}
    ### END SOLUTION
'''


def write_course(folder: Path, count: int) -> Work:
    """Gives the work of a student who has the wrong sign in three functions."""
    entries, solutions = ['title = "Many formulas"\nbase = "none"\n'], {}
    for number in range(count):
        k, family = divmod(number, len(_FAMILIES))
        expression, value, slope = (text.format(k=k + 2) for text in _FAMILIES[family])
        entries.append(f'[formulas.f{number}]\nexpression = "{expression}"\n')
        for name, code in ((f"f{number}", value), (f"f{number}_derivative", slope)):
            solutions[name] = _SOLUTION.format(name=name, code=code)
    (folder / "solutions").mkdir(parents=True)
    (folder / "course.toml").write_text("\n".join(entries))
    (folder / "solutions/own.py").write_text("\n".join(["import numpy as np", *solutions.values()]))
    wrong = {name: solutions[name].replace("return ", "return -") for name in [*solutions][:3]}
    return Work(solutions | wrong, frozenset(wrong))
