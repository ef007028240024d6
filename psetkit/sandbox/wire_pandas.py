"""Frames, series, indexes and pandas's scalars as plain data.

Each is taken apart into flat columns and built again by pandas's constructors, which check it.
Nullable and text columns travel as Arrow. Arrow's own pandas metadata is not used: it leaves out
frequencies, mixed columns and repeated labels, and its reader trusts the sender.
"""

from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any, Protocol

import numpy as np
import pandas as pd

from psetkit.sandbox.wire_times import pack_zone, unpack_zone

Pack = Callable[[Any], Any]

# Each index or column counts as this many bytes, which bounds the time spent building them.
PART_BYTES = 4096
# Checking a calendar's frequency takes a step of Python for each row.
MAX_ROWS_WITH_CALENDAR = 10**5
_NULLABLE = {"boolean", "Float32", "Float64", "str", "string[python]", "string[pyarrow]"}
_NULLABLE |= {f"{kind}{bits}" for kind in ("Int", "UInt") for bits in (8, 16, 32, 64)}
_OFFSETS = {name: getattr(pd.offsets, name) for name in pd.offsets.__all__}  # type: ignore[attr-defined]


class Unpack(Protocol):
    """What this module needs of `wire.Unpacker`."""

    def __call__(self, packed: Any) -> Any:
        """The value that was packed."""

    def spend(self, size: int) -> None:
        """Count these bytes towards the limit."""


def pack_pandas(value: Any, pack: Pack) -> list[Any] | None:
    """The parts of one of pandas's values, or None for anything else."""
    if isinstance(value, pd.DataFrame):
        types = set(value.dtypes)
        if len(types) == 1 and isinstance(kind := types.pop(), np.dtype) and kind.kind in "biuf":
            return ["block", pack(value.to_numpy()), pack(value.index), pack(value.columns)]
        columns = [_pack_column(column, pack) for _, column in value.items()]
        return ["frame", columns, pack(value.index), pack(value.columns)]
    if isinstance(value, pd.Series):
        return ["series", _pack_column(value, pack), pack(value.index), pack(value.name)]
    if isinstance(value, pd.Index):
        return _pack_index(value, pack)
    if isinstance(value, pd.api.extensions.ExtensionArray):
        return ["column", _pack_column(pd.Series(value, copy=False), pack)]
    if value is pd.NA or value is pd.NaT:
        return [str(value)]
    if isinstance(value, pd.Timestamp | pd.Timedelta | pd.Period | pd.Interval):
        return ["scalar", _pack_column(pd.Series([value]), pack)]
    return None


def unpack_pandas(packed: list[Any], unpack: Unpack) -> Any:
    """The reverse of `pack_pandas`."""
    unpack.spend(PART_BYTES)
    match packed:
        case ["block", ["array", *_] as values, index, labels]:
            return pd.DataFrame(unpack(values), _index(index, unpack), _index(labels, unpack))
        case ["frame", list(columns), index, labels]:
            rows = _index(index, unpack)
            arrays = (_unpack_column(column, unpack) for column in columns)
            places = pd.RangeIndex(len(rows))
            numbered = {at: pd.Series(a, places, a.dtype) for at, a in enumerate(arrays)}
            frame = pd.DataFrame(numbered, places)
            return frame.set_axis(rows).set_axis(_index(labels, unpack), axis=1)
        case ["series", column, index, name]:
            array = _unpack_column(column, unpack)
            return pd.Series(array, _index(index, unpack), array.dtype, unpack(name))
        case ["range", int(start), int(stop), int(step), name]:
            unpack.spend(8 * len(range(start, stop, step)))
            return pd.RangeIndex(start, stop, step, name=unpack(name))
        case ["levels", list(levels), list(codes), names]:
            indexes = [_index(level, unpack) for level in levels]
            return pd.MultiIndex(indexes, list(map(unpack, codes)), names=unpack(names))
        case ["index", column, name, frequency]:
            array = _unpack_column(column, unpack)
            index = pd.Index(array, dtype=array.dtype, name=unpack(name), tupleize_cols=False)
            return _with_frequency(index, *unpack(frequency)) if frequency else index
        case ["column", column]:
            return pd.array(array := _unpack_column(column, unpack), array.dtype)
        case ["scalar", column]:
            return pd.Series(_unpack_column(column, unpack)).iloc[0]
        case ["<NA>"]:
            return pd.NA
        case ["NaT"]:
            return pd.NaT
    raise ValueError("not plain data")


