"""Experiments on what an activation or a loss does to the gradient."""

import numpy as np

from grader.study.lab import Chart, Experiment, Findings, LeftOut, StudentFunctions

from .network import LEARNING, SEED, Network

_DEPTH, _WIDTH = 20, 64
_UNITS, _SHOCK_STEP, _DYING_STEPS, _LEAK = 24, 100, 600, 0.2
_EXAMPLES = 60
_WRONG_START, _RECOVERY_STEPS = -6.0, 300


def _compared(student: StudentFunctions, *names: str, also: tuple[str, ...] = ()) -> dict[str, str]:
    """The titles of those activations that the course sets. A comparison needs two."""
    chosen = student.in_course(*names)
    if len(chosen) < 2:
        raise LeftOut
    student.require(*student.with_derivatives(*chosen), *also)
    return {name: student.course.formulas[name].title for name in chosen}


def _depth(student: StudentFunctions) -> Findings:
    x, pull = np.random.default_rng(SEED + 1).normal(size=(2, 100, _WIDTH))
    titles, shares = _compared(student, "sigmoid", "tanh", "relu"), {}
    runs = [(name, title, 1.0) for name, title in titles.items()]
    if "relu" in titles:
        runs.append(("relu", f"{titles['relu']}, weights × √2", 2**0.5))
    for name, title, spread in runs:
        network = Network(student, [_WIDTH] * (_DEPTH + 1), [name] * _DEPTH, spread)
        network(x)
        sizes = [np.linalg.norm(gradient) for gradient in [pull, *network.backward(pull)[::-1]]]
        shares[title] = np.array(sizes) / sizes[0]
    lines = {title: (np.arange(_DEPTH + 1), share) for title, share in shares.items()}
    ranked = sorted(titles.values(), key=lambda title: shares[title][-1])
    return Findings(
        [Chart("Gradient size", "layers travelled back", "relative size", lines, True)],
        [
            *(
                f"{title}: a layer multiplies the gradient by {share[-1] ** (1 / _DEPTH):.2f} on"
                f" average, so the first layer gets {share[-1]:.2g} times what the output got."
                for title, share in shares.items()
            ),
            f"With the same weights, {ranked[-1]} delivers the most to the first layer, and"
            f" {ranked[0]} the least. The size of the weights counts as well as the activation.",
        ],
    )


def _dying(student: StudentFunctions) -> Findings:
    also = ("dead_units", *student.with_derivatives("linear", "mse"))
    x = np.linspace(-2, 2, 40)[:, None]
    y_true, steps = x**2 / 2 + 2 * x, np.arange(_DYING_STEPS)
    stuck, losses, conclusions = {}, {}, []
    for name, title in _compared(student, "relu", "leaky_relu", "elu", also=also).items():
        setting = (_LEAK,) if name == "leaky_relu" else ()
        network = Network(student, [1, _UNITS, 1], [name, "linear"], setting=setting)
        zs, outputs = [], []
        for step in steps:
            if step == _SHOCK_STEP:
                network.biases[0] -= network.zs[0].max(axis=0) + 0.1
            at_hidden, _ = network.train(x, y_true, "mse", rate=0.02)
            zs.append(network.zs[0])
            outputs.append(network.output)
        errors = student.each("mse", [(y_true, output) for output in outputs], ())
        idle = student.each("dead_units", [(z,) for z in zs], (_UNITS,)).sum(axis=1)
        stuck[title], losses[title] = (steps, idle), (steps, errors)
        conclusions.append(
            f"{title}: {idle[_SHOCK_STEP]:.0f} of {_UNITS} units are below zero after the knock,"
            f" and {idle[-1]:.0f} at the end, when {at_hidden.any(axis=0).sum()} still get a"
            f" gradient. The loss goes from {errors[_SHOCK_STEP]:.2f} to {errors[-1]:.2g}."
        )
    charts = [
        Chart("Units below zero for every example", "training step", "units", stuck),
        Chart("Loss", "training step", "mean squared error", losses, True),
    ]
    return Findings(charts, conclusions)


def _same_sign(student: StudentFunctions) -> Findings:
    names = _compared(student, "sigmoid", "tanh", also=("mse_derivative",))
    zs = np.random.default_rng(SEED).normal(size=(_EXAMPLES, 2))
    start, goal = np.array([-1.0, 1.0]), np.array([1.0, -1.0])
    lines, conclusions = {}, []
    for name in names:
        path = [start]
        for inputs in student(name, zs):
            slope = student(
                "mse_derivative", np.array([inputs @ goal]), np.array([inputs @ path[-1]])
            )
            path.append(path[-1] - 0.5 * slope * inputs)
        lines[f"after {name}"] = (np.array(path)[:, 0], np.array(path)[:, 1])
        together = np.sum(np.diff(path, axis=0).prod(axis=1) > 0)
        left = np.linalg.norm(path[-1] - goal) / np.linalg.norm(start - goal)
        conclusions.append(
            f"After {name}: both weights move the same way in {together} of {_EXAMPLES} updates,"
            f" and {left:.1%} of the distance to the goal is left at the end."
        )
    marks = {"start": (start[:1], start[1:]), "goal": (goal[:1], goal[1:])}
    chart = Chart("The path of the two weights", "first weight", "second weight", lines | marks)
    return Findings([chart], conclusions)


def _wrong_start(student: StudentFunctions) -> Findings:
    student.require("sigmoid", "logit_gradients")
    # The first z is trained by the one loss, and the second by the other.
    zs = [np.full(2, _WRONG_START)]
    for _ in range(_RECOVERY_STEPS):
        slopes = np.diag(student.parts("logit_gradients", zs[-1], np.ones(2), shapes=[(2,), (2,)]))
        zs.append(zs[-1] - slopes)
    lines, conclusions = {}, []
    for index, title in enumerate(("MSE", "Cross-entropy")):
        path = np.array(zs)[:, index]
        predictions = student("sigmoid", path)
        lines[title] = (np.arange(len(path)), predictions)
        right = np.flatnonzero(predictions > 0.5)
        when = f"passes 0.5 after {right[0]} steps" if right.size else "never passes 0.5"
        conclusions.append(
            f"{title}: the first step moves z by {path[1] - path[0]:.2g}. The prediction {when},"
            f" and ends at {predictions[-1]:.3f}."
        )
    return Findings([Chart("Recovering", "training step", "prediction", lines)], conclusions)


EXPERIMENTS = (
    Experiment(
        "The gradient in a deep network",
        f"A gradient is sent back through {_DEPTH} untrained layers of {_WIDTH} units. The random"
        " weights are the same for each activation. ReLU is also run with weights √2 times as"
        " large: the usual allowance for half of its units being off.",
        _depth,
        LEARNING,
    ),
    Experiment(
        "Units that die",
        f"A layer of {_UNITS} units learns a curve. At step {_SHOCK_STEP} we knock every bias down,"
        " until each unit's z is below zero for every example. Then training goes on. The leaky"
        f" ReLU has alpha = {_LEAK}.",
        _dying,
        LEARNING,
    ),
    Experiment(
        "Weights that move together",
        "A neuron has two inputs, which come from the activation before it. To reach its goal, one"
        " weight must rise and the other must fall. It learns from one example at a time.",
        _same_sign,
        LEARNING,
    ),
    Experiment(
        "A confidently wrong start",
        f"The label is 1, but a sigmoid neuron starts at z = {_WRONG_START:g}, so it predicts"
        " almost 0. Gradient descent moves z, with a learning rate of 1, once under each loss.",
        _wrong_start,
        LEARNING,
    ),
)
