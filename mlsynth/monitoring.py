"""Live track records of the boosted trees, on which to try a monitoring rule."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mlsynth import disk
from mlsynth._arguments import Array, whole
from mlsynth._fits import TEST_MONTHS, TRAIN_MONTHS, PanelFit, frozen, run, shared_panel
from mlsynth.panel import DEFAULT_SEED, make_panel
from mlsynth.scoring import r2_against_zero

EARLIEST_FLIP, LATEST_FLIP = 12, 72


class Record(NamedTuple):
    """What a desk sees over 120 live months, one value a month, and what it cannot see."""

    r2: Array
    """The R² against zero."""
    ic: Array
    """The correlation of forecasts with returns, over the stocks."""
    spread: Array
    """The standard deviation of the forecasts, which depends on the inputs alone."""
    flip: int | None
    """The first month, from 0, in which the interaction has the opposite sign."""


def track_records(*, seed: int = DEFAULT_SEED, n_pairs: int = 100, draw: int = 0) -> list[Record]:
    """Live decades of the trees: `n_pairs` in which nothing changes, and as many with a flip.

    The trees are those of `ml_why.forecasts(seed=seed)`. Each decade is a new panel: the test
    years' cross-sections in a random order, with shocks that the trees have never met. Another
    `draw` gives other decades. A flip comes in one of months 12 to 72. Nothing decays.
    """
    seed, draw = whole("seed", seed, 0), whole("draw", draw, 0)
    decades = _decades(seed, whole("n_pairs", n_pairs, 1, 5000), draw)
    return [
        Record(r2, ic, spread, int(flipped.argmax()) if flipped.any() else None)
        for r2, ic, spread, flipped in decades
    ]


@lru_cache(maxsize=4)
def _decades(seed: int, n_pairs: int, draw: int) -> Array:
    key = "track_records", seed, n_pairs, draw
    return frozen(disk.cached(key, lambda: _simulate(seed, n_pairs, draw)))


def _simulate(seed: int, n_pairs: int, draw: int) -> Array:
    """Decades × 4 × months: the three series of a record, and 1 in each flipped month."""
    fit = PanelFit("trees", seed)
    forecasts = run([fit], "Fitting")[fit][-TEST_MONTHS:]
    before = shared_panel(seed, False).truth[TRAIN_MONTHS:]
    after = make_panel(seed=seed, flip_from=0).truth[TRAIN_MONTHS:]
    rng = np.random.default_rng([seed, draw])
    shocks = make_panel(seed=int(rng.integers(2**63)), ceiling=0).returns
    decades = []
    for flipped in (False, True) * n_pairs:
        flip = int(rng.integers(EARLIEST_FLIP, LATEST_FLIP + 1)) if flipped else TEST_MONTHS
        order = rng.permutation(TEST_MONTHS)
        forecast, truth = forecasts[order], before[order]
        truth[flip:] = after[order[flip:]]
        returns = truth + rng.choice(shocks, TEST_MONTHS, replace=False)
        spread = forecast.std(axis=1)
        covariance = np.mean((forecast - forecast.mean(axis=1)[:, None]) * returns, axis=1)
        ic = covariance / (spread * returns.std(axis=1))
        r2 = r2_against_zero(returns, forecast, axis=1)
        decades.append([r2, ic, spread, np.arange(TEST_MONTHS) >= flip])
    return np.array(decades)
