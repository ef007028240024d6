"""What lateness costs, once slip days are spent."""

from collections import defaultdict
from datetime import datetime
from functools import cached_property
from typing import Any

from nbgrader.api import Assignment, Student
from sqlalchemy import bindparam, select, update

from psetkit.base.errors import PsetError
from psetkit.base.text import did_you_mean
from psetkit.course import Course, log
from psetkit.course.late_policy import DAY
from psetkit.course.settings import CONFIG_FILE
from psetkit.gradebook.book import Book
from psetkit.gradebook.deadlines import Deadlines, HandedIn
from psetkit.gradebook.deadlines import Lateness as Lateness
from psetkit.gradebook.decisions import Excuse, latest
from psetkit.gradebook.layout import SUBMITTED_NOTEBOOKS
from psetkit.gradebook.receipts import RECEIPTS, Receipt
from psetkit.gradebook.work import Work

_PLUGIN_SECTIONS = {"AssignLatePenalties", "LateSubmissionPlugin"}


class LateRules:
    """The late policy, applied to one assignment."""

    def __init__(self, book: Book) -> None:
        self._book, self._policy, self._term = book, book.course.late_policy, book.course.term
        self._plugin = _nbgrader_plugin(book.course)
        self._deadlines = Deadlines(book.connection, book.course, book.assignment)
        self.due = self._deadlines.due
        self.is_charged = bool(self._plugin or self._policy.percent_per_day)
        self._warn_of_unknown_students({*self._deadlines.extensions, *self._deadlines.rulings})

    def assess(self, student: str, work: Work | None, receipt: Receipt | None) -> Lateness:
        """A student's lateness and penalty. With no work, it gives their deadline alone."""
        decisions = self._book.decisions(student)
        if work:
            handed_in = HandedIn(work.student, work.rows.timestamp, work.rows.extension, receipt)
        else:
            handed_in = HandedIn("", None, None, None)
        late = self._deadlines.lateness(student, handed_in, decisions)
        late.percent_per_day = self._policy.percent_per_day
        late.is_charged = self.is_charged
        if not work:
            late.days = 0
        if not (work and late.is_charged) or latest(decisions, Excuse):
            late.doubt = ""
        elif late.days and not late.doubt:
            self._use_slip_days(late, student)
            if not late.doubt:
                self._charge(late, student, work)
        if receipt and receipt.interrupted:
            late.doubt = "Collecting was interrupted. Collect the same download again."
        return late

    def _use_slip_days(self, late: Lateness, student: str) -> None:
        """Spend what is left of the student's slip days after the assignments due earlier."""
        term = self._term
        if not term.slip_days or self._earlier is None:
            return
        most = term.slip_days if term.slip_days_per_set is None else term.slip_days_per_set
        days = {earlier.assignment: earlier.days_late(student) for earlier in self._earlier}
        unsettled = [name for name, count in days.items() if count is None]
        left = term.slip_days - sum(min(count or 0, most) for count in days.values())
        late.slip_days = max(0, min(late.days or 0, most, left))
        if late.slip_days and left - most * len(unsettled) < late.slip_days:
            late.doubt = f"Its slip days depend on how late {unsettled[0]} was. Settle that first."

    @cached_property
    def _earlier(self) -> list[Deadlines] | None:
        """The term's assignments that are due before this one. None if it is not one of them."""
        book = self._book
        released = {*book.connection.scalars(select(Assignment.name))}
        names = [name for name in self._term.counted(book.course.assignments()) if name in released]
        if book.assignment not in names:
            return None
        sets = [Deadlines(book.connection, book.course, name) for name in names]
        if all(each.due for each in sets):
            sets.sort(key=lambda each: each.due or datetime.min)
        return sets[: [each.assignment for each in sets].index(book.assignment)]

    def _charge(self, late: Lateness, student: str, work: Work) -> None:
        days = (late.days or 0) - late.slip_days
        seconds = days * DAY.total_seconds()
        if late.submitted and late.due and student not in self._deadlines.rulings:
            seconds = late.submitted.timestamp() - late.due.timestamp()
            seconds -= late.slip_days * DAY.total_seconds()
        scores: dict[str, float] = defaultdict(float)
        for mark in work.marks.values():
            scores[mark.notebook] += mark.score or 0
        on_offer = sum(self._book.layout.points.values())
        for notebook, score in sorted(scores.items()) if days else ():
            if self._plugin:
                owed = self._plugin.late_submission_penalty(student, score, seconds) or 0
            else:
                owed = on_offer * days * late.percent_per_day / 100 - late.penalty
            late.penalties[notebook] = round(max(0, min(owed, score)), 6)

    def _warn_of_unknown_students(self, named: set[str]) -> None:
        book = self._book
        known = {*book.connection.scalars(select(Student.id))} if named else set()
        if named - known:
            known |= {*book.course.submitters(book.assignment)}
        for unknown in sorted(named - known):
            hint = did_you_mean(unknown, known)
            log.warning("c.LatePolicy names %r, which is no student's id. %s", unknown, hint)


def record_penalties(book: Book) -> None:
    """Copy the due date and the penalties to nbgrader's tables, for programs that read those."""
    connection, rules, handed = book.connection, LateRules(book), SUBMITTED_NOTEBOOKS
    due = {"duedate": rules.due and rules.due.replace(tzinfo=None)}
    connection.execute(update(Assignment).filter_by(id=book.layout.assignment).values(due))
    ours = handed.c.notebook_id.in_(book.layout.notebooks.values())
    charged = handed.c.late_submission_penalty.is_not(None)
    connection.execute(update(handed).where(ours, charged).values(late_submission_penalty=None))
    if not rules.is_charged:
        return
    receipts, rows = RECEIPTS.load(connection, book.assignment), []
    for student, work in book.load().items():
        penalties = rules.assess(student, work, receipts.get(student)).penalties
        rows += [
            {"key": work.rows.notebooks[notebook].id, "late_submission_penalty": penalty}
            for notebook, penalty in penalties.items()
            if penalty
        ]
    if rows:
        connection.execute(update(handed).where(handed.c.id == bindparam("key")), rows)


def _nbgrader_plugin(course: Course) -> Any:
    """The late plugin, unless it is nbgrader's own and set to do nothing."""
    if not _PLUGIN_SECTIONS & course.config.keys():
        return None
    from nbgrader.preprocessors import AssignLatePenalties  # It brings in all of nbconvert.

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
