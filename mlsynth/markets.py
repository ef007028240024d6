"""A wide family of markets. Each draws a truth of its own: other columns, signs and forms."""

import hashlib
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from mlsynth._arguments import Array, whole
from mlsynth.panel import N_FEATURES, Panel, make_panel

CEILING = 0.007
MARKET_VOL, INDUSTRY_VOL, SPECIFIC_VOL = 0.045, 0.04, 0.075
VOL_DISPERSION = 0.5
N_LINES, N_CURVES, N_PAIRS = 1, 4, 3

CURVES: dict[str, Callable[[Array, Generator], Array]] = {
    "step": lambda x, rng: np.heaviside(x - rng.uniform(-0.6, 0.6), 0),
    "tail": lambda x, rng: np.maximum(x - rng.uniform(0.2, 0.6), 0),
    "kink": lambda x, rng: np.abs(x - rng.uniform(-0.3, 0.3)),
    "bump": lambda x, rng: np.exp(-(((x - rng.uniform(-0.5, 0.5)) / rng.uniform(0.15, 0.3)) ** 2)),
    "wave": lambda x, rng: np.sin(rng.uniform(5, 8) * x + rng.uniform(0, 2 * np.pi)),
}
PAIRS: dict[str, Callable[[Array, Array, Generator], Array]] = {
    "product": lambda x, z, rng: x * z,
    "switch": lambda x, z, rng: x * np.sign(z - rng.uniform(-0.4, 0.4)),
    "corner": lambda x, z, rng: np.heaviside(np.minimum(x, z) - rng.uniform(-0.2, 0.2), 0),
    "gap": lambda x, z, rng: np.abs(x - z),
}


def make_market(seed: int, *, n_stocks: int = 300, n_months: int = 144) -> Panel:
    """Draw a market, and a new truth for it, with a ceiling of 0.7%.

    The truth is a sum of a straight line, four curves and three terms in a pair of features.
    Their columns, signs, forms and sizes all depend on `seed`. It averages zero and does not age.
    Industries matter more than in `make_panel`, and stocks differ more in volatility.
    """
    seed = whole("seed", seed, 0)
    noise = make_panel(
        seed=_derived(seed, "features and noise"),
        n_stocks=whole("n_stocks", n_stocks, 20),
        n_months=n_months,
        ceiling=0,
        market_vol=MARKET_VOL,
        industry_vol=INDUSTRY_VOL,
        specific_vol=SPECIFIC_VOL,
        vol_dispersion=VOL_DISPERSION,
    )
    noise_variance = MARKET_VOL**2 + INDUSTRY_VOL**2 + SPECIFIC_VOL**2
    signal = _draw_signal(noise.features, np.random.default_rng(_derived(seed, "truth")))
    truth = signal * np.sqrt(noise_variance * CEILING / (1 - CEILING))
    return Panel(noise.features, noise.returns + truth, truth, noise.industry, noise.months)


def _draw_signal(features: Array, rng: Generator) -> Array:
    """A function of the features, with mean 0 and variance 1 over the panel."""
    # In a random order, and each facing either way.
    columns = [rng.choice([-1, 1]) * features[..., j] for j in rng.permutation(N_FEATURES)]
    alone, others = columns[: N_LINES + N_CURVES], columns[N_LINES + N_CURVES :]
    terms = alone[:N_LINES]
    for x, form in zip(alone[N_LINES:], rng.permutation(list(CURVES)), strict=False):
        terms.append(CURVES[form](x, rng))
    # A pair joins a feature that also matters alone to one that does not.
    pair_forms = rng.permutation(list(PAIRS))[:N_PAIRS]
    for i, z, form in zip(rng.permutation(len(alone)), others, pair_forms, strict=False):
        terms.append(PAIRS[form](alone[i], z, rng))
    sizes = rng.choice([-1, 1], len(terms)) * rng.uniform(0.7, 1.3, len(terms))
    return _standardised(np.tensordot(sizes, [_standardised(term) for term in terms], axes=1))


def _standardised(values: Array) -> Array:
    standard: Array = (values - values.mean()) / values.std()
    return standard


def _derived(seed: int, purpose: str) -> int:
    """A seed for one purpose. The hash is one-way, so the features say nothing of the truth."""
    return int.from_bytes(hashlib.sha256(f"{seed} {purpose}".encode()).digest())
