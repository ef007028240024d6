"""Plain data between the judge and a student's process. Nothing here can run code on arrival."""

import sys
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from msgspec import msgpack

from psetkit.base.text import encodable

HEADER_BYTES = 4
MAX_MESSAGE_BYTES = 32 * 2**20
_ARRAY_KINDS = "biuf"
_COLLECTIONS: dict[str, type] = {"list": list, "tuple": tuple, "set": set}


@dataclass(frozen=True, eq=False)
class Opaque:
    """Stands in for an object that is not plain data. It equals nothing."""

    type_name: str


def frame(message: object) -> bytes:
    body = msgpack.encode(message)
    return len(body).to_bytes(HEADER_BYTES) + body


def pack(value: Any) -> Any:
    """A scalar as itself, and anything else as a list that starts with a tag."""
    if value is None or type(value) in (bool, float):
        return value
    if isinstance(value, str):
        return encodable(value)
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, int | np.integer):
        return int(value) if abs(int(value)) < 2**63 else ["int", hex(value)]
    if isinstance(value, float | np.floating | Fraction | Decimal):
        return float(value)
    if isinstance(value, np.ndarray):
        return _pack_array(value)
    for tag, kind in _COLLECTIONS.items():
        if isinstance(value, kind):
            return [tag, [pack(item) for item in value]]  # type: ignore[attr-defined]
    if isinstance(value, dict):
        return ["dict", [[pack(key), pack(item)] for key, item in value.items()]]
    return _pack_library_object(value)


def _pack_array(array: "np.ndarray[Any, Any]") -> Any:
    if array.dtype.kind in _ARRAY_KINDS:
        return ["array", array.dtype.str, array.shape, array.tobytes()]
    items = array.astype(str) if array.dtype.kind in "mM" else array
    return ["objects", array.shape, [pack(item) for item in items.flat]]


def _pack_library_object(value: Any) -> Any:
    def is_a(module: str, kind: str) -> bool:
        return isinstance(value, getattr(sys.modules.get(module), kind, ()))

    if is_a("torch", "Tensor"):
        return pack(value.detach().cpu().numpy())
    if is_a("pandas", "Series"):
        return ["series", pack(value.to_numpy()), pack(value.index.tolist())]
    if is_a("pandas", "DataFrame"):
        return ["frame", *map(pack, (value.to_numpy(), list(value.index), list(value.columns)))]
    if is_a("pandas", "Index"):
        return pack(value.tolist())
    if is_a("sympy", "Expr"):
        return float(value) if value.is_number else str(value)
    return ["opaque", encodable(type(value).__name__)]


def unpack(packed: Any) -> Any:
    """The reverse of `pack`. Anything malformed raises."""
    match packed:
        case None | bool() | int() | float() | str():
            return packed
        case ["int", str(digits)]:
            return int(digits, 16)
        case ["array", str(code), list(shape), bytes(data)] if len(code) < 5:
            if np.dtype(code).kind in _ARRAY_KINDS:
                return np.frombuffer(data, code).reshape(shape).copy()
        case ["objects", list(shape), list(items)]:
            return np.fromiter(map(unpack, items), object).reshape(shape)
        case [str(tag), list(items)] if tag in _COLLECTIONS:
            return _COLLECTIONS[tag](map(unpack, items))
        case ["dict", list(pairs)]:
            return {unpack(key): unpack(item) for key, item in pairs}
        case ["series" | "frame" as tag, ["array" | "objects", *_] as values, *labels]:
            import pandas as pd

            kind: Any = pd.Series if tag == "series" else pd.DataFrame
            return kind(unpack(values), *map(unpack, labels[: 1 + (tag == "frame")]))
        case ["opaque", str(type_name)]:
            return Opaque(type_name[:60])
    raise ValueError("not plain data")
