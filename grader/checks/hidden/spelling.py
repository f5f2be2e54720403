"""Recognising an activation or a loss by its name, however it is typed."""

import re

from grader.text import nearest

_ACTIVATIONS = {
    "linear": "linear identity none no id purelin",
    "sigmoid": "sigmoid logistic logisticsigmoid expit",
    "tanh": "tanh hyperbolictangent",
    "step": "step heaviside threshold",
    "relu": "relu rectifiedlinear rectifiedlinearunit rectifier max0z max0x",
    "leaky relu": "leakyrelu lrelu prelu",
    "elu": "elu exponentiallinearunit exponentiallinear selu gelu silu swish",
    "softplus": "softplus smoothrelu ln1ez log1ez log1expz ln1expz log1expx",
    "positive": "exp exponential exponent ez ex expz expx square squared abs absolutevalue elu1",
    "softmax": "softmax",
}
_LOSSES = {
    "squared": "mse meansquarederror meansquareerror meansquared meansquare squarederror squared"
    " square l2 quadratic leastsquares sse rmse rootmeansquarederror rootmeansquareerror",
    "regression": "mae meanabsoluteerror absoluteerror absolute l1 huber smoothl1 logcosh quantile"
    " pinball gaussiannll gaussiannegativeloglikelihood",
    "positive regression": "msle rmsle meansquaredlogerror meansquaredlogarithmicerror logmse"
    " rootmeansquaredlogerror rootmeansquaredlogarithmicerror mape meanabsolutepercentageerror"
    " qlike quasilikelihood gamma gammadeviance poisson tweedie",
    "binary": "bce binarycrossentropy binaryce binarylog logistic",
    "categorical": "cce categoricalcrossentropy categoricalce categorical multiclasscrossentropy"
    " sparsecategoricalcrossentropy softmaxcrossentropy",
    "cross-entropy": "ce crossentropy log nll negativeloglikelihood",
    "hinge": "hinge",
}
_FILLER = re.compile(
    r"\b(?:activation|function|output|layer|neurons?|the|an?|np|numpy|torch|nn)\b|loss\b|_loss"
)
# Short names differ by a letter or two, so only long ones may be misspelled.
_SHORTEST_MISSPELLING = 6


def activations(text: str) -> set[str | None]:
    return _kinds(text, _ACTIVATIONS)


def losses(text: str) -> set[str | None]:
    return _kinds(text, _LOSSES)


def _kinds(text: str, names: dict[str, str]) -> set[str | None]:
    """The kind of each choice in the text, as in "softplus or ReLU"; None for one not known."""
    text = text.lower()
    if whole := _kind(text, names, exactly=True):
        return {whole}
    remarks = re.findall(r"\(([^()]*)\)", text)
    choices = re.split(r"\bor\b|[/,;]", re.sub(r"\([^()]*\)", " ", text))
    kinds = {_kind(choice, names, exactly=False) for choice in choices if choice.strip()}
    # "Mean squared error (MSE)" says one thing twice, and "softmax (3 classes)" only explains.
    named = {_kind(remark.removeprefix("or "), names, exactly=True) for remark in remarks}
    return kinds | (named - {None}) or {None}


def _kind(text: str, names: dict[str, str], exactly: bool) -> str | None:
    kinds = {name: kind for kind, spellings in names.items() for name in spellings.split()}
    word = re.sub(r"[^a-z0-9]", "", _FILLER.sub("", text))
    if word in kinds or exactly or len(word) < _SHORTEST_MISSPELLING:
        return kinds.get(word)
    return kinds.get(nearest(word, kinds, cutoff=0.86) or "")
