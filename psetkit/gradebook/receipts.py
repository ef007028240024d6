"""What collecting knew about each submission, kept for the late policy, feedback and export."""

from pathlib import Path
from typing import TypeVar

import msgspec

from psetkit.base.errors import PsetError
from psetkit.base.files import write_whole
from psetkit.course import Course

FORMAT = 1
T = TypeVar("T")


class Receipt(msgspec.Struct):
    """`user` is the LMS's id and `prefix` what it put before the name of each file."""

    lms: str
    user: str
    name: str
    prefix: str
    marked_late: bool = False
    attempt: int = 0
    digest: str = ""
    # The zone that the LMS's time was read in; empty if none was set, and None with no time.
    timezone: str | None = None


def load_receipts(course: Course, assignment: str) -> dict[str, Receipt]:
    """By student. Work that came by nbgrader's exchange has none."""
    return load_record(_receipts_file(course, assignment), dict[str, Receipt]) or {}


def save_receipts(course: Course, assignment: str, receipts: dict[str, Receipt]) -> None:
    save_record(_receipts_file(course, assignment), receipts)


def load_record(path: Path, kind: type[T]) -> T | None:
    try:
        stored = msgspec.json.decode(path.read_bytes())
        if stored["format"] > FORMAT:
            raise PsetError(f"{path} was written by a newer psetkit. Upgrade to read it.")
        return msgspec.convert(stored["students"], kind)
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, KeyError, TypeError) as error:
        raise PsetError(f"{path} is damaged ({error}). Restore it from a backup.") from error


def save_record(path: Path, students: object) -> None:
    content = msgspec.json.encode({"format": FORMAT, "students": students}, order="deterministic")
    write_whole(path, msgspec.json.format(content))


def _receipts_file(course: Course, assignment: str) -> Path:
    return course.records / "receipts" / f"{assignment}.json"
