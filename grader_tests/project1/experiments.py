"""The notebook's experiments, run on an edition's data to give the numerical keys."""

from functools import cache, lru_cache, partial

import numpy as np
from keeping import Array, kept
from sklearn.model_selection import KFold
from tools import Splits, backtest, forward_labels, less_monthly_mean, long_short, walk_forward

from mlsynth import Model, Task, fit_ridge, fit_trees, make_friedman, make_panel
from mlsynth import r2_against_zero as r2

# How far a score may move on another machine, where rounding can tip a tree's split.
DRIFT, EAGER_DRIFT = 1e-4, 2e-3
# A score after the flip can be so near zero that two significant figures are too much to ask.
ROUNDING = 1e-5

# Part 2

fit_eager = partial(
    fit_trees, n_estimators=30, learning_rate=0.1, num_leaves=31, min_child_samples=20, max_bin=15
)


@cache
def empty_market(seed: int, horizon: int) -> tuple[Array, Array]:
    """The notebook's `empty_features` and `empty_returns`."""
    panel = make_panel(seed=seed, n_stocks=60, n_months=120 + horizon - 1, ceiling=0)
    return panel.features[:120], less_monthly_mean(panel.returns)


def shuffled_splits(seed: int) -> Splits:
    return list(KFold(4, shuffle=True, random_state=seed).split(range(120)))


@kept
def overlap_scores(seed: int, horizon: int) -> list[float]:
    """R² shuffled, walking forward, shuffled over all 120 months, and forward with no gap."""
    features, returns = empty_market(seed, horizon)
    labels = forward_labels(returns, horizon)
    plans = shuffled_splits(seed), walk_forward(120, 60, 20, horizon - 1), walk_forward(120, 60, 20)
    shuffled, forward, no_gap = (backtest(features, labels, plan, fit_eager) for plan in plans)
    late = partial(r2, labels[60:])
    return [late(shuffled[60:]), late(forward[60:]), r2(labels, shuffled), late(no_gap[60:])]


# Part 3

CANDIDATES = [{"num_leaves": n, "n_estimators": k} for n in (2, 4, 15) for k in (30, 60, 120)]
UNTUNED = len(CANDIDATES) - 1
RIDGE = len(CANDIDATES)
TRAINING_ROWS, KNOWN_ROWS = 15_000, 20_000
STRETCHES = {
    "training": slice(TRAINING_ROWS),
    "validation": slice(TRAINING_ROWS, KNOWN_ROWS),
    "testing": slice(KNOWN_ROWS, None),
}


@lru_cache(maxsize=3)
def weak_task(seed: int) -> Task:
    return make_friedman(40_000, snr=0.0101 / 0.9899, seed=seed)


@cache
def _fitted(seed: int, model: int, rows: int) -> Model:
    task = weak_task(seed)
    fit = fit_ridge if model == RIDGE else partial(fit_trees, **CANDIDATES[model])
    return fit(task.features[:rows], task.target[:rows])


@kept
def _forecast(seed: int, model: int, rows: int, stretch: str) -> Array:
    return _fitted(seed, model, rows).predict(weak_task(seed).features[STRETCHES[stretch]])


def weak_score(seed: int, model: int, rows: int, stretch: str) -> float:
    """The R² on a stretch of a candidate, or of `RIDGE`, that was fitted to the first `rows`."""
    return r2(weak_task(seed).target[STRETCHES[stretch]], _forecast(seed, model, rows, stretch))


def candidate_scores(seed: int, stretch: str = "validation", rows: int = TRAINING_ROWS) -> Array:
    return np.array([weak_score(seed, model, rows, stretch) for model in range(len(CANDIDATES))])


def finalists(seed: int) -> dict[str, int]:
    """The model behind each name of 3 (b)."""
    winner = int(candidate_scores(seed).argmax())
    return {"r2_tuned": winner, "r2_untuned": UNTUNED, "r2_ridge": RIDGE}


def set_scores(seed: int) -> Array:
    """Twenty sets of test rows × candidates."""
    target = weak_task(seed).target[STRETCHES["testing"]].reshape(20, -1)
    forecasts = (_forecast(seed, m, TRAINING_ROWS, "testing") for m in range(len(CANDIDATES)))
    return np.column_stack([r2(target, f.reshape(20, -1), axis=1) for f in forecasts])


# Parts 5 and 6

PERIODS = {"before": slice(60, 120), "after": slice(120, 180)}


@lru_cache(maxsize=3)
def flip_market(seed: int) -> tuple[Array, Array]:
    """The notebook's `terms`, and the raw returns."""
    panel = make_panel(seed=seed, n_months=180, flip_from=120)
    product = panel.features[..., 0] * panel.features[..., 1]
    return np.dstack([panel.features, product]), panel.returns


@kept
def flip_forecast(seed: int, window: int, target: str) -> Array:
    """The backtest of 5 (a). A window of 0 is the expanding one."""
    terms, returns = flip_market(seed)
    y = less_monthly_mean(returns) if target == "relative" else returns
    return backtest(terms, y, walk_forward(180, 60, 12, window=window), fit_ridge)


def flip_scores(seed: int, window: int) -> dict[str, float]:
    """The keys of 5 (a), by name."""
    returns = flip_market(seed)[1]
    return {
        f"{kind}_{period}": r2(returns[months], flip_forecast(seed, length, "relative")[months])
        for kind, length in {"expanding": 0, "rolling": window}.items()
        for period, months in PERIODS.items()
    }


@cache
def traded(seed: int) -> tuple[Array, Array]:
    """The notebook's `signal` and `realised`."""
    terms, returns = flip_market(seed)
    model = fit_ridge(terms[:60], less_monthly_mean(returns[:60]))
    return model.predict(terms[60:120]), returns[60:120]


def performance(monthly: Array, ddof: int = 1) -> dict[str, float]:
    """The answers to 6 (b) for these monthly returns."""
    sharpe_ratio = np.sqrt(12) * monthly.mean() / monthly.std(ddof=ddof)
    return {"annual_return": float(12 * monthly.mean()), "sharpe_ratio": float(sharpe_ratio)}


def portfolio(seed: int, n_side: int) -> Array:
    return long_short(*traded(seed), n_side)
