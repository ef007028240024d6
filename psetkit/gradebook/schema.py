"""psetkit's own tables, which stand beside nbgrader's in the gradebook."""

from collections.abc import Collection, Mapping
from typing import Generic, TypeVar

import msgspec
from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    DateTime,
    Index,
    Integer,
    MetaData,
    String,
    Table,
    Text,
    bindparam,
    delete,
    insert,
    select,
)

T = TypeVar("T")
METADATA = MetaData()
WHOLE_COURSE = ""  # in place of an assignment's name
_NAME = String(255)

FORMAT_TABLE = Table("psetkit_format", METADATA, Column("format", Integer, primary_key=True))

LOG = Table(
    "psetkit_decision",
    METADATA,
    Column("id", Integer, primary_key=True),
    Column("assignment", _NAME, nullable=False),
    Column("student", _NAME, nullable=False),
    Column("notebook", _NAME, nullable=False),
    Column("cell", _NAME, nullable=False),
    Column("digest", _NAME, nullable=False),
    Column("action", Text, nullable=False),
    Column("who", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("time", DateTime, nullable=False),
    Column("overtaken", Boolean, nullable=False),
    Column("token", _NAME, unique=True),
    Index("psetkit_decision_by_student", "assignment", "student"),
)


def _store_table(name: str) -> Table:
    return Table(
        f"psetkit_{name}",
        METADATA,
        Column("assignment", _NAME, primary_key=True),
        Column("key", _NAME, primary_key=True),
        Column("value", Text, nullable=False),
    )


_STORED = ("result", "version", "same_answers", "receipt", "person", "left", "team", "sheet_row")
_STORE_TABLES = {name: _store_table(name) for name in _STORED}


class Store(Generic[T]):
    """A table of typed values, held as JSON by assignment and key."""

    def __init__(self, name: str, kind: type[T]) -> None:
        self._table = _STORE_TABLES[name]
        self._decode = msgspec.json.Decoder(kind).decode

    def load(
        self, connection: Connection, assignment: str, keys: Collection[str] | None = None
    ) -> dict[str, T]:
        """All of an assignment's values, or those with these keys."""
        table = self._table
        query = select(table.c.key, table.c.value).where(table.c.assignment == assignment)
        if keys is not None:
            query = query.where(table.c.key.in_(keys))
        return {key: self._decode(value) for key, value in connection.execute(query)}

    def save(self, connection: Connection, assignment: str, values: Mapping[str, T]) -> None:
        """Add these values, or replace those with the same keys."""
        table = self._table
        rows = [
            {"assignment": assignment, "key": key, "value": msgspec.json.encode(value).decode()}
            for key, value in values.items()
        ]
        if rows:
            same_key = (table.c.assignment == assignment) & (table.c.key == bindparam("old"))
            connection.execute(delete(table).where(same_key), [{"old": key} for key in values])
            connection.execute(insert(table), rows)

    def replace(self, connection: Connection, assignment: str, values: Mapping[str, T]) -> None:
        """Make these all of an assignment's values."""
        connection.execute(delete(self._table).where(self._table.c.assignment == assignment))
        self.save(connection, assignment, values)
