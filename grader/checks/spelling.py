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
    "softplus": "smoothrelu ln1ez ln1ex log1ex log1ez log1expz ln1expz log1expx",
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
    "binary_cross_entropy": "bce binary binaryce binarylog logistic",
    "categorical_cross_entropy": "cce categoricalce categorical multiclass multinomial"
    " sparsecategoricalcrossentropy softmaxcrossentropy",
    "cross_entropy": "ce log nll loglikelihood negativeloglikelihood",
    "hinge": "",
}
_FILLER = re.compile(r"activation|function|output|layer|loss(?:es)?")
_EXPLANATION = re.compile(
    r"\b(?:since|because|as|so|to|which|for)\b.*|\s[-–—]\s.*|[,;]\s*(?:always|never|it)\b.*",
    re.DOTALL,
)
_NEGATION = re.compile(r"\b(?:not|non|never|without|negated|minus|except)\b")
# Short names differ by a letter or two, so only long ones may be misspelled.
_SHORTEST_MISSPELLING = 6
# Names that are also everyday words count only when they stand alone.
_ONLY_ALONE = ("no", "none", "id", "ex", "log")


def activations(text: str) -> set[str]:
    return _kinds(text, _ACTIVATIONS)


def losses(text: str) -> set[str]:
    return _kinds(text, _LOSSES)


def _kinds(text: str, names: dict[str, str]) -> set[str]:
    """The usual name of each choice in the text, as in "softplus or ReLU"; "" for one not known."""
    known = {
        spelled: kind
        for kind, others in names.items()
        for spelled in (kind.replace("_", ""), *others.split())
    }
    text = _EXPLANATION.sub("", re.sub(r"\b(?:non|not|never)[- ]?negative", "", text.lower()))
    # "ReLU (leaky)" and "cross-entropy (binary)" put the first word last.
    turned = re.sub(r"^([^()]*)\(([^()]*)\)\s*$", r"\2 \1", text)
    if whole := known.get("".join(_words(text))) or known.get("".join(_words(turned))):
        return {whole}
    # "Mean squared error (MSE)" says one thing twice, and "softmax (3 classes)" only explains.
    remarks = re.findall(r"\((?:or )?([^()]*)\)", text)
    kinds = {known[key] for key in ("".join(_words(remark)) for remark in remarks) if key in known}
    for choice in re.split(r"\bor\b|[/,;]", re.sub(r"\([^()]*\)", " ", text)):
        kinds |= _named_in(choice, known) if choice.strip() else set()
    return kinds or {""}


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", _FILLER.sub(" ", text))


def _named_in(choice: str, known: dict[str, str]) -> set[str]:
    """The name that the text is or misspells; failing that, the longest names among its words."""
    words = _words(choice)[:12]
    whole = "".join(words)
    if _NEGATION.search(choice):
        return {""}
    if whole in known:
        return {known[whole]}
    if len(whole) >= _SHORTEST_MISSPELLING and (near := nearest(whole, known, cutoff=0.86)):
        return {known[near]}
    found = set()
    while words:
        spans = ("".join(words[:length]) for length in range(len(words), 0, -1))
        for dropped, span in enumerate(spans):
            if span in known and span not in _ONLY_ALONE:
                found.add(known[span])
                words = words[len(words) - dropped - 1 :]
                break
        words = words[1:]
    return found or {""}
