"""Pairs of submissions that share more unusual work than chance explains. No mark depends on it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from grader.classroom.code_shape import MAX_CHARACTERS, Shape, shape_of
from grader.results import ExerciseResult
from grader.text import listing

# By exercise: its Shape's fields, then what is wrong with it. Plain tuples are quick to pickle.
Fingerprints = dict[str, tuple[int, int, tuple[int, ...], str]]

# Students are compared only if they share one or two of their this many rarest traits.
_RAREST = 10
# The most partners that are looked for, so a group of one more than this has all its pairs.
_PARTNERS = 5
# How much of the work may have been passed on. The share that fits a pair best is taken.
_COPIED_SHARES = (0.1, 0.3, 0.6, 0.95)
# Students who learn together choose alike, so a trait is taken to be this much commoner.
_CAUTION = 1.25
# The log of the odds that a pair must reach, beyond what the number of pairs gives by chance.
_MARGIN = 3.0
# Operations in a one-liner, and in an answer whose every further operation is a free choice.
_SHORT, _LONG = 4, 10
# Near copies share this much of their uncommon code, in at least this many exercises.
_NEAR_SHARE, _NEAR_COUNT = 0.75, 6
_MOST_NAMED = 5


class Pair(NamedTuple):
    a: str
    b: str
    evidence: str
    # Those to show side by side, the most telling first.
    exercises: tuple[str, ...]


class _Trait(NamedTuple):
    """An exercise answered with certain code or, if `code` is None, with certain mistakes."""

    exercise: str
    code: int | None
    mistakes: str


class _Finding(NamedTuple):
    # The log of the odds for copying against independent work.
    strength: float
    a: int
    b: int
    # Each with how many of the class have it, the most telling first.
    traits: list[tuple[_Trait, int]]


def fingerprints(results: Sequence[ExerciseResult]) -> Fingerprints:
    ids = frozenset(result.id for result in results)
    return {
        result.id: (
            *shape_of(result.answer[: MAX_CHARACTERS + 1], result.id, ids),
            "; ".join(sorted(result.mistakes + result.missed)) if result.needs_work else "",
        )
        for result in results
        if result.answer and result.status != "not_started"
    }


def alike_pairs(students: Mapping[str, Fingerprints]) -> list[Pair]:
    """The strongest first. In a group of copies, each is paired with a few of the others."""
    ids = sorted(id for id in students if students[id])
    if len(ids) < 2:
        return []
    whole = _Class([students[id] for id in ids])
    findings = sorted(whole.findings(), key=lambda found: (-found.strength, found.a, found.b))
    copies = _group_sizes(findings)
    partners: Counter[int] = Counter()
    pairs = []
    for found in findings:
        # A large group would fill the list, so each of its members is paired once.
        allowed = _PARTNERS if copies[found.a] <= _PARTNERS + 1 else 1
        if min(partners[found.a], partners[found.b]) < allowed:
            partners.update((found.a, found.b))
            exercises = tuple(trait.exercise for trait, _ in found.traits)
            evidence = whole.evidence(found, copies[found.a])
            pairs.append(Pair(ids[found.a], ids[found.b], evidence, exercises))
    return pairs + _same_as_most(ids, students)


def _group_sizes(findings: list[_Finding]) -> dict[int, int]:
    """For each student, how many are linked with them through findings, they included."""
    groups: dict[int, set[int]] = {}
    for found in findings:
        small, large = sorted((groups.setdefault(s, {s}) for s in (found.a, found.b)), key=len)
        if small is not large:
            large |= small
            groups |= dict.fromkeys(small, large)
    return {student: len(group) for student, group in groups.items()}


def _same_as_most(ids: list[str], students: Mapping[str, Fingerprints]) -> list[Pair]:
    """What most of a class hands in is not rare, but one pair should stand for it."""
    same = defaultdict(list)
    for id in ids:
        same[frozenset((name, each[0]) for name, each in students[id].items())].append(id)
    most = max(same.values(), key=len)
    long = tuple(name for name, each in students[most[0]].items() if each[1] >= _LONG)
    if len(most) <= _majority(len(ids)) or not long:
        return []
    evidence = f"{len(most)} of {len(ids)} students have the same code in every exercise."
    return [Pair(most[0], most[1], f"{evidence} These are two of them.", long)]


def _majority(students: int) -> float:
    """Up to this many may have copied one another. What more have written is the usual answer."""
    return max(3, students / 2)


class _Class:
    def __init__(self, students: list[Fingerprints]) -> None:
        self._count = len(students)
        numbers: dict[_Trait, int] = {}
        self._shapes: dict[int, Shape] = {}
        self._wrong_code: set[int] = set()
        held: list[list[int]] = []
        users: Counter[int] = Counter()
        for student in students:
            held.append([])
            for exercise, (digest, size, vocabulary, mistakes) in student.items():
                code = numbers.setdefault(_Trait(exercise, digest, ""), len(numbers))
                if code not in self._shapes or size < self._shapes[code].size:
                    self._shapes[code] = Shape(digest, size, vocabulary)
                held[-1].append(code)
                if mistakes:
                    self._wrong_code.add(code)
                    fault = _Trait(exercise, None, mistakes)
                    held[-1].append(numbers.setdefault(fault, len(numbers)))
            users.update({word for each in student.values() for word in each[2]})
        self._traits = list(numbers)
        self._holders = Counter(trait for traits in held for trait in traits)
        most = _majority(self._count)
        self._held = [frozenset(t for t in traits if self._holders[t] <= most) for traits in held]
        self._code = [frozenset(self._shapes.keys() & traits) for traits in self._held]
        self._strays = Counter(self._traits[t].exercise for code in self._code for t in code)
        self._habits = [self._habit(trait, users) for trait in range(len(numbers))]
        self._candidates = self._sharing_rare_traits()
        self._family = self._near_copies()
        self._family_size = Counter(self._family)
        self._in_family = Counter(
            (family, trait)
            for family, traits in zip(self._family, self._held, strict=True)
            if self._family_size[family] > 2
            for trait in traits
        )

    def _is_code(self, trait: int) -> bool:
        return trait in self._shapes

    def _habit(self, trait: int, users: Counter[int]) -> object:
        """Equal for traits that one way of working explains, such as a loop in every answer."""
        if not self._is_code(trait):
            return self._traits[trait].mistakes
        rarest = min(self._shapes[trait].vocabulary, key=users.__getitem__, default=None)
        is_habit = rarest is not None and users[rarest] <= _majority(self._count)
        return rarest if is_habit else self._traits[trait]

    def _sharing_rare_traits(self) -> set[tuple[int, int]]:
        """A bounded number of pairs for each student, however many hand in the same thing."""
        earlier: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
        pairs: set[tuple[int, int]] = set()
        for student, traits in enumerate(self._held):
            shared = [trait for trait in traits if self._holders[trait] > 1]
            rarest = sorted(shared, key=lambda trait: (self._holders[trait], trait))[:_RAREST]
            singles = [(trait,) for trait in rarest if self._holders[trait] <= _PARTNERS + 1]
            met: list[int] = []
            for key in (*singles, *combinations(rarest, 2)):
                # Code and its mistakes go together, so they do not narrow the search.
                if not key[1:] or self._traits[key[0]].exercise != self._traits[key[1]].exercise:
                    met += earlier[key][-_PARTNERS:]
                    earlier[key].append(student)
            pairs.update((other, student) for other, _ in Counter(met).most_common(2 * _PARTNERS))
        return pairs

    def _near_copies(self) -> list[int]:
        """For each student, the first one of whom they are nearly a copy, or else themselves.

        Being near any member of a family is not enough: such chains join up independent work.
        """
        first = list(range(self._count))
        best = [_NEAR_SHARE] * self._count
        for a, b in sorted(self._candidates):
            theirs, own = self._code[first[a]], self._code[b]
            if (count := len(theirs & own)) >= _NEAR_COUNT:
                share = count / max(len(theirs), len(own))
                best[b], first[b] = max((best[b], first[b]), (share, first[a]))
        return first

    def _rarity(self, trait: int, family: int | None, straying: float) -> float:
        """One over the chance that an independent student has it too, and at least 1.

        `straying` is the share of the exercises in which that student leaves the usual answer.
        """
        circle = inside = 2
        # Copies must not make one another look ordinary.
        if family is not None and 2 * self._in_family[family, trait] > self._family_size[family]:
            circle, inside = self._family_size[family], self._in_family[family, trait]
        others = max(0, self._holders[trait] - inside)
        exercise, _, mistakes = self._traits[trait]
        # Two who often stray will meet on the same few side roads, however large the class.
        strays = max(0, self._strays[exercise] - inside) + 1
        if others:
            among = min(self._count - circle + 1, strays / straying)
            return max(among / (others + 1) / _CAUTION, 1)
        # The class cannot tell how rare it is, but its length can.
        size = self._shapes[trait].size if self._is_code(trait) else 0
        ways = 2 * max(0, size - _SHORT) + 4 * bool(mistakes or trait in self._wrong_code)
        # In a small class, only a very long answer counts for much by itself.
        ceiling = self._count * max(1, size - 2 * _LONG) ** 2
        length: int = min(2 ** max(0, size - _LONG), ceiling)
        return max((strays + ways) / straying * length / _CAUTION, 1)

    def findings(self) -> Iterator[_Finding]:
        needed = math.log(self._count * (self._count - 1) / 2) + _MARGIN
        exercises = len({trait.exercise for trait in self._traits})
        most = [math.log(self._rarity(t, None, 1 / exercises)) for t in range(len(self._traits))]
        for a, b in self._candidates:
            shared = self._held[a] & self._held[b]
            family = self._family[a] if self._family[a] == self._family[b] else None
            if family is None and sum(most[trait] for trait in shared) < needed:
                continue
            straying = max(1, min(len(self._code[a]), len(self._code[b]))) / exercises
            rarity = {trait: self._rarity(trait, family, straying) for trait in shared}
            by_exercise: dict[str, int] = {}
            for trait in sorted(shared, key=lambda t: (-rarity[t], not self._is_code(t), t)):
                if rarity[trait] > 1:
                    by_exercise.setdefault(self._traits[trait].exercise, trait)
            by_habit = {self._habits[t]: rarity[t] for t in reversed(by_exercise.values())}
            differing = min(
                sum(self._traits[t].exercise not in by_exercise for t in self._code[each] - shared)
                for each in (a, b)
            )
            strength = max(
                differing * math.log(1 - share)
                + sum(math.log(share * each + 1 - share) for each in by_habit.values())
                for share in _COPIED_SHARES
            )
            if strength >= needed:
                traits = [(self._traits[t], self._holders[t]) for t in by_exercise.values()]
                yield _Finding(strength, a, b, traits)

    def evidence(self, found: _Finding, copies: int) -> str:
        code = [trait.exercise for trait, _ in found.traits if trait.code is not None]
        sentences = []
        if code:
            names = listing(code, _MOST_NAMED)
            sentences.append(f"The same unusual answer, names and layout aside, in {names}.")
        shared = [self._traits[trait] for trait in self._held[found.a] & self._held[found.b]]
        mistaken = {trait.exercise for trait in shared if trait.mistakes}
        if wrong := [trait.exercise for trait, _ in found.traits if trait.exercise in mistaken]:
            sentences.append(f"The same mistakes in {listing(wrong, _MOST_NAMED)}.")
        if copies > 2:
            sentences.append(f"They are in a group of {copies} whose work is alike.")
        elif alone := sum(count == 2 for _, count in found.traits):
            sentences.append(f"Nobody else among {self._count} students shares {alone} of these.")
        return " ".join(sentences)
