"""Searching what students receive for anything that gives or computes an answer.

Some things are there on purpose: the mathematics of `grade explain`, the keys of questions that ask
for numbers, and whatever of a formula the instructor tells students in a docstring or a hint.
"""

import ast
import base64
import io
import json
import lzma
import pickle
import re
import zipfile
from collections.abc import Iterator
from typing import Any, NamedTuple

from grader.authoring.pickles import everything_in
from grader.course import Course, Exercise
from grader.course.exercises import CodeExercise, FormulaExercise, WrittenQuestion
from grader.course.paths import BUILT_IN_COURSE, PACKAGE
from grader.course.questions import Choice, ChoiceQuestion, Statement, StatementQuestion
from grader.course.sources import SOLUTION_REGION, function_source
from grader.formulas.values import reference
from grader.submissions.python import KIT_CELL

_INSTRUCTORS = re.compile(r"(^|/)(solutions|grader/(formulas|compiler|checks/hidden))/")
_ENGINES = re.compile(r"grader\.(formulas|compiler)|sympy|mpmath")
_IMPORTS_AN_ENGINE = re.compile(r"^\s*(from|import) (sympy|mpmath)\b", re.MULTILINE)
_SHOW_MATHEMATICS = re.compile(r"/released/(explanation|typeset|mutants|chart)-")
_PICKLE = pickle.PROTO + b"\x05"
# Anything shorter turns up by chance. `z = np.asarray(z)` is in any NumPy code.
_TELLING_LINE, _TELLING_CODE, _TELLING_TEXT = 30, 20, 12


class _Secret(NamedTuple):
    squeezed: str
    what: str
    layer: int
    is_formula: bool = False


def leaks(course: Course, files: dict[str, bytes]) -> Iterator[str]:
    secrets = list(dict.fromkeys(_secrets(course)))
    # The kit was written before the instructor's course, so a likeness to that one is chance.
    of_the_kit = [each for each in secrets if course.folders[each.layer] == BUILT_IN_COURSE]
    for name, content in _unpacked(files).items():
        if _INSTRUCTORS.search(name):
            yield f"{name} is for instructors only"
            continue
        values = list(everything_in(pickle.loads(content))) if content[:2] == _PICKLE else []
        text = "\0".join(each for each in values if isinstance(each, str))
        text = text if values else content.decode(errors="replace")
        squeezed, is_the_kits = _squeezed(text), _is_the_kits(name, content)
        found = {
            each.what
            for each in (of_the_kit if is_the_kits else secrets)
            if each.squeezed in squeezed
            and not (each.is_formula and _SHOW_MATHEMATICS.search(name))
        }
        found.update(_among_values(course, values))
        if name.endswith(".py") and _IMPORTS_AN_ENGINE.search(text):
            found.add("an import of SymPy or mpmath, which students do not have")
        places = (each for each in (PACKAGE, *course.folders) if len(each.parts) > 2)
        if not is_the_kits and any(str(each) in text for each in places):
            found.add("a path on this machine")
        yield from (f"{name} holds {what}" for what in sorted(found))


def _unpacked(files: dict[str, bytes]) -> dict[str, bytes]:
    """A notebook as its text, and what is in an archive unless the same is there openly."""
    found, known = {}, set(files.values())
    for name, content in files.items():
        archives = [content] if name.endswith(".zip") else []
        if name.endswith(".ipynb"):
            cells = ["".join(cell["source"]) for cell in json.loads(content)["cells"]]
            for at, cell in enumerate(cells):
                if cell.startswith(KIT_CELL):
                    packed = max(re.findall(r'"""\n([\w+/=\n]+)"""', cell), key=len)
                    archives.append(lzma.decompress(base64.b64decode(packed)))
                    cells[at] = cell.replace(packed, "")
            content = "\n".join(cells).encode()
        found[name] = content
        for each in archives:
            with zipfile.ZipFile(io.BytesIO(each)) as archive:
                inner = {f"{name}/{member}": archive.read(member) for member in archive.namelist()}
            found |= _unpacked({path: data for path, data in inner.items() if data not in known})
    return found


def _is_the_kits(name: str, content: bytes) -> bool:
    layer = re.search(r"/released/layer-\d+/(.*)", name)
    path = BUILT_IN_COURSE / layer[1] if layer else PACKAGE / name.partition("grader/")[2]
    return path.is_file() and path.read_bytes() == content


