"""The formula that a key function computes, found by calling it on symbols."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from psetkit.selfcheck.formula import Term


def term_of(key: Callable[..., Any], symbols: Sequence[str]) -> Term | None:
    """The key's formula in these symbols, or None unless it uses only + - * / and **."""
    try:
        return _term(key(*map(_Traced, symbols)))
    except Exception:  # It branches, or calls a function that wants a number.
        return None


def _term(value: Any) -> Term:
    return value.term if isinstance(value, _Traced) else float(value)


def _both_ways(function: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    return (
        lambda self, other: _Traced((function, self.term, _term(other))),
        lambda self, other: _Traced((function, _term(other), self.term)),
    )


class _Traced:
    def __init__(self, term: Term) -> None:
        self.term = term

    def __neg__(self) -> "_Traced":
        return _Traced((operator.neg, self.term))

    __add__, __radd__ = _both_ways(operator.add)
    __sub__, __rsub__ = _both_ways(operator.sub)
    __mul__, __rmul__ = _both_ways(operator.mul)
    __truediv__, __rtruediv__ = _both_ways(operator.truediv)
    __pow__, __rpow__ = _both_ways(math.pow)
