"""Reading a course's solution files, function by function."""

import ast
import re
import textwrap
from collections.abc import Collection
from typing import NamedTuple

from grader.course.folder import BEGIN_SOLUTION, Folder
from grader.course.sources import SOLUTION_REGION
from grader.errors import KitError
from grader.text import suggestion


class Solution(NamedTuple):
    file: str
    source: str
    arguments: tuple[str, ...]
    # The statements of its file that are neither functions nor the docstring.
    preamble: tuple[str, ...]
    docstring: str


def read_solutions(folder: Folder, exercises: Collection[str]) -> dict[str, Solution]:
    """By exercise. Any other top-level function is folded into those that call it."""
    files = [_functions(folder.name_of(file), folder.text(file)) for file in folder.solutions]
    _require_a_use(files, exercises)
    helpers = [{n: each.source for n, each in file.items() if n not in exercises} for file in files]
    anywhere = {name: source for own in helpers for name, source in own.items()}
    return {
        name: each._replace(
            source=_with_helpers(each.source, anywhere | own),
            preamble=tuple(filter(None, (without_names(s, anywhere) for s in each.preamble))),
        )
        for file, own in zip(files, helpers, strict=True)
        for name, each in file.items()
        if name in exercises
    }


def _require_a_use(files: list[dict[str, Solution]], exercises: Collection[str]) -> None:
    """A solution that is passed over would leave the base's, or another, in its place."""
    found: dict[str, Solution] = {}
    everything = [each for file in files for each in file.items()]
    for name, each in everything:
        if name in exercises:
            if (first := found.setdefault(name, each)) is not each:
                raise KitError(f"{each.file}: {name} is solved in {first.file} too.")
        elif BEGIN_SOLUTION in each.source and not any(
            re.search(rf"\b{name}\b", other.source) for _, other in everything if other is not each
        ):
            hint = suggestion(name, exercises) or " Give it an entry, or take its markers out."
            raise KitError(f"{each.file}: {name} is marked as a solution, of no exercise.{hint}")


def without_names(statement: str, names: Collection[str]) -> str:
    """Less any import of these, which are no longer where it looks for them."""
    match ast.parse(statement).body:
        case [ast.ImportFrom() as node] if any(alias.name in names for alias in node.names):
            node.names = [alias for alias in node.names if alias.name not in names]
            return f"{ast.unparse(node)}\n" if node.names else ""
    return statement


def _functions(file: str, text: str) -> dict[str, Solution]:
    # An editor may indent with tabs, and the stubs are cut by spaces.
    text = re.sub(r"(?m)^\t+", lambda tabs: tabs[0].expandtabs(4), text)
    try:
        module = ast.parse(text)
        compile(module, file, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        raise KitError(f"{file}, line {getattr(error, 'lineno', 1)}: {error.args[0]}.") from error
    lines, sources = text.split("\n"), []
    for node in module.body:
        start = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
        end = node.end_lineno or start
        # The closing marker is a comment, so it lies beyond the node.
        while end < len(lines) and re.match(r"\s+#|\s*$|### END", lines[end]):
            end += 1
        sources.append((node, "\n".join(lines[start - 1 : end]).rstrip() + "\n"))
    docstring = sources.pop(0)[1] if ast.get_docstring(module) else ""
    preamble = tuple(
        source
        for node, source in sources
        if not isinstance(node, (ast.FunctionDef, ast.Expr, ast.If))
    )
    if re.search("(?m)^### (BEGIN|END) SOLUTION", text) or BEGIN_SOLUTION in "".join(preamble):
        raise KitError(
            f"{file}: solution markers belong inside a top-level function, indented with its code."
        )
    names = [node.name for node, _ in sources if isinstance(node, ast.FunctionDef)]
    for name in (name for at, name in enumerate(names) if name in names[:at]):
        raise KitError(f"{file}: {name} is defined twice.")
    return {
        node.name: Solution(
            file, source, tuple(argument.arg for argument in node.args.args), preamble, docstring
        )
        for node, source in sources
        if isinstance(node, ast.FunctionDef)
    }


def _with_helpers(source: str, helpers: dict[str, str]) -> str:
    """Inside the marked region, a helper is cut from the stub with the rest of the solution."""
    region = SOLUTION_REGION.search(source)
    used: dict[str, str] = {}
    while region and (
        more := {
            name: re.sub(r"(?m)^ *### \w+ SOLUTION.*\n", "", text)
            for name, text in helpers.items()
            if name not in used
            and re.search(rf"(?<![\w.]){name}\b", "".join([region[0], *used.values()]))
        }
    ):
        used |= more
    indented = textwrap.indent("".join(used.values()), region[1] if region else "")
    return source.replace(f"{BEGIN_SOLUTION}\n", f"{BEGIN_SOLUTION}\n{indented}", 1)


def require_markers(name: str, solution: Solution) -> None:
    markers = re.findall(r"### (BEGIN|END) SOLUTION", solution.source)
    regions = SOLUTION_REGION.findall(solution.source)
    if not markers:
        raise KitError(
            f"{solution.file}: {name} has no marked solution. Put its code between the lines"
            f" {BEGIN_SOLUTION} and ### END SOLUTION."
        )
    if markers != ["BEGIN", "END"] * len(regions):
        raise KitError(
            f"{solution.file}: {name} has unbalanced solution markers. Give each its own line."
        )
