"""One formula per function. Derivatives, checks, diagnoses, stubs and charts follow from it.

An expression is SymPy text in `z`, or in `y_true` and `y_pred`. `Total` sums along the last axis
and `Mean` averages over the examples. Write a kink as a `Piecewise`, so that both sides are known.
"""

from typing import Literal, NamedTuple

Kind = Literal["elementwise", "vector", "regression", "binary", "categorical"]


class Parameter(NamedTuple):
    name: str
    default: float
    low: float
    high: float


class Formula(NamedTuple):
    name: str
    title: str
    expression: str
    about: str
    kind: Kind = "elementwise"
    parameter: Parameter | None = None
    # Earlier functions that an answer may call without paying for their mistakes twice.
    needs: tuple[str, ...] = ()

    @property
    def is_loss(self) -> bool:
        return self.kind not in ("elementwise", "vector")

    @property
    def takes_probabilities(self) -> bool:
        return self.kind in ("binary", "categorical")

    @property
    def arguments(self) -> tuple[str, ...]:
        inputs = ("y_true", "y_pred") if self.is_loss else ("z",)
        return (*inputs, self.parameter.name) if self.parameter else inputs

    @property
    def derivative_name(self) -> str:
        return f"{self.name}_jacobian" if self.kind == "vector" else f"{self.name}_derivative"


FORMULAS = (
    Formula(
        "step",
        "Step",
        "Piecewise((1, z > threshold), (0, True))",
        "The perceptron's switch. It can build logic gates, but it is flat on both sides of its"
        " jump, so gradient descent gets no signal from it.",
        parameter=Parameter("threshold", 0.0, -3.0, 3.0),
    ),
    Formula(
        "linear",
        "Linear",
        "z",
        "No activation at all. A stack of such layers is no stronger than one of them, so it is"
        " kept for outputs that may be any real number.",
    ),
    Formula(
        "sigmoid",
        "Sigmoid",
        "1/(1 + exp(-z))",
        "Squeezes any number into (0, 1), so its output can be read as a probability. It flattens"
        " at both ends and is never negative, which makes it a slow choice for hidden layers.",
    ),
    Formula(
        "tanh",
        "Tanh",
        "tanh(z)",
        "A sigmoid stretched to (-1, 1). Hidden layers gain outputs of both signs and a steeper"
        " middle, but it still flattens at both ends.",
        needs=("sigmoid",),
    ),
    Formula(
        "relu",
        "ReLU",
        "Piecewise((z, z > 0), (0, True))",
        "The usual choice for hidden layers: cheap to compute, and it never flattens on the"
        " positive side. On the negative side it is silent.",
        needs=("step", "linear"),
    ),
    Formula(
        "leaky_relu",
        "Leaky ReLU",
        "Piecewise((z, z > 0), (alpha*z, True))",
        "A ReLU for hidden layers whose negative side is tilted a little instead of flat.",
        parameter=Parameter("alpha", 0.01, 0.02, 0.9),
        needs=("relu",),
    ),
    Formula(
        "elu",
        "ELU",
        "Piecewise((z, z > 0), (alpha*(exp(z) - 1), True))",
        "A ReLU for hidden layers whose negative side bends smoothly down towards -alpha, which"
        " moves the average output closer to zero.",
        parameter=Parameter("alpha", 1.0, 0.2, 2.8),
        needs=("relu",),
    ),
    Formula(
        "softplus",
        "Softplus",
        "log(1 + exp(z))",
        "A ReLU with its corner rounded off, used where a slope is wanted at every input.",
        needs=("relu", "sigmoid"),
    ),
    Formula(
        "softmax",
        "Softmax",
        "exp(z)/Total(exp(z))",
        "Turns one score per class into probabilities that add up to one. It ends a network that"
        " must pick one class out of several.",
        kind="vector",
    ),
    Formula(
        "mse",
        "Mean squared error",
        "Mean((y_true - y_pred)**2)",
        "The usual loss for predicting a quantity. Squaring makes one large miss cost more than"
        " several small ones.",
        kind="regression",
    ),
    Formula(
        "binary_cross_entropy",
        "Binary cross-entropy",
        "Mean(-y_true*log(y_pred) - (1 - y_true)*log(1 - y_pred))",
        "The loss for a yes-or-no prediction. Its cost grows without bound as the probability"
        " given to what really happened falls towards zero.",
        kind="binary",
    ),
    Formula(
        "categorical_cross_entropy",
        "Categorical cross-entropy",
        "Mean(Total(-y_true*log(y_pred)))",
        "The loss for a choice among several classes. With one-hot labels, only the probability"
        " given to the true class counts.",
        kind="categorical",
    ),
)
