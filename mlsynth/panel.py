"""A monthly panel of stocks whose expected returns are planted, and so known."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from mlsynth._arguments import MAX_ROWS, Array, fraction, positive, whole

if TYPE_CHECKING:
    import pandas as pd

# Chosen because its draw, market path included, is near the chapter's.
DEFAULT_SEED = 39370
N_FEATURES = 20
PERSISTENCE = 0.9
TAIL_DEGREES_OF_FREEDOM = 5

# Each term's share of the variance of the truth.
SIGNAL_SHARES = {
    "x0": 0.20,
    "x1": 0.17,
    "x2": 0.16,
    "interaction": 0.21,
    "square": 0.11,
    "threshold": 0.08,
    "absolute": 0.07,
}


@dataclass(frozen=True, eq=False, repr=False)
class Panel:
    """Stocks through time. `panel[:240]` is the panel of the first 240 months.

    `features[t]` is known before `returns[t]` is earned, so nothing needs lagging.
    """

    features: Array
    """Months × stocks × 20 characteristics, ranked each month to [−1, 1]."""
    returns: Array
    """Months × stocks, as fractions."""
    truth: Array
    """Months × stocks: the planted expected return, given the features."""
    industry: NDArray[np.int64]
    """Each stock's industry."""
    months: range
    """The months' numbers in the panel as first drawn, counted from 0."""

    def __getitem__(self, months: slice) -> "Panel":
        if not isinstance(months, slice):
            raise TypeError(f"Take a stretch of months, as in panel[:240], not {months!r}.")
        arrays = self.features[months], self.returns[months], self.truth[months]
        return Panel(*arrays, self.industry[:], self.months[months])

    def __repr__(self) -> str:
        return "Panel({} months × {:,} stocks × {} features)".format(*self.features.shape)

    def to_frame(self) -> "pd.DataFrame":
        """One row a stock-month: month, stock, industry, x0 to x19, returns and truth."""
        import pandas as pd

        n_months, n_stocks = self.returns.shape
        return pd.DataFrame(
            {
                "month": np.repeat(self.months, n_stocks),
                "stock": np.tile(np.arange(n_stocks), n_months),
                "industry": np.tile(self.industry, n_months),
                **{f"x{j}": self.features[..., j].ravel() for j in range(N_FEATURES)},
                "returns": self.returns.ravel(),
                "truth": self.truth.ravel(),
            }
        )


def make_panel(
    *,
    seed: int = DEFAULT_SEED,
    n_stocks: int = 500,
    n_months: int = 360,
    ceiling: float = 0.007,
    n_industries: int = 10,
    market_vol: float = 0.045,
    industry_vol: float = 0.03,
    specific_vol: float = 0.0795,
    vol_dispersion: float = 0.38,
    market_means: Mapping[tuple[int, int], float] | None = None,
    decay_from: int | None = None,
    half_life: float = 24.0,
    flip_from: int | None = None,
    hold_ceiling: bool = False,
) -> Panel:
    """Draw a panel: return = truth + market + industry + specific shock.

    Six of twenty persistent, ranked characteristics carry the truth, a weighted sum of

        x0,  −x1,  x2,  x0·x1,  x3²,  1(x4 > ½),  |x5|,

    each centred. Months count from 0; rates and volatilities are monthly fractions.
    One seed gives the same features and shocks whatever the ceiling and the ageing.

    Args:
        ceiling: the R² of the truth in the population. A sample's differs by luck.
        specific_vol: the root mean square, over stocks, of their Student-t(5) shocks.
        vol_dispersion: the standard deviation, over stocks, of the log of that volatility.
        market_means: `{(start, stop): mean}` shifts the market so that the average return
            over months `start` to `stop − 1` is exactly `mean`. The truth does not move.
        decay_from: the month from which x0's linear effect halves every `half_life` months.
        flip_from: the month from which the interaction has the opposite sign.
        hold_ceiling: scale the truth up as x0 decays, so that the ceiling stays where it was.
    """
    n_stocks, n_months = whole("n_stocks", n_stocks, 2), whole("n_months", n_months, 1)
    whole("n_stocks × n_months", n_stocks * n_months, 2, MAX_ROWS)
    n_industries = whole("n_industries", n_industries, 1, MAX_ROWS)
    ceiling = fraction("ceiling", ceiling)
    market_vol = fraction("market_vol", market_vol)
    industry_vol = fraction("industry_vol", industry_vol)
    specific_vol = fraction("specific_vol", specific_vol)
    vol_dispersion = fraction("vol_dispersion", vol_dispersion)
    noise_variance = market_vol**2 + industry_vol**2 + specific_vol**2
    if noise_variance == 0:
        raise ValueError("At least one of the three volatilities must be positive.")
    windows = _windows(market_means or {}, n_months)
    weights = _weights(n_months, decay_from, half_life, flip_from, hold_ceiling)

    streams = np.random.default_rng(whole("seed", seed, 0)).spawn(4)
    feature_rng, market_rng, industry_rng, specific_rng = streams
    features = _ranked_characteristics(feature_rng, n_months, n_stocks)
    total_variance = noise_variance / (1 - ceiling)
    signal_sd = np.sqrt(total_variance - noise_variance)
    truth = signal_sd * sum(weights[name] * term for name, term in _terms(features).items())
    industry = np.arange(n_stocks) % n_industries
    returns = (
        truth
        + market_vol * market_rng.standard_normal((n_months, 1))
        + industry_vol * industry_rng.standard_normal((n_months, industry.max() + 1))[:, industry]
        + specific_vol * _specific_shocks(specific_rng, n_months, n_stocks, vol_dispersion)
    )
    for start, stop, mean in windows:
        returns[start:stop] += mean - returns[start:stop].mean()
    return Panel(features, returns, truth, industry, range(n_months))


