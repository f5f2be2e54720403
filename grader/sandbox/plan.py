"""Finding each exercise's candidates in a submission, before any of it is run."""

import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from grader.sandbox.definitions import Definition
from grader.sandbox.document import Document
from grader.sandbox.modules import Modules
from grader.sandbox.needs import END, LOOKS_UP_NAMES, Needs, View, needs_of
from grader.sandbox.offers import ORDER, Offer, offers_in
from grader.sandbox.program import MOST_CANDIDATES, Candidate, Program
from grader.sandbox.statements import SETTINGS, Statement
from grader.sandbox.writers import writers_of

_MOST_SPANS = 60
_IMPORTS_BY_NAME = re.compile(r"""(?:import_module\(|__import__\(|modules\[)\s*["'](\w+)""")


class Answer(NamedTuple):
    """A candidate as the child holds it."""

    offer: Offer
    needs: Needs
    candidate: Candidate
    # One function that uses at most NumPy, and so means the same at any moment.
    is_simple: bool = False


class Plan:
    def __init__(self, program: Program) -> None:
        self.program, self.modules = program, Modules(program)
        self.documents = [
            self.modules.document(number)
            for number, source in enumerate(program.sources)
            if source.kind != "helper"
        ]
        self._not_simple = {*program.homes, *LOOKS_UP_NAMES, "__import__", SETTINGS}
        self._answers: dict[str, list[Answer]] = {}

    def answers(self, exercise: str) -> list[Answer]:
        """The distinct candidates, in the order of trying: each file's main one first."""
        if exercise not in self._answers:
            documents = [each for each in self.documents if exercise in each.definitions]
            simple = len(documents) == 1 and self._simple_answer(documents[0], exercise)
            self._answers[exercise] = [simple] if simple else self._search(documents, exercise)
        return self._answers[exercise]

    def _simple_answer(self, document: Document, exercise: str) -> Answer | None:
        """The usual answer, which is found several times as fast without a search."""
        definition, *others = document.definitions[exercise]
        statement, name, kind = definition
        used = statement.reads_later
        is_function = statement.is_definition and statement.is_inert
        if others or not (is_function and used.isdisjoint(self._not_simple)):
            return None
        imports: list[Statement] = []
        for used_name in used:
            writers = writers_of(document, used_name)
            for each in writers:
                if not (each.is_import and each.is_inert):
                    return None
            imports += writers[:1]
        if len(writers_of(document, name)) > 1:
            return None
        needs = Needs([*imports, statement], {name, *used}, {})
        candidate = Candidate(
            kind,
            name,
            statement.place,
            main_in=[document.number],
            may_wait=True,
            spans=[_span(document, each) for each in needs.statements],
            is_active=False,
            libraries=["numpy"] if imports else [],
            borrowed_libraries=[],
            parameters=statement.parameters,
            fingerprint=_fingerprint(needs.statements),
            doubtful={},
        )
        return Answer(Offer(document, definition, END), needs, candidate, is_simple=True)

    def _search(self, documents: list[Document], exercise: str) -> list[Answer]:
        home = self.program.homes[exercise]
        documents.sort(key=lambda each: each.source.module not in ("", home))
        offers = [self._offers(each, exercise) for each in documents]
        mains = {each[0].document: each[0] for each in offers if each}
        in_turn = [offer for turn in zip_longest(*offers) for offer in turn if offer]
        in_turn.sort(key=lambda offer: ORDER.index(offer.definition.kind))
        distinct: dict[object, Answer] = {}
        for offer in in_turn:
            if len(distinct) > MOST_CANDIDATES:
                break
            document, (statement, name, kind), view = offer
            is_broken = kind == "broken"
            needs = Needs([], set(), {}) if is_broken else needs_of(document, name, view, statement)
            starred = tuple(frozenset(names.items()) for names in needs.starred.values())
            reached, _ = self._reach(document, needs)
            key = (kind, starred, *(each.text.rstrip() for each in (statement, *reached)))
            answer = distinct.get(key) or Answer(offer, needs, self._candidate(offer, needs))
            main = mains[document]
            if offer == main:
                answer.candidate.main_in.append(document.number)
            # Without a check cell, nothing says whether training further down belongs to it.
            is_unsettled = not document.source.checks and offer.definition == main.definition
            if is_unsettled or offer == main:
                answer = answer._replace(candidate=answer.candidate._replace(may_wait=True))
            distinct[key] = answer
        return list(distinct.values())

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
        holder = self.modules.holder(document, module, level, name)
        return holder is not None and holder.source.kind == "helper"

    def _candidate(self, offer: Offer, needs: Needs) -> Candidate:
        document, (statement, name, kind), view = offer
        with_replays, view = needs, view._replace(replays=False)
        if needs.replayed:
            needs = needs_of(document, name, view, statement)
        others = (needs.names & self.program.homes.keys()) - {name}
        defined_here = {
            n for n in others if document.binders.get(n) and not document.binders[n][-1].is_import
        }
        own = needs_of(document, name, view, statement, defined_here) if defined_here else needs
        reached, libraries = self._reach(document, own, with_answers=False)
        spans = [_span(holder, each) for each, holder in (reached or {statement: document}).items()]
        return Candidate(
            kind,
            name,
            statement.place,
            main_in=[],
            may_wait=False,
            spans=list(dict.fromkeys(spans))[-_MOST_SPANS:],
            is_active=not all(each.is_inert for each in with_replays.statements),
            libraries=sorted(libraries),
            borrowed_libraries=sorted(self._reach(document, needs)[1] - libraries),
            parameters=statement.parameters,
            fingerprint=_fingerprint(needs.statements),
            doubtful=dict(_doubtful(document, view, needs, others)),
            replayed=sorted(each.place for each in with_replays.replayed),
            replayed_libraries=sorted({*self._libraries(document, with_replays)} - libraries),
        )

    def _reach(
        self, document: Document, needs: Needs, with_answers: bool = True
    ) -> tuple[dict[Statement, Document], set[str]]:
        """The statements that may run, in all files, and the libraries that they use."""
        reached: dict[Statement, Document] = {}
        libraries: set[str] = set()
        pending, seen = [(document, needs)], set()
        while pending:
            document, needs = pending.pop()
            reached = dict.fromkeys(needs.statements, document) | reached
            libraries.update(self._libraries(document, needs))
            for link in self.modules.links(document, needs):
                holder, name = link
                is_answer = name in self.program.homes and holder.source.kind != "helper"
                if link not in seen and (with_answers or not is_answer):
                    seen.add(link)
                    pending.append((holder, needs_of(holder, name, END._replace(replays=False))))
        return reached, libraries

    def _libraries(self, document: Document, needs: Needs) -> Iterator[str]:
        for statement in needs.statements:
            for each in statement.imports + statement.inner_imports:
                is_used = each.name in needs.names or each.name in statement.reads_later
                if (is_used or each in statement.inner_imports) and not (
                    each.level or document.is_own(each)
                ):
                    yield each.module.partition(".")[0]
            if "import" in statement.text or "modules[" in statement.text:
                named = _IMPORTS_BY_NAME.findall(statement.text)
                yield from (n for n in named if self.modules.find(document, n, 0) is None)

    def syntax_errors(self) -> Iterator[list[str]]:
        for document in self.documents:
            for statement in document.statements:
                if isinstance(error := statement.code, SyntaxError):
                    lines = statement.text.split("\n")
                    row = min(max((error.lineno or 0) - statement.block.line, 0), len(lines) - 1)
                    kind, defines = type(error).__name__, statement.block.defines[:100]
                    yield [statement.place, kind, str(error.msg)[:300], defines, lines[row][:200]]

    def other_functions(self) -> list[str]:
        """Names that may be an exercise's, misspelled."""
        return [
            name[:100]
            for document in self.documents
            for name, binders in document.binders.items()
            if not document.exercise_named(name) and binders[-1].is_definition
        ][:500]


def _doubtful(
    document: Document, view: View, needs: Needs, others: set[str]
) -> Iterator[tuple[str, tuple[str, int]]]:
    """A notebook's check cell lends for whatever a name means there, so the hand-in must too.

    A file's own `def` is what its functions call, as in Python.
    """
    for name in sorted(others):
        if not (binders := [each for each in needs.statements if name in each.binds]):
            continue
        last = binders[-1]
        is_written = any(
            each.statement is last and each.kind == "written"
            for each in document.definitions.get(name, ())
        )
        is_imported = last.is_import and document.is_own(last.imports[0])
        if not is_imported and (document.has_cells or not is_written):
            meant = [*binders, *needs_of(document, name, view).statements]
            yield name, (last.parameters if is_written else "", _fingerprint(meant))


def _span(document: Document, statement: Statement) -> tuple[int, int, int, int]:
    end = statement.start + len(statement.block.text)
    return document.number, statement.chunk, statement.start, end


def _fingerprint(statements: Iterable[Statement]) -> int:
    return hash(frozenset([each.text.rstrip() for each in statements]))
