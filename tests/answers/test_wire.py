"""Data crosses whole in both directions, and what is malformed does not cross at all."""

import datetime as dt
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from dateutil import tz
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from msgspec import msgpack

from psetkit.marking import Wrong
from psetkit.marking.tables import Comparison
from psetkit.sandbox.wire import Packer, Unpacker

pack = Packer(id)
ZONES = st.sampled_from([None, "UTC", "America/New_York", dt.timezone(dt.timedelta(hours=5.5))])
HOLIDAYS = pd.offsets.CustomBusinessDay(holidays=["2020-03-09"])
FREQUENCIES = st.sampled_from(["D", "B", "ME", "QS-FEB", "W-WED", "15min", HOLIDAYS])
WHOLE = st.integers(-100, 100)
LABELS = st.none() | WHOLE | st.text(max_size=3) | st.tuples(WHOLE, st.text(max_size=2))
MIXED = LABELS | st.floats() | st.booleans() | st.dates() | st.fractions(0, 9, max_denominator=9)
MIXED |= st.sampled_from([pd.NA, pd.NaT, Decimal("0.1"), pd.Timestamp("2020-01-31"), b"x", 2**70])
ITEMS = {
    **dict.fromkeys(["float64", "float32"], st.floats(width=32)),
    **dict.fromkeys(["int64", "int8", "complex128", "timedelta64[s]"], WHOLE),
    **dict.fromkeys(["Int64", "Float64", "int32[pyarrow]", "category"], st.none() | WHOLE),
    **dict.fromkeys(["str", "string", "string[python]"], st.none() | st.text(max_size=3)),
    "bool": st.booleans(),
    "boolean": st.none() | st.booleans(),
    "datetime64[ms]": st.none() | st.dates(dt.date(1900, 1, 1), dt.date(2100, 1, 1)),
    "object": MIXED,
}


def unpack(packed):
    return Unpacker(lambda *handle: object())(packed)


def across(value):
    return unpack(msgpack.decode(msgpack.encode(pack(value))))


@st.composite
def columns(draw, n):
    kind = draw(st.sampled_from([*ITEMS, "dates", "dates", "periods", "intervals", "ordered"]))
    if kind == "dates":
        return pd.date_range("2020-03-05", periods=n, freq=draw(FREQUENCIES), tz=draw(ZONES))
    if kind == "periods":
        return pd.period_range("2020", periods=n, freq=draw(st.sampled_from(["M", "Q-NOV", "W"])))
    if kind == "intervals":
        return pd.interval_range(0, periods=n, closed=draw(st.sampled_from(["left", "both"])))
    if kind == "ordered":
        return pd.CategoricalIndex(pd.cut(np.arange(n), [-1, 1, 3, 99]))
    items = draw(st.lists(ITEMS[kind], min_size=n, max_size=n))
    return pd.Index(items, dtype=kind, tupleize_cols=False)


@st.composite
def indexes(draw, n):
    match draw(st.integers(0, 3)):
        case 0:
            return pd.RangeIndex(3, 3 + 2 * n, 2, name=draw(LABELS))
        case 1:
            second = draw(st.lists(st.none() | WHOLE, min_size=n, max_size=n))
            first = pd.date_range("2020", periods=n, tz=draw(ZONES))
            return pd.MultiIndex.from_arrays([first, second], names=["date", draw(LABELS)])
    index = draw(columns(n))
    index.name = draw(LABELS)
    return index


@st.composite
def frames(draw):
    rows, width = draw(st.integers(0, 5)), draw(st.integers(0, 4))
    drawn = [draw(columns(rows)) for _ in range(width)]
    data = {at: pd.Series(column, dtype=column.dtype) for at, column in enumerate(drawn)}
    frame = pd.DataFrame(data, index=range(rows))
    return frame.set_axis(draw(indexes(rows))).set_axis(draw(indexes(width)), axis=1)


@settings(max_examples=150)
@given(frames())
def test_any_frame_comes_back_equal(frame):
    exactly = {"check_exact": True, "check_index_type": True}
    pd.testing.assert_frame_equal(across(frame), frame, check_column_type=True, **exactly)
    pd.testing.assert_index_equal(across(frame.index), frame.index, exact=True)
    for _, series in frame.items():
        pd.testing.assert_series_equal(across(series), series, **exactly)


KEYS = [
    np.array([1.5, 2]),
    ["a", "b"],
    pd.Series([1.5, 2]),
    pd.Series(pd.to_datetime(["2020", "2021"], utc=True), ["a", "b"]),
    pd.DataFrame({"a": [1.5, 2]}, pd.date_range("2020", periods=2)),
]
NESTED = st.recursive(MIXED, lambda inner: st.lists(inner, min_size=2, max_size=2), max_leaves=4)


@settings(max_examples=150)
@given(NESTED | columns(2) | st.builds(pd.Series, columns(2), indexes(2)), st.booleans())
def test_no_answer_breaks_a_comparison(answer, any_order):
    for key in KEYS:
        if words := Comparison(any_order=any_order).difference(across(answer), key):
            assert words.startswith(("is ", "has ", "does "))


