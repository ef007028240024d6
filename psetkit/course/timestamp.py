"""`timestamp.txt`, in which nbgrader keeps the time of a submission."""

from datetime import UTC, datetime
from pathlib import Path

from nbgrader.utils import parse_utc

TIMESTAMP = "timestamp.txt"
SECRET = "submission_secret.txt"  # The exchange names a student's feedback after it.


def read_timestamp(path: Path | None) -> datetime | None:
    """The time in UTC, with no zone attached. None if there is no file, or no date in it."""
    try:
        time: datetime | None = parse_utc(path.read_text().strip()[:100]) if path else None
    except (FileNotFoundError, ValueError, OverflowError):
        return None
    return time


def write_timestamp(folder: Path, moment: datetime) -> None:
    """Date the work in a folder."""
    (folder / TIMESTAMP).write_text(f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC")
