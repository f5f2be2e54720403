"""Likely wrong answers to an exercise without a formula, derived from its solutions' code."""

import ast
import contextlib
import copy
import io
import sys
import textwrap
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from grader.course import Course
from grader.course.exercises import CodeExercise
from grader.formulas import calls, code_edits
from grader.formulas.code_words import LIKELY, RARE, REDUCTIONS, UNLIKELY, Scope, Slip, called
from grader.probes import Probe, as_numbers

_FILE = "<mutant>"
_MOST_TRIED = 1_500
_MOST_PAIRED = 20
# A mutant may run this many times as many lines as the solution, and take this much more time.
_PATIENCE = 20
_SPARE_SECONDS = 0.2
_SAMPLE_SEED = -1


class Mutant(NamedTuple):
    mistake: str
    # A whole definition. It may use NumPy and the course's other solutions.
    source: str
    message: str


class _Endless(BaseException):
    """Not an Exception, which the mutant itself might catch."""


class _Meter:
    """A trace function that counts a mutant's lines, and stops it when they run out."""

    def __init__(self, lines: float = np.inf, seconds: float = np.inf) -> None:
        self.lines, self._most, self._end = 0, lines, time.process_time() + seconds

    def __call__(self, frame: FrameType, event: str, arg: Any) -> Any:
        if frame.f_code.co_filename != _FILE:
            return None
        self.lines += 1
        if self.lines > self._most or time.process_time() > self._end:
            raise _Endless
        return self


def _run(course: Course, name: str, source: str, probes: Sequence[Probe], meter: _Meter) -> Any:
    """What it returns for each probe, with None where it raises."""
    names: dict[str, Any] = {"np": np, **calls.solutions(course)}
    values: list[Any] = []
    before = sys.gettrace()
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        for each in probes:
            args = copy.deepcopy(each.call.args)
            try:
                if not values:
                    exec(compile(source, _FILE, "exec"), names)
                sys.settrace(meter)
                values.append(calls.plain(names[name](*args)))
            except SyntaxError:
                return [None] * len(probes)
            except (Exception, SystemExit):  # An edit may make any nonsense.
                values.append(None)
            finally:
                sys.settrace(before)
    return values


def _holds(probes: Sequence[Probe], values: Sequence[Any]) -> bool:
    return all(each.holds(each.numbers(value)) for each, value in zip(probes, values, strict=True))


def _defined(exercise: CodeExercise, body: str) -> str:
    arguments = ast.unparse(_function(exercise.source).args)
    return f"def {exercise.id}({arguments}):\n{textwrap.indent(textwrap.dedent(body), '    ')}"


def _solutions(exercise: CodeExercise) -> list[str]:
    return [exercise.source, *(_defined(exercise, body) for body in exercise.spellings)]


def wrong_spellings(course: Course, exercise: CodeExercise) -> list[int]:
    """Their numbers, from 1. They are not mutated."""
    probes = calls.batch(course, exercise, "values", None).probes
    return [
        number
        for number, source in enumerate(_solutions(exercise))
        if not _holds(probes, _run(course, exercise.id, source, probes, _Meter()))
    ]


class _Subject:
    """One right solution, and the running of its mutants."""

    def __init__(
        self, course: Course, exercise: CodeExercise, source: str, probes: Sequence[Probe]
    ) -> None:
        self._exercise, self._source, self._probes = exercise, source, probes
        self._run = partial(_run, course, exercise.id, probes=probes)
        meter, start = _Meter(), time.process_time()
        self._right = self._run(source, meter=meter)
        seconds = _PATIENCE * (time.process_time() - start) + _SPARE_SECONDS
        self._limits = (_PATIENCE * meter.lines, seconds)
        self.is_right = _holds(probes, self._right)
        if self.is_right:
            self.scope = Scope(course, exercise, _function(source), probes[0].call.args)

    def slips(self) -> list[Slip]:
        """With the whole definition as their code."""
        function = _function(self._source)
        return [*_mutated(function, self.scope, RARE), *_of_the_arguments(function, self._exercise)]

    def outcome(self, slip: Slip, tried: set[str]) -> Iterator[tuple[Mutant, list[Any]]]:
        """Nothing if it is right or endless, or if only chance could make an answer match it."""
        if slip.code in tried:
            return
        tried.add(slip.code)
        with contextlib.suppress(_Endless):
            values = self._run(slip.code, meter=_Meter(*self._limits))
            is_slight = slip.rank >= UNLIKELY and 2 * sum(v is None for v in values) > len(values)
            if not is_slight and not _holds(self._probes, values):
                part = _changed_part(self._probes, self._right, values)
                where = f", in working out {part}" if part not in ("", *slip.words.split()) else ""
                yield Mutant(slip.mistake, slip.code, slip.words + where), values