def _among_values(course: Course, values: list[Any]) -> Iterator[str]:
    """What is too short to be told by its text, or is no text."""
    graded = {
        statement.text: each.id
        for each in course.catalogue.values()
        if isinstance(each, StatementQuestion)
        for statement in _unshown(course, each)
    }
    questions = (e for e in course.exercises if isinstance(e, ChoiceQuestion) and course.show_keys)
    shown = [choice for each in questions for choice in each.choices.values()]
    for value in values:
        if _ENGINES.match(type(value).__module__):
            yield f"a {type(value).__name__}, which can compute answers"
        elif isinstance(value, FormulaExercise) and (value.formula.expression or value.spellings):
            yield f"the formula of {value.id}"
        elif isinstance(value, Exercise) and SOLUTION_REGION.search(value.source):
            yield f"the solution of {value.id}"
        elif isinstance(value, Statement) and value.truth is not None and value.text in graded:
            yield f"the key of {graded[value.text]}"
        elif isinstance(value, Choice) and value.fitting and value not in shown:
            yield "the key of a choice"


def _unshown(course: Course, question: StatementQuestion) -> list[Statement]:
    shown = question.parts if course.shows_key_of(question) else ()
    return [each for letter, each in question.statements.items() if letter not in shown]


def _squeezed(text: str) -> str:
    return "".join(text.split()).replace("'", '"')


def _secrets(course: Course) -> Iterator[_Secret]:
    told = [
        *(text for statements in course.preambles.values() for text in statements),
        *(section.lesson for section in course.all_sections.values()),
        course.opening,
    ]
    for each in course.catalogue.values():
        told += [function_source(course, each, solved=False), each.about, each.idea, *each.hints]
    on_purpose = _squeezed("\0".join(told))
    for each in course.catalogue.values():
        for text, what, shortest, may_be_told in _secrets_of(course, each):
            text = _squeezed(text)
            if len(text) >= shortest and not (may_be_told and text in on_purpose):
                yield _Secret(text, f"{what} of {each.id}", each.layer, what == "the formula")
    for layer, folder in enumerate(course.folders):
        for path in sorted(folder.glob("checks/test_*.py")):
            source = path.read_text(encoding="utf-8-sig")
            for node in ast.walk(ast.parse(source)):
                if isinstance(node, ast.FunctionDef) and node.name.startswith("test"):
                    code = _squeezed(ast.get_source_segment(source, node) or "")
                    yield _Secret(code, f"the hidden {node.name}", layer)


def _secrets_of(course: Course, exercise: Exercise) -> Iterator[tuple[str, str, int, bool]]:
    """Each text, its name, the least length that tells, and whether the course may tell it."""
    bodies = [region[0] for region in SOLUTION_REGION.finditer(exercise.source)]
    if isinstance(exercise, CodeExercise):
        bodies += exercise.spellings
    for body in bodies:
        lines = [line for line in body.splitlines() if not line.lstrip().startswith("#")]
        yield "".join(lines), "the solution", _TELLING_CODE, False
        yield from ((line, "a line of the solution", _TELLING_LINE, True) for line in lines)
    if isinstance(exercise, FormulaExercise):
        texts = [*exercise.spellings, *[exercise.formula.expression] * (not exercise.is_derivative)]
        if exercise.id in course.points:
            texts.append(reference(course, exercise.id).source)
        yield from ((text, "the formula", _TELLING_TEXT, True) for text in texts)
    if isinstance(exercise, StatementQuestion):
        for each in exercise.undrawn:
            yield each.text, "a statement from the pool", _TELLING_TEXT, False
            yield each.explanation, "an explanation", _TELLING_CODE, True
        for each in _unshown(course, exercise):
            yield each.explanation, "an explanation", _TELLING_TEXT, len(each.explanation) < 40
            for between in ('", ', '"\n'):
                yield f"{each.text}{between}truth =", "the key", 0, False
    if course.shows_key_of(exercise):
        return
    if isinstance(exercise, (StatementQuestion, ChoiceQuestion)):
        key = function_source(course, exercise, solved=True).splitlines()[-2]
        yield key.strip().removeprefix("return"), "the key", _TELLING_CODE, False
    if isinstance(exercise, ChoiceQuestion):
        for choice in exercise.choices.values():
            yield choice.because, "an explanation", _TELLING_CODE, False
    if isinstance(exercise, WrittenQuestion):
        yield exercise.model_answer, "the model answer", _TELLING_CODE, False
        yield from ((line, "the rubric", _TELLING_CODE, False) for line in exercise.rubric)