def _index(packed: Any, unpack: Unpack) -> Any:
    if not isinstance(index := unpack(packed), pd.Index):
        raise ValueError("not an index")
    return index


def _pack_index(index: Any, pack: Pack) -> list[Any]:
    if isinstance(index, pd.RangeIndex):
        return ["range", index.start, index.stop, index.step, pack(index.name)]
    if isinstance(index, pd.MultiIndex):
        levels, codes = list(map(pack, index.levels)), list(map(pack, index.codes))
        return ["levels", levels, codes, pack(list(index.names))]
    frequency = None
    step = getattr(index, "freq", None)
    if step and not isinstance(index, pd.PeriodIndex):
        # A calendar is built again from the holidays and the week's mask beside it.
        options = {key: value for key, value in step.kwds.items() if key != "calendar"}
        frequency = pack([type(step).__name__, step.n, step.normalize, options])
    return ["index", _pack_column(index, pack), pack(index.name), frequency]


def _with_frequency(index: Any, kind: str, n: int, normalize: bool, options: dict[str, Any]) -> Any:
    # Dates that do not fit the frequency are still the dates that were sent.
    with suppress(KeyError, TypeError, ValueError):
        step = _OFFSETS[kind](n, normalize, **options)
        if isinstance(step, pd.offsets.Tick) or len(index) <= MAX_ROWS_WITH_CALENDAR:
            index.freq = step
    return index


def _pack_column(column: Any, pack: Pack) -> list[Any]:
    kind, array = column.dtype, column.array
    if isinstance(kind, pd.CategoricalDtype):
        return ["categories", pack(array.codes), pack(kind.categories), bool(kind.ordered)]
    if isinstance(kind, pd.DatetimeTZDtype):
        return ["zoned", pack(array.tz_convert(None).to_numpy()), pack_zone(kind.tz)]
    if isinstance(kind, pd.PeriodDtype):
        return ["periods", pack(array.asi8), kind.name]
    if isinstance(kind, pd.IntervalDtype):
        return ["intervals", pack(array.left), pack(array.right), array.closed]
    name = kind.name
    if name == "string":
        name = f"string[{kind.storage}]"
    if isinstance(kind, pd.ArrowDtype) or name in _NULLABLE:
        from psetkit.sandbox.wire_arrow import pack_arrow

        if batch := pack_arrow(array):
            return ["arrow", "" if isinstance(kind, pd.ArrowDtype) else name, *batch]
    values = np.asarray(array)
    if values.dtype != object:
        return ["numpy", pack(values)]
    return ["numpy", ["objects", values.shape, [_pack_exactly(item, pack) for item in values]]]


def _pack_exactly(item: Any, pack: Pack) -> Any:
    """Outside a column these become floats, which is what a test does arithmetic with."""
    if isinstance(item, Decimal):
        return ["decimal", str(item)]
    if isinstance(item, Fraction) and max(abs(item.numerator), item.denominator) < 2**63:
        return ["fraction", item.numerator, item.denominator]
    return pack(item)


def _unpack_column(packed: Any, unpack: Unpack) -> Any:
    unpack.spend(PART_BYTES)
    match packed:
        case ["numpy", (["array", _, [_], _] | ["objects", [_], _]) as values]:
            return unpack(values)
        case ["categories", codes, categories, bool(ordered)]:
            return pd.Categorical.from_codes(unpack(codes), _index(categories, unpack), ordered)
        case ["zoned", ["array", *_] as instants, zone]:
            return pd.DatetimeIndex(unpack(instants), tz="UTC").tz_convert(unpack_zone(zone)).array
        case ["periods", ["array", *_] as ordinals, str(name)]:
            return pd.arrays.PeriodArray(unpack(ordinals), pd.PeriodDtype(name))
        case ["intervals", left, right, closed]:
            sides = _index(left, unpack), _index(right, unpack)
            return pd.arrays.IntervalArray.from_arrays(*sides, closed)
        case ["arrow", str(name), str(type_name), bytes(data)] if not name or name in _NULLABLE:
            from psetkit.sandbox.wire_arrow import unpack_arrow

            array = unpack_arrow(type_name, data)
            kind: Any = pd.api.types.pandas_dtype(name) if name else pd.ArrowDtype(array.type)
            return kind.__from_arrow__(array)
    raise ValueError("not a column")
