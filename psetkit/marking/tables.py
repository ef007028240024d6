"""Where a student's array, series or frame first differs from a key. The key is never quoted."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psetkit.base.text import count, listed
from psetkit.marking.objects import Handle
from psetkit.marking.tolerance import entries_agree
from psetkit.marking.wording import shown
from psetkit.sandbox.wire import is_a
from psetkit.selfcheck.refusal import describe

Array = NDArray[Any]
# Their entries, ours, and the words for the place of an entry.
Column = tuple[Array, Array, Callable[[int], str]]


class _Differs(Exception):
    """The text completes "`name` …"."""


@dataclass(frozen=True)
class Comparison:
    """How near is near enough: an absolute `tolerance`, and the fewest `decimals` of a rounding."""

    tolerance: float = 0.0
    decimals: int = 2
    any_order: bool = False

    def difference(self, given: Any, key: Any) -> str:
        """Words that complete "`name` …" with the first difference, or "" if there is none."""
        try:
            columns = self._columns(given, key)
        except _Differs as difference:
            return str(difference)
        misses = [~self._agree(ours, theirs) for theirs, ours, _ in columns]
        if not (wrong := sum(int(miss.sum()) for miss in misses)):
            return ""
        at, column = min((int(m.argmax()), place) for place, m in enumerate(misses) if m.any())
        theirs, _, where = columns[column]
        total = sum(miss.size for miss in misses)
        return (
            f"is not right in {wrong:,} of its {total:,} entries. "
            f"The first is at {where(at)}, where it has {shown(theirs.flat[at])}"
        )

    def numbers(self, given: Any, key: Any) -> tuple[Array, Array]:
        """The numeric entries of both, in the same order. Both are empty if their forms differ."""
        pairs = [(np.zeros(0), np.zeros(0))]
        try:
            columns = self._columns(given, key)
        except _Differs:
            columns = []
        for theirs, ours, _ in columns:
            if ours.dtype.kind == "f" and theirs.dtype.kind == "f":
                pairs.append((theirs.ravel(), ours.ravel()))
        return np.concatenate([pair[0] for pair in pairs]), np.concatenate([p[1] for p in pairs])

    def _columns(self, given: Any, key: Any) -> list[Column]:
        """A whole array, or each column of a frame."""
        if is_a(key, "pandas", "Series") or is_a(key, "pandas", "DataFrame"):
            return self._labelled_columns(given, key)
        ours = _entries(key)
        if self.any_order and isinstance(given, set | frozenset):
            given = list(given)
        theirs = _shaped(given, ours.shape)
        places = np.arange(theirs.size).reshape(theirs.shape)
        if self.any_order and ours.ndim:
            order = _row_order(theirs)
            theirs, places, ours = theirs[order], places[order], ours[_row_order(ours)]

        def where(at: int) -> str:
            return str(list(map(int, np.unravel_index(places.flat[at], ours.shape))))

        return [(theirs, ours, where)]

    def _labelled_columns(self, given: Any, key: Any) -> list[Column]:
        import pandas as pd

        if isinstance(key, pd.Series):
            if isinstance(given, pd.DataFrame) and given.shape[1] == 1:
                given = given.squeeze(axis=1)
            elif isinstance(given, dict):
                given = pd.Series(given)
            elif not isinstance(given, pd.Series) and key.index.equals(pd.RangeIndex(len(key))):
                given = pd.Series(_shaped(given, key.shape))
        elif isinstance(given, pd.Series) and key.shape[1] == 1:
            given = given.to_frame().set_axis(key.columns, axis=1)
        if not isinstance(given, pd.Series if key.ndim == 1 else pd.DataFrame):
            raise _Differs(f"is {describe(given)}, not a pandas {type(key).__name__}")
        return self._aligned(given, key)

    def _aligned(self, given: Any, key: Any) -> list[Column]:
        rows = self._rows(given.index, key.index)

        def column(theirs: Any, ours: Any, words: str) -> Column:
            def where(at: int) -> str:
                return f"row {shown(given.index[rows[at]])}{words}"

            return _entries(theirs)[rows], _entries(ours), where

        if key.ndim == 1:
            return [column(given, key, "")]
        if (places := _places(given.columns, key.columns)) is None:
            own = listed([shown(label) for label in given.columns[:100]]) or "none"
            raise _Differs(f"does not have the columns asked for. It has {own}")
        return [
            column(given.iloc[:, place], key.iloc[:, at], f", column {shown(given.columns[place])}")
            for at, place in enumerate(places)
        ]

    def _rows(self, theirs: Any, ours: Any) -> Array:
        """For each of our rows, the place of theirs."""
        if len(theirs) != len(ours):
            raise _Differs(
                f"has {count(len(theirs), 'row')}, which is "
                f"too {'few' if len(theirs) < len(ours) else 'many'}"
            )
        if theirs.dtype == ours.dtype and theirs.equals(ours):
            return np.arange(len(ours))
        if (places := _places(theirs, ours)) is None:
            known, labels = set(_labels(ours)), _labels(theirs)
            at = next((at for at, label in enumerate(labels) if label not in known), 0)
            raise _Differs(f"does not have the right row labels, starting at {shown(theirs[at])}")
        if not self.any_order and places != sorted(places):
            raise _Differs("has the right row labels, but in the wrong order")
        return np.array(places, int)

    def _agree(self, ours: Array, theirs: Array) -> Array:
        if ours.dtype.kind == theirs.dtype.kind == "f":
            return entries_agree(theirs, ours, self.decimals, self.tolerance)

        def same(given: Any, key: Any) -> bool:
            if _is_number(given) and _is_number(key):
                return bool(self._agree(_entries([key]), _entries([given]))[0])
            return bool(_label(given) == _label(key))

        return np.fromiter(map(same, theirs.flat, ours.flat), bool).reshape(ours.shape)


def _shaped(given: Any, shape: tuple[int, ...]) -> Array:
    try:
        array = None if isinstance(given, Handle | dict | set | None) else _entries(given)
    except (TypeError, ValueError):
        raise _Differs("has rows of different lengths") from None
    if array is None or (shape and isinstance(given, str)):
        raise _Differs(f"is {describe(given)}, not an array")
    if array.squeeze().shape != tuple(side for side in shape if side != 1):
        raise _Differs(f"has shape {array.shape}, which is not right")
    return array.reshape(shape)


def _entries(values: Any) -> Array:
    """Floats with NaN for a gap if all are numbers, and otherwise the objects themselves."""
    array = np.asarray(values)
    if array.dtype.kind in "biuf":
        return array.astype(float)
    if array.dtype.kind in "US":
        array = np.asarray(values, object)  # NumPy would turn the numbers among text into text.
    if array.dtype == object and all(_is_number(v) or _is_gap(v) for v in array.flat):
        numbers = (np.nan if _is_gap(v) else float(min(max(v, -1e308), 1e308)) for v in array.flat)
        return np.fromiter(numbers, float).reshape(array.shape)
    return array


def _is_number(value: Any) -> bool:
    return isinstance(value, Real | Decimal) and not isinstance(value, np.timedelta64)


def _is_gap(value: Any) -> bool:
    if isinstance(value, Decimal):
        return value.is_nan()
    if isinstance(value, float | np.floating | np.datetime64 | np.timedelta64):
        return bool(np.isnan(value))
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def _label(value: Any) -> Any:
    """A hashable form in which every gap is alike, and so is every type of date."""
    if _is_gap(value):
        return None
    if isinstance(value, date | np.datetime64):
        import pandas as pd

        return pd.Timestamp(value)
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, tuple | list):
        return tuple(map(_label, value))
    return value if isinstance(value, Hashable) else repr(value)


def _labels(index: Any) -> list[Any]:
    return list(map(_label, index))


def _places(theirs: Any, ours: Any) -> list[int] | None:
    """For each of our labels, its place among theirs; None unless both have the same labels."""
    if len(theirs) != len(ours):
        return None
    places: dict[Any, list[int]] = {}
    for place, label in reversed(list(enumerate(_labels(theirs)))):
        places.setdefault(label, []).append(place)
    try:
        return [places[label].pop() for label in _labels(ours)]
    except LookupError:
        return None


def _row_order(array: Array) -> Array:
    if not array.size:
        return np.arange(len(array))
    if array.dtype.kind not in "fmM":
        array = np.array([str(_label(item)) for item in array.flat]).reshape(array.shape)
    return np.lexsort(array.reshape(len(array), -1).T[::-1])
