"""The kinds of exercise. Each holds all that is known about it."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal, NamedTuple

Domain = Literal["real", "positive", "probability", "label", "sign", "one-hot", "distribution"]


class Section(NamedTuple):
    id: str
    title: str
    # The file that students write its answers in, without ".py".
    module: str
    # Shared by weight among those of its exercises that have no points of their own.
    points: float | None = None
    lesson: str = ""


class Parameter(NamedTuple):
    name: str
    default: float
    low: float
    high: float


class HandMistake(NamedTuple):
    """What one value comes to when it is worked out wrongly."""

    value: str
    mistake: str
    advice: str


class Formula(NamedTuple):
    name: str
    title: str
    # SymPy text. `Total` sums along the last axis, and `Mean` averages over the examples.
    expression: str
    about: str
    inputs: tuple[tuple[str, Domain], ...]
    parameters: tuple[Parameter, ...]
    # The input that the derivative is taken with respect to.
    variable: str
    is_loss: bool
    has_mean: bool
    # Whether an example is a row of numbers, and not one number.
    has_rows: bool
    by_hand: tuple[HandMistake, ...]
    # The file and key of its entry, for messages.
    origin: str

    @property
    def input_names(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.inputs)

    @property
    def arguments(self) -> tuple[str, ...]:
        return (*self.input_names, *(parameter.name for parameter in self.parameters))

    @property
    def defaults(self) -> tuple[float, ...]:
        return tuple(parameter.default for parameter in self.parameters)

    @property
    def position(self) -> int:
        """Of the variable, among the arguments."""
        return self.input_names.index(self.variable)

    @property
    def domain(self) -> Domain:
        """The variable's."""
        return self.inputs[self.position][1]

    @property
    def is_entrywise(self) -> bool:
        return not self.has_mean and not self.has_rows

    @property
    def has_jacobian(self) -> bool:
        return self.has_rows and not self.is_loss

    @property
    def derivative_name(self) -> str:
        return f"{self.name}_jacobian" if self.has_jacobian else f"{self.name}_derivative"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Exercise:
    is_keyed: ClassVar[bool] = False
    is_written: ClassVar[bool] = False

    id: str
    section: Section
    title: str
    origin: str
    # The position in `Course.folders` of the one that defines it.
    layer: int
    arguments: tuple[str, ...] = ()
    # Exercises that an answer may call without paying for their mistakes twice, indirect ones too.
    needs: tuple[str, ...] = ()
    weight: float = 1
    points: float | None = None
    # What the notebook says of it, and what `grade explain` does.
    about: str = ""
    idea: str = ""
    hints: tuple[str, ...] = ()
    # Its function with the solution between markers; in a release, the stub. Questions have none.
    source: str = ""

    @property
    def signature(self) -> str:
        return f"{self.id}({', '.join(self.arguments)})"

    @property
    def can_be_marked(self) -> bool:
        """False where it takes a key that this copy lacks, or a person."""
        return True

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.id}>"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FormulaExercise(Exercise):
    """A function given by a formula, or its derivative."""

    formula: Formula
    is_derivative: bool
    # Other right ways to write it. Mistakes in these are looked for as well.
    spellings: tuple[str, ...] = ()

    @property
    def signature(self) -> str:
        defaults = (f"{each.name}={each.default}" for each in self.formula.parameters)
        return f"{self.id}({', '.join([*self.formula.input_names, *defaults])})"

    @property
    def gives_one_number(self) -> bool:
        return self.formula.has_mean and not self.is_derivative


class Effect(NamedTuple):
    """What is compared where many results are right: Python in the arguments and the results."""

    value: str
    meaning: str
    # Python in the arguments: what each entry of the value belongs to, for messages.
    at: str = ""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CodeExercise(Exercise):
    """A function with no formula. Its solution is the reference, or checks judge what it does."""

    # By category, the arguments of each call as Python text.
    calls: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # Names for the items of a returned tuple.
    returns: tuple[str, ...] = ()
    effect: Effect | None = None
    # Python in the arguments, added to the tolerance.
    slack: str = ""
    # The arguments whose first axis runs over the examples.
    per_example: tuple[str, ...] = ()
    # The bodies of other right solutions. Mistakes in these are looked for as well.
    spellings: tuple[str, ...] = ()
    # For a wrong answer that matches no mutant.
    advice: str = ""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class WrittenQuestion(Exercise):
    """A few sentences, which only a person marks."""

    is_written: ClassVar[bool] = True

    text: str
    model_answer: str
    rubric: tuple[str, ...]

    @property
    def can_be_marked(self) -> bool:
        return False
