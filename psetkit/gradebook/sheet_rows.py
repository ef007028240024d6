"""What each row of a marking sheet stands for, and what has been read from it."""

from typing import NamedTuple

import msgspec

from psetkit.gradebook.layout import Question
from psetkit.gradebook.schema import Store


class Filled(NamedTuple):
    """A row's two boxes. `mark` is None while it is empty."""

    mark: float | None
    comment: str


class SheetRow(msgspec.Struct):
    """One answer on a sheet. The row carries only a key, so that names can stay hidden."""

    student: str
    question: Question
    answer_digest: str
    printed: Filled
    last_read: dict[str, Filled] = {}  # by file, for each copy in which someone has typed
    ever_read: list[Filled] = []


SHEET_ROWS = Store("sheet_row", SheetRow)
