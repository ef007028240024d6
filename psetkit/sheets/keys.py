"""The keys that stand for answers on a sheet, and where sheets are kept."""

from itertools import count
from pathlib import Path

from psetkit.base.files import digest_text
from psetkit.course import Course
from psetkit.gradebook.marks import Mark
from psetkit.gradebook.sheet_rows import Filled, SheetRow

# With no digit and no vowel, a spreadsheet cannot take a key for a number, a date or TRUE.
KEY_LETTERS = "bcdfghjkmnpqrstvwxz"
KEY_LENGTH = 8


def sheet_folder(course: Course, assignment: str) -> Path:
    """The folder of an assignment's sheets."""
    return course.exports(assignment) / "marking"


def row_for(author: str, mark: Mark) -> SheetRow:
    """The row that a sheet written now has for an answer."""
    score = mark.auto_score if mark.manual_score is None else mark.manual_score
    printed = Filled(None if mark.needs_mark else score, mark.manual_comment)
    return SheetRow(author, (mark.notebook, mark.cell), mark.digest, printed)


def add_row(rows: dict[str, SheetRow], assignment: str, row: SheetRow) -> str:
    """Put a row among those known, and return its key.

    The key is a hash of the row. So two sheets of the same answers can be used side by side, and a
    gradebook restored from before a sheet was written can work its keys out again. A key is never
    given out again once a mark has been read from it.
    """
    for attempt in count():
        number = int(digest_text(assignment, row, attempt), 16)
        base = len(KEY_LETTERS)
        key = "".join(KEY_LETTERS[number // base**place % base] for place in range(KEY_LENGTH))
        if rows.setdefault(key, row) == row:
            break
    return key
