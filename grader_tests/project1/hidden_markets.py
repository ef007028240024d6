"""The open task's markets and its scale of points."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from keeping import Array, kept
from ladder import LADDER

from mlsynth import Panel, make_market, r2_against_zero

# Whoever knows this number can compute the hidden truths. See docs/project.md.
SECRET = 0x81A4D31896D61EEA90648B0FF29EE073
N_MARKETS, TRAINING_MONTHS = 8, 120
# Shares of the ceiling, and the part of the points that each earns. The notebook has this table.
CREDIT = {0.0: 0.0, 0.5: 0.25, 0.85: 1.0}


@lru_cache(maxsize=3)
def hidden_markets(seed: int) -> list[Panel]:
    """An edition's markets. `make_market` hashes its seed, so editions have nothing in common."""
    return [make_market(SECRET + N_MARKETS * seed + number) for number in range(N_MARKETS)]


def arguments(market: Panel) -> tuple[Array, ...]:
    """All that `forecast_returns` is given."""
    past, future = market[:TRAINING_MONTHS], market[TRAINING_MONTHS:]
    return past.features, past.returns, past.industry, future.features


def truth(market: Panel) -> Array:
    return market.truth[TRAINING_MONTHS:]


def share(market: Panel, forecast: Array) -> float:
    """The share of the ceiling. A negative one counts as zero, so it spoils no other market."""
    return max(0.0, r2_against_zero(truth(market), forecast))


def mean_share(forecaster: Callable[..., Array], markets: list[Panel]) -> float:
    return float(np.mean([share(market, forecaster(*arguments(market))) for market in markets]))


@kept
def reference_share(seed: int, rung: str) -> float:
    """What a model of the ladder scores on an edition's markets."""
    return mean_share(LADDER[rung], hidden_markets(seed))
