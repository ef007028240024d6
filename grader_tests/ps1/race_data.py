"""The data of 1.7 (c), which students never see. Each set is drawn once a run."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

import mlsynth

Array = NDArray[np.float64]

HIDDEN_SEED = 0xCF3747ACC5149103559BD19DFF1AC033

# Bayes R² and training rows. A strong signal separates the models on few rows.
SIGNALS = {"weak": (0.01, 20_000), "strong": (0.95, 4_000)}
TEST_ROWS = 2_000
TWIN_ROWS = 100
# A fifth of one of the trees' bins, along a feature on which the truth is linear.
TWIN_FEATURE, TWIN_STEP = 3, 0.01


@dataclass(frozen=True)
class Race:
    """Friedman's task for Exercise 1.7. `X_test` ends with near-twins of its first rows."""

    X_train: Array
    y_train: Array
    X_test: Array
    truth: Array

    @property
    def arguments(self) -> tuple[Array, Array, Array]:
        """What `fit_and_predict` is called with."""
        return self.X_train, self.y_train, self.X_test

    @cached_property
    def linear_basis(self) -> Array:
        """Orthonormal columns that span the centred linear functions of the scored rows."""
        scored = self.X_test[:TEST_ROWS]
        return np.linalg.qr(scored - scored.mean(axis=0)).Q


def draw_race(signal: str, seed: int) -> Race:
    """Columns are shuffled and flipped, so the formula that students can read is of no use."""
    bayes_r2, rows = SIGNALS[signal]
    snr = bayes_r2 / (1 - bayes_r2)
    rng = np.random.default_rng([seed, rows])
    task_seed = int.from_bytes(rng.bytes(16))
    task = mlsynth.make_friedman(rows + TEST_ROWS, snr=snr, seed=task_seed)
    twins = task.features[rows : rows + TWIN_ROWS].copy()
    twins[:, TWIN_FEATURE] += TWIN_STEP
    columns = task.features.shape[1]
    X = np.vstack([task.features, twins]).take(rng.permutation(columns), axis=1)
    X *= rng.choice([-1, 1], columns)
    return Race(X[:rows], task.target[:rows], X[rows:], task.truth[rows:])


@cache
def hidden_race(signal: str) -> Race:
    """The race on which students are judged."""
    return draw_race(signal, HIDDEN_SEED)
