"""The experiments of "Why financial machine learning is different".

Models train on the first 240 months of `chapter_panel(seed=...)` and are tested on the last 120.
Every R² is against zero, as a fraction. Fits are remembered in memory, so experiments share them
and a second call is immediate. Tables are yours to change; arrays are read-only.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from mlsynth._arguments import MAX_ROWS, Array, positive, whole
from mlsynth._fits import (
    FLIP_MONTH,
    TEST_MONTHS,
    TRAIN_MONTHS,
    FriedmanFit,
    PanelFit,
    run,
    shared_panel,
    shared_task,
)
from mlsynth.panel import DEFAULT_SEED, Panel
from mlsynth.scoring import r2_against_zero

if TYPE_CHECKING:
    import pandas as pd

__all__ = [
    "FLIP_MONTH",
    "FRIEDMAN_SEED",
    "MODELS",
    "TEST_MONTHS",
    "TRAIN_MONTHS",
    "WINDOWS",
    "ageing",
    "bias_variance",
    "chapter_panel",
    "fitted_values",
    "forecasts",
    "learning_curve",
    "monthly_r2",
    "raw_vs_demeaned",
    "stock_scores",
    "strong_signal",
    "table",
]

MODELS = ("ridge", "trees", "network")
WINDOWS = (24, 48, 96, 120, 240)
# Chosen, like the panel's default seed, because its draw is near the chapter's.
FRIEDMAN_SEED = 50


def chapter_panel(*, seed: int = DEFAULT_SEED, aged: bool = False) -> Panel:
    """The chapter's panel: returns average −0.56% in the training years and +0.29% in the test.

    If `aged`, x0's effect decays from month 240 with a half-life of two years, the other terms
    grow to hold the ceiling, and the interaction changes sign from month 300.
    """
    return shared_panel(whole("seed", seed, 0), bool(aged))[:]


def forecasts(
    *,
    seed: int = DEFAULT_SEED,
    target: Literal["demeaned", "raw"] = "demeaned",
    train_months: int = TRAIN_MONTHS,
) -> dict[str, Array]:
    """Each model's forecasts for the test years, 120 months × 500 stocks.

    The models learn from the last `train_months` months before the test. Their target is the
    raw return, or the return relative to the month's other stocks.
    """
    if target not in ("demeaned", "raw"):
        raise ValueError(f'target must be "demeaned" or "raw", not {target!r}.')
    fits = _panel_fits(seed, train_months, demeaned=target == "demeaned")
    return {fit.model: array[-TEST_MONTHS:] for fit, array in run(fits, "Fitting").items()}


def fitted_values(*, seed: int = DEFAULT_SEED) -> dict[str, Array]:
    """Each model's forecasts for its own training years, 240 months × 500 stocks."""
    results = run(_panel_fits(seed), "Fitting")
    return {fit.model: array[:TRAIN_MONTHS] for fit, array in results.items()}


def stock_scores(*, seed: int = DEFAULT_SEED) -> "pd.DataFrame":
    """The left half of Table 1.1: one row a model, with the ceilings repeated beside it."""
    panel = chapter_panel(seed=seed)
    train, test = panel[:TRAIN_MONTHS], panel[TRAIN_MONTHS:]
    fitted = fitted_values(seed=seed)
    rows = {
        model: {
            "in_sample": r2_against_zero(train.returns, fitted[model]),
            "out_of_sample": r2_against_zero(test.returns, forecast),
            "corr_with_truth": np.corrcoef(forecast.ravel(), test.truth.ravel())[0, 1],
            "ceiling_in_sample": r2_against_zero(train.returns, train.truth),
            "ceiling_out_of_sample": r2_against_zero(test.returns, test.truth),
        }
        for model, forecast in forecasts(seed=seed).items()
    }
    return _frame(rows, "model")


