"""What collecting knew about each submission, kept for the late policy, feedback and export."""

import importlib

import msgspec

from psetkit.course import Course
from psetkit.gradebook.schema import Store


class Receipt(msgspec.Struct):
    """How one submission came in.

    `user` is the LMS's id, and `prefix` is what the LMS put before the name of each file.
    """

    lms: str
    user: str
    name: str
    prefix: str
    marked_late: bool = False
    attempt: int = 0
    digest: str = ""
    # The zone that the LMS's time was read in; empty if none was set, and None with no time.
    timezone: str | None = None


RECEIPTS = Store("receipt", Receipt)  # by student; work from nbgrader's exchange has none


def load_receipts(course: Course, assignment: str) -> dict[str, Receipt]:
    """Use `RECEIPTS.load`."""
    with importlib.import_module("psetkit.gradebook.database").connect(course) as connection:
        return RECEIPTS.load(connection, assignment)


def save_receipts(course: Course, assignment: str, receipts: dict[str, Receipt]) -> None:
    """Use `RECEIPTS.replace`."""
    with importlib.import_module("psetkit.gradebook.database").connect(course) as connection:
        RECEIPTS.replace(connection, assignment, receipts)
