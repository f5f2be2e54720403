"""Experiments on real prices, each with the student's choice of output activation and loss."""

from functools import partial

import numpy as np

from grader.course.exercises import Formula
from grader.probes import Array
from grader.study.lab import Chart, Experiment, Findings, Halted, LeftOut, StudentFunctions, Topic

from . import designs, prices
from .network import SEED, Network

_UNITS, _STEPS, _BATCH, _RATE = 8, 600, 32, 0.01
_STEPS_BETWEEN_MEASURES = 20
_STRETCHES = 10
# Student's t for ten stretches, at 95% confidence.
_CLEAR = 2.26


def _forecast(name: str, call: tuple[str, ...], student: StudentFunctions) -> Findings:
    hidden = student.in_course("relu", "tanh")[:1]
    if not hidden:
        raise LeftOut
    student.require(call[0], *student.with_derivatives(*hidden))
    task = prices.tasks(*prices.sample_prices())[name]
    x, y_true = task.features, task.targets
    activation, loss = designs.chosen(student, call, outputs=y_true.shape[1])
    try:
        student.require(*student.with_derivatives(activation.name, loss.name))
    except LeftOut:
        raise Halted(f"Your {call[0]} names a function that this course leaves out.") from None

    network = Network(student, [x.shape[1], _UNITS, y_true.shape[1]], [*hidden, activation.name])
    # Starting small keeps the first predictions modest.
    network.weights[-1] /= 10
    score = partial(_score, student, loss)
    random, history = np.random.default_rng(SEED), []
    for step in range(_STEPS + 1):
        if step:
            days = random.integers(task.train.stop, size=_BATCH)
            network.train(x[days], y_true[days], loss.name, _RATE)
        if step % _STEPS_BETWEEN_MEASURES == 0:
            y_pred = network(x)
            designs.require_fit(activation, loss, y_true, y_pred)
            history.append([step, *(score(y_true[d], y_pred[d]) for d in (task.train, task.test))])

    steps, on_training, on_test = np.transpose(history)
    truth, dates = y_true[task.test], task.dates
    naive = {title: score(truth, guess[task.test]) for title, guess in task.baselines.items()}
    best = min(naive, key=naive.__getitem__)
    stretches = np.array_split(np.arange(len(x))[task.test], _STRETCHES)
    leads = [
        score(y_true[days], task.baselines[best][days]) - score(y_true[days], y_pred[days])
        for days in stretches
    ]
    lines = {
        "network, test days": (steps, on_test),
        "best baseline, test days": (steps, np.full(len(steps), naive[best])),
        "network, training days": (steps, on_training),
    }
    others = " ".join(f"Guessing {title} gives {value:.3f}." for title, value in naive.items())
    return Findings(
        [Chart("Loss (lower is better)", "training step", loss.title.lower(), lines)],
        [
            f"Your {call[0]} chose {activation.title} with {loss.title.lower()}. Trained on"
            f" {_span(dates[task.train])}, and tested on {_span(dates[task.test])}.",
            f"On the test days the network has a loss of {on_test[-1]:.3f}. {others}",
            verdict(np.array(leads)),
        ],
    )


def _span(dates: Array) -> str:
    return f"{len(dates)} days from {dates[0].item():%B %Y} to {dates[-1].item():%B %Y}"


def _score(student: StudentFunctions, loss: Formula, y_true: Array, y_pred: Array) -> float:
    if not loss.has_rows:
        y_true, y_pred = y_true.ravel(), y_pred.ravel()
    return float(student(loss.name, y_true, y_pred, shape=()))


def verdict(leads: Array) -> str:
    """`leads` is how far the network's loss is under the baseline's, in each stretch of days."""
    tally = f"The network beats the best baseline in {np.sum(leads > 0)} of {len(leads)} stretches."
    if abs(leads.mean()) <= _CLEAR * leads.std(ddof=1) / len(leads) ** 0.5:
        return f"{tally} The difference is small enough to be luck: neither is clearly better."
    side = "better" if leads.mean() > 0 else "worse"
    return f"{tally} It does {side}, by more than luck would usually explain."


_PRICES = Topic(
    "Real prices",
    f"Each network has {_UNITS} hidden units and sees five numbers about the last {prices.HISTORY}"
    " trading days: recent returns, and how widely they swung. It trains on the earlier days and"
    " is tested on the later ones, beside baselines: naive guesses that need no network. To tell"
    f" skill from luck, the test days are also compared in {_STRETCHES} separate stretches. The"
    " output activation and the loss are your own choices, which the lab does not mark.",
    "The prices are Google's daily adjusted closes, from goog.npz in Matplotlib's sample data. One"
    " stock over one period can show how a network is tested, but not how to invest.",
)
EXPERIMENTS = tuple(
    Experiment(
        f"Predicting {name}",
        question,
        partial(_forecast, name, ("q7",) if name == "volatility" else ("output_design", name)),
        _PRICES,
    )
    for name, question in {
        "direction": "Will the price rise tomorrow?",
        "return": "By what percentage will the price change tomorrow?",
        "risk level": f"Will the swings of the next {prices.HORIZON} days be low, medium or high?",
        "volatility": f"How large will the swings of the next {prices.HORIZON} days be?",
    }.items()
)
