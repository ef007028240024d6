"""What each row of every sheet stands for. Rows carry only a key, so names can stay hidden."""

import secrets
from pathlib import Path

import msgspec

from psetkit.course import Course
from psetkit.gradebook.marks import Given
from psetkit.gradebook.receipts import load_record, save_record
from psetkit.gradebook.standing import Question

# With no digit and no vowel, a spreadsheet cannot take a key for a number, a date or TRUE.
KEY_LETTERS = "bcdfghjkmnpqrstvwxz"
KEY_LENGTH = 8


class Entry(msgspec.Struct):
    """`printed` is what the row held when written; `seen`, when last read from `seen_in`."""

    student: str
    question: Question
    answer_digest: str
    printed: Given
    seen: Given
    seen_in: str


class Ledger:
    """Keys are never reused or dropped, so a copy of an earlier sheet can still be read."""

    def __init__(self, course: Course, assignment: str) -> None:
        self._path = course.records / "sheets" / f"{assignment}.json"
        self.entries = load_record(self._path, dict[str, Entry]) or {}

    def add(self, entry: Entry) -> str:
        key = "".join(secrets.choice(KEY_LETTERS) for _ in range(KEY_LENGTH))
        if key in self.entries:
            return self.add(entry)
        self.entries[key] = entry
        return key

    def save(self) -> None:
        save_record(self._path, self.entries)


def sheet_folder(course: Course, assignment: str) -> Path:
    return course.exports(assignment) / "marking"
