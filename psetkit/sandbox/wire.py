"""Plain data between the judge and a student's process. Nothing here can run code on arrival.

A scalar is packed as itself, and anything else as a list that starts with a tag.
"""

import math
import re
import sys
from collections import deque
from collections.abc import Callable, MappingView
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np
from msgspec import msgpack

from psetkit.base.text import encodable
from psetkit.sandbox.wire_times import TIME_TYPES, pack_time, unpack_time

HEADER_BYTES = 4
MAX_MESSAGE_BYTES = 32 * 2**20
MAX_DECODED_BYTES = 8 * MAX_MESSAGE_BYTES
MAX_NESTING = 50
_ENCODER = msgpack.Encoder()
_ARRAY_KINDS = "biufcmM"
_ARRAY_TYPE = re.compile(rf"[<>|][{_ARRAY_KINDS}]\d\d?(\[\w+\])?")
_COLLECTIONS: dict[str, type] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}


def frame(message: object) -> bytearray:
    """A message as it is sent: its length, then its body."""
    framed = bytearray()
    _ENCODER.encode_into(message, framed, HEADER_BYTES)  # Large arrays are copied only once.
    framed[:HEADER_BYTES] = (len(framed) - HEADER_BYTES).to_bytes(HEADER_BYTES)
    return framed


def is_a(value: object, module: str, kind: str) -> bool:
    """`isinstance` for a library's class, without importing the library."""
    return isinstance(value, getattr(sys.modules.get(module), kind, ()))


def _bounded(size: int) -> int:
    """The size, unless it is more than a message could hold at a byte for each entry."""
    if not 0 <= size <= MAX_MESSAGE_BYTES:
        raise ValueError(f"more than {MAX_MESSAGE_BYTES // 2**20} MB of data")
    return size


class Opaque:
    """Stands for an object that is not plain data, and is always packed as a handle."""


class Packer:
    """Packs values. `number` gives the number of a handle on anything that is not plain data."""

    def __init__(self, number: Callable[[Any], int]) -> None:
        self._number = number
        self._depth = 0

    def __call__(self, value: Any) -> Any:
        """The value, packed."""
        if value is None or type(value) in (bool, float):
            return value
        self._depth += 1
        try:
            if self._depth > MAX_NESTING:
                raise ValueError(f"data nested more than {MAX_NESTING} deep")
            return self._pack(value)
        finally:
            self._depth -= 1

    def handle(self, value: Any) -> list[Any]:
        """A handle on the value, whatever it is."""
        return ["handle", self._number(value), encodable(type(value).__name__)]

    def _pack(self, value: Any) -> Any:
        if isinstance(value, str):
            return encodable(value)
        if isinstance(value, np.datetime64 | np.timedelta64 | complex | np.complexfloating):
            return ["scalar", self(np.asarray(value))]
        if isinstance(value, np.bool_):
            return bool(value)
        if isinstance(value, int | np.integer):
            return int(value) if abs(int(value)) < 2**63 else ["int", hex(value)]
        if isinstance(value, Real | Decimal):
            return _as_float(value)
        if isinstance(value, bytes):
            return bytes(value)
        if isinstance(value, np.ndarray):
            return self._array(value)
        for tag, kind in _COLLECTIONS.items():
            if isinstance(value, kind):
                return [tag, [self(item) for item in value]]  # type: ignore[attr-defined]
        if isinstance(value, dict):
            return ["dict", [[self(key), self(item)] for key, item in value.items()]]
        if isinstance(value, range | deque | MappingView):
            _bounded(len(value))
            return self(list(value))  # type: ignore[arg-type]
        return self._library_object(value)

    def _array(self, array: "np.ndarray[Any, Any]") -> Any:
        _bounded(array.nbytes)
        if is_a(array, "numpy.ma", "MaskedArray") and np.ma.is_masked(array):
            array = np.ma.filled(array.astype(float), np.nan)
        if array.dtype.kind in _ARRAY_KINDS:
            return ["array", array.dtype.str, array.shape, array.tobytes()]
        return ["objects", array.shape, [self(item) for item in array.ravel().tolist()]]

    def _library_object(self, value: Any) -> Any:
        if "pandas" in sys.modules:
            from psetkit.sandbox.wire_pandas import pack_pandas

            if packed := pack_pandas(value, self):
                return ["pandas", packed]
        if isinstance(value, TIME_TYPES):
            return ["time", pack_time(value)]
        if is_a(value, "torch", "Tensor"):
            tensor = value.detach().cpu().to_dense()
            return self((tensor.float() if "bfloat" in str(tensor.dtype) else tensor).numpy())
        if is_a(value, "sympy", "Expr") and not value.is_Matrix:
            return float(value) if value.is_number and value.is_real else str(value)
        if is_a(value, "scipy.sparse", "spmatrix") or is_a(value, "scipy.sparse", "sparray"):
            _bounded(math.prod(value.shape) * value.dtype.itemsize)
            return self(value.toarray())
        if hasattr(type(value), "__array__") and not isinstance(value, Opaque):
            return self(np.asarray(value))
        return self.handle(value)


def _as_float(number: Real | Decimal) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf


class Unpacker:
    """Unpacks one message. `held` gives what a handle's number and type's name stand for."""

    def __init__(self, held: Callable[[int, str], Any]) -> None:
        self._held = held
        self._room = MAX_DECODED_BYTES

    def spend(self, size: int) -> None:
        """Count these bytes towards all that this unpacker may build."""
        self._room -= size
        if self._room < 0:
            raise ValueError(f"more than {MAX_DECODED_BYTES // 2**20} MB of data once decoded")

    def _counted(self, shape: list[int]) -> list[int]:
        # An array with one side of zero holds no data, but it has as many rows as it claims.
        self.spend(8 * math.prod(_bounded(side) or 1 for side in shape[:64]))
        return shape

    def __call__(self, packed: Any) -> Any:
        """The value that was packed. Anything malformed raises."""
        match packed:
            case None | bool() | int() | float() | str() | bytes():
                return packed
            case ["array", str(code), list(shape), bytes(data)] if _ARRAY_TYPE.fullmatch(code):
                return np.frombuffer(data, code).reshape(self._counted(shape)).copy()
            case ["objects", list(shape), list(items)]:
                return np.fromiter(map(self, items), object).reshape(self._counted(shape))
            case [str(tag), list(items)] if tag in _COLLECTIONS:
                return _COLLECTIONS[tag](map(self, items))
            case ["dict", list(pairs)]:
                return {self(key): self(item) for key, item in pairs}
            case ["int", str(digits)]:
                return int(digits, 16)
            case ["scalar", ["array", _, [], _] as array]:
                return self(array)[()]
            case ["decimal", str(digits)] if len(digits) < 1000:
                return Decimal(digits)
            case ["fraction", int(numerator), int(denominator)]:
                return Fraction(numerator, denominator)
            case ["time", list(parts)]:
                return unpack_time(parts)
            case ["pandas", list(parts)]:
                from psetkit.sandbox.wire_pandas import unpack_pandas

                return unpack_pandas(parts, self)
            case ["handle", int(number), str(type_name)]:
                return self._held(number, type_name[:60])
        raise ValueError("not plain data")
