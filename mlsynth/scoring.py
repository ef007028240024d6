"""The score that the chapter uses throughout."""

from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from mlsynth._arguments import Array, finite_array


@overload
def r2_against_zero(y: ArrayLike, forecast: ArrayLike) -> float: ...
@overload
def r2_against_zero(y: ArrayLike, forecast: ArrayLike, *, axis: int) -> Array: ...
def r2_against_zero(y: ArrayLike, forecast: ArrayLike, *, axis: int | None = None) -> float | Array:
    """R² against a forecast of zero, as a fraction: 1 − Σ(y − forecast)² / Σy².

    `forecast` has the shape of `y`, or is one number. The sums run over everything, or along
    `axis`: for months × stocks, `axis=1` gives each month's R².
    """
    y, forecast = finite_array("y", y), finite_array("forecast", forecast)
    # Broadcasting a column against a row would give a plausible, wrong score.
    if forecast.ndim and forecast.shape != y.shape:
        raise ValueError(f"y has shape {y.shape} but forecast has shape {forecast.shape}.")
    total = np.square(y).sum(axis=axis)
    if not np.all(total):
        raise ValueError("y is all zeros, so R² against zero is undefined.")
    score: Array = 1 - np.square(y - forecast).sum(axis=axis) / total
    return float(score) if axis is None else score