@given(arrays(st.sampled_from([bool, "i4", ">f4", "c16", "M8[D]", "m8"]), array_shapes(min_dims=0)))
def test_arrays_cross_unchanged(array):
    np.testing.assert_array_equal(across(array), array, strict=True)


@pytest.mark.parametrize(
    "value",
    [
        pd.Timestamp("2020-11-01 05:30:00.000000001", tz="UTC").tz_convert("America/New_York"),
        *(pd.Timestamp("2020-01-31"), pd.Timedelta("1h"), pd.Period("2020Q3"), pd.Interval(0, 1)),
        dt.datetime(2020, 11, 1, 1, 30, fold=1, tzinfo=ZoneInfo("America/New_York")),
        *(dt.date(2020, 1, 31), dt.time(9, 30), dt.timedelta(-3), np.datetime64("2020-01")),
        *({1: frozenset({2})}, (1, [None, "é"]), b"\0", 2**80),
    ],
    ids=repr,
)
def test_a_scalar_keeps_its_type(value):
    assert repr(across(value)) == repr(value)


def test_dates_keep_a_zone_of_dateutils_and_a_step_in_months():
    index = pd.date_range("2020-01-15", periods=9, freq=pd.DateOffset(months=1))
    assert across(index).freq == index.freq
    zoned = index.tz_localize(tz.gettz("Europe/London"))
    assert list(map(str, across(zoned))) == list(map(str, zoned))


def test_a_dated_frame_reaches_a_function_and_returns(notebook):
    dates = pd.date_range("2020", periods=3, freq="ME", name="month")
    prices = pd.DataFrame({"ticker": list("abc"), "close": [1.5, 2.0, np.nan]}, dates)
    work = notebook("def tidy(prices): return prices.sort_index()")
    pd.testing.assert_frame_equal(work.student.call("tidy", prices[::-1]), prices, check_freq=False)


def arrow_batch(values, **options):
    batch, sink = pa.record_batch([values], ["values"]), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema, options=pa.ipc.IpcWriteOptions(**options)) as stream:
        stream.write(batch)
    *_, message = pa.ipc.MessageReader.open_stream(sink.getvalue())
    return message.serialize().to_pybytes()


def arrow_column(kind, data, name=""):
    return ["pandas", ["column", ["arrow", name, kind, data]]]


ZEROS = pa.array(np.zeros(10**5, int))
TEXT = arrow_batch(pa.array(["abcd"]))
MALFORMED = {
    "pointers": ["array", "|O8", [1], bytes(8)],
    "short": ["array", "<f8", [9], b""],
    "endless and empty": ["array", "<f8", [10**12, 0], b""],
    "pickle": ["pickle", b""],
    "endless index": ["pandas", ["range", 0, 10**12, 1, None]],
    "many long indexes": ["list", [["pandas", ["range", 0, 10**7, 1, None]]] * 100],
    "one value for many rows": [
        "pandas",
        ["series", ["numpy", pack(np.array(1.0))], pack(pd.RangeIndex(10**7)), None],
    ],
    "zone outside": ["time", ["datetime", "2020-01-01", "../../etc/hostname", 0]],
    "code past the end": [
        "pandas",
        ["column", ["categories", pack(np.array([7])), pack(pd.Index([1])), False]],
    ],
    "compressed": arrow_column("int64", arrow_batch(ZEROS, compression="zstd")),
    "old format": arrow_column("int64", arrow_batch(ZEROS, metadata_version=pa.MetadataVersion.V4)),
    "extension": arrow_column("int64", arrow_batch(ZEROS), "period[M]"),
    "bad text": arrow_column("string", TEXT.replace(b"abcd", b"\xff" * 4)),
}


@pytest.mark.parametrize("name", MALFORMED)
def test_what_is_not_plain_data_does_not_cross(name):
    assert list(unpack(arrow_column("string", TEXT))) == ["abcd"]
    with pytest.raises(ValueError):
        unpack(MALFORMED[name])


@pytest.mark.parametrize(
    ("answer", "is_the_graders_limit"),
    [
        ("np.broadcast_to(0.0, (10**5, 10**5))", True),
        ("[]; x.append(x)", True),
        ("type('Lazy', (), {'__array__': lambda *args, **options: 1 / 0})()", True),
        *[("len", False), ("None", False), ("{'a': 1}", False), ("object()", False)],
    ],
)
def test_only_a_value_that_cannot_cross_is_left_to_a_person(notebook, answer, is_the_graders_limit):
    with pytest.raises(Wrong) as failure:
        notebook(f"x = {answer}").student.number("x")
    assert (getattr(failure.value.__context__, "kind", "") == "CannotCross") == is_the_graders_limit


def test_a_fraction_outside_a_frame_is_a_float():
    assert across([Fraction(1, 4), Decimal("0.5"), range(2)]) == [0.25, 0.5, [0, 1]]


def test_a_set_without_frames_loads_no_library_for_them():
    code = (
        "import sys, psetkit.marking, psetkit.sandbox.student.values as values\n"
        "list(values.answer({'x': [1, object()]}, [1, 'x', 'read']))\n"
        "assert not {'pandas', 'pyarrow', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
