"""Finding each exercise's candidates in a submission, before any of it is run."""

import importlib.util
import posixpath
import re
import sys
from collections.abc import Iterator
from functools import cache
from itertools import zip_longest
from types import CodeType
from typing import NamedTuple

from grader.sandbox.document import Definition, Document
from grader.sandbox.needs import END, LOOKS_UP_NAMES, Needs, View, needs_of
from grader.sandbox.offers import ORDER, Offer, offers_in
from grader.sandbox.program import LIBRARIES, MOST_CANDIDATES, PACKAGE, Candidate, Program, place
from grader.sandbox.statements import Import, Statement

_MOST_SPANS = 60
_IMPORTS_BY_NAME = re.compile(r"""(?:import_module\(|__import__\(|modules\[)\s*["'](\w+)""")
_INDIRECT = LOOKS_UP_NAMES | {"__import__"}

Reached = dict[Statement, Document]


class Answer(NamedTuple):
    """A candidate as the child holds it."""

    document: Document
    definition: Definition
    view: View
    needs: Needs
    candidate: Candidate


class Plan:
    def __init__(self, program: Program) -> None:
        self.program = program
        self._exercises = {name.lower(): name for name in program.homes} | {
            n: n for n in program.homes
        }
        self._by_path = {
            source.path.rpartition(".")[0].removesuffix("/__init__"): number
            for number, source in reversed(list(enumerate(program.sources)))
        }
        self.document, self.answers = cache(self._document), cache(self._answers)
        self.modules = cache(self._modules)
        self.documents = [
            self.document(number)
            for number, source in enumerate(program.sources)
            if source.kind != "helper"
        ]

    def _document(self, number: int) -> Document:
        def own_modules(importer: Document, imported: Import) -> list[Document] | None:
            return self.modules(importer, imported.module, imported.level)

        return Document(number, self.program.sources[number], self._exercises, own_modules)

    def _modules(self, importer: Document, name: str, level: int) -> list[Document] | None:
        """The student's files that an import may mean, the likeliest first. None for a library."""
        top = name.partition(".")[0]
        if not level and (top in sys.stdlib_module_names or top == "numpy"):
            return None
        folder = posixpath.dirname(importer.source.path)
        path = posixpath.normpath(posixpath.join(folder, *[".."] * (level - 1), *name.split(".")))
        beside = self._by_path.get(path)
        elsewhere = self.program.imports.get(
            name.removeprefix(PACKAGE).lstrip(".") if top == PACKAGE else name
        )
        # A file in some other folder does not hide a library.
        if beside is None and (elsewhere is None or (not level and _is_library(top))):
            return None
        numbers = dict.fromkeys([beside, *(elsewhere or ())])
        return [self.document(number) for number in numbers if number is not None]

    def holder(self, importer: Document, module: str, level: int, name: str) -> Document | None:
        """The file that an attribute of one of the student's modules comes from."""
        documents = self.modules(importer, module, level) or []
        found = next((each for each in documents if each.provides(name)), None)
        return found or next((each for each in documents if each.may_provide(name)), None)

    def links(self, document: Document, needs: Needs) -> Iterator[tuple[Document, str]]:
        """What these statements take from the student's other files."""
        for statement in needs.statements:
            for alias, module, level, attribute in statement.imports + statement.inner_imports:
                if self.modules(document, module, level) is None:
                    continue
                if attribute == "*":
                    wanted = [(module, name) for name in needs.starred.get(statement, ())]
                else:
                    inner = f"{module}.{attribute}".strip(".")
                    pattern = re.compile(rf"\b(?:{re.escape(inner)}|{alias})\.(\w+)")
                    used = {name for s in needs.statements for name in pattern.findall(s.text)}
                    wanted = [(module, attribute), *((inner, name) for name in sorted(used))]
                for where, name in wanted:
                    if name and (holder := self.holder(document, where, level, name)):
                        yield holder, name

    def _reach(self, document: Document, needs: Needs, is_own: bool) -> tuple[Reached, set[str]]:
        """The statements that may run, in all files, and the libraries that they use."""
        reached: Reached = {}
        libraries: set[str] = set()
        pending, seen = [(document, needs)], set()
        while pending:
            document, needs = pending.pop()
            reached = dict.fromkeys(needs.statements, document) | reached
            for statement in needs.statements:
                used = [
                    each
                    for each in statement.imports
                    if each.name in needs.names or each.name in statement.reads_later
                ]
                for imported in (*used, *statement.inner_imports):
                    if not imported.level and not document.is_own(imported):
                        libraries.add(imported.module.partition(".")[0])
                if "import" in statement.text or "modules[" in statement.text:
                    named = _IMPORTS_BY_NAME.findall(statement.text)
                    libraries.update(n for n in named if self.modules(document, n, 0) is None)
            for link in self.links(document, needs):
                holder, name = link
                is_graded = name in self.program.homes and holder.source.kind != "helper"
                if link not in seen and not (is_own and is_graded):
                    seen.add(link)
                    pending.append((holder, needs_of(holder, name)))
        return reached, libraries

    def _answers(self, exercise: str) -> list[Answer]:
        """The distinct candidates, in the order of trying: each file's main one first."""
        home = self.program.homes[exercise]
        documents = [each for each in self.documents if exercise in each.definitions]
        documents.sort(key=lambda each: each.source.module not in ("", home))
        if len(documents) == 1 and (answer := self._plain_answer(documents[0], exercise)):
            return [answer]
        offers = [[(each, *offer) for offer in self._offers(each, exercise)] for each in documents]
        mains = [each[0] for each in offers if each]
        in_turn = [offer for turn in zip_longest(*offers) for offer in turn if offer]
        in_turn.sort(key=lambda offer: ORDER.index(offer[1].kind))
        distinct: dict[tuple[str, ...], Answer] = {}
        for offer in in_turn:
            if len(distinct) > MOST_CANDIDATES:
                break
            answer, texts = self._answer(exercise, *offer)
            candidate = distinct.setdefault(texts, answer).candidate
            candidate.main_in.extend([offer[0].number] * (offer in mains))
            # Without a check cell, nothing says whether training further down belongs to it.
            is_unsettled = not offer[0].source.checks and offer[:2] in (m[:2] for m in mains)
            if is_unsettled or offer in mains:
                distinct[texts] = distinct[texts]._replace(
                    candidate=candidate._replace(may_wait=True)
                )
        return list(distinct.values())

    def _plain_answer(self, document: Document, exercise: str) -> Answer | None:
        """The usual answer, found without a search: one function that uses at most NumPy."""
        definition, *others = document.definitions[exercise]
        statement, name, kind = definition
        if others or kind == "broken" or not (document.is_plain and statement.is_definition):
            return None
        used = statement.reads_later
        imports = [document.binders[n][0] for n in used if document.binders.get(n)]
        is_simple = statement.is_inert and all(each.is_import and each.is_inert for each in imports)
        if not (is_simple and used.isdisjoint(self.program.homes) and used.isdisjoint(_INDIRECT)):
            return None
        needs = Needs([*imports, statement], {name, *used}, {})
        spans = [_span(document, each) for each in needs.statements]
        libraries = ["numpy"] if imports else []
        facts = (spans, False, libraries, list[str](), statement.parameters, _fingerprint(needs))
        candidate = Candidate(kind, name, statement.place, [document.number], True, *facts, {})
        return Answer(document, definition, END, needs, candidate)

    def _offers(self, document: Document, exercise: str) -> list[Offer]:
        definitions = [d for d in document.definitions[exercise] if self._counts(d, document)]
        return offers_in(document, exercise, definitions, self.program.homes)

    def _counts(self, definition: Definition, document: Document) -> bool:
        """An import is an answer only in place of one, and not of what is a candidate already."""
        statement, name, kind = definition
        if not statement.is_import:
            return True
        _, module, level, attribute = statement.imports[0]
        if kind == "value":
            is_at_home = document.source.module in ("", self.program.homes[name])
            return is_at_home and all(
                each.statement.is_import for each in document.definitions[name]
            )
        if attribute not in ("*", name):
            return True
        holder = self.holder(document, module, level, name)
        return holder is not None and holder.source.kind == "helper"

    def _answer(
        self, exercise: str, document: Document, definition: Definition, view: View
    ) -> tuple[Answer, tuple[str, ...]]:
        statement, name, kind = definition
        needs = own_needs = needs_of(document, name, view, statement)
        if kind == "broken":
            needs = own_needs = Needs([], set(), {})
        others = (needs.names & self.program.homes.keys()) - {name}
        if defined_here := {
            n for n in others if document.binders.get(n) and not document.binders[n][-1].is_import
        }:
            own_needs = needs_of(document, name, view, statement, defined_here)
        own, libraries = everything, all_libraries = self._reach(document, own_needs, is_own=True)
        is_active = not all(each.is_inert for each in needs.statements)
        if others or is_active:
            everything, all_libraries = self._reach(document, needs, is_own=False)
        spans = [_span(holder, each) for each, holder in (own or {statement: document}).items()]
        candidate = Candidate(
            kind,
            name,
            place_of(statement),
            [],
            False,
            list(dict.fromkeys(spans))[-_MOST_SPANS:],
            is_active,
            sorted(libraries),
            sorted(all_libraries - libraries),
            statement.parameters,
            _fingerprint(needs),
            dict(self._doubtful(document, view, needs, others)),
        )
        texts = (kind, statement.text.rstrip(), *(each.text.rstrip() for each in everything))
        return Answer(document, definition, view, needs, candidate), (
            *texts,
            repr([*map(sorted, map(dict.items, needs.starred.values()))]),
        )

    def _doubtful(
        self, document: Document, view: View, needs: Needs, others: set[str]
    ) -> Iterator[tuple[str, tuple[str, int]]]:
        """A notebook's check cell lends for whatever a name means there, so the hand-in must too.

        A file's own `def` is what its functions call, as in Python.
        """
        for name in sorted(others):
            binders = [each for each in needs.statements if name in each.binds]
            if not binders:
                continue
            kinds = {each.statement: each.kind for each in document.definitions.get(name, ())}
            last = binders[-1]
            is_imported = last.is_import and document.is_own(last.imports[0])
            if not is_imported and (document.has_cells or kinds.get(last) != "written"):
                parameters = last.parameters if kinds.get(last) == "written" else ""
                meant = Needs([*{*binders, *needs_of(document, name, view).statements}], set(), {})
                yield name, (parameters, _fingerprint(meant))

    def syntax_errors(self) -> Iterator[list[str]]:
        for document in self.documents:
            for statement in document.statements:
                if isinstance(error := statement.code, SyntaxError):
                    lines = statement.text.split("\n")
                    line = lines[
                        min(max((error.lineno or 0) - statement.block.line, 0), len(lines) - 1)
                    ]
                    kind, defines = type(error).__name__, statement.block.defines[:100]
                    yield [place_of(statement), kind, str(error.msg)[:300], defines, line[:200]]

    def other_functions(self) -> list[str]:
        """Names that may be an exercise's, misspelled."""
        return [
            name[:100]
            for document in self.documents
            for name, binders in document.binders.items()
            if not {name, name.lower()} & self._exercises.keys() and binders[-1].is_definition
        ][:500]


def _span(document: Document, statement: Statement) -> tuple[int, int, int, int]:
    end = statement.start + len(statement.block.text)
    return document.number, statement.chunk, statement.start, end


def _fingerprint(needs: Needs) -> int:
    return hash(frozenset(each.text.rstrip() for each in needs.statements))


def place_of(statement: Statement) -> str:
    if isinstance(statement.code, CodeType) or not statement.code.lineno:
        return statement.place
    return place(statement.label, statement.code.lineno)


def _is_library(name: str) -> bool:
    return name in LIBRARIES or (
        name not in ("", PACKAGE) and importlib.util.find_spec(name) is not None
    )
