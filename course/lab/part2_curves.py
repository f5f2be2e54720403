"""Experiments on which curves a network can follow."""

import numpy as np

from grader.probes import Array
from grader.study.lab import Chart, Experiment, Findings, Halted, StudentFunctions

from .network import LEARNING, Network

# With the 1,000 units that an answer may have, this many points just fit in one reply.
_XS = np.linspace(-3, 3, 100)
_POINT_COUNTS = (3, 5, 9, 17, 33)
_CURVES_DRAWN = 3
_LINEAR_LAYERS, _WIDTH, _STEPS = 4, 8, 300


def _target(x: Array) -> Array:
    return np.sin(2 * x) + x / 2


def _wider(student: StudentFunctions) -> Findings:
    student.require("relu", "mse", "relu_layer_through")
    lines, units, errors = {"target": (_XS, _target(_XS))}, [], []
    for count in _POINT_COUNTS:
        xs = np.linspace(_XS[0], _XS[-1], count)
        shapes = [(-1,), (-1,), (-1,), ()]
        w, b, v, c = student.parts("relu_layer_through", xs, _target(xs), shapes=shapes)
        if not len(w) == len(b) == len(v):
            raise Halted("Your relu_layer_through gave w, b and v of different lengths.")
        fit = student("relu", np.outer(_XS, w) + b) @ v + c
        units.append(len(w))
        errors.append(float(student("mse", _target(_XS), fit, shape=())))
        if len(errors) <= _CURVES_DRAWN:
            lines[f"{len(w)} units, {count} points"] = (_XS, fit)
    trend = "falls each time" if np.all(np.diff(errors) < 0) else "does not always fall"
    loss = {"loss": (units, errors)}
    return Findings(
        [
            Chart("The first three fits", "x", "y", lines),
            Chart("Distance from the target", "hidden units", "mean squared error", loss, True),
        ],
        [
            f"The loss is {errors[0]:.5f} with {units[0]} units, and {errors[-1]:.5f} with"
            f" {units[-1]}. It {trend} as points are added."
        ],
    )


def _only_linear(student: StudentFunctions) -> Findings:
    student.require(*student.with_derivatives("linear", "mse"), "collapse_layers")
    x, y_true = _XS[:, None], _target(_XS)[:, None]
    network = Network(
        student, [1, *[_WIDTH] * (_LINEAR_LAYERS - 1), 1], ["linear"] * _LINEAR_LAYERS
    )
    for _ in range(_STEPS):
        network.train(x, y_true, "mse", rate=0.005)
    layers = [
        (weights.T, bias) for weights, bias in zip(network.weights, network.biases, strict=True)
    ]
    slope, height = student.parts("collapse_layers", layers, shapes=[(1, 1), (1,)])
    fit, line = network(x), x * slope + height
    best_line = np.polyval(np.polyfit(_XS, y_true[:, 0], 1), x)
    loss, best = (student("mse", y_true, each, shape=()) for each in (fit, best_line))
    gap = np.abs(fit - line).max()
    agreement = "are the same, to nine decimals" if gap < 1e-10 else f"differ by up to {gap:.2g}"
    size = sum(weights.size + bias.size for weights, bias in layers)
    lines = {"target": y_true, f"{_LINEAR_LAYERS} linear layers": fit, "collapsed into one": line}
    return Findings(
        [Chart("The fit after training", "x", "y", {name: (x, y) for name, y in lines.items()})],
        [
            f"With {size} weights and biases, the network reaches a loss of {loss:.3f}. The best"
            f" straight line has a loss of {best:.3f}.",
            f"Your collapse_layers turns it into one layer, with a weight of {slope.item():.2f}."
            f" Their outputs {agreement}.",
        ],
    )


EXPERIMENTS = (
    Experiment(
        "More and more hidden units",
        "Your relu_layer_through builds a network through more and more points of a curve. The"
        " loss is measured along the whole curve, between those points too.",
        _wider,
        LEARNING,
    ),
    Experiment(
        "Layers with no activation",
        f"A network of {_LINEAR_LAYERS} linear layers is trained on that curve for {_STEPS} steps.",
        _only_linear,
        LEARNING,
    ),
)
