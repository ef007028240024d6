"""Inputs and calls as feedback shows them."""

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

MOST_SHOWN = 8


def shown(value: Any) -> str:
    """A number or a few of them in full, and larger data by its shape alone."""
    if value is None or isinstance(value, bool | Integral):
        return str(value)
    if isinstance(value, Real):
        return f"{float(value):.6g}"
    if isinstance(value, str):
        return repr(value if len(value) <= 40 else f"{value[:40]}…")
    if isinstance(value, list | tuple):
        if len(value) > MOST_SHOWN:
            return f"<list of {len(value)}>"
        return f"[{', '.join(map(shown, value))}]"
    if type(value).__name__ == "ndarray" and value.size <= MOST_SHOWN:
        return shown(value.tolist())
    if type(value).__name__ in ("ndarray", "Series", "DataFrame"):
        kind = type(value).__name__.replace("ndarray", "array")
        return f"<{'×'.join(map(str, value.shape))} {kind}>"
    return "…"


def call_text(name: str, args: Sequence[object], keywords: Mapping[str, object] = {}) -> str:
    """A call in backticks, such as `area(2.5)`."""
    named = [f"{keyword}={shown(value)}" for keyword, value in keywords.items()]
    return f"`{name}({', '.join([*map(shown, args), *named])})`"
