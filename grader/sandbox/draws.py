"""Which statements take random numbers from a seeded generator before an answer does."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from grader.sandbox.document import Document
from grader.sandbox.effects import closure
from grader.sandbox.statements import Statement, count_before
from grader.sandbox.writers import flow_of, writers_of

_MAKER = r"(?:default_rng|RandomState|Random|Generator)\b"
_MAKES_GENERATOR = re.compile(rf"^[ \t]*(\w+)(?::[\w. ]+)? *= *[\w.]*(?:rng|{_MAKER})\(", re.M)
_UNSEEDED = re.compile(rf"{_MAKER}\((?:None)?\)")
_SEEDS = re.compile(r"(?<![\w.])([\w.]{0,99}seed\w{0,99})\((?!\)|None)")
_DRAWS = re.compile(rf"\brandom\.(?!{_MAKER})\w|\.random *$|\.(?:rvs|sample)\(", re.M)
_LIBRARY_DRAWS = re.compile(
    rf"\b(?:random|sklearn|torch|keras|tensorflow)\b(?!\.{_MAKER}|\.metrics)"
)
_STARRED_DRAW = re.compile(
    r"rand\w*|\w*normal\w*|\w+variate|uniform|gauss|binomial|poisson|exponential"
    r"|choices?|sample|shuffle|permutation"
)
_ALIAS = re.compile(r"\w+ *= *[\w.]+ *$", re.M)
# A comment, a docstring, or any other string, which is kept: it may hold a # or an expression.
_REMARK = re.compile(
    r"""(?ms)#[^\n]*|^[ \t]*r?(['"]{3}).*?\1|(('{3}|"{3}|['"])(?:\\.|[^\\])*?\3)"""
)

# A global of one of the student's files.
Name = tuple[Document, str]
# None stands for the generators that `np.random.seed`, `random.seed` and their like start.
Generator = Name | None


class _Use(NamedTuple):
    generators: frozenset[Generator]
    # The seeding functions that it may call, as they are spelled.
    seeds: frozenset[str]
    # The files whose code it may run.
    files: frozenset[Document]


def draws_before(
    document: Document, needed: Iterable[Statement], answer: Statement | None, name: str
) -> set[Statement]:
    """All that use a generator from its seed up to where one of the needed statements draws.

    What the function called `name` draws is taken to follow `answer`, which defines it.
    """
    uses = [(each, _use_of(document, each)) for each in needed if not _SEEDS.match(each.text)]
    uses += [(answer, _use([(document, name)], []))] if answer else []
    found: set[Statement] = set()
    for statement, use in uses:
        for generator in use.generators:
            if earlier := _since_seed(document, generator, statement, use.files - {document}):
                found.update(earlier, [statement])
    return found


def _since_seed(
    document: Document, generator: Generator, drawer: Statement, others: Iterable[Document]
) -> list[Statement]:
    users = _users(document)[generator]
    count = count_before(users, drawer.index)
    if (start := _starts(document, generator)[count]) is not None:
        return users[start:count]
    imported = [s for file in others for s in _users(file)[generator] if _seeds(file, s, generator)]
    return imported + users[:count] if imported else []


@cache
def _starts(document: Document, generator: Generator) -> list[int | None]:
    """Before each of its users and after the last: the first user that its state depends on."""
    starts: list[int | None] = [None]
    # A seed of one library leaves another's generator as it was.
    by_seed: dict[str, int] = {}
    for at, user in enumerate(_users(document)[generator]):
        for seed in _seeds(document, user, generator):
            is_sure = seed in user.replaces or _SEEDS.match(user.text)
            by_seed[seed] = at if is_sure else by_seed.get(seed, at)
        starts.append(min(by_seed.values(), default=None))
    return starts


def _seeds(document: Document, statement: Statement, generator: Generator) -> Iterable[str]:
    if generator is None:
        return _use_of(document, statement).seeds
    return {name for name in _made_by(statement) if (document, name) == generator}


@cache
def _users(document: Document) -> dict[Generator, list[Statement]]:
    users = defaultdict(list)
    for statement in document.statements:
        made = {(document, name) for name in _made_by(statement)}
        for generator in _use_of(document, statement).generators | made:
            users[generator].append(statement)
    return users


@cache
def _made_by(statement: Statement) -> frozenset[str]:
    """The names that it gives to generators with a seed."""
    if statement.is_definition or statement.is_import or _UNSEEDED.search(_code(statement)):
        return frozenset()
    return statement.binds.intersection(_MAKES_GENERATOR.findall(_code(statement)))


@cache
def _code(statement: Statement) -> str:
    """Its text, less comments and docstrings."""
    return _REMARK.sub(lambda found: found[2] or "", statement.text)


@cache
def _use_of(document: Document, statement: Statement) -> _Use:
    names = [(document, name) for name in statement.reads]
    return _use(names, [statement] if names else [])


def _use(names: list[Name], run: list[Statement]) -> _Use:
    reached = closure(names, _following)
    generators: set[Generator] = set()
    for document, name in reached:
        binders = document.binders.get(name, [])
        run += [s for s in binders if s.reads_later or s.imports or _ALIAS.match(_code(s))]
        if any(name in _made_by(each) for each in binders):
            generators.add((document, name))
        if not binders and _STARRED_DRAW.fullmatch(name) and document.has_library_star:
            generators.add(None)
    text = "\n".join(_code(each) for each in run if not each.is_import)
    imported = (f"{i.module}.{i.attribute}" for s in run for i in s.imports + s.inner_imports)
    seeds = frozenset(_SEEDS.findall(text) if "seed" in text else ())
    if seeds or _DRAWS.search(text) or any(map(_LIBRARY_DRAWS.search, imported)):
        generators.add(None)
    return _Use(frozenset(generators), seeds, frozenset(document for document, _ in reached))


def _following(reached: Name) -> Iterator[Name]:
    document, name = reached
    yield from ((document, other) for other in flow_of(document).leads_to(name))
    for statement in writers_of(document, name):
        for imported in statement.imports + statement.inner_imports:
            if file := document.file_of(imported):
                wanted = name if statement.star else imported.attribute
                names = [wanted] if statement.star or wanted in file.binders else file.binders
                yield from ((file, other) for other in names)