def outcomes(
    course: Course, exercise: CodeExercise, probes: Sequence[Probe]
) -> Iterator[tuple[Mutant, list[Any]]]:
    """Each mutant that ends and is wrong for these probes, with its values. Likeliest first."""
    sources = _solutions(exercise) if probes and exercise.arguments else []
    subjects = [_Subject(course, exercise, source, probes) for source in sources]
    singles = [(each, slip) for each in subjects if each.is_right for slip in each.slips()]
    tried: set[str] = set()
    likely: dict[str, tuple[_Subject, Slip]] = {}
    for subject, slip in sorted(singles, key=lambda each: each[1].rank)[:_MOST_TRIED]:
        for mutant, values in subject.outcome(slip, tried):
            if slip.rank < 1:
                likely.setdefault(repr(values), (subject, slip))
            yield mutant, values
    paired: set[tuple[_Subject, str]] = set()
    for subject, first in list(likely.values())[:_MOST_PAIRED]:
        paired.add((subject, first.words))
        for second in _mutated(_function(first.code), subject.scope, LIKELY):
            if (subject, second.words) not in paired:
                words = f"{first.words}; and also {second.words}"
                yield from subject.outcome(Slip(first.mistake, second.code, words, RARE), tried)


def mutants(course: Course, exercise: CodeExercise) -> list[Mutant]:
    """One for each wrong behaviour. Fresh inputs are tried too, or an audit could never fail."""
    batches = (calls.batch(course, exercise, "values", seed) for seed in (None, _SAMPLE_SEED))
    distinct: dict[str, Mutant] = {}
    for mutant, values in outcomes(course, exercise, [p for b in batches for p in b.probes]):
        distinct.setdefault(repr(values), mutant)
    return list(distinct.values())


def _changed_part(probes: Sequence[Probe], right: list[Any], values: list[Any]) -> str:
    """An effect does not show which of the results it comes from."""
    form = probes[0].form
    if not form or not form.effect or len(form.parts) == 1:
        return ""
    changed = {
        name
        for ours, theirs in zip(right, values, strict=True)
        for name, a, b in zip(form.parts, form.items(ours), form.items(theirs), strict=False)
        if not np.array_equal(as_numbers(a), as_numbers(b))  # type: ignore[arg-type]
    }
    return changed.pop() if len(changed) == 1 else ""


class _Plainer(ast.NodeTransformer):
    """Leaves one way to write each thing, so that each edit has to know only that."""

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        self.generic_visit(node)
        before = ast.parse(ast.unparse(node.target), mode="eval").body
        return ast.Assign([node.target], ast.BinOp(before, node.op, node.value), lineno=0)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.func, ast.Attribute) and called(node) in (*REDUCTIONS, "dot"):
            owner = node.func.value
            if ast.unparse(owner) not in ("np", "numpy", "math"):
                function = ast.Attribute(ast.Name("np", ast.Load()), called(node), ast.Load())
                return ast.Call(function, [owner, *node.args], node.keywords)
        return node


def _function(source: str) -> ast.FunctionDef:
    function = _Plainer().visit(ast.parse(source)).body[-1]
    assert isinstance(function, ast.FunctionDef)
    function.body = function.body[bool(ast.get_docstring(function)) :] or [ast.Pass()]
    return function


def used_arguments(exercise: CodeExercise) -> set[str]:
    names = (node for node in ast.walk(_function(exercise.source)) if isinstance(node, ast.Name))
    return {name.id for name in names}.intersection(exercise.arguments)


