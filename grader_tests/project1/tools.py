"""The right versions of the functions that students write."""

from collections.abc import Callable, Iterable

import numpy as np
from keeping import Array
from numpy.typing import ArrayLike

from mlsynth import Model

Splits = Iterable[tuple[ArrayLike, ArrayLike]]


def walk_forward(
    n_months: int, first_test: int, test_size: int, gap: int = 0, window: int | None = None
) -> Splits:
    months = np.arange(n_months)
    starts = range(first_test, n_months, test_size)
    return [(months[: t - gap][-(window or t) :], months[t : t + test_size]) for t in starts]


def forward_labels(returns: Array, horizon: int) -> Array:
    return np.lib.stride_tricks.sliding_window_view(returns, horizon, axis=0).sum(axis=-1)


def backtest(features: Array, target: Array, splits: Splits, fit: Callable[..., Model]) -> Array:
    forecast = np.full(target.shape, np.nan)
    for train, test in splits:
        forecast[test] = fit(features[train], target[train]).predict(features[test])
    return forecast


def optimism(scores: Array) -> float:
    gaps = [
        row.max() - np.delete(scores[:, row.argmax()], at).mean() for at, row in enumerate(scores)
    ]
    return float(np.mean(gaps))


def long_short(forecast: Array, returns: Array, n_side: int) -> Array:
    ranks = forecast.argsort(axis=1).argsort(axis=1)
    bought, sold = ranks >= ranks.shape[1] - n_side, ranks < n_side
    return (returns.sum(axis=1, where=bought) - returns.sum(axis=1, where=sold)) / n_side


def less_monthly_mean(returns: Array) -> Array:
    return returns - returns.mean(axis=1, keepdims=True)
