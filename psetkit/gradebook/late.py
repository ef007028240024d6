"""Deadlines, extensions and what lateness costs."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from nbgrader.api import Assignment, Student
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import bindparam, select, update

from psetkit.base.errors import PsetError
from psetkit.base.text import did_you_mean
from psetkit.course import Course, log
from psetkit.course.late_policy import DAY
from psetkit.course.settings import CONFIG_FILE
from psetkit.gradebook.book import Book
from psetkit.gradebook.database import open_book
from psetkit.gradebook.decisions import Extend, latest
from psetkit.gradebook.layout import SUBMITTED_NOTEBOOKS
from psetkit.gradebook.receipts import RECEIPTS, Receipt
from psetkit.gradebook.work import Work


@dataclass
class Lateness:
    """How late a submission is, and what that costs in each notebook.

    Times are in the course's zone. `days` is None for work that is marked late and has no time.
    """

    submitted: datetime | None = None
    due: datetime | None = None  # after any extension
    extended: bool = False
    days: int | None = 0
    percent_per_day: float = 0.0
    is_charged: bool = False  # The course takes points for lateness.
    penalties: dict[str, float] = field(default_factory=dict)
    doubt: str = ""

    @property
    def penalty(self) -> float:
        """The points taken off, for the marks as they now stand."""
        return round(sum(self.penalties.values()), 6)


class LateRules:
    """The late policy, applied to one assignment."""

    def __init__(self, book: Book) -> None:
        self._book, self._policy = book, book.course.late_policy
        self._plugin = _nbgrader_plugin(book.course)
        self._extensions = self._by_student(self._policy.extensions)
        self._rulings = self._by_student(self._policy.days_late)
        stored = select(Assignment.duedate).where(Assignment.id == book.layout.assignment)
        self.due = _utc(book.connection.scalar(stored))
        if book.assignment in self._policy.due:
            self.due = self._policy.moment(self._policy.due[book.assignment])

    def assess(self, student: str, work: Work, receipt: Receipt | None) -> Lateness:
        """A student's lateness. The work may be their team's, and the extensions are their own."""
        policy, extensions = self._policy, self._extensions_of(student, work)
        submitted, due = _utc(work.rows.timestamp), self._deadline(extensions)
        late = Lateness(
            submitted and submitted.astimezone(policy.zone),
            due and due.astimezone(policy.zone),
            extended=bool(extensions),
            percent_per_day=policy.percent_per_day,
            is_charged=bool(self._plugin or policy.percent_per_day),
        )
        seconds, doubt = None, ""
        if student in self._rulings:
            late.days = self._rulings[student]
        elif submitted and due:
            late.days = policy.count_days(due, submitted)
            seconds = (submitted - due).total_seconds()
            if receipt and receipt.timezone not in (None, policy.timezone or None):
                doubt = "Its time zone is unsure. Set c.LatePolicy.timezone and collect again."
        elif receipt and receipt.marked_late:
            late.days = None if late.extended else policy.late_mark_days
            if late.days is None:
                doubt = (
                    f"It is marked late, but has no {'due date' if submitted else 'time'}. "
                    "Set c.LatePolicy.days_late for the student"
                    f"{'' if late.extended else ', or late_mark_days for all'}."
                )
        if doubt and late.is_charged:
            late.doubt = doubt
        elif late.days:
            self._charge(late, student, work, seconds or late.days * DAY.total_seconds())
        return late

    def _charge(self, late: Lateness, student: str, work: Work, seconds: float) -> None:
        scores: dict[str, float] = defaultdict(float)
        for mark in work.marks.values():
            scores[mark.notebook] += mark.score or 0
        on_offer = sum(self._book.layout.points.values())
        for notebook, score in sorted(scores.items()):
            if self._plugin:
                owed = self._plugin.late_submission_penalty(student, score, seconds) or 0
            else:
                owed = on_offer * (late.days or 0) * late.percent_per_day / 100 - late.penalty
            late.penalties[notebook] = round(max(0, min(owed, score)), 6)

    def _extensions_of(self, student: str, work: Work) -> list[timedelta | float | datetime]:
        """From nbgrader, the configuration and the log: a length of time, days or a deadline."""
        found: list[Any] = [work.rows.extension or None]
        given = self._extensions.get(student)
        found.append(given if isinstance(given, int | float | None) else self._policy.moment(given))
        decision = latest(self._book.decisions(student), Extend)
        if decision and isinstance(decision.action, Extend):
            found.append(decision.action.until or decision.action.days)
        return [extension for extension in found if extension is not None]

    def _deadline(self, extensions: list[timedelta | float | datetime]) -> datetime | None:
        """The latest of the due date and what each extension makes of it."""
        deadlines = [self.due] if self.due else []
        for extension in extensions:
            if isinstance(extension, datetime):
                deadlines.append(extension)
            elif self.due and isinstance(extension, timedelta):
                deadlines.append(self.due + extension)
            elif self.due and isinstance(extension, int | float):
                deadlines.append(self._policy.days_after(self.due, extension))
        return max(deadlines, default=None)

    def _by_student(self, setting: dict[str, dict[object, Any]]) -> dict[str, Any]:
        book = self._book
        # An id that is all digits is easily typed without its quotes.
        given = {str(student): v for student, v in setting.get(book.assignment, {}).items()}
        if given:
            known = {*book.connection.scalars(select(Student.id))}
            if given.keys() - known:
                known |= {*book.course.submitters(book.assignment)}
            for unknown in sorted(given.keys() - known):
                hint = did_you_mean(unknown, known)
                log.warning("c.LatePolicy names %r, which is no student's id. %s", unknown, hint)
        return given


def record_penalties(course: Course, assignment: str) -> None:
    """Copy the due date and the penalties to nbgrader's tables, for programs that read those."""
    with open_book(course, assignment) as book:
        connection, rules, handed = book.connection, LateRules(book), SUBMITTED_NOTEBOOKS
        due = {"duedate": rules.due and rules.due.replace(tzinfo=None)}
        connection.execute(update(Assignment).filter_by(id=book.layout.assignment).values(due))
        receipts, rows = RECEIPTS.load(connection, assignment), []
        for student, work in book.load().items():
            penalties = rules.assess(student, work, receipts.get(student)).penalties
            rows += [
                {"key": row.id, "late_submission_penalty": penalties.get(notebook) or None}
                for notebook, row in work.rows.notebooks.items()
            ]
        if rows:
            connection.execute(update(handed).where(handed.c.id == bindparam("key")), rows)


def _utc(stored: datetime | None) -> datetime | None:
    return stored and stored.replace(tzinfo=UTC)


def _nbgrader_plugin(course: Course) -> Any:
    """The late plugin, unless it is nbgrader's own and set to do nothing."""
    step = AssignLatePenalties(config=course.config)
    step.init_plugin()
    stock = step.plugin_class is step.trait_defaults("plugin_class")
    if not step.enabled or (stock and step.plugin_inst.penalty_method == "none"):
        return None
    if course.late_policy.percent_per_day:
        raise PsetError(
            f"{CONFIG_FILE} sets both c.LatePolicy.percent_per_day and nbgrader's late plugin. "
            "Keep one."
        )
    return step.plugin_inst
