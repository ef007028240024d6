"""The words and signs that may follow a number, and what each does to it."""

import re
from collections.abc import Sequence

from psetkit.selfcheck.notation import plain

Unit = str | Sequence[str]


def _table(sizes: dict[float, str]) -> dict[str, float]:
    return {word: size for size, words in sizes.items() for word in words.split()}


# Words are listed as `_folded` leaves them: in the singular, with no spaces.
_SHARES = _table(
    {
        1e-2: "% percent pct percentagepoint percentpoint %point pp",
        1e-3: "‰ permille",
        1e-4: "‱ bp basispoint",
    }
)
_MULTIPLES = _table({1e3: "k thousand", 1e6: "million mn", 1e9: "billion bn", 1e12: "trillion"})
_MONTHS = _table({1: "month mo", 3: "quarter", 12: "year yr"})


def factor(written: str, unit: Unit, name: str) -> float | None:
    """What a number is multiplied by to bring it from the written unit to the question's.

    A question that states no `unit` has the one in its variable's `name`. The result is None
    if the written unit is not understood.
    """
    units = [_folded(text) for text in ([unit] if isinstance(unit, str) else unit) if text]
    words = [_folded(word) for word in re.split(r"[_.]", name)]
    wanted = units or [word for word in (words[0], words[-1]) if word in _SHARES | _MONTHS]
    wanted_size = next((_SHARES[word] for word in wanted if word in _SHARES), 1)
    first, _, rest = written.strip().partition(" ")
    folded = _folded(written)
    if not folded or folded in units:
        return 1
    if folded in _SHARES:
        return _SHARES[folded] / wanted_size
    if folded in _MONTHS and (months := [_MONTHS[word] for word in wanted if word in _MONTHS]):
        return _MONTHS[folded] / months[0]
    if (multiple := _MULTIPLES.get(_folded(first))) and not _MULTIPLES.keys() & {*units}:
        inner = factor(rest, unit, name)
        return None if inner is None else multiple * inner
    # A short word in a name, such as the `m` of `m_hat`, is more likely a symbol than a unit.
    return 1 if not units and len(folded) > 2 and folded in words else None


def _folded(text: str) -> str:
    joined = re.sub(r"[\s.^(){}\\]", "", plain(text).lower())
    return joined.removesuffix("s") if len(joined) > 2 else joined
