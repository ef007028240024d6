"""Inputs and calls as feedback shows them."""

import re
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from numbers import Integral, Real
from typing import Any

import numpy as np

MOST_SHOWN = 8


def shown(value: Any) -> str:
    """A number or a few of them in full, and larger data by its shape alone."""
    if isinstance(value, date | timedelta | np.datetime64 | np.timedelta64):
        return re.sub(r"[ T]00:00:00(\.0+)?$", "", str(value))
    if value is None or type(value).__name__ in ("bool", "Period", "Interval", "NAType"):
        return str(value)
    if isinstance(value, Integral):
        return str(value) if abs(int(value)) < 10**18 else "a huge number"
    if isinstance(value, Real):
        return f"{float(value):.6g}"
    if isinstance(value, str):
        return repr(str(value) if len(value) <= 40 else f"{value[:40]}…")
    if isinstance(value, list | tuple):
        if len(value) > MOST_SHOWN:
            return f"<list of {len(value)}>"
        return f"[{', '.join(map(shown, value))}]"
    if isinstance(value, np.ndarray) and value.size <= MOST_SHOWN:
        return shown(value.tolist())
    if type(value).__name__ in ("ndarray", "Series", "DataFrame"):
        kind = type(value).__name__.replace("ndarray", "array")
        return f"<{'×'.join(map(str, value.shape))} {kind}>"
    return f"<{getattr(value, 'type_name', type(value).__name__)}>"


def call_text(name: str, args: Sequence[object], keywords: Mapping[str, object] = {}) -> str:
    """A call in backticks, such as `area(2.5)`."""
    named = [f"{keyword}={shown(value)}" for keyword, value in keywords.items()]
    return f"`{name}({', '.join([*map(shown, args), *named])})`"
