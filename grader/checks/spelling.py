"""Recognising an activation or a loss by its name, however it is typed."""

import re

from grader.course.formulas import FORMULAS
from grader.text import nearest

# Each usual name, and what else it is called, in lower case with only letters and digits kept.
_ACTIVATIONS = {formula.name: "" for formula in FORMULAS if not formula.is_loss} | {
    "linear": "identity none no id purelin",
    "sigmoid": "logistic logisticsigmoid expit",
    "tanh": "hyperbolictangent",
    "step": "heaviside threshold",
    "relu": "rectifiedlinear rectifiedlinearunit rectifier max0z max0x",
    "leaky_relu": "lrelu prelu leakyrectifiedlinearunit",
    "elu": "exponentiallinearunit exponentiallinear selu celu",
    "elu_plus_one": "elu1",
    "silu": "swish gelu mish",
    "softplus": "smoothrelu ln1ez log1ez log1expz ln1expz log1expx",
    "exp": "exponential exponent ez ex expz expx",
    "square": "squared",
    "abs": "absolute absolutevalue",
}
_LOSSES = {
    "mse": "meansquarederror meansquareerror meansquared meansquare squarederror squared square"
    " l2 quadratic leastsquares sse",
    "rmse": "rootmeansquarederror rootmeansquareerror",
    "mae": "meanabsoluteerror absoluteerror absolute l1",
    "huber": "smoothl1 logcosh",
    "quantile": "pinball",
    "gaussian_nll": "gaussiannegativeloglikelihood",
    "msle": "rmsle meansquaredlogerror meansquaredlogarithmicerror logmse"
    " rootmeansquaredlogerror rootmeansquaredlogarithmicerror",
    "mape": "meanabsolutepercentageerror",
    "gamma": "gammadeviance qlike quasilikelihood poisson tweedie",
    "binary_cross_entropy": "bce binaryce binarylog logistic",
    "categorical_cross_entropy": "cce categoricalce categorical multiclasscrossentropy"
    " sparsecategoricalcrossentropy softmaxcrossentropy",
    "cross_entropy": "ce log nll negativeloglikelihood",
    "hinge": "",
}
_FILLER = re.compile(
    r"\b(?:activation|function|output|layer|neurons?|the|an?|np|numpy|torch|nn)\b|loss\b|_loss"
)
# Short names differ by a letter or two, so only long ones may be misspelled.
_SHORTEST_MISSPELLING = 6


def activations(text: str) -> set[str]:
    return _kinds(text, _ACTIVATIONS)


def losses(text: str) -> set[str]:
    return _kinds(text, _LOSSES)


def _kinds(text: str, names: dict[str, str]) -> set[str]:
    """The usual name of each choice in the text, as in "softplus or ReLU"; "" for one not known."""
    text = text.lower()
    if whole := _kind(text, names, exactly=True):
        return {whole}
    remarks = re.findall(r"\(([^()]*)\)", text)
    choices = re.split(r"\bor\b|[/,;]", re.sub(r"\([^()]*\)", " ", text))
    kinds = {_kind(choice, names, exactly=False) for choice in choices if choice.strip()}
    # "Mean squared error (MSE)" says one thing twice, and "softmax (3 classes)" only explains.
    named = {_kind(remark.removeprefix("or "), names, exactly=True) for remark in remarks}
    return kinds | (named - {""}) or {""}


def _kind(text: str, names: dict[str, str], exactly: bool) -> str:
    kinds = {
        spelled: kind
        for kind, others in names.items()
        for spelled in (kind.replace("_", ""), *others.split())
    }
    word = re.sub(r"[^a-z0-9]", "", _FILLER.sub("", text))
    if word in kinds or exactly or len(word) < _SHORTEST_MISSPELLING:
        return kinds.get(word, "")
    return kinds.get(nearest(word, kinds, cutoff=0.86) or "", "")