def _of_the_arguments(function: ast.FunctionDef, exercise: CodeExercise) -> Iterator[Slip]:
    body = "\n".join(map(ast.unparse, function.body))
    for one, other in combinations(exercise.arguments, 2):
        code = _defined(exercise, f"{one}, {other} = {other}, {one}\n{body}")
        yield Slip("swapped-arguments", code, f"{one} and {other} in each other's places", UNLIKELY)
    # A result with an argument's name is that argument's new value. The others need the old.
    for at, name in enumerate(exercise.returns):
        if name in exercise.arguments and len(exercise.returns) > 1:
            call = f"{exercise.id}({', '.join(exercise.arguments)})"
            lines = [
                ast.unparse(function),
                f"{name} = {call}[{at}]",
                f"_after = {call}",
                f"return *_after[:{at}], {name}, *_after[{at + 1}:]",
            ]
            words = f"using the updated {name}, where the old value is due"
            yield Slip("wrong-variable", _defined(exercise, "\n".join(lines)), words)


def _mutated(function: ast.FunctionDef, scope: Scope, highest_rank: int) -> Iterator[Slip]:
    alike: dict[tuple[type, str], list[tuple[Callable[[Any], None], ast.AST, Slip]]] = {}
    for put, node, slip in _places(function, scope, is_in_loop=False):
        if slip.rank <= highest_rank:
            kind = type(getattr(node, "op", node))
            alike.setdefault((kind, slip.words), []).append((put, node, slip))
    for places in alike.values():
        # A habit shows at each place where it can.
        is_a_habit = len(places) > 1 and len({id(node) for _, node, _ in places}) == len(places)
        for chosen in [*([place] for place in places), *[places] * is_a_habit]:
            for put, _, slip in chosen:
                put(ast.Name(f"({slip.code})", ast.Load()))
            rank = slip.rank + (len(chosen) > 1) / 2
            yield slip._replace(code=ast.unparse(function), rank=rank)
            for put, node, _ in chosen:
                put(node)


def _places(
    parent: ast.AST, scope: Scope, is_in_loop: bool
) -> Iterator[tuple[Callable[[Any], None], ast.AST, Slip]]:
    """Each slip, with its node and a function that puts another in that node's place."""
    if isinstance(parent, ast.stmt):
        targets = parent.targets if isinstance(parent, ast.Assign) and is_in_loop else []
        scope.running = {n.id for t in targets for n in ast.walk(t) if isinstance(n, ast.Name)}
    is_in_loop |= isinstance(parent, (ast.For, ast.While))
    for field, value in ast.iter_fields(parent):
        for index, node in enumerate(value if isinstance(value, list) else [value]):
            if not isinstance(node, ast.AST):
                continue
            is_listed = isinstance(value, list)
            put = (
                partial(value.__setitem__, index) if is_listed else partial(setattr, parent, field)
            )
            yield from ((put, node, slip) for slip in _slips_at(parent, field, node, scope))
            yield from _places(node, scope, is_in_loop)
    if isinstance(parent, ast.Return) and isinstance(parent.value, ast.Tuple):
        items = parent.value.elts
        for index, item in enumerate(items):
            for slip in code_edits.of_a_result(item, scope, scope.parts.get(index, "one result")):
                yield partial(items.__setitem__, index), item, slip


def _slips_at(parent: ast.AST, field: str, node: ast.AST, scope: Scope) -> Iterator[Slip]:
    # Axes and indices have edits of their own, which say more than "another number".
    is_index = field == "slice" or isinstance(parent, ast.Slice)
    if not isinstance(node, ast.expr) or is_index or getattr(parent, "arg", "") == "axis":
        return
    yield from code_edits.slips(node, scope)
    if field == "test":
        yield from code_edits.of_a_test(node)
    match parent:
        case ast.Assign([ast.Name() as target]) if field == "value" and scope.running:
            yield from code_edits.of_an_update(target, scope)
    if field == "iter":
        yield from code_edits.of_a_loop(node)
    if isinstance(parent, ast.Return) and not isinstance(node, ast.Tuple):
        yield from code_edits.of_a_result(node, scope, "the result")
