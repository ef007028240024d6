"""When a number is near enough."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

# Covers a rounded intermediate step, or a last digit cut off rather than rounded.
WORKING_ERROR = 0.005
FLOATING_ERROR = 1e-6
SINGLE_ERROR = 1e-5
# What arithmetic on numbers of size 1 leaves behind where the exact result is zero.
NOISE = 1e-9
_COMPUTED_ZERO = 1e-15
MOST_DECIMALS = 12


def accepts(given: float, key: float, tolerance: float = 0.0) -> bool:
    """Whether a stated answer is the key, give or take `tolerance`, to two or more figures."""
    if abs(given - key) <= tolerance + WORKING_ERROR * abs(key) + 1e-12:
        return True
    return any(_is_rounding(given, key, figures, tolerance) for figures in (2, 3))


def agrees(returned: float, key: float, decimals: int = 1, noise: float = NOISE) -> bool:
    """Whether a result is the key, exact or rounded to so many decimals and two figures or more."""
    if math.isclose(returned, key, rel_tol=FLOATING_ERROR, abs_tol=noise):
        return True
    return any(_on_grid_near(returned, key, step) for step in _steps(decimals, abs(key)))


def first_disagreement(
    returned: Sequence[float], keys: Sequence[float], decimals: int
) -> int | None:
    """The place of the first result that is not its key, or None if the function is right.

    A small result may be rounded away only if all are rounded alike, and the largest of them
    keeps two figures.
    """
    pairs = list(zip(returned, keys, strict=True))
    largest = max(map(abs, keys), default=0.0)
    noise = noise_among(keys)
    misses = [at for at, pair in enumerate(pairs) if not agrees(*pair, decimals, noise)]
    if not misses:
        return None
    for step in _steps(decimals, largest):
        if all(_on_grid_near(*pair, step) for pair in pairs):
            return None
    # Report a case that no rounding explains, if there is one.
    return next((at for at in misses if not is_rounded(*pairs[at])), misses[0])


def entries_agree(
    given: NDArray[np.float64], key: NDArray[np.float64], decimals: int, tolerance: float
) -> NDArray[np.bool_]:
    """Which entries are the key's. All may be rounded alike, if a typical one keeps two figures."""
    sizes = np.abs(key[np.isfinite(key) & (key != 0)])
    typical = float(np.median(sizes)) if sizes.size else 0.0
    # There is room for a computation in float32, whose error is relative to its larger terms.
    slack = tolerance + (SINGLE_ERROR * typical if typical > _COMPUTED_ZERO else NOISE)
    with np.errstate(all="ignore"):
        for step in _steps(decimals, typical):
            units = given[np.isfinite(given)] / step
            if np.allclose(units, units.round(), rtol=0, atol=1e-3):
                slack += step * 0.5001
                break
        if np.all(sizes % 1 == 0) and typical < 2**53:  # Counts and ids cannot be off by one.
            return np.isclose(given, key, rtol=0, atol=min(slack, tolerance + 0.25), equal_nan=True)
        return np.isclose(given, key, rtol=SINGLE_ERROR, atol=slack, equal_nan=True)


def noise_among(keys: Sequence[float]) -> float:
    """How far from a key of zero a result may be. It is less where all the keys are small."""
    largest = max(map(abs, keys), default=0.0)
    return NOISE * largest if _COMPUTED_ZERO < largest < 1 else NOISE


def is_rounded(returned: float, key: float) -> bool:
    """Whether a result is the key rounded to any number of decimals, however few."""
    return any(_on_grid_near(returned, key, 10.0**-places) for places in range(MOST_DECIMALS + 1))


def _steps(decimals: int, size: float) -> list[float]:
    """The roundings that leave a number of this size two figures."""
    steps = (10.0**-places for places in range(decimals, MOST_DECIMALS + 1))
    return [step for step in steps if 9.5 * step <= size]


def _is_rounding(given: float, key: float, figures: int, tolerance: float) -> bool:
    if key == 0 or not math.isfinite(key):
        return False
    step = 10.0 ** (math.floor(math.log10(abs(key))) - figures + 1)
    return _on_grid_near(given, key, step, tolerance)


def _on_grid_near(given: float, key: float, step: float, tolerance: float = 0.0) -> bool:
    near = abs(given - key) <= tolerance + step * 0.5001
    return near and abs(math.remainder(given, step)) <= step * 1e-4
