"""The stubs, generated from the solutions by cutting out their marked regions."""

import ast
import hashlib
import re
from pathlib import Path

from grader.course import Course, paths
from grader.course.exercises import EXERCISES
from grader.errors import KitError
from grader.storage import write_whole

SOLUTION_REGION = re.compile(
    r"^( *)### BEGIN SOLUTION\n.*?^ *### END SOLUTION\n", re.MULTILINE | re.DOTALL
)
_HEADER = "# Yours to edit: `grade init` never replaces a file that you have changed. ({})\n"


def solved_source(module: str) -> str:
    """A solution file. A student release has only its stub, which then stands in."""
    folder = paths.SOLUTIONS if paths.IS_WHOLE_KIT else paths.RELEASED_STUBS
    return (folder / f"{module}.py").read_text(encoding="utf-8")


def parts(module: str) -> tuple[str, dict[str, str]]:
    """A solution file's opening, with its docstring and imports, and each function's source."""
    source = solved_source(module)
    lines = source.splitlines(keepends=True)
    try:
        functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    except SyntaxError as error:
        raise KitError(f"solutions/{module}.py, line {error.lineno}: {error.msg}.") from error
    starts = [
        min([node.lineno, *(d.lineno for d in node.decorator_list)]) - 1 for node in functions
    ]
    texts = ["".join(lines[a:b]) for a, b in zip([0, *starts], [*starts, None], strict=True)]
    opening, *bodies = (text.rstrip() + "\n" for text in texts)
    return opening, {node.name: body for node, body in zip(functions, bodies, strict=True)}


def without_solution(source: str) -> str:
    stub = SOLUTION_REGION.sub(r"\1# YOUR CODE HERE\n\1raise NotImplementedError()\n", source)
    nested = any(
        region[0].count("BEGIN SOLUTION") > 1 for region in SOLUTION_REGION.finditer(source)
    )
    if nested or re.search("(BEGIN|END) SOLUTION", stub):
        raise KitError(f"Unbalanced solution markers in: {source.splitlines()[0]}")
    return stub


def solution_of(name: str, functions: dict[str, str]) -> str:
    module = EXERCISES[name].section.module
    if name not in functions:
        raise KitError(f"solutions/{module}.py has no function called {name}.")
    if paths.IS_WHOLE_KIT and not SOLUTION_REGION.search(functions[name]):
        raise KitError(f"{name} in solutions/{module}.py has no marked solution to cut out.")
    return functions[name]


def stub_files(course: Course) -> dict[str, str]:
    files = {}
    for module in dict.fromkeys(section.module for section in course.sections):
        opening, functions = parts(module)
        names = [e.id for e in course.exercises if e.section.module == module]
        stubs = [without_solution(solution_of(name, functions)) for name in names]
        body = "\n\n".join([_without_header(opening), *stubs])
        files[f"{module}.py"] = _header(body) + body
    return files


def write_stubs(folder: Path, course: Course) -> dict[str, str]:
    """Write each stub that is missing, or out of date and unedited. Say what became of each."""
    stubs, outcomes = stub_files(course), {}
    folder.mkdir(parents=True, exist_ok=True)
    for name, stub in stubs.items():
        path = folder / name
        present = path.read_text(encoding="utf-8", errors="replace") if path.exists() else None
        if present == stub:
            outcomes[name] = "already fresh"
        elif present is None or present.startswith(_header(_without_header(present))):
            write_whole(path, stub)
            outcomes[name] = "written"
        else:
            outcomes[name] = "kept, since it has been edited"
    return outcomes


def _header(body: str) -> str:
    """The checksum tells an unedited stub, of whatever age, from a student's work."""
    return _HEADER.format(hashlib.sha256(body.encode()).hexdigest()[:8])


def _without_header(text: str) -> str:
    return text.partition("\n")[2] if text.startswith(_HEADER[:20]) else text
