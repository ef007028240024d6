"""Due dates and extensions, and how many days late each submission is."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from nbgrader.api import Assignment
from sqlalchemy import Connection, select

from psetkit.course import Course
from psetkit.course.late_policy import DAY
from psetkit.course.timestamp import TIMESTAMP, read_timestamp
from psetkit.gradebook.decisions import Decision, Excuse, Extend, latest, not_undone, read_log
from psetkit.gradebook.layout import SUBMISSIONS, assignment_id
from psetkit.gradebook.membership import read_authors
from psetkit.gradebook.receipts import RECEIPTS, Receipt


@dataclass
class Lateness:
    """How late a submission is, and what that costs in each notebook.

    Times are in the course's zone. `days` is None for work that is marked late and has no time.
    """

    submitted: datetime | None = None
    due: datetime | None = None  # after any extension
    extended: bool = False
    days: int | None = 0
    slip_days: int = 0  # those of the days that cost nothing
    percent_per_day: float = 0.0
    is_charged: bool = False  # The course takes points for lateness.
    penalties: dict[str, float] = field(default_factory=dict)
    doubt: str = ""

    @property
    def penalty(self) -> float:
        """The points taken off, for the marks as they now stand."""
        return round(sum(self.penalties.values()), 6)


class HandedIn(NamedTuple):
    """What is recorded of a submission's time. `extension` is nbgrader's."""

    author: str
    timestamp: datetime | None
    extension: timedelta | None
    receipt: Receipt | None


class _FromLms(NamedTuple):
    """An extension given in the LMS, whose late mark already allows for it."""

    deadline: datetime


Extension = timedelta | float | datetime | _FromLms  # a length of time, days or a deadline


class Deadlines:
    """One assignment's due date and each student's extensions, which give the days late."""

    def __init__(self, connection: Connection, course: Course, assignment: str) -> None:
        self._connection, self._course, self.assignment = connection, course, assignment
        policy = self._policy = course.late_policy
        self._key = assignment_id(connection, assignment)
        # An id that is all digits is easily typed without its quotes.
        self.extensions = {str(s): v for s, v in policy.extensions.get(assignment, {}).items()}
        self.rulings = {str(s): v for s, v in policy.days_late.get(assignment, {}).items()}
        self.due = _utc(connection.scalar(select(Assignment.duedate).filter_by(id=self._key)))
        if assignment in policy.due:
            self.due = policy.moment(policy.due[assignment])

    def lateness(self, student: str, handed_in: HandedIn, decisions: list[Decision]) -> Lateness:
        """The times and the days late. The work may be a team's; extensions are the student's."""
        policy, receipt = self._policy, handed_in.receipt
        own = receipt if student == handed_in.author else self._receipts.get(student)
        extensions = self._extensions_of(student, handed_in, own, decisions)
        submitted, due = _utc(handed_in.timestamp), self._deadline(extensions)
        late = Lateness(
            submitted and submitted.astimezone(policy.zone),
            due and due.astimezone(policy.zone),
            extended=bool(extensions or (own and own.extended)),
        )
        if student in self.rulings:
            late.days = self.rulings[student]
        elif own and own.extended and not own.extended_to:
            late.due = None
            if own.marked_late:
                late.days = None
                late.doubt = (
                    "It is late for an extension whose date could not be read. "
                    "Set c.LatePolicy.days_late for the student."
                )
        elif submitted and due:
            late.days = policy.count_days(due, submitted)
            if receipt and receipt.timezone not in (None, policy.timezone or None):
                late.doubt = "Its time zone is unsure. Set c.LatePolicy.timezone and collect again."
        elif receipt and receipt.marked_late:
            late.days = self._days_for_late_mark(extensions)
            if late.days is None:
                late.doubt = (
                    f"It is marked late, but has no {'due date' if submitted else 'time'}. "
                    "Set c.LatePolicy.days_late for the student, or late_mark_days for all."
                )
        return late

    def days_late(self, student: str) -> int | None:
        """A student's days late, read without their marks. Excused or missing work has none."""
        author, decisions = self._authors.get(student, student), self._decisions[student]
        timestamp, extension = self._times.get(author) or (
            read_timestamp(self._course.submitted(self.assignment, author) / TIMESTAMP),
            None,
        )
        receipt = self._receipts.get(author)
        if latest(decisions, Excuse) or not (author in self._times or timestamp or receipt):
            return 0
        late = self.lateness(student, HandedIn(author, timestamp, extension, receipt), decisions)
        return None if late.doubt else late.days

    def _days_for_late_mark(self, extensions: list[Extension]) -> int | None:
        """An extension given here is taken off the days that the LMS's late mark counts as.

        With no such figure, nothing shows that the work came after the extension ran out.
        """
        days = self._policy.late_mark_days
        ours = [extension for extension in extensions if not isinstance(extension, _FromLms)]
        if not ours:
            return days
        deadline = self._deadline(ours)
        if days and self.due and deadline:
            return self._policy.count_days(deadline, self._policy.days_after(self.due, days))
        lengths = [e / DAY if isinstance(e, timedelta) else e for e in ours]
        covered = max(
            length if isinstance(length, int | float) else days or 0 for length in lengths
        )
        return max(0, math.ceil((days or 0) - covered))

    def _extensions_of(
        self, student: str, handed_in: HandedIn, own: Receipt | None, decisions: list[Decision]
    ) -> list[Extension]:
        """From nbgrader, the configuration, the log and the LMS."""
        found: list[Any] = [handed_in.extension or None]
        given = self.extensions.get(student)
        found.append(given if isinstance(given, int | float | None) else self._policy.moment(given))
        decision = latest(decisions, Extend)
        if decision and isinstance(decision.action, Extend):
            found.append(decision.action.until or decision.action.days)
        if own and own.extended_to:
            # The LMS shows no seconds, so the deadline lasts to the end of its minute.
            found.append(_FromLms(own.extended_to.replace(second=59, tzinfo=self._policy.zone)))
        return [extension for extension in found if extension is not None]

    def _deadline(self, extensions: Sequence[Extension]) -> datetime | None:
        """The latest of the due date and what each extension makes of it."""
        deadlines = [self.due] if self.due else []
        for extension in extensions:
            if isinstance(extension, _FromLms):
                deadlines.append(extension.deadline.astimezone(UTC))
            elif isinstance(extension, datetime):
                deadlines.append(extension)
            elif self.due and isinstance(extension, timedelta):
                deadlines.append(self.due + extension)
            elif self.due and isinstance(extension, int | float):
                deadlines.append(self._policy.days_after(self.due, extension))
        return max(deadlines, default=None)

    @cached_property
    def _receipts(self) -> dict[str, Receipt]:
        return RECEIPTS.load(self._connection, self.assignment)

    @cached_property
    def _authors(self) -> dict[str, str]:
        return read_authors(self._connection, self._course, self.assignment)

    @cached_property
    def _times(self) -> dict[str, tuple[datetime | None, timedelta | None]]:
        rows = self._connection.execute(select(SUBMISSIONS).filter_by(assignment_id=self._key))
        return {row.student_id: (row.timestamp, row.extension) for row in rows}

    @cached_property
    def _decisions(self) -> dict[str, list[Decision]]:
        by_student = defaultdict(list)
        for decision in not_undone(read_log(self._connection, self.assignment, cell="")):
            by_student[decision.student].append(decision)
        return by_student


def _utc(stored: datetime | None) -> datetime | None:
    return stored and stored.replace(tzinfo=UTC)
