"""Choosing the answer that counts, where a submission holds several."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from grader.course import Exercise
from grader.errors import Unreadable
from grader.grading.libraries import broken_library, missing_library, was_stopped_by
from grader.sandbox.connection import Stopped
from grader.sandbox.program import MOST_CANDIDATES, Candidate, Choice, Program
from grader.sandbox.session import Session
from grader.text import listing, printable

_MOST_SOURCE = 20_000


class Chosen(NamedTuple):
    # Which of the calls of `practise` was made on it, from 0.
    attempt: int
    location: str
    source: str
    notes: list[str]
    # The top-level libraries that it uses, also through its helpers.
    libraries: frozenset[str] = frozenset()
    # Those of the notes that the instructor has to see.
    flags: tuple[str, ...] = ()


class _Tried(NamedTuple):
    attempt: int
    choice: Choice
    share: float
    libraries: frozenset[str]
    # What to install, if it failed for want of a library.
    missing: str


class Chooser:
    """For one submission. Prerequisites are chosen before their dependants."""

    def __init__(self, program: Program, session: Session) -> None:
        self.program, self.session = program, session
        self.counted: dict[str, _Tried] = {}
        # How far each copy of the work falls short of the best answers, on the practice checks.
        self.shortfall: dict[str, float] = defaultdict(float)

    def choose(self, exercise: Exercise, practise: Callable[[], float]) -> Chosen:
        """`practise` runs the practice checks on whatever the session calls, and gives the share.

        It is called once for a keyed exercise. The session is left calling the chosen answer.
        """
        program, session = self.program, self.session
        session.must_finish = program.is_marked
        with suppress(Stopped):
            session.load()
        candidates = session.candidates.get(exercise.id)
        if not candidates:
            practise()
            return Chosen(0, "", "", [])
        contest = _Contest(self, exercise, practise)
        best = contest.of_keyed() if exercise.is_keyed else contest.of_code()
        session.select(exercise.id, best.choice)
        self.counted[exercise.id] = best
        winner = candidates[best.choice.number]
        notes, flags = list(_notes(exercise, winner, candidates)), []
        if missing := contest.missing_library(best):
            if program.is_marked:
                raise Unreadable(missing)
            notes.append(missing)
        if exercise.is_keyed and any(each.main_in for each in _rivals(winner, candidates)):
            flags = notes[-1:]
        elif len(candidates) > MOST_CANDIDATES and best.share < 1 and not exercise.is_keyed:
            flags = [f"Only {MOST_CANDIDATES} of the versions of {exercise.id} were tried."]
        notes = list(dict.fromkeys(notes + flags))
        place, source = printable(winner.place), _source(winner, program)
        return Chosen(best.attempt, place, source, notes, best.libraries, tuple(flags))


class _Contest:
    """Among the candidates of one exercise."""

    def __init__(self, chooser: Chooser, exercise: Exercise, practise: Callable[[], float]) -> None:
        self._program, self._session = chooser.program, chooser.session
        self._counted, self._shortfall = chooser.counted, chooser.shortfall
        self._exercise, self._practise = exercise, practise
        self._candidates = self._session.candidates[exercise.id][:MOST_CANDIDATES]
        self._tried: list[_Tried] = []

    def of_keyed(self) -> _Tried:
        """The main answer of the file with the most finished code. Its marks play no part."""

        def rank(number: int) -> tuple[bool, float]:
            candidate = self._candidates[number]
            shortfall = min((self._shortfall[c] for c in self._copies(candidate)), default=1e9)
            return candidate.kind != self._candidates[0].kind, round(shortfall, 6)

        number = min(range(len(self._candidates)), key=rank) if self._candidates[1:] else 0
        self._try(Choice(number, self._to_relink(self._candidates[number])), is_patient=True)
        return self._tried[0]

    def of_code(self) -> _Tried:
        if len(self._candidates) == 1 and not self._candidates[0].replayed:
            self._try_both_ways(Choice(), is_patient=True)
            return max(self._tried, key=self._worth)
        numbers = [n for n, each in enumerate(self._candidates) if each.kind != "stub" or n == 0]
        # What takes long waits until nothing quicker has proved right.
        is_alone = len(numbers) == 1 and not self._candidates[0].replayed
        slow = [n for n in numbers if self._is_wanted(n) and not self._try_version(n, is_alone)]
        for number in slow:
            if not self._tried or (self._candidates[number].may_wait and not self._is_solved()):
                self._try_version(number, is_patient=True)
        best = max(self._tried, key=self._worth)
        for number, candidate in enumerate(self._candidates):
            shares = (each.share for each in self._tried if each.choice.number == number)
            shortfall = best.share - max(shares, default=0)
            for copy in self._copies(candidate):
                self._shortfall[copy] += shortfall
        return best

    def _copies(self, candidate: Candidate) -> set[str]:
        """Where it is the main answer. The modules of one folder are one copy of the work."""
        sources = (self._program.sources[number] for number in candidate.main_in)
        return {re.sub(rf"{each.module}(?=[^/]*$)", "", each.path) for each in sources}

    def _is_solved(self) -> bool:
        return any(self._worth(each) == 1 for each in self._tried)

    def _is_wanted(self, number: int) -> bool:
        if not self._is_solved():
            return True
        # Where files disagree on a keyed question, each one's code shows which is the later.
        return bool(self._candidates[number].main_in) and any(
            sum(bool(each.main_in) and each.kind == "written" for each in found) > 1
            for found in map(self._session.candidates.__getitem__, self._program.keyed)
        )

    def _worth(self, tried: _Tried) -> float:
        return tried.share if tried.libraries.isdisjoint(self._program.forbidden) else 0

    def _try_version(self, number: int, is_patient: bool) -> bool:
        """Other statements' draws are left out only where they could not be made."""
        is_tried = self._try_both_ways(Choice(number), is_patient)
        replayed = self._candidates[number].replayed
        has_failed = any(each.place in replayed for each in self._session.skipped)
        if replayed and (has_failed or not is_tried) and not self._is_solved():
            self._try_both_ways(Choice(number, replays=False), is_patient)
        return is_tried

    def _try_both_ways(self, choice: Choice, is_patient: bool) -> bool:
        """With names as they are beside it and then, if that fails, with the answers that count."""
        is_tried = self._try(choice, is_patient)
        relinked = self._to_relink(self._candidates[choice.number])
        if relinked and not (is_tried and self._worth(self._tried[-1]) == 1):
            is_tried |= self._try(choice._replace(relinked=relinked), is_patient)
        return is_tried

    def _to_relink(self, candidate: Candidate) -> tuple[str, ...]:
        """The exercises that it calls whose names, beside it, mean other than what counts."""
        names = []
        for name, (parameters, fingerprint) in candidate.doubtful.items():
            if counted := self._counted.get(name):
                answer = self._session.candidates[name][counted.choice.number]
                # A function that takes other arguments, or the same in another order, is another.
                is_same = parameters in ("", answer.parameters) or not self._exercise.is_keyed
                is_elsewhere = counted.choice.relinked or answer.fingerprint != fingerprint
                names += [name] * bool(
                    is_same and is_elsewhere and (counted.share or not parameters)
                )
        return tuple(names)

    def _try(self, choice: Choice, is_patient: bool) -> bool:
        name, session = self._exercise.id, self._session
        session.select(name, choice)
        with suppress(Stopped):  # The checks meet the same trouble, and report it.
            if not session.prepare(name, is_patient) and not is_patient:
                return False
        share, candidate = self._practise(), self._candidates[choice.number]
        # A prerequisite's use of a library is charged to the prerequisite.
        charged = (self._counted[n].libraries for n in self._exercise.needs if n in self._counted)
        indirect = session.libraries.union([] if choice.relinked else candidate.borrowed_libraries)
        libraries = frozenset(candidate.libraries) | indirect.difference(*charged)
        missing = (
            self._why_missing(candidate, libraries) if session.errors or session.skipped else ""
        )
        self._tried.append(_Tried(len(self._tried), choice, share, libraries, missing))
        return True

    def _why_missing(self, candidate: Candidate, libraries: frozenset[str]) -> str:
        name, session = self._exercise.id, self._session
        # A training loop that stops for want of a library leaves no error, only wrong numbers.
        stopped = [
            each
            for each in session.skipped
            if each.place == candidate.place
            or was_stopped_by(each, libraries.union(candidate.replayed_libraries))
        ]
        missing = missing_library(name, [*session.errors, *stopped], self._program)
        allowed = libraries.difference(self._program.forbidden) if session.errors else ()
        return missing or broken_library(name, session.skipped, allowed)

    def missing_library(self, best: _Tried) -> str:
        if self._worth(best) == 1 and not self._exercise.is_keyed:
            return ""
        return next((each.missing for each in self._tried if each.missing), "")


def _rivals(winner: Candidate, candidates: list[Candidate]) -> list[Candidate]:
    return [each for each in candidates if each.kind == "written" and each.place != winner.place]


def _notes(exercise: Exercise, winner: Candidate, candidates: list[Candidate]) -> Iterator[str]:
    if winner.name != exercise.id:
        yield f"{printable(winner.name)} was graded as {exercise.id}. Rename it: case matters."
    if others := list(dict.fromkeys(printable(each.place) for each in _rivals(winner, candidates))):
        rest = listing([f"at {where}" for where in others[:3]] + ["elsewhere"] * (len(others) > 3))
        yield f"The {exercise.id} at {printable(winner.place)} counts. There is another {rest}."


def _source(candidate: Candidate, program: Program) -> str:
    texts = (
        program.sources[source].chunks[chunk].text[start : min(end, start + _MOST_SOURCE)]
        for source, chunk, start, end in candidate.spans
    )
    return "\n".join(map(_without_comments_after, texts)) + "\n"


def _without_comments_after(text: str) -> str:
    """Comments at the margin belong to the next statement."""
    lines = text.split("\n")
    while len(lines) > 1 and (lines[-1].startswith("#") or not lines[-1].strip()):
        lines.pop()
    return "\n".join(lines)
