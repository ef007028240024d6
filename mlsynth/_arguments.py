"""Checks on what callers pass in. Each returns the value in its plain form or names the fault."""

import math
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[np.float64]

# 1.6 GB of features: 27 times the default panel, or 10,000 stocks for 80 years.
MAX_ROWS = 10_000_000


def whole(name: str, value: Any, low: int, high: float = math.inf) -> int:
    """A whole number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}.")
    if not low <= int(value) <= high:
        bounds = f"at least {low}" if high == math.inf else f"from {low} to {high:,}"
        raise ValueError(f"{name} must be {bounds}, not {value}.")
    return int(value)


def number(name: str, value: Any) -> float:
    """A finite number."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}.")
    if not math.isfinite(value):
        raise ValueError(f"{name} must be finite, not {value}.")
    return float(value)


def positive(name: str, value: Any, *, or_zero: bool = False) -> float:
    """A finite number above zero."""
    plain = number(name, value)
    if plain < 0 or (plain == 0 and not or_zero):
        raise ValueError(f"{name} must be {'zero or ' * or_zero}positive, not {value}.")
    return plain


def fraction(name: str, value: Any, *, low: float = 0.0) -> float:
    """A rate from `low` up to, but not including, one."""
    plain = number(name, value)
    if not low <= plain < 1:
        raise ValueError(
            f"{name} must be a fraction, at least {low:g} and below 1 (write 4.5% as 0.045), "
            f"not {value}."
        )
    return plain


def finite_array(name: str, values: ArrayLike) -> Array:
    """An array of finite floats that is not empty."""
    array = np.asarray(values, dtype=np.float64)
    if array.size == 0:
        raise ValueError(f"{name} is empty.")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} holds NaN or infinite values; drop or fill them first.")
    return array
