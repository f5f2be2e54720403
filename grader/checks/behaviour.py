"""What the network exercises must do, stated once for the practice and the hidden checks."""

import itertools
from typing import Any

import numpy as np

from grader.checks.answer import Answer
from grader.checks.mismatch import BadReply, as_numbers, contrast, show
from grader.checks.probes import Probe, probe
from grader.checks.returned import Returned
from grader.reference.values import FINE_GUARD
from grader.sandbox.program import Call

_MOST_UNITS = 1_000


def fires(x: Any, weights: Any, bias: float) -> Probe:
    """A probe for the perceptron, which may take either side of a tie."""
    z = np.array([sum(row * weights) + bias for row in x])
    either = probe((x, weights, bias), z > 1e-9)
    return either._replace(high=probe((), z > -1e-9).high)


def acts_as_nand(answer: Answer) -> None:
    gate = Returned(answer, (), weights=(2,), bias=())
    weights, bias = gate.parts.values()
    for inputs in itertools.product((0, 1), repeat=2):
        z, should_fire = weights @ inputs + bias, inputs != (1, 1)
        if not (z > 0 if should_fire else z <= 0):
            wanted = "more than 0" if should_fire else "at most 0"
            raise gate.mismatch(
                f"gave weights {show(weights)} and bias {show(bias)}. For the input {inputs} that"
                f" makes w·x + b = {show(z)}; expected {wanted}.",
                advice="Write one inequality for each of the four inputs, and satisfy them all.",
            )


def acts_as_the_stack(answer: Answer, layers: list[tuple[Any, Any]]) -> None:
    inputs, outputs = layers[0][0].shape[1], len(layers[-1][1])
    collapsed = Returned(answer, (layers,), W=(outputs, inputs), b=(outputs,))
    # Two affine maps are the same if they agree at the origin and along each axis.
    for start in np.vstack([np.zeros(inputs), np.eye(inputs)]):
        through_stack = start
        for matrix, offset in layers:
            through_stack = matrix @ through_stack + offset
        through_one = collapsed.parts["W"] @ start + collapsed.parts["b"]
        if not collapsed.is_close(through_one, through_stack):
            advice = (
                "b is right, so look at W. Matrix products depend on their order."
                if start.any()
                else "Look at b first. Each layer's bias passes through all the layers after it."
            )
            outcome = f"{show(start)} into {contrast(through_one, through_stack)}"
            raise collapsed.mismatch(f"gave a layer that turns {outcome}.", advice=advice)


def passes_through(answer: Answer, xs: Any, ys: Any) -> None:
    network = Returned(answer, (xs, ys), w=(-1,), b=(-1,), v=(-1,), c=())
    w, b, v, c = network.parts.values()
    if not len(w) == len(b) == len(v) <= _MOST_UNITS:
        raise network.mismatch(
            f"gave w, b and v of lengths {len(w)}, {len(b)} and {len(v)}; expected one length,"
            f" of at most {_MOST_UNITS}."
        )
    for x, y in zip(xs, ys, strict=True):
        output = c + v @ np.maximum(w * x + b, 0)
        # Relative to the points as a whole, since a fit cannot be exact at y = 0.
        if not network.is_close(output, y, slack=1e-6 * np.abs(ys).max()):
            raise network.mismatch(
                f"gave a network with f({show(x)}) = {contrast(output, float(y))}.",
                advice="Follow f from left to right. A unit that has switched on stays on, and"
                " adds its slope to those before it.",
            )


def steps_to(answer: Answer, args: tuple[Any, ...], weights: Any, bias: float) -> None:
    x, _, old_weights, old_bias, learning_rate = args
    slack = (
        learning_rate * np.abs(x).max(initial=1) * _guard_slack(x @ old_weights + old_bias).max()
    )
    stepped = Returned(answer, args, weights=old_weights.shape, bias=())
    stepped.expect("weights", weights, start=old_weights, examples=len(x), slack=slack)
    stepped.expect("bias", bias, start=old_bias, examples=len(x), slack=slack)


def has_logit_slopes(answer: Answer, z: Any, y_true: Any, mse: Any, cross_entropy: Any) -> None:
    slopes = Returned(
        answer,
        (z, y_true),
        _one_example_at_a_time_if_need_be(answer, z, y_true),
        mse_slope=np.shape(z),
        cross_entropy_slope=np.shape(z),
    )
    given, right = np.array([*slopes.parts.values()]), np.array([mse, cross_entropy])
    if slopes.is_close(given[::-1], right) and not slopes.is_close(given, right):
        advice = "Both slopes are right. Return the one for MSE first."
        raise slopes.mismatch("gave the slopes in the other order.", "swapped-arguments", advice)
    slopes.expect("mse_slope", mse, examples=np.size(z))
    slopes.expect("cross_entropy_slope", cross_entropy, examples=np.size(z), slack=_guard_slack(z))


def _one_example_at_a_time_if_need_be(answer: Answer, z: Any, y_true: Any) -> Any:
    try:
        return answer(z, y_true)
    except BadReply as failure:
        examples = zip(np.ravel(z).tolist(), np.ravel(y_true).tolist(), strict=True)
        pairs = as_numbers([reply.value for reply in answer.replies([*map(Call, examples)])])
        if np.ndim(z) == 0 or pairs is None or pairs.shape != (len(z), 2):
            raise
        answer.slip(failure, "scalar-only")
        return pairs.T


def _guard_slack(z: Any) -> Any:
    """An answer may reach the slope at z through its own guarded slope of the cross-entropy."""
    return 2 * FINE_GUARD * (2 + 2 * np.cosh(np.clip(z, -10, 10)))
