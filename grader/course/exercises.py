"""Every exercise, the section that it belongs to, and what it may build on."""

from typing import Literal, NamedTuple

from grader.course.formulas import FORMULAS, Formula

# "categories" marks code by values, inputs and stability. The other two need an answer key:
# "parts" gives a share for each right part, and "statements" also takes one for each wrong part.
Marking = Literal["categories", "parts", "statements"]


class Section(NamedTuple):
    id: str
    title: str
    module: str
    points: float


class Exercise(NamedTuple):
    id: str
    section: Section
    arguments: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    marking: Marking = "categories"
    weight: float = 1
    formula: Formula | None = None

    @property
    def is_derivative(self) -> bool:
        return self.formula is not None and self.id != self.formula.name

    @property
    def is_keyed(self) -> bool:
        return self.marking != "categories"

    @property
    def title(self) -> str:
        if self.formula is None:
            return self.section.title if self.id == self.section.id else self.id
        suffix = ": Jacobian" if self.formula.kind == "vector" else ": derivative"
        return self.formula.title + (suffix if self.is_derivative else "")

    @property
    def signature(self) -> str:
        arguments = list(self.arguments)
        if self.formula and self.formula.parameter:
            arguments[-1] += f"={self.formula.parameter.default}"
        return f"{self.id}({', '.join(arguments)})"


SECTIONS = {
    section.id: section
    for section in (
        Section("activations", "Activations", "activations", 18),
        Section("derivatives", "Derivatives", "derivatives", 18),
        Section("losses", "Losses", "losses", 9),
        Section("networks", "Networks", "networks", 13),
        Section("q1", "Q1 Sigmoid values", "questions", 6),
        Section("q2", "Q2 Loss of a good prediction", "questions", 6),
        Section("q3", "Q3 Loss of a bad prediction", "questions", 6),
        Section("q4", "Q4 Vanishing gradients", "questions", 6),
        Section("q5", "Q5 Dead ReLUs", "questions", 6),
        Section("q6", "Q6 Cross-entropy against MSE", "questions", 6),
        Section("q7", "Q7 Predicting volatility", "questions", 6),
    )
}
MODULES = tuple(dict.fromkeys(section.module for section in SECTIONS.values()))
NOTEBOOK = "activation_kit"


def _from_formulas() -> list[Exercise]:
    """Functions first, then derivatives, each of which may use its function."""
    derivative_of = {formula.name: formula.derivative_name for formula in FORMULAS}
    functions, derivatives = [], []
    for formula in FORMULAS:
        section = SECTIONS["losses" if formula.is_loss else "activations"]
        function = Exercise(
            formula.name, section, formula.arguments, formula.needs, formula=formula
        )
        functions.append(function)
        derivatives.append(
            function._replace(
                id=formula.derivative_name,
                section=SECTIONS["derivatives"],
                needs=(formula.name, *(derivative_of[name] for name in formula.needs)),
            )
        )
    return functions + derivatives


def _written_out() -> list[Exercise]:
    networks, q1, q2, q3, q4, q5, q6, q7 = list(SECTIONS.values())[3:]
    neuron = ("sigmoid_derivative", "mse_derivative", "binary_cross_entropy_derivative")
    slopes = ("sigmoid_derivative", "relu_derivative")
    return [
        Exercise("weighted_input", networks, ("x", "weights", "bias")),
        Exercise("perceptron", networks, ("x", "weights", "bias"), ("step", "weighted_input")),
        Exercise("nand_gate", networks, weight=2),
        Exercise("collapse_layers", networks, ("layers",), weight=2),
        Exercise("relu_layer_through", networks, ("xs", "ys"), ("relu",), weight=3),
        Exercise(
            "gradient_step",
            networks,
            ("x", "y_true", "weights", "bias", "learning_rate"),
            (*neuron, "weighted_input"),
            weight=2,
        ),
        Exercise("output_design", networks, ("task",), marking="parts", weight=2),
        Exercise("q1", q1, needs=("sigmoid",), marking="parts"),
        Exercise("q2", q2, needs=("binary_cross_entropy",), marking="parts"),
        Exercise("q3", q3, needs=("binary_cross_entropy",), marking="parts"),
        Exercise("chain_gradient", q4, ("zs", "weights", "activation"), slopes),
        Exercise("q4", q4, marking="statements"),
        Exercise("dead_units", q5, ("z",), ("relu_derivative",)),
        Exercise("q5", q5, marking="statements"),
        Exercise("logit_gradients", q6, ("z", "y_true"), neuron),
        Exercise("q6", q6, marking="statements"),
        Exercise("q7", q7, marking="parts"),
    ]


def with_indirect_needs(exercises: list[Exercise]) -> dict[str, Exercise]:
    """Close `needs` transitively. An exercise may need only earlier ones, so there is no cycle."""
    known: dict[str, Exercise] = {}
    for exercise in exercises:
        if later := [name for name in exercise.needs if name not in known]:
            raise ValueError(f"{exercise.id} needs {later[0]}, which must be listed before it")
        needs = (need for name in exercise.needs for need in (name, *known[name].needs))
        known[exercise.id] = exercise._replace(needs=tuple(dict.fromkeys(needs)))
    return known


# In the order of grading: prerequisites first.
EXERCISES = with_indirect_needs(_from_formulas() + _written_out())
