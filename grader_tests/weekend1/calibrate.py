"""How far the flexible models' scores drift on another machine, beside the tolerance.

    python grader_tests/weekend1/calibrate.py

Another machine rounds differently. We stand in for that by multiplying each target by 1 + εz, with
z standard normal. Both libraries hold targets in single precision, whose rounding is ε ≈ 1e-7.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
from panel_key import DRIFT, Array, stretches

from mlsynth import DEFAULT_SEED, Model, fit_network, fit_trees, r2_against_zero

SEEDS = (DEFAULT_SEED, *range(1, 10))
SIZES = (1e-7, 1e-5)
FITS = [
    ("trees", 24, "demeaned"),
    *product(("trees", "network"), [240], ("demeaned", "raw")),
]


def fit(model: str, X: Array, y: Array, seed: int) -> Model:
    """The model, with the settings that the notebook's experiments give it."""
    if model == "trees":
        return fit_trees(X, y)
    return fit_network(
        X, y, seed=seed, hidden=(64, 32), batch_size=512, learning_rate=1e-3, epochs=1
    )


def drifts(seed: int) -> Iterator[dict[str, object]]:
    """For each fit and each ε, how far the out-of-sample R² moves."""
    train, test = stretches({"SEED": seed})
    demeaned = train.returns - train.returns.mean(axis=1, keepdims=True)
    for model, months, target in FITS:
        returns = train.returns if target == "raw" else demeaned
        X, y = train.features[-months:], returns[-months:]
        z = np.random.default_rng(seed).standard_normal(y.shape)
        scores = {}
        for size in 0, *SIZES:
            fitted = fit(model, X, y * (1 + size * z) / y.std(), seed)
            scores[size] = r2_against_zero(test.returns, y.std() * fitted.predict(test.features))
        row = {"model": model, "months": months, "target": target, "allowed": DRIFT[model]}
        for size in SIZES:
            yield row | {"ε": size, "drift": abs(scores[size] - scores[0])}


if __name__ == "__main__":
    table = pd.DataFrame(row for seed in SEEDS for row in drifts(seed))
    worst = table.pivot_table("drift", ["model", "months", "target", "allowed"], "ε", "max")
    print(worst.to_string(float_format="{:.1e}".format))
