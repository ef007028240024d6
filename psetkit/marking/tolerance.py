"""When a number is near enough."""

import math

# Covers a rounded intermediate step, or a last digit cut off rather than rounded.
WORKING_ERROR = 0.005
FLOATING_ERROR = 1e-6


def accepts(given: float, key: float, tolerance: float = 0.0) -> bool:
    """Whether a stated answer is the key, give or take `tolerance`, to two or more figures."""
    if abs(given - key) <= tolerance + WORKING_ERROR * abs(key) + 1e-12:
        return True
    return any(_is_rounding(given, key, figures, tolerance) for figures in (2, 3))


def agrees(returned: float, key: float, decimals: int = 1) -> bool:
    """Whether a function's result is the key, exact or rounded to at least so many decimals."""
    if math.isclose(returned, key, rel_tol=FLOATING_ERROR, abs_tol=1e-9):
        return True
    return any(_on_grid_near(returned, key, 10.0**-places) for places in range(decimals, 9))


def _is_rounding(given: float, key: float, figures: int, tolerance: float) -> bool:
    if key == 0:
        return False
    step = 10.0 ** (math.floor(math.log10(abs(key))) - figures + 1)
    return _on_grid_near(given, key, step, tolerance)


def _on_grid_near(given: float, key: float, step: float, tolerance: float = 0.0) -> bool:
    near = abs(given - key) <= tolerance + step * 0.5001
    return near and abs(math.remainder(given, step)) <= step * 1e-4