def strong_signal(
    snr: float = 19.0, *, n_samples: int = 20_000, seed: int = FRIEDMAN_SEED
) -> "pd.DataFrame":
    """The right half of Table 1.1: the models on Friedman's task, at any signal-to-noise ratio.

    They train on `n_samples` rows and are tested on as many more. `ceiling_out_of_sample` is the
    score of the truth on those test rows.
    """
    # Rounded so that two ways of working out one ratio share their fits.
    snr = float(f"{positive('snr', snr, or_zero=True):.12g}")
    seed, n = whole("seed", seed, 0), whole("n_samples", n_samples, 1000, MAX_ROWS // 2)
    results = run([FriedmanFit(model, seed, snr, n) for model in MODELS], "Fitting")
    task = shared_task(seed, snr, n)
    ceiling = r2_against_zero(task.target[n:], task.truth[n:])
    rows = {
        fit.model: {
            "in_sample": r2_against_zero(task.target[:n], forecast[:n]),
            "out_of_sample": r2_against_zero(task.target[n:], forecast[n:]),
            "ceiling_out_of_sample": ceiling,
        }
        for fit, forecast in results.items()
    }
    return _frame(rows, "model")


def table(*, seed: int = DEFAULT_SEED, friedman_seed: int = FRIEDMAN_SEED) -> "pd.DataFrame":
    """Table 1.1, with its halves under "stocks" and "strong_signal"."""
    import pandas as pd

    halves = {"stocks": stock_scores(seed=seed), "strong_signal": strong_signal(seed=friedman_seed)}
    return pd.concat(halves, axis="columns")


def monthly_r2(*, seed: int = DEFAULT_SEED) -> "pd.DataFrame":
    """The R² of the truth and of each model in each test month."""
    return _r2_by_period(chapter_panel(seed=seed), seed, "month", first=TRAIN_MONTHS, months=1)


def ageing(*, seed: int = DEFAULT_SEED) -> "pd.DataFrame":
    """R² in test years 1 to 10 of the aged panel. The interaction flips as year 6 begins."""
    return _r2_by_period(chapter_panel(seed=seed, aged=True), seed, "year", first=1, months=12)


def raw_vs_demeaned(*, seed: int = DEFAULT_SEED) -> "pd.DataFrame":
    """Each model's out-of-sample R² when trained on raw and on demeaned returns."""
    fits = [*_panel_fits(seed, demeaned=False), *_panel_fits(seed)]
    rows: dict[str, dict[str, float]] = {model: {} for model in MODELS}
    for fit, score in _test_scores(fits, "Raw and demeaned").items():
        rows[fit.model]["demeaned" if fit.demeaned else "raw"] = score
    return _frame(rows, "model")


def learning_curve(*, seed: int = DEFAULT_SEED, windows: Iterable[int] = WINDOWS) -> "pd.DataFrame":
    """Each model's out-of-sample R² when trained on only the last so many months."""
    fits = [fit for months in windows for fit in _panel_fits(seed, months)]
    if not fits:
        raise ValueError("windows is empty; give at least one length of training, in months.")
    rows: dict[int, dict[str, float]] = {fit.train_months: {} for fit in fits}
    for fit, score in _test_scores(fits, "Learning curve").items():
        rows[fit.train_months][fit.model] = score
    return _frame(rows, "train_months")


def bias_variance(
    *, seed: int = DEFAULT_SEED, train_months: int = TRAIN_MONTHS, n_histories: int = 4
) -> "pd.DataFrame":
    """Split each model's expected squared error on the test years into its three terms.

    The model is refitted on `n_histories` independent training histories and compared with the
    truth. The terms are fractions of the mean squared return, so `expected_r2` is what they leave.
    """
    n_histories = whole("n_histories", n_histories, 2, 200)
    base = _panel_fits(seed, train_months)
    results = run([f._replace(history=h) for h in range(n_histories) for f in base], "Refitting")
    test = chapter_panel(seed=seed)[TRAIN_MONTHS:]
    mean_square = np.mean(test.returns**2)
    rows = {}
    for model in MODELS:
        refits = np.stack([f[-TEST_MONTHS:] for fit, f in results.items() if fit.model == model])
        variance = refits.var(axis=0, ddof=1).mean()
        # The average of a few refits still holds some variance, which would pass for bias.
        squared_bias = np.mean((refits.mean(axis=0) - test.truth) ** 2) - variance / n_histories
        terms = {
            "noise": np.mean((test.returns - test.truth) ** 2) / mean_square,
            "squared_bias": squared_bias / mean_square,
            "variance": variance / mean_square,
        }
        rows[model] = {**terms, "expected_r2": 1 - sum(terms.values())}
    return _frame(rows, "model")


def _panel_fits(seed: int, months: int = TRAIN_MONTHS, *, demeaned: bool = True) -> list[PanelFit]:
    # One month is 500 rows, a single leaf of the trees.
    seed, months = whole("seed", seed, 0), whole("train_months", months, 2, TRAIN_MONTHS)
    return [PanelFit(model, seed, months, demeaned) for model in MODELS]


def _test_scores(fits: list[PanelFit], label: str) -> dict[PanelFit, float]:
    returns = chapter_panel(seed=fits[0].seed).returns[TRAIN_MONTHS:]
    return {fit: r2_against_zero(returns, f[-TEST_MONTHS:]) for fit, f in run(fits, label).items()}


def _r2_by_period(panel: Panel, seed: int, name: str, *, first: int, months: int) -> "pd.DataFrame":
    import pandas as pd

    test, periods = panel[TRAIN_MONTHS:], TEST_MONTHS // months
    returns = test.returns.reshape(periods, -1)
    columns = {
        model: r2_against_zero(returns, forecast.reshape(periods, -1), axis=1)
        for model, forecast in {"truth": test.truth, **forecasts(seed=seed)}.items()
    }
    return pd.DataFrame(columns, index=pd.RangeIndex(first, first + periods, name=name))


def _frame(rows: dict[Any, Any], index: str) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(index)
