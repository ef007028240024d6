"""Finding what a TA has typed in a sheet and the gradebook has not yet taken in."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from psetkit.base.errors import PsetError
from psetkit.base.tables import Row, Table
from psetkit.base.text import fold
from psetkit.gradebook.sheet_rows import Filled, SheetRow

COLUMNS = ("Key", "Mark", "Comment")
_LOST_IN_SAVING = re.compile(r"[^\x00-\x7f]|\?")


@dataclass
class Edit:
    """What is new in one row. None is a box that was left alone."""

    where: str
    row: SheetRow
    mark: float | None
    comment: str | None


def take_edits(
    table: Table, file: str, rows: dict[str, SheetRow], slips: list[str]
) -> Iterator[Edit]:
    """A sheet's new edits. `rows` remembers each as read, and `slips` gets what cannot be read."""
    first: dict[str, tuple[str, Filled]] = {}
    for line in table.rows:
        key = fold(line["Key"])
        try:
            typed = _typed(line, known=key in rows)
        except PsetError as slip:
            slips.append(str(slip))
            continue
        if key not in rows:
            continue
        where, twin = first.setdefault(key, (line.where, typed))
        if twin != typed:
            slips.append(f"{line.where} and {where} differ on the same answer.")
        elif edit := _take_edit(line.where, typed, file, rows[key]):
            yield edit


def same_mark(typed: float | None, old: float | None) -> bool:
    """Whether two marks agree to the six decimals that a sheet shows."""
    return typed == old or (typed is not None and old is not None and abs(typed - old) < 1e-6)


def same_text(typed: str, old: str) -> bool:
    """Whether two comments agree, but for spacing and for letters that saving turned into `?`."""
    typed, old = (" ".join(unicodedata.normalize("NFC", text).split()) for text in (typed, old))
    damaged = typed.count("?") > old.count("?") and not old.isascii()
    return typed == old or (
        damaged and _LOST_IN_SAVING.sub("", typed) == _LOST_IN_SAVING.sub("", old)
    )


def _typed(line: Row, known: bool) -> Filled:
    if not known and (line["Mark"] or line["Comment"]):
        raise PsetError(f"{line.where}: {line['Key']!r} is not a key on this assignment's sheets.")
    return Filled(line.number("Mark"), line["Comment"])


def _take_edit(where: str, typed: Filled, file: str, row: SheetRow) -> Edit | None:
    seen: Sequence[Filled] = [row.printed, *row.ever_read]
    last = row.last_read.get(file)
    # A file that has lost the mark that it had is another copy, saved over the first.
    if last and (typed.mark is not None or last.mark is None):
        seen = [last]
    mark = None if any(same_mark(typed.mark, old.mark) for old in seen) else typed.mark
    comment = None if any(same_text(typed.comment, old.comment) for old in seen) else typed.comment
    if last or not (
        same_mark(typed.mark, row.printed.mark) and same_text(typed.comment, row.printed.comment)
    ):
        row.last_read[file] = typed
        if typed not in row.ever_read:
            row.ever_read.append(typed)
    if mark is None and comment is None:
        return None
    return Edit(where, row, mark, comment)
