"""Four things to predict from a stock's daily prices. No day is shown anything that came later."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib import cbook
from numpy.lib.stride_tricks import sliding_window_view

from grader.probes import Array

HISTORY, HORIZON = 20, 5
_TRAINING_SHARE = 0.7


class Task(NamedTuple):
    """One row for each day."""

    features: Array
    targets: Array
    # Predictions that need no network, by what they guess.
    baselines: dict[str, Array]
    dates: Any
    train: slice
    test: slice


def sample_prices() -> tuple[Any, Array]:
    """Dates and adjusted closing prices."""
    stored: Any = cbook.get_sample_data("goog.npz")
    with stored:
        days = stored["price_data"]
    return days["date"], days["adj_close"]


def tasks(dates: Any, prices: Array) -> dict[str, Task]:
    returns = 100 * np.diff(prices) / prices[:-1]
    windows = sliding_window_view(returns, HISTORY + HORIZON)
    past, future = windows[:, :HISTORY], windows[:, HISTORY:]
    cut = int(_TRAINING_SHARE * len(windows))
    # The last training targets look HORIZON days ahead, so the test starts after those days.
    train, test = slice(cut), slice(cut + HORIZON, None)
    recent, volatility = _volatility(past), _volatility(future)
    week = past[:, -HORIZON:]
    seen = np.hstack([week[:, -2:], week.mean(axis=1, keepdims=True), _volatility(week), recent])
    features = (seen - seen[train].mean(axis=0)) / seen[train].std(axis=0)

    def task(targets: Array, usual: str, others: dict[str, Array]) -> Task:
        average = np.broadcast_to(targets[train].mean(axis=0), targets.shape)
        return Task(
            features, targets, {usual: average} | others, dates[HISTORY:-HORIZON], train, test
        )

    level, level_so_far = (_thirds(each[:, 0], train) for each in (volatility, recent))
    counts = level_so_far[train].T @ level[train]
    followed_by = level_so_far @ (counts / counts.sum(axis=1, keepdims=True))
    tomorrow = future[:, :1]
    return {
        "direction": task((tomorrow > 0).astype(float), "the usual chance of a rise", {}),
        "return": task(tomorrow, "the average return", {"no change": np.zeros_like(tomorrow)}),
        "risk level": task(
            level,
            "an equal chance of each level",
            {"the levels that followed similar months": followed_by},
        ),
        "volatility": task(
            volatility, "the average volatility", {"the same as last month": recent}
        ),
    }


def _volatility(returns: Array) -> Array:
    """The typical size of a day's return."""
    return np.asarray(np.linalg.norm(returns, axis=1, keepdims=True) / returns.shape[1] ** 0.5)


def _thirds(values: Array, train: slice) -> Array:
    """One-hot rows for low, medium and high, by the thirds of the training days."""
    return np.eye(3)[np.digitize(values, np.quantile(values[train], [1 / 3, 2 / 3]))]
