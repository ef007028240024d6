"""One flat column in Arrow's IPC format. The sender's schema and metadata are never read."""

import struct
from typing import Any

import pyarrow as pa

# A value of each takes at least a bit, so a short message cannot decode to a huge column.
_FLAT = ["bool", "string", "large_string", "binary", "large_binary", "float", "double", "date32"]
_FLAT += [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
_FLAT += [f"{kind}[{u}]" for kind in ("timestamp", "duration") for u in ("s", "ms", "us", "ns")]
_TYPES = {name: pa.type_for_alias(name) for name in _FLAT}
# Places of fields in the tables of Arrow's Message.fbs.
_MESSAGE_HEADER, _BATCH_COMPRESSION = 2, 3


def pack_arrow(values: Any) -> list[Any] | None:
    """The column's type and a record batch, or None if the type is not a flat one."""
    array = pa.array(values)
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    name = next((name for name, kind in _TYPES.items() if kind == array.type), None)
    return [name, pa.record_batch([array], ["values"]).serialize().to_pybytes()] if name else None


def unpack_arrow(type_name: str, data: bytes) -> Any:
    """The reverse of `pack_arrow`, with every offset and character checked."""
    message = pa.ipc.read_message(data)
    if message.type != "record batch" or _may_be_compressed(message):
        raise ValueError("not a plain record batch")
    batch = pa.ipc.read_record_batch(message, pa.schema([("values", _TYPES[type_name])]))
    batch.validate(full=True)
    return batch.column(0)


def _may_be_compressed(message: Any) -> bool:
    """Pyarrow expands a compressed body to any size, and has no way to ask or to refuse first."""
    if message.metadata_version != pa.ipc.MetadataVersion.V5:
        return True  # Before V5, compression was declared elsewhere.
    header = message.metadata.to_pybytes()

    def read(code: str, at: int) -> int:
        return int(struct.unpack_from(f"<{code}", header, at)[0])

    def field(table: int, place: int) -> int:
        """Where a field of a FlatBuffers table is, or 0 if it is absent."""
        fields, entry = table - read("i", table), 4 + 2 * place
        offset = read("H", fields + entry) if entry < read("H", fields) else 0
        return offset and table + offset

    batch = field(read("I", 0), _MESSAGE_HEADER)
    return bool(field(batch + read("I", batch), _BATCH_COMPRESSION))
