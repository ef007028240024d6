"""Keeping costly keys between grading runs."""

import hashlib
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlsynth import disk

Array = NDArray[np.float64]

# A key may depend on any module here but the tests, which import them.
MODULES = sorted(p for p in Path(__file__).parent.glob("*.py") if not p.match("test_*"))
SOURCE_DIGEST = hashlib.sha256(b"".join(path.read_bytes() for path in MODULES)).hexdigest()


def kept(function: Callable[..., ArrayLike]) -> Callable[..., Array]:
    """Remember a function's numbers in memory, and on disk while mlsynth's cache is in use."""

    @cache
    @wraps(function)
    def remembering(*args: int | str) -> Array:
        key = SOURCE_DIGEST, function.__module__, function.__name__, args
        return disk.cached(key, lambda: np.array(function(*args), dtype=float))

    return remembering
