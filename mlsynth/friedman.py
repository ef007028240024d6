"""Friedman's regression task at any signal-to-noise ratio."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from mlsynth._arguments import MAX_ROWS, Array, positive, whole

N_FEATURES = 20


@dataclass(frozen=True, eq=False, repr=False)
class Task:
    """Independent examples: `features` is n × 20, and `truth` is E[target | features]."""

    features: Array
    target: Array
    truth: Array

    def __repr__(self) -> str:
        return "Task({:,} samples × {} features)".format(*self.features.shape)


def make_friedman(n_samples: int = 20_000, *, snr: float = 19.0, seed: int = 0) -> Task:
    """Draw Friedman's task: a smooth, nonlinear function of five of twenty features.

    With u uniform on [0, 1], the signal is

        10 sin(π u0 u1) + 20 (u2 − ½)² + 10 u3 + 5 u4,

    and the noise is Gaussian. `snr` is the signal's variance over the noise's.

    Features and target are standardised to mean 0 and variance 1 by their population moments.
    So models need no preprocessing, and every seed draws from the same function.
    """
    n_samples = whole("n_samples", n_samples, 1, MAX_ROWS)
    snr = positive("snr", snr, or_zero=True)
    rng = np.random.default_rng(whole("seed", seed, 0))
    uniform = rng.random((n_samples, N_FEATURES))
    mean, sd = _signal_moments()
    signal = np.sqrt(snr) * (_signal(*uniform.T[:5]) - mean) / sd
    noise = rng.standard_normal(n_samples)
    target_sd = np.hypot(np.sqrt(snr), 1.0)
    return Task((uniform - 0.5) * np.sqrt(12), (signal + noise) / target_sd, signal / target_sd)


def _signal(*u: Array) -> Array:
    wave: Array = 10 * np.sin(np.pi * u[0] * u[1])
    return wave + 20 * (u[2] - 0.5) ** 2 + 10 * u[3] + 5 * u[4]


@cache
def _signal_moments() -> tuple[float, float]:
    """The signal's mean and standard deviation, by Gauss–Legendre quadrature on the cube."""
    nodes, weights = np.polynomial.legendre.leggauss(8)
    values = _signal(*np.meshgrid(*[(nodes + 1) / 2] * 5, sparse=True))
    mass = np.prod(np.meshgrid(*[weights / 2] * 5), axis=0)
    mean = np.sum(mass * values)
    return float(mean), float(np.sqrt(np.sum(mass * (values - mean) ** 2)))
