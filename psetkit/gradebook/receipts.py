"""What collecting knew about each submission, kept for the late policy, feedback and export."""

from datetime import datetime

import msgspec

from psetkit.gradebook.schema import Store


class Receipt(msgspec.Struct):
    """How one submission came in. A student with no work has one if the LMS gave them more time.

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
    team: str = ""  # set if the LMS holds it as the team's one submission
    extended: bool = False  # in the LMS
    extended_to: datetime | None = None  # by the LMS's clock
    interrupted: bool = False  # Collecting stopped, so the files may not be those described here.


RECEIPTS = Store("receipt", Receipt)  # by student; work from nbgrader's exchange has none
