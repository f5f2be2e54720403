"""The kinds of question that are marked by a key, part by part."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from grader.course.exercises import Exercise


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Question(Exercise):
    is_keyed: ClassVar[bool] = True

    text: str
    has_key: bool = True

    @property
    def can_be_marked(self) -> bool:
        return self.has_key

    @property
    def parts(self) -> tuple[str, ...]:
        """What earns an equal share each."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class NumberQuestion(Question):
    # SymPy text, which may call the course's formulas and their derivatives.
    numbers: tuple[str, ...]

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(map(str, range(len(self.numbers))))


class Statement(NamedTuple):
    text: str
    truth: bool | None
    explanation: str


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class StatementQuestion(Question):
    # By letter.
    statements: dict[str, Statement]
    # These keep their letters, since answers may have been handed in with them.
    left_out: frozenset[str] = frozenset()
    # The rest of its pool, which is for other terms.
    undrawn: tuple[Statement, ...] = ()

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(letter for letter in self.statements if letter not in self.left_out)


class Pair(NamedTuple):
    """Choices that are right only together."""

    fitting: tuple[tuple[str, ...], ...]
    # A regular expression for what the answer has to say as well.
    saying: str


class Choice(NamedTuple):
    # For each role, the usual names of the right choices. The first is the model answer.
    fitting: tuple[tuple[str, ...], ...]
    because: str
    pairs: tuple[Pair, ...] = ()


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ChoiceQuestion(Question):
    """Names a thing for each role, in words of the course's vocabulary."""

    roles: tuple[str, ...]
    # By the case that is passed as the argument. With no argument, the one case is "".
    choices: dict[str, Choice]
    # Whether each role earns its share of a case, even if another is wrong.
    part_marks: bool = False
    # False if one answer is right in every case.
    cases_differ: bool = True

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(self.choices)


class Term(NamedTuple):
    also: tuple[str, ...]
    trait: str
    # Everyday words, which name it only where nothing else is said.
    alone: tuple[str, ...] = ()
    # It gives way to another term in the same phrase.
    general: bool = False


# Equal only to itself, so that what is read with it can be cached.
@dataclass(frozen=True, eq=False)
class Vocabulary:
    # By role, then by usual name.
    terms: dict[str, dict[str, Term]]
    # Words that say nothing about which one is meant.
    filler: tuple[str, ...]