def _ranked_characteristics(rng: np.random.Generator, n_months: int, n_stocks: int) -> Array:
    """Stationary AR(1) scores, published as each month's ranks."""
    features = np.empty((n_months, n_stocks, N_FEATURES))
    ranks = np.linspace(-1, 1, n_stocks)
    columns = np.arange(N_FEATURES)[:, None]
    scores = rng.standard_normal((N_FEATURES, n_stocks))
    for month in features:
        month[scores.argsort(axis=1), columns] = ranks
        news = rng.standard_normal(scores.shape)
        scores = PERSISTENCE * scores + np.sqrt(1 - PERSISTENCE**2) * news
    return features


def _terms(features: Array) -> dict[str, Array]:
    """The signal's terms: uncorrelated, with mean 0 and variance 1 for uniform ranks."""
    x0, x1, x2, x3, x4, x5 = np.moveaxis(features[..., :6], -1, 0).copy()
    return {
        "x0": np.sqrt(3) * x0,
        "x1": -np.sqrt(3) * x1,
        "x2": np.sqrt(3) * x2,
        "interaction": 3 * x0 * x1,
        "square": (x3**2 - 1 / 3) / np.sqrt(4 / 45),
        "threshold": ((x4 > 0.5) - 1 / 4) / np.sqrt(3 / 16),
        "absolute": (np.abs(x5) - 1 / 2) / np.sqrt(1 / 12),
    }


def _weights(
    n_months: int, decay_from: int | None, half_life: float, flip_from: int | None, hold: bool
) -> dict[str, Array]:
    """Each term's weight in each month, as a column."""
    half_life = positive("half_life", half_life)
    weights = {name: np.full((n_months, 1), share**0.5) for name, share in SIGNAL_SHARES.items()}
    if decay_from is not None:
        start = whole("decay_from", decay_from, 0, n_months - 1)
        weights["x0"][start:, 0] *= 0.5 ** (np.arange(n_months - start) / half_life)
    if flip_from is not None:
        weights["interaction"][whole("flip_from", flip_from, 0, n_months - 1) :] *= -1
    if hold and decay_from is not None:
        size = np.sqrt(sum(weight[decay_from:] ** 2 for weight in weights.values()))
        for weight in weights.values():
            weight[decay_from:] /= size
    return weights


def _specific_shocks(
    rng: np.random.Generator, n_months: int, n_stocks: int, dispersion: float
) -> Array:
    """Heavy-tailed shocks with a mean square of one; some stocks are wilder than others."""
    vols = rng.lognormal(sigma=dispersion, size=n_stocks)
    dof = TAIL_DEGREES_OF_FREEDOM
    unit_shocks = rng.standard_t(dof, (n_months, n_stocks)) * np.sqrt((dof - 2) / dof)
    shocks: Array = unit_shocks * vols / np.sqrt(np.mean(vols**2))
    return shocks


def _windows(means: Mapping[tuple[int, int], float], n_months: int) -> list[tuple[int, int, float]]:
    if not isinstance(means, Mapping) or any(np.shape(window) != (2,) for window in means):
        raise TypeError("market_means must map (start, stop) to a mean, as in {(0, 240): -0.005}.")
    windows = sorted(
        (
            whole("a window's start in market_means", start, 0, n_months - 1),
            whole("a window's stop in market_means", stop, start + 1, n_months),
            fraction("a mean in market_means", mean, low=-1),
        )
        for (start, stop), mean in means.items()
    )
    for earlier, later in pairwise(windows):
        if later[0] < earlier[1]:
            raise ValueError(f"The windows {earlier[:2]} and {later[:2]} in market_means overlap.")
    return windows
